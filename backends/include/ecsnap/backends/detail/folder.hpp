#pragma once

#include <vector>

#include "ecsnap/backends/detail/file.hpp"

namespace ecsnap::detail {

struct FileEntry {
  std::string name;  ///< In UTF-8.
  std::filesystem::path path;
  std::uint64_t size = 0;
  std::filesystem::file_time_type written = {};
};

/// The regular files of a folder, and its links to such. A missing folder has none.
[[nodiscard]] Result<std::vector<FileEntry>> list_files(const std::filesystem::path& folder);

/// An open folder. Its calls take the name of one entry and never follow a symbolic link, so nothing outside it can be
/// reached, whatever it holds and however it changes meanwhile.
class Folder {
 public:
  enum class Entry : std::uint8_t { none, file, folder, other };

  class Lock {
   public:
    explicit Lock(std::intptr_t handle) noexcept : handle_(handle) {}
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    std::intptr_t handle_;
  };

  /// Empty if there is nothing at the path, or something that is not a folder. The path itself may be a link.
  [[nodiscard]] static Result<std::optional<Folder>> open(const std::filesystem::path& path);
  /// Makes it, and the missing folders above it.
  [[nodiscard]] static Result<Folder> create(const std::filesystem::path& path);
  static void remove_if_empty(const std::filesystem::path& path) noexcept;

  /// Waits for other users of the folder, where its file system can tell of them. The lock must end before this
  /// does, and on the thread that took it.
  [[nodiscard]] Lock lock(bool exclusive) const noexcept;

  /// Sorted.
  [[nodiscard]] Result<std::vector<std::string>> names() const;
  [[nodiscard]] Entry entry(const std::string& name) const noexcept;

  // Each is empty if there is no such entry, and fails if it is of another kind.
  [[nodiscard]] Result<std::optional<Folder>> open_folder(const std::string& name) const;
  [[nodiscard]] Result<std::optional<File>> open_file(const std::string& name) const;

  /// Opens it, or makes it first.
  [[nodiscard]] Result<Folder> assure_folder(const std::string& name) const;
  /// Fails if the name is taken. `model` is as in `File::create_new`.
  [[nodiscard]] Result<File> create_file(const std::string& name, const std::filesystem::path& model = {}) const;
  /// Replaces a file of the new name.
  [[nodiscard]] Result<void> move(const std::string& name, const Folder& to, const std::string& new_name) const;
  /// A file, a link or an empty folder, if it is there.
  [[nodiscard]] Result<void> remove(const std::string& name) const;
  [[nodiscard]] Result<void> sync() const;

 private:
  explicit Folder(File handle) noexcept : handle_(std::move(handle)) {}
  [[nodiscard]] Result<std::optional<File>> open_entry(const std::string& name, Entry kind) const;
  [[nodiscard]] Result<void> make_folder(const std::string& name) const;

  File handle_;
};

}  // namespace ecsnap::detail
