#include <system_error>

#include "ecsnap/backends/detail/folder.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

Result<std::vector<FileEntry>> list_files(const std::filesystem::path& folder) {
  ECSNAP_TRY_VALUE(opened, Folder::open(folder));
  std::error_code error;
  if (!opened) {
    if (std::filesystem::status(folder, error).type() == std::filesystem::file_type::not_found) return {};
    return fail(ErrorCode::io, error ? "cannot reach it: " + error.message() : "it is a file, not a folder");
  }
  ECSNAP_TRY_VALUE(names, opened->names());
  std::vector<FileEntry> files;
  for (std::string& name : names) {
    std::filesystem::path path = folder / std::u8string(name.begin(), name.end());
    // What cannot be looked at is listed all the same, so that opening it gives the reason.
    const std::filesystem::file_type type = std::filesystem::status(path, error).type();
    if (type != std::filesystem::file_type::regular && type != std::filesystem::file_type::none) continue;
    const std::uint64_t size = std::filesystem::file_size(path, error);
    FileEntry& file = files.emplace_back(FileEntry{std::move(name), std::move(path), error ? 0 : size});
    file.written = std::filesystem::last_write_time(file.path, error);
  }
  return files;
}

}  // namespace ecsnap::detail
