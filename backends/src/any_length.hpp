// The calls of std::filesystem that reach the disk, for paths of any length. On Windows the standard library's stop at
// 260 letters, and MinGW's do not take the prefix that lifts that limit.
#pragma once

#include <cstdint>
#include <filesystem>
#include <system_error>

namespace ecsnap::detail::any_length {

using std::filesystem::path;

/// Is ecsnap's own on every system: libc++'s allocates though it is `noexcept`, and so can end the program.
[[nodiscard]] bool equivalent(const path& one, const path& other, std::error_code& error);

#ifdef _WIN32
[[nodiscard]] std::filesystem::file_status status(const path& name, std::error_code& error);
[[nodiscard]] std::filesystem::file_status symlink_status(const path& name, std::error_code& error);
[[nodiscard]] path read_symlink(const path& name, std::error_code& error);
[[nodiscard]] std::uintmax_t file_size(const path& name, std::error_code& error);
[[nodiscard]] std::filesystem::file_time_type last_write_time(const path& name, std::error_code& error);
bool create_directory(const path& name, std::error_code& error);
bool copy_file(const path& from, const path& to, std::error_code& error);
#else
// NOLINTBEGIN(misc-unused-using-decls): each source uses some
using std::filesystem::copy_file;
using std::filesystem::create_directory;
using std::filesystem::file_size;
using std::filesystem::last_write_time;
using std::filesystem::read_symlink;
using std::filesystem::status;
using std::filesystem::symlink_status;
// NOLINTEND(misc-unused-using-decls)
#endif

}  // namespace ecsnap::detail::any_length
