// What is the same on every system.
#include <system_error>

#include "any_length.hpp"
#include "ecsnap/backends/detail/folder.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

Result<Folder> Folder::create(const std::filesystem::path& path) {
  ECSNAP_TRY(check_path(path));
  if (path.empty()) return fail(ErrorCode::invalid_argument, "the path names no folder");
  std::error_code error;
  std::filesystem::path absolute = std::filesystem::absolute(path, error);
  if (error) return fail(ErrorCode::io, "cannot reach it: ", error.message());
  if (!absolute.has_filename()) absolute = absolute.parent_path();
  const std::filesystem::file_status status = any_length::status(absolute, error);
  if (exists(status) && !is_directory(status)) return fail(ErrorCode::io, "it is a file, not a folder");
  ECSNAP_TRY(make_folders(absolute));
  ScopeExit undo([&] {
    if (!exists(status)) remove_if_empty(absolute);
  });
  ECSNAP_TRY_VALUE(made, open(absolute));
  if (!made) return fail(ErrorCode::io, "cannot open it: it has gone");
  undo.dismiss();
  return std::move(*made);
}

Result<std::optional<File>> Folder::open_file(const std::string& name) const { return open_entry(name, Entry::file); }

Result<std::optional<Folder>> Folder::open_folder(const std::string& name) const {
  ECSNAP_TRY_VALUE(handle, open_entry(name, Entry::folder));
  if (!handle) return std::nullopt;
  return std::optional(Folder(std::move(*handle)));
}

Result<Folder> Folder::assure_folder(const std::string& name) const {
  ECSNAP_TRY(make_folder(name));
  ECSNAP_TRY_VALUE(made, open_folder(name));
  if (!made) return fail(ErrorCode::io, "cannot make the folder ", quote(name), ": it has gone");
  return std::move(*made);
}

Result<std::vector<FileEntry>> list_files(const std::filesystem::path& folder) {
  ECSNAP_TRY_VALUE(opened, Folder::open(folder));
  std::error_code error;
  if (!opened) {
    if (any_length::status(folder, error).type() == std::filesystem::file_type::not_found) return {};
    return fail(ErrorCode::io, error ? "cannot reach it: " + error.message() : "it is a file, not a folder");
  }
  ECSNAP_TRY_VALUE(names, opened->names());
  std::vector<FileEntry> files;
  for (std::string& name : names) {
    std::filesystem::path path = folder / utf8_path(name);
    // What cannot be looked at is listed all the same, so that opening it gives the reason.
    const std::filesystem::file_type type = any_length::status(path, error).type();
    if (type != std::filesystem::file_type::regular && type != std::filesystem::file_type::none) continue;
    const std::uint64_t size = any_length::file_size(path, error);
    FileEntry& file = files.emplace_back(FileEntry{std::move(name), std::move(path), error ? 0 : size});
    file.written = any_length::last_write_time(file.path, error);
  }
  return files;
}

}  // namespace ecsnap::detail
