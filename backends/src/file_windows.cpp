#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "ecsnap/backends/detail/file.hpp"
#include "stamp.hpp"
#include "windows.hpp"

// It needs windows.h first.
#include <aclapi.h>

namespace ecsnap::detail {
namespace {

constexpr std::size_t largest_transfer = std::size_t{1} << 30;

DWORD transfer_size(std::size_t size) noexcept { return static_cast<DWORD>(std::min(size, largest_transfer)); }

Result<Mapping> map_section(HANDLE file, std::uint64_t length, bool writable) {
  if (length == 0) return Mapping();
  const HANDLE section = ::CreateFileMappingW(file, nullptr, writable ? PAGE_READWRITE : PAGE_READONLY,
                                              static_cast<DWORD>(length >> 32), static_cast<DWORD>(length), nullptr);
  if (section == nullptr) return system_failure("map it");
  void* const data = ::MapViewOfFile(section, writable ? FILE_MAP_WRITE : FILE_MAP_READ, 0, 0, 0);
  const DWORD number = ::GetLastError();
  ::CloseHandle(section);
  if (data == nullptr) return system_failure("map it", number);
  return Mapping(static_cast<std::byte*>(data), static_cast<std::size_t>(length));
}

// From Windows 10 on, NTFS can replace a file in one step even while it is open or read-only.
bool rename_over_open_file(const std::wstring& from, const std::wstring& to) {
  constexpr auto rename_info_ex = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
  constexpr DWORD replace = 0x1, posix_semantics = 0x2, ignore_read_only = 0x40;
  std::vector<std::uint64_t> room((sizeof(FILE_RENAME_INFO) + to.size() * sizeof(wchar_t)) / 8 + 1);
  auto* const request = reinterpret_cast<FILE_RENAME_INFO*>(room.data());
  constexpr DWORD flags = replace | posix_semantics | ignore_read_only;
  std::memcpy(request, &flags, sizeof flags);
  request->FileNameLength = static_cast<DWORD>(to.size() * sizeof(wchar_t));
  std::memcpy(request->FileName, to.data(), request->FileNameLength);
  const std::intptr_t file =
      open_handle(from, DELETE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
  if (file == -1) return false;
  const BOOL done =
      ::SetFileInformationByHandle(as_handle(file), rename_info_ex, request, static_cast<DWORD>(room.size() * 8));
  ::CloseHandle(as_handle(file));
  return done != FALSE;
}

}  // namespace

std::intptr_t open_handle(const std::wstring& name, DWORD access, DWORD disposition, DWORD flags) noexcept {
  constexpr DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  return reinterpret_cast<std::intptr_t>(
      ::CreateFileW(name.c_str(), access, sharing, nullptr, disposition, flags, nullptr));
}

Mapping::~Mapping() {
  if (data_ != nullptr) ::UnmapViewOfFile(data_);
}

Result<void> Mapping::sync() { return checked("sync the mapping", size_ == 0 || ::FlushViewOfFile(data_, size_)); }

File::~File() {
  if (handle_ != -1) ::CloseHandle(as_handle(handle_));
}

Result<File> File::open(const std::filesystem::path& path) {
  ECSNAP_TRY(check_path(path));
  const std::wstring name = long_name(path);
  File file(open_handle(name, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
  if (file.handle_ == -1) {
    if (is_missing(::GetLastError())) return fail(ErrorCode::not_found, "no such file");
    return system_failure("open it");
  }
  BY_HANDLE_FILE_INFORMATION info{};
  if (::GetFileInformationByHandle(as_handle(file.handle_), &info) &&
      (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    return fail(ErrorCode::io, "it is a folder, not a file");
  }
  return file;
}

Result<File> File::open_to_write(const std::filesystem::path& path) {
  ECSNAP_TRY(check_path(path));
  File file(open_handle(long_name(path), GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL));
  if (file.handle_ == -1) return system_failure("open it for writing");
  return file;
}

Result<std::optional<File>> File::create_new(const std::filesystem::path& path,
                                             const std::filesystem::path& /*model*/) {
  const std::wstring name = long_name(path);
  File file(open_handle(name, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL));
  if (file.handle_ != -1) return std::optional(std::move(file));
  if (::GetLastError() == ERROR_FILE_EXISTS) return std::nullopt;
  return system_failure("create a file beside it");
}

Result<std::size_t> File::read(std::span<std::byte> bytes) {
  DWORD done = 0;
  if (::ReadFile(as_handle(handle_), bytes.data(), transfer_size(bytes.size()), &done, nullptr)) return done;
  if (::GetLastError() == ERROR_BROKEN_PIPE) return 0;
  return system_failure("read");
}

Result<std::size_t> File::write(std::span<const std::byte> bytes) {
  DWORD done = 0;
  ECSNAP_TRY(
      checked("write", ::WriteFile(as_handle(handle_), bytes.data(), transfer_size(bytes.size()), &done, nullptr)));
  if (done == 0) return system_failure("write", ERROR_DISK_FULL);
  return done;
}

Result<void> File::seek(std::uint64_t position) {
  if (::GetFileType(as_handle(handle_)) != FILE_TYPE_DISK) return system_failure("seek", ERROR_SEEK_ON_DEVICE);
  LARGE_INTEGER to{};
  to.QuadPart = static_cast<LONGLONG>(position);
  return checked("seek", ::SetFilePointerEx(as_handle(handle_), to, nullptr, FILE_BEGIN));
}

std::optional<std::uint64_t> File::size() const {
  LARGE_INTEGER bytes{};
  if (::GetFileType(as_handle(handle_)) != FILE_TYPE_DISK || !::GetFileSizeEx(as_handle(handle_), &bytes))
    return std::nullopt;
  return static_cast<std::uint64_t>(bytes.QuadPart);
}

std::uint64_t File::stamp() const {
  BY_HANDLE_FILE_INFORMATION info{};
  if (!::GetFileInformationByHandle(as_handle(handle_), &info)) return no_stamp;
  return stamp_of({info.dwVolumeSerialNumber, info.nFileIndexHigh, info.nFileIndexLow, info.nFileSizeHigh,
                   info.nFileSizeLow, info.ftLastWriteTime.dwHighDateTime, info.ftLastWriteTime.dwLowDateTime});
}

// A file that is not sparse has its space as soon as it has its size.
Result<void> File::reserve(std::uint64_t new_size) {
  return new_size <= size().value_or(0) ? Result<void>() : truncate(new_size);
}

Result<void> File::truncate(std::uint64_t new_size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(new_size);
  return checked("set the size", ::SetFileInformationByHandle(as_handle(handle_), FileEndOfFileInfo, &end, sizeof end));
}

Result<Mapping> File::map(std::size_t length, bool writable) {
  return map_section(as_handle(handle_), length, writable);
}

Result<Mapping> mapped_copy(std::span<const std::byte> bytes) {
  ECSNAP_TRY_VALUE(copy, map_section(INVALID_HANDLE_VALUE, bytes.size(), true));
  std::ranges::copy(bytes, copy.data());
  return std::move(copy);
}

// A file that only inherits its access list needs nothing. File systems without lists refuse; that must not cost a
// save.
Result<void> File::copy_permissions(const std::filesystem::path& model) {
  PACL list = nullptr;
  PSECURITY_DESCRIPTOR all = nullptr;
  if (::GetNamedSecurityInfoW(long_name(model).c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr,
                              &list, nullptr, &all) != ERROR_SUCCESS) {
    return {};
  }
  SECURITY_DESCRIPTOR_CONTROL control = 0;
  DWORD revision = 0;
  const bool own_list = ::GetSecurityDescriptorControl(all, &control, &revision) && (control & SE_DACL_PROTECTED) != 0;
  const File access(reinterpret_cast<std::intptr_t>(::ReOpenFile(
      as_handle(handle_), READ_CONTROL | WRITE_DAC, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0)));
  if (access.handle_ != -1) {
    ::SetSecurityInfo(as_handle(access.handle_), SE_FILE_OBJECT,
                      DACL_SECURITY_INFORMATION |
                          (own_list ? PROTECTED_DACL_SECURITY_INFORMATION : UNPROTECTED_DACL_SECURITY_INFORMATION),
                      nullptr, nullptr, list, nullptr);
  }
  ::LocalFree(all);
  return {};
}

Result<void> File::sync() { return checked("sync", ::FlushFileBuffers(as_handle(handle_))); }

Result<void> File::close() { return checked("close", ::CloseHandle(as_handle(std::exchange(handle_, -1)))); }

// Locks here bind readers too, so this one is on a byte that no file reaches.
File::Claim File::claim(File& holder) const noexcept {
  holder = File(reinterpret_cast<std::intptr_t>(
      ::ReOpenFile(as_handle(handle_), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0)));
  OVERLAPPED place{};
  place.OffsetHigh = 0x4000'0000;
  if (holder.handle_ != -1 &&
      ::LockFileEx(as_handle(holder.handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place)) {
    return Claim::made;
  }
  return ::GetLastError() == ERROR_LOCK_VIOLATION ? Claim::refused : Claim::unsupported;
}

bool File::can_be_replaced() const noexcept {
  constexpr DWORD posix_renames = 0x400;
  DWORD features = 0;
  return ::GetVolumeInformationByHandleW(as_handle(handle_), nullptr, 0, nullptr, nullptr, &features, nullptr, 0) &&
         (features & posix_renames) != 0;
}

// A virus scanner or an indexer may hold either file for a moment. The target is never removed first.
Result<void> replace_file(const std::filesystem::path& from, const std::filesystem::path& to, IfInUse if_in_use) {
  const std::wstring old_name = long_name(from);
  const std::wstring new_name = long_name(to);
  const ULONGLONG deadline = ::GetTickCount64() + (if_in_use == IfInUse::wait ? 2000 : 0);
  for (;;) {
    if (rename_over_open_file(old_name, new_name)) return {};
    if (::MoveFileExW(old_name.c_str(), new_name.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
      return {};
    const DWORD number = ::GetLastError();
    if ((number != ERROR_ACCESS_DENIED && number != ERROR_SHARING_VIOLATION) || ::GetTickCount64() >= deadline)
      return system_failure("replace it", number);
    ::Sleep(1);
  }
}

// Some file systems cannot sync a folder, and a user may not be allowed to.
Result<void> sync_folder(const std::filesystem::path& folder) {
  const std::intptr_t handle = open_handle(long_name(folder), GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (handle == -1) return {};
  const DWORD number = ::FlushFileBuffers(as_handle(handle)) ? ERROR_SUCCESS : ::GetLastError();
  ::CloseHandle(as_handle(handle));
  for (const DWORD harmless : {ERROR_SUCCESS, ERROR_INVALID_FUNCTION, ERROR_ACCESS_DENIED, ERROR_NOT_SUPPORTED})
    if (number == harmless) return {};
  return system_failure("sync its folder", number);
}

std::string machine_name() {
  std::array<char, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  return ::GetComputerNameA(name.data(), &size) != FALSE ? name.data() : "";
}

void remove_file(const std::filesystem::path& path) noexcept {
  (void)guarded([&] { return delete_file(path); });
}

Result<void> delete_file(const std::filesystem::path& path) {
  const std::wstring name = long_name(path);
  return checked("remove it", ::DeleteFileW(name.c_str()));
}

}  // namespace ecsnap::detail
