// Windows has no calls that are relative to an open folder, so these ask the folder for its present path.
#include <algorithm>
#include <array>
#include <cstdio>

#include "ecsnap/backends/detail/folder.hpp"
#include "ecsnap/backends/detail/portable_names.hpp"
#include "windows.hpp"

namespace ecsnap::detail {
namespace {

// A colon would name a stream, and Windows drops a last dot or space.
bool names_one_entry(const std::string& name) {
  return !name.empty() && name.find_first_of(std::string_view("/\\:\0", 4)) == std::string::npos &&
         !name.ends_with('.') && !name.ends_with(' ') && !names_a_device(name);
}

Result<std::wstring> path_of(std::intptr_t folder) {
  std::wstring path(::GetFinalPathNameByHandleW(as_handle(folder), nullptr, 0, 0), L'\0');
  const DWORD size =
      path.empty() ? 0
                   : ::GetFinalPathNameByHandleW(as_handle(folder), path.data(), static_cast<DWORD>(path.size()), 0);
  if (size == 0 || size >= path.size()) return system_failure("reach the folder");
  path.resize(path[size - 1] == L'\\' ? size - 1 : size);
  return path + L'\\';
}

Result<std::wstring> path_of(std::intptr_t folder, const std::string& name) {
  if (!names_one_entry(name))
    return fail(ErrorCode::invalid_argument, quote(name), " is not the name of a file in a folder");
  ECSNAP_TRY_VALUE(path, path_of(folder));
  return path + utf8_path(name).native();
}

// A file that a cloud drive manages has a reparse point too, and is an ordinary file.
Folder::Entry entry_of(std::intptr_t handle) noexcept {
  using enum Folder::Entry;
  FILE_ATTRIBUTE_TAG_INFO info{};
  if (!::GetFileInformationByHandleEx(as_handle(handle), FileAttributeTagInfo, &info, sizeof info)) return other;
  if ((info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(info.ReparseTag))
    return other;
  return (info.FileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? folder : file;
}

constexpr DWORD without_following = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT;

}  // namespace

Result<std::optional<Folder>> Folder::open(const std::filesystem::path& path) {
  ECSNAP_TRY(check_path(path));
  const std::wstring name = long_name(path);
  // Looking first leaves a named pipe unopened, so that its writer sees only one reader.
  const DWORD attributes = name.starts_with(LR"(\\.\)") ? 0 : ::GetFileAttributesW(name.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) return std::nullopt;
  File handle(open_handle(name, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
  if (handle.handle_ == -1) return system_failure("open it");
  return std::optional(Folder(std::move(handle)));
}

void Folder::remove_if_empty(const std::filesystem::path& path) noexcept {
  (void)guarded([&] { return checked("remove it", ::RemoveDirectoryW(long_name(path).c_str())); });
}

// A folder cannot be locked, so its users share a mutex that is named for it. Readers wait for each other too.
Folder::Lock Folder::lock(bool /*exclusive*/) const noexcept {
  BY_HANDLE_FILE_INFORMATION info{};
  if (!::GetFileInformationByHandle(as_handle(handle_.handle_), &info)) return Lock(-1);
  std::array<char, 64> name{};
  std::snprintf(name.data(), name.size(), "ecsnap-folder-%lx-%lx-%lx", info.dwVolumeSerialNumber, info.nFileIndexHigh,
                info.nFileIndexLow);
  const HANDLE mutex = ::CreateMutexA(nullptr, FALSE, name.data());
  if (mutex == nullptr) return Lock(-1);
  ::WaitForSingleObject(mutex, INFINITE);
  return Lock(reinterpret_cast<std::intptr_t>(mutex));
}

Folder::Lock::~Lock() {
  if (handle_ == -1) return;
  ::ReleaseMutex(as_handle(handle_));
  ::CloseHandle(as_handle(handle_));
}

// By the handle, since Wine cannot give the path of a folder that lies very deep.
Result<std::vector<std::string>> Folder::names() const {
  std::vector<std::uint64_t> buffer(8192);
  const auto size = static_cast<DWORD>(buffer.size() * sizeof buffer[0]);
  std::vector<std::string> found;
  for (auto ask = FileIdBothDirectoryRestartInfo;
       ::GetFileInformationByHandleEx(as_handle(handle_.handle_), ask, buffer.data(), size) != FALSE;
       ask = FileIdBothDirectoryInfo) {
    for (const auto* next = reinterpret_cast<const std::byte*>(buffer.data()); next != nullptr;) {
      const auto* one = reinterpret_cast<const FILE_ID_BOTH_DIR_INFO*>(next);
      std::array<char, 3 * MAX_PATH + 1> name{};
      ::WideCharToMultiByte(CP_UTF8, 0, one->FileName, static_cast<int>(one->FileNameLength / sizeof(wchar_t)),
                            name.data(), static_cast<int>(name.size() - 1), nullptr, nullptr);
      if (names_one_entry(name.data())) found.emplace_back(name.data());
      next = one->NextEntryOffset == 0 ? nullptr : next + one->NextEntryOffset;
    }
  }
  const DWORD number = ::GetLastError();
  if (number != ERROR_NO_MORE_FILES && number != ERROR_FILE_NOT_FOUND) return system_failure("list the folder", number);
  std::ranges::sort(found);
  return found;
}

Folder::Entry Folder::entry(const std::string& name) const noexcept {
  const auto found = guarded([&]() -> Result<Entry> {
    if (!names_one_entry(name)) return Entry::none;
    ECSNAP_TRY_VALUE(path, path_of(handle_.handle_, name));
    const File file(open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, without_following));
    if (file.handle_ != -1) return entry_of(file.handle_);
    return is_missing(::GetLastError()) || ::GetLastError() == ERROR_INVALID_NAME ? Entry::none : Entry::other;
  });
  return found.value_or(Entry::other);
}

Result<std::optional<File>> Folder::open_entry(const std::string& name, Entry kind) const {
  ECSNAP_TRY_VALUE(path, path_of(handle_.handle_, name));
  const Entry found = entry(name);
  if (found == Entry::none) return std::nullopt;
  if (found != kind) {
    return fail(ErrorCode::corrupt, quote(name),
                found == Entry::other ? " is a symbolic link, which is not followed"
                : kind == Entry::file ? " is not a regular file"
                                      : " is not a folder");
  }
  File file(open_handle(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
  if (const DWORD number = ::GetLastError(); file.handle_ == -1) return system_failure("open " + quote(name), number);
  return std::optional(std::move(file));
}

Result<void> Folder::make_folder(const std::string& name) const {
  ECSNAP_TRY_VALUE(path, path_of(handle_.handle_, name));
  const std::string action = "make the folder " + quote(name);
  return checked(action, ::CreateDirectoryW(path.c_str(), nullptr) || ::GetLastError() == ERROR_ALREADY_EXISTS);
}

Result<File> Folder::create_file(const std::string& name, const std::filesystem::path& /*model*/) const {
  ECSNAP_TRY_VALUE(path, path_of(handle_.handle_, name));
  File file(open_handle(path, GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL));
  if (file.handle_ == -1) return system_failure("create it");
  return file;
}

Result<void> Folder::move(const std::string& name, const Folder& to, const std::string& new_name) const {
  ECSNAP_TRY_VALUE(from, path_of(handle_.handle_, name));
  ECSNAP_TRY_VALUE(target, path_of(to.handle_.handle_, new_name));
  return replace_file(from, target).map_error([&](const Error& error) { return error.within(quote(new_name)); });
}

Result<void> Folder::remove(const std::string& name) const {
  if (entry(name) == Entry::none) return {};
  ECSNAP_TRY_VALUE(path, path_of(handle_.handle_, name));
  const std::string action = "remove " + quote(name);
  const bool folder = (::GetFileAttributesW(path.c_str()) & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return checked(action, folder ? ::RemoveDirectoryW(path.c_str()) : ::DeleteFileW(path.c_str()));
}

Result<void> Folder::sync() const {
  ECSNAP_TRY_VALUE(path, path_of(handle_.handle_));
  return sync_folder(path);
}

}  // namespace ecsnap::detail
