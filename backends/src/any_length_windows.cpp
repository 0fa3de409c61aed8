#include <chrono>
#include <optional>

#include "any_length.hpp"
#include "windows.hpp"

namespace ecsnap::detail::any_length {
namespace {

using std::filesystem::file_status;
using std::filesystem::file_type;

// Sets `error` from a call that has just returned.
bool succeeded(bool result, std::error_code& error) noexcept {
  error = result ? std::error_code() : std::error_code(static_cast<int>(::GetLastError()), std::system_category());
  return result;
}

// Opens a file or a folder only to ask about it, and says whether that and `ask` succeeded.
template <class Ask>
bool ask_about(const path& name, DWORD flags, std::error_code& error, Ask ask) {
  const std::wstring text = long_name(name);
  const std::intptr_t handle =
      open_handle(text, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags);
  if (!succeeded(handle != -1, error)) return false;
  const ScopeExit close([&] { ::CloseHandle(as_handle(handle)); });
  return succeeded(ask(as_handle(handle)) != FALSE, error);
}

std::optional<BY_HANDLE_FILE_INFORMATION> information_on(const path& name, std::error_code& error) {
  BY_HANDLE_FILE_INFORMATION info{};
  if (!ask_about(name, 0, error, [&](HANDLE file) { return ::GetFileInformationByHandle(file, &info); })) return {};
  return info;
}

file_status status_of(const path& name, bool follow, std::error_code& error) {
  error.clear();
  const std::wstring text = long_name(name);
  // Even asking about a pipe would connect to it.
  if (text.starts_with(LR"(\\.\)") && text.find(LR"(:\)") != 5) return file_status(file_type::character);
  FILE_ATTRIBUTE_TAG_INFO info{::GetFileAttributesW(text.c_str()), 0};
  if (succeeded(info.FileAttributes != INVALID_FILE_ATTRIBUTES, error) &&
      (info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0) {
    ask_about(name, follow ? 0 : FILE_FLAG_OPEN_REPARSE_POINT, error, [&](HANDLE file) {
      return ::GetFileInformationByHandleEx(file, FileAttributeTagInfo, &info, sizeof info);
    });
  }
  if (error) return file_status(is_missing(static_cast<DWORD>(error.value())) ? file_type::not_found : file_type::none);
  // A file that a cloud drive manages has a reparse point too, and is an ordinary file.
  if (!follow && IsReparseTagNameSurrogate(info.ReparseTag)) return file_status(file_type::symlink);
  return file_status((info.FileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? file_type::directory : file_type::regular);
}

}  // namespace

file_status status(const path& name, std::error_code& error) { return status_of(name, true, error); }

file_status symlink_status(const path& name, std::error_code& error) { return status_of(name, false, error); }

// It gives the end of the chain of links, unless that is missing.
path read_symlink(const path& name, std::error_code& error) {
  constexpr DWORD longest_path = 32'768;
  std::wstring target(longest_path, L'\0');
  const bool found = ask_about(name, 0, error, [&](HANDLE file) {
    target.resize(::GetFinalPathNameByHandleW(file, target.data(), longest_path, 0));
    return target.empty() ? FALSE : TRUE;
  });
  if (!found) return std::filesystem::read_symlink(long_name(name), error);
  // MinGW would take a path with the prefix for a relative one.
  if (target.starts_with(LR"(\\?\UNC\)")) return L'\\' + target.substr(7);
  return target.starts_with(LR"(\\?\)") ? target.substr(4) : target;
}

std::uintmax_t file_size(const path& name, std::error_code& error) {
  const auto info = information_on(name, error);
  return info ? std::uintmax_t{info->nFileSizeHigh} << 32 | info->nFileSizeLow : UINTMAX_MAX;
}

std::filesystem::file_time_type last_write_time(const path& name, std::error_code& error) {
  using Time = std::filesystem::file_time_type;
  const auto info = information_on(name, error);
  if (!info) return Time::min();
  const std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>> since_1601(
      std::int64_t{info->ftLastWriteTime.dwHighDateTime} << 32 | info->ftLastWriteTime.dwLowDateTime);
#ifdef _MSVC_STL_VERSION
  return Time(since_1601);
#else
  // In whole seconds, as MinGW's own call gives it.
  constexpr std::chrono::seconds until_1970(11'644'473'600);
  const std::chrono::sys_seconds time(std::chrono::floor<std::chrono::seconds>(since_1601) - until_1970);
  return Time::clock::from_sys(time);
#endif
}

bool equivalent(const path& one, const path& other, std::error_code& error) {
  const auto identity = [&](const path& name) {
    const file_type type = any_length::status(name, error).type();
    return type == file_type::regular || type == file_type::directory ? information_on(name, error) : std::nullopt;
  };
  const auto first = identity(one);
  const auto second = first ? identity(other) : std::nullopt;
  return first && second && first->dwVolumeSerialNumber == second->dwVolumeSerialNumber &&
         first->nFileIndexHigh == second->nFileIndexHigh && first->nFileIndexLow == second->nFileIndexLow;
}

bool create_directory(const path& name, std::error_code& error) {
  const std::wstring text = long_name(name);
  if (succeeded(::CreateDirectoryW(text.c_str(), nullptr) != FALSE, error)) return true;
  if (std::error_code unknown; is_directory(any_length::status(name, unknown))) error.clear();
  return false;
}

bool copy_file(const path& from, const path& to, std::error_code& error) {
  const std::wstring original = long_name(from);
  const std::wstring copy = long_name(to);
  if (succeeded(::CopyFileW(original.c_str(), copy.c_str(), TRUE) != FALSE, error)) return true;
  if (error.value() == ERROR_FILE_EXISTS) error = std::make_error_code(std::errc::file_exists);
  return false;
}

}  // namespace ecsnap::detail::any_length
