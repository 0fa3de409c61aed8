// What a tool needs so that it replaces no file by mistake.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "ecsnap/core/error.hpp"

namespace ecsnap {

/// Guards a tool that reads a save and then replaces it, so that no other program's write is lost. Make the guard
/// before reading, call `check_unchanged` just before writing, and keep the guard until the write has ended.
///
/// While a guard lasts, any other guard in the same folder waits, and so does a save to a `SaveSlots` there. So a
/// thread holds one guard at a time, and ends the guard that it made.
class RewriteGuard {
 public:
  /// `save` is a file or a model folder. Waits for the other guards of its folder.
  explicit RewriteGuard(const std::filesystem::path& save);
  RewriteGuard(const RewriteGuard&) = delete;
  RewriteGuard& operator=(const RewriteGuard&) = delete;
  ~RewriteGuard();

  /// Checks that the save is as it was when the guard was made. Fails with `io` if a program that does not wait, such
  /// as the game, has written it since.
  [[nodiscard]] Result<void> check_unchanged() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What a path leads to. `other` is a pipe or a device, for example.
enum class PathKind : std::uint8_t { none, file, folder, other };

/// Tells what a path leads to, with links followed. A path that cannot be reached gives `none`.
[[nodiscard]] PathKind kind_of_path(const std::filesystem::path& path);

/// Whether two paths lead to one existing file or folder. Unlike the standard library, it takes long paths on Windows.
[[nodiscard]] bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// The file that a save to `path` would replace: absolute, with links followed. The file need not exist.
[[nodiscard]] std::filesystem::path target_of_path(const std::filesystem::path& path);

}  // namespace ecsnap
