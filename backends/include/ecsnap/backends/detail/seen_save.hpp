#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "ecsnap/core/error.hpp"

namespace ecsnap::detail {

/// Remembers which version of a file or a model folder is on the disk now.
class SeenSave {
 public:
  explicit SeenSave(const std::filesystem::path& save);

  /// With links followed.
  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  /// Fails if the save has been written, replaced or removed since.
  [[nodiscard]] Result<void> check_unchanged() const;
  /// Takes the version that is there now, after a write of one's own. Without the memory for that, checks fail.
  void see_again() noexcept;

 private:
  std::filesystem::path path_;
  std::vector<std::uint64_t> stamps_;
};

}  // namespace ecsnap::detail
