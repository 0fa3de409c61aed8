#pragma once

#include <array>
#include <filesystem>

#include "ecsnap/plugins/plugin.hpp"

namespace ecsnap::detail {

/// One reference to a plugin's code. It must outlive all that its initialiser registered.
class PluginLibrary {
 public:
  /// `path` must be absolute, so that nothing is searched for. No C++ of the plugin is called before it is checked.
  [[nodiscard]] static Result<PluginLibrary> open(const std::filesystem::path& path);
  [[nodiscard]] static Result<PluginLibrary> linked(const EcsnapPlugin& plugin);

  PluginLibrary(PluginLibrary&& other) noexcept { *this = std::move(other); }
  PluginLibrary& operator=(PluginLibrary&& other) noexcept;
  ~PluginLibrary();

  [[nodiscard]] PluginInfo info() const { return {plugin_->id, plugin_->version}; }
  [[nodiscard]] Result<void> initialise(PluginHost& host) const;
  /// Marks a newly mapped image with its file's stamp, which is not 0. False if the image has another: the loader
  /// knew the name, and gave back a file that has since been replaced.
  [[nodiscard]] bool claim(std::uint64_t file_stamp) const noexcept;

 private:
  PluginLibrary() = default;
  [[nodiscard]] Result<void> check() const;

  void* handle_ = nullptr;
  const EcsnapPlugin* plugin_ = nullptr;
};

using LibraryHeader = std::array<std::byte, 64>;
/// Fails if a file of this size, which starts so, is an ELF library that is cut off, as one is while it is being
/// copied. The system's loader crashes on those.
[[nodiscard]] Result<void> check_not_cut_off(const LibraryHeader& header, std::uint64_t size);

}  // namespace ecsnap::detail
