// Files and bytes. Tests hold bytes in strings, which are easy to cut, join and search.
#pragma once

#include <cstddef>
#include <ecsnap/ecsnap.hpp>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ecsnap::test {

inline constexpr Codec all_codecs[] = {Codec::none, Codec::lz4, Codec::zstd};

/// A new, empty folder that is removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  /// The sorted names of what it holds, with spaces between them.
  [[nodiscard]] std::string listing() const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

std::string as_string(std::span<const std::byte> bytes);
/// Borrows.
std::span<const std::byte> as_bytes(std::string_view text);
/// Such as "01ff".
std::string hex(std::span<const std::byte> bytes);

/// The bytes of a save, or else the end of the test case.
std::string save_bytes(const Snapshotter& snap, const World& world, const SaveOptions& options = {});
Result<LoadResult> load_bytes(const Snapshotter& snap, World& world, std::string_view bytes,
                              const LoadOptions& options = {});

}  // namespace ecsnap::test
