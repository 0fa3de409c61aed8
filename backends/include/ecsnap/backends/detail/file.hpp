// Every call into the system's files. Errors name the action and the cause; callers add the path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "ecsnap/core/error.hpp"

namespace ecsnap::detail {

/// Emscripten's mapping is a copy. It would write a shared one back at its end, to whatever file then has the
/// descriptor.
#ifdef __EMSCRIPTEN__
inline constexpr bool mappings_are_copies = true;
#else
inline constexpr bool mappings_are_copies = false;
#endif

/// On Windows, a path that is made from a narrow string takes it in some code page.
[[nodiscard]] inline std::filesystem::path utf8_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

/// A path as UTF-8 that is safe to print.
[[nodiscard]] std::string display(const std::filesystem::path& path);

/// Puts the path before the message, if there is a path and memory for it.
void name_file(Error& error, const std::filesystem::path& path) noexcept;

/// Refuses a zero byte, at which the system would cut the path short and reach another file.
[[nodiscard]] Result<void> check_path(const std::filesystem::path& path);

/// Pages of a file.
class Mapping {
 public:
  Mapping() = default;
  Mapping(std::byte* data, std::size_t size) noexcept : data_(data), size_(size) {}
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  [[nodiscard]] std::byte* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] Result<void> sync();

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

/// An open file.
class File {
 public:
  File() = default;
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~File();

  [[nodiscard]] static Result<File> open(const std::filesystem::path& path);
  /// For reading and writing. It is made, empty, if it is missing.
  [[nodiscard]] static Result<File> open_to_write(const std::filesystem::path& path);
  /// For reading and writing. Empty if the path exists. Where there are modes, it starts with one that lets in nobody
  /// whom `model` keeps out; call `copy_permissions` next.
  [[nodiscard]] static Result<std::optional<File>> create_new(const std::filesystem::path& path,
                                                              const std::filesystem::path& model);

  [[nodiscard]] Result<std::size_t> read(std::span<std::byte> bytes);
  [[nodiscard]] Result<std::size_t> write(std::span<const std::byte> bytes);
  [[nodiscard]] Result<void> seek(std::uint64_t position);
  /// Empty unless it is a regular file.
  [[nodiscard]] std::optional<std::uint64_t> size() const;
  /// As in `FileIdentity`, or `no_stamp` if the system does not say.
  static constexpr std::uint64_t no_stamp = 1;
  [[nodiscard]] std::uint64_t stamp() const;
  /// Whether another file can be renamed over this one while it is open. On Windows only some file systems allow that.
  [[nodiscard]] bool can_be_replaced() const noexcept;
  /// Takes the disk space now, so that a write through a mapping cannot run out of it.
  [[nodiscard]] Result<void> reserve(std::uint64_t size);
  [[nodiscard]] Result<void> truncate(std::uint64_t size);
  [[nodiscard]] Result<Mapping> map(std::size_t length, bool writable);
  /// Gives everyone the access to this file that they have to `model`: by its owner, group, mode and access list, as
  /// far as the file system and the process's rights allow. Nothing, if there is no model.
  [[nodiscard]] Result<void> copy_permissions(const std::filesystem::path& model);
  [[nodiscard]] Result<void> sync();
  [[nodiscard]] Result<void> close();
  /// Marks the file as in use, for as long as `holder` is open, even after this is closed.
  enum class Claim : std::uint8_t { made, refused, unsupported };
  [[nodiscard]] Claim claim(File& holder) const noexcept;

 private:
  friend class Folder;

  explicit File(std::intptr_t handle) noexcept : handle_(handle) {}
  [[nodiscard]] int descriptor() const noexcept { return static_cast<int>(handle_); }

  std::intptr_t handle_ = -1;
};

/// Whether a rename goes on trying for a moment, where a file that another program has open is in its way.
enum class IfInUse : std::uint8_t { wait, fail };

[[nodiscard]] Result<void> replace_file(const std::filesystem::path& from, const std::filesystem::path& to,
                                        IfInUse if_in_use = IfInUse::wait);
/// Makes an absolute path and those above it, where they are missing.
[[nodiscard]] Result<void> make_folders(const std::filesystem::path& folder);
[[nodiscard]] Result<void> sync_folder(const std::filesystem::path& folder);
void remove_file(const std::filesystem::path& path) noexcept;
/// Like `remove_file`, but says why it could not.
[[nodiscard]] Result<void> delete_file(const std::filesystem::path& path);
/// Removes the temporary files of saves that crashed, and none that is still being written, by any process.
void remove_leftovers(const std::filesystem::path& folder) noexcept;

/// It still names the file after the working folder has changed. This and the next give what they can if that fails.
[[nodiscard]] std::filesystem::path absolute_path(const std::filesystem::path& path);
/// Absolute, with links followed and no "." or "..". The file need not exist.
[[nodiscard]] std::filesystem::path resolved_path(const std::filesystem::path& path);
/// Whether two resolved paths may name one file, as they do on some file systems if they differ in case.
[[nodiscard]] bool same_name(const std::filesystem::path& a, const std::filesystem::path& b) noexcept;

/// A path as UTF-8 that still names the file after the working folder has changed.
[[nodiscard]] std::string lasting_name(const std::filesystem::path& path);
[[nodiscard]] bool same_file(const std::filesystem::path& path, std::string_view lasting);

/// The name of this computer, or nothing if it has none.
[[nodiscard]] std::string machine_name();

struct FileIdentity {
  std::filesystem::path absolute;
  std::uint64_t stamp = 0;  ///< Never 0. It changes when the file is written or replaced.
};
[[nodiscard]] Result<FileIdentity> identify_file(const std::filesystem::path& path);

/// A copy of a file under a new name, beside it if that is allowed. It is removed when this ends.
class TemporaryCopy {
 public:
  [[nodiscard]] static Result<TemporaryCopy> of(const std::filesystem::path& original);
  TemporaryCopy(TemporaryCopy&& other) noexcept { path_.swap(other.path_); }
  TemporaryCopy& operator=(TemporaryCopy&&) = delete;
  ~TemporaryCopy();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

 private:
  TemporaryCopy() = default;

  std::filesystem::path path_;
};

/// A file that takes the place of another whole or not at all. Until `commit` it is a temporary one beside its
/// target, and it is removed if it is dropped before then. A symbolic link is followed, and stays a link.
class AtomicFile {
 public:
  /// Makes missing folders.
  [[nodiscard]] static Result<AtomicFile> create(const std::filesystem::path& path);

  AtomicFile(AtomicFile&& other) noexcept { *this = std::move(other); }
  AtomicFile& operator=(AtomicFile&& other) noexcept;
  ~AtomicFile();

  [[nodiscard]] File& file() noexcept { return file_; }
  /// Absolute, and with links followed.
  [[nodiscard]] const std::filesystem::path& target() const noexcept { return target_; }
  /// Syncs, closes, renames, and syncs the folder. Any error but `not_durable` leaves the target as it was. `claim`,
  /// if it is given, goes on marking the new file as in use.
  [[nodiscard]] Result<void> commit(File* claim = nullptr, IfInUse if_in_use = IfInUse::wait);

 private:
  AtomicFile() = default;
  void discard() noexcept;

  File file_;
  File claim_;  // Tells `remove_leftovers` that the temporary file is in use.
  std::filesystem::path target_;
  std::filesystem::path folder_;
  std::filesystem::path temporary_;  // Empty once there is nothing to remove.
};

}  // namespace ecsnap::detail
