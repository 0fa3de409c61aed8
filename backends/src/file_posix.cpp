#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "any_length.hpp"
#include "ecsnap/backends/detail/file.hpp"
#include "posix.hpp"
#include "stamp.hpp"

namespace ecsnap::detail {
namespace {

static_assert(sizeof(off_t) >= 8, "files need 64-bit offsets");

constexpr std::size_t largest_transfer = std::size_t{1} << 30;

}  // namespace

Mapping::~Mapping() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

Result<void> Mapping::sync() { return checked("sync the mapping", size_ == 0 ? 0 : ::msync(data_, size_, MS_SYNC)); }

File::~File() {
  if (handle_ != -1) ::close(descriptor());
}

Result<File> File::open(const std::filesystem::path& path) {
  ECSNAP_TRY(check_path(path));
  File file(uninterrupted([&] { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); }));
  if (file.handle_ == -1) {
    if (errno == ENOENT || errno == ENOTDIR) return fail(ErrorCode::not_found, "no such file");
    return system_failure("open it");
  }
  struct stat status {};
  if (::fstat(file.descriptor(), &status) == 0 && S_ISDIR(status.st_mode)) {
    return fail(ErrorCode::io, "it is a folder, not a file");
  }
  return file;
}

Result<File> File::open_to_write(const std::filesystem::path& path) {
  ECSNAP_TRY(check_path(path));
  File file(uninterrupted([&] { return ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666); }));
  if (file.handle_ == -1) return system_failure("open it for writing");
  return file;
}

Result<std::optional<File>> File::create_new(const std::filesystem::path& path, const std::filesystem::path& model) {
  const mode_t mode = creation_mode(model);
  File file(uninterrupted([&] { return ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode); }));
  if (file.handle_ != -1) return std::optional(std::move(file));
  if (errno == EEXIST) return std::nullopt;
  return system_failure("create a file beside it");
}

Result<std::size_t> File::read(std::span<std::byte> bytes) {
  const std::size_t size = std::min(bytes.size(), largest_transfer);
  const ssize_t done = uninterrupted([&] { return ::read(descriptor(), bytes.data(), size); });
  if (done < 0) return system_failure("read");
  return static_cast<std::size_t>(done);
}

Result<std::size_t> File::write(std::span<const std::byte> bytes) {
  const std::size_t size = std::min(bytes.size(), largest_transfer);
  const ssize_t done = uninterrupted([&] { return ::write(descriptor(), bytes.data(), size); });
  if (done <= 0) return system_failure("write", done == 0 ? ENOSPC : errno);
  return static_cast<std::size_t>(done);
}

Result<void> File::seek(std::uint64_t position) {
  return checked("seek", ::lseek(descriptor(), static_cast<off_t>(position), SEEK_SET) == -1 ? -1 : 0);
}

std::optional<std::uint64_t> File::size() const {
  struct stat status {};
  if (::fstat(descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return static_cast<std::uint64_t>(status.st_size);
}

std::uint64_t File::stamp() const {
  struct stat status {};
  if (::fstat(descriptor(), &status) != 0) return no_stamp;
#ifdef __APPLE__
  const timespec written = status.st_mtimespec;
#else
  const timespec written = status.st_mtim;
#endif
  const auto wide = [](auto part) { return static_cast<std::uint64_t>(part); };
  return stamp_of(
      {wide(status.st_dev), wide(status.st_ino), wide(status.st_size), wide(written.tv_sec), wide(written.tv_nsec)});
}

Result<void> File::reserve(std::uint64_t new_size) {
#ifdef __APPLE__
  fstore_t request{F_ALLOCATEALL, F_PEOFPOSMODE, 0, static_cast<off_t>(new_size - size().value_or(0)), 0};
  ECSNAP_TRY(checked("reserve space", ::fcntl(descriptor(), F_PREALLOCATE, &request)));
  return truncate(new_size);
#else
  int error = EINTR;
  while (error == EINTR) error = ::posix_fallocate(descriptor(), 0, static_cast<off_t>(new_size));
  if (error != 0) return system_failure("reserve space", error);
  return {};
#endif
}

Result<void> File::truncate(std::uint64_t new_size) {
  return checked("set the size",
                 uninterrupted([&] { return ::ftruncate(descriptor(), static_cast<off_t>(new_size)); }));
}

Result<Mapping> File::map(std::size_t length, bool writable) {
  if (length == 0) return Mapping();
  const int sharing = mappings_are_copies ? MAP_PRIVATE : MAP_SHARED;
  void* data = ::mmap(nullptr, length, PROT_READ | (writable ? PROT_WRITE : 0), sharing, descriptor(), 0);
  if (data == MAP_FAILED) return system_failure("map it");
  return Mapping(static_cast<std::byte*>(data), length);
}

Result<void> File::sync() { return checked("sync", full_sync(descriptor())); }

// An interrupted one has closed it all the same, and the bytes were synced before.
Result<void> File::close() {
  if (::close(static_cast<int>(std::exchange(handle_, -1))) == 0 || errno == EINTR) return {};
  return system_failure("close");
}

File::Claim File::claim([[maybe_unused]] File& holder) const noexcept {
#ifdef __EMSCRIPTEN__
  return Claim::unsupported;  // Its flock grants every request.
#else
  holder = File(::fcntl(descriptor(), F_DUPFD_CLOEXEC, 0));
  if (holder.handle_ != -1 && ::flock(holder.descriptor(), LOCK_EX | LOCK_NB) == 0) return Claim::made;
  return errno == EWOULDBLOCK ? Claim::refused : Claim::unsupported;
#endif
}

bool File::can_be_replaced() const noexcept { return true; }

Result<void> replace_file(const std::filesystem::path& from, const std::filesystem::path& to, IfInUse /*if_in_use*/) {
  return checked("replace it", std::rename(from.c_str(), to.c_str()));
}

Result<void> sync_folder(const std::filesystem::path& folder) {
  const int descriptor = uninterrupted([&] { return ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); });
  if (descriptor == -1 && errno == EACCES) return {};  // A folder that may only be written cannot be synced.
  if (descriptor == -1) return system_failure("open its folder");
  const int error = full_sync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  if (error == 0 || has_no_folder_sync(error)) return {};
  return system_failure("sync its folder", error);
}

bool any_length::equivalent(const path& one, const path& other, std::error_code& error) {
  struct stat first {};
  struct stat second {};
  const bool found = ::stat(one.c_str(), &first) == 0 && ::stat(other.c_str(), &second) == 0;
  error.assign(found ? 0 : errno, std::generic_category());
  return found && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

std::string machine_name() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "";
}

void remove_file(const std::filesystem::path& path) noexcept { ::unlink(path.c_str()); }

Result<void> delete_file(const std::filesystem::path& path) { return checked("remove it", ::unlink(path.c_str())); }

}  // namespace ecsnap::detail
