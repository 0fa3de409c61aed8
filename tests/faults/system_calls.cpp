// The system's file calls, under their own symbols, so that those of the standard library come here too.
#include <fcntl.h>
#include <sys/stat.h>

#include <cstdarg>
#include <string_view>

#include "injection.hpp"

// Defines the symbol `name`. Its body follows, and can call `real_NAME()(...)`.
#define REPLACE(type, name, parameters)                 \
  type own_##name parameters __asm__(#name);            \
  static auto real_##name() {                           \
    static const auto real = hidden(own_##name, #name); \
    return real;                                        \
  }                                                     \
  type own_##name parameters

namespace ecsnap::test {
namespace {

// libc++'s `random_device` reads a file. That is no file of ecsnap's, and libstdc++ has none, so it never fails here.
constexpr std::string_view random_device_path = "/dev/urandom";
thread_local int random_device_file = -1;

bool fails(unsigned call) {
  const int error = Injection::error_for(call);
  if (error != 0) errno = error;
  return error != 0;
}

bool transfer_fails(unsigned call, std::size_t& size) {
  const int error = Injection::error_for(call);
  if (error == short_transfer) size -= size / 2;
  if (error > 0) errno = error;
  return error > 0;
}

}  // namespace

REPLACE(int, openat, (int folder, const char* name, int flags, ...)) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return fails(calls::open) ? -1 : real_openat()(folder, name, flags, mode);
}

REPLACE(int, open, (const char* path, int flags, ...)) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (path == random_device_path) {
    random_device_file = real_open()(path, flags, mode);
    return random_device_file;
  }
  return fails(calls::open) ? -1 : real_open()(path, flags, mode);
}

REPLACE(ssize_t, read, (int file, void* bytes, std::size_t size)) {
  return file != random_device_file && transfer_fails(calls::read, size) ? -1 : real_read()(file, bytes, size);
}

REPLACE(ssize_t, write, (int file, const void* bytes, std::size_t size)) {
  Injection::note("write", file);
  return transfer_fails(calls::write, size) ? -1 : real_write()(file, bytes, size);
}

// These two never wait for the disk, which would take most of a sweep's time.
int own_fsync(int file) __asm__("fsync");
int own_fsync(int file) {
  Injection::note("sync", file);
  return fails(calls::sync) ? -1 : 0;
}

int own_msync(void* at, std::size_t size, int flags) __asm__("msync");
int own_msync(void* /*at*/, std::size_t /*size*/, int /*flags*/) {
  Injection::note("sync", AT_FDCWD, "the mapping");
  return fails(calls::map) ? -1 : 0;
}

// The descriptor is gone even if this fails.
REPLACE(int, close, (int file)) {
  if (file == random_device_file) {
    random_device_file = -1;
    return real_close()(file);
  }
  if ((::fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY) Injection::note("close", file);
  const int result = real_close()(file);
  return fails(calls::close) ? -1 : result;
}

REPLACE(int, rename, (const char* from, const char* to)) {
  Injection::note("rename to", AT_FDCWD, to);
  return fails(calls::rename) ? -1 : real_rename()(from, to);
}

REPLACE(int, renameat, (int from_folder, const char* from, int to_folder, const char* to)) {
  Injection::note("rename to", to_folder, to);
  return fails(calls::rename) ? -1 : real_renameat()(from_folder, from, to_folder, to);
}

REPLACE(int, ftruncate, (int file, off_t size)) {
  Injection::note("resize", file);
  return fails(calls::resize) ? -1 : real_ftruncate()(file, size);
}

REPLACE(int, posix_fallocate, (int file, off_t offset, off_t size)) {
  Injection::note("resize", file);
  return fails(calls::resize) ? errno : real_posix_fallocate()(file, offset, size);
}

REPLACE(int, mkdir, (const char* path, mode_t mode)) {
  Injection::note("make", AT_FDCWD, path);
  return fails(calls::make_folder) ? -1 : real_mkdir()(path, mode);
}

REPLACE(int, mkdirat, (int folder, const char* name, mode_t mode)) {
  if (fails(calls::make_folder) || real_mkdirat()(folder, name, mode) != 0) return -1;
  Injection::note("make", folder, name);
  return 0;
}

REPLACE(int, unlinkat, (int folder, const char* name, int flags)) {
  return fails(calls::remove) ? -1 : real_unlinkat()(folder, name, flags);
}

REPLACE(int, fchmod, (int file, mode_t mode)) { return fails(calls::set_mode) ? -1 : real_fchmod()(file, mode); }

REPLACE(int, stat, (const char* path, struct stat* status)) {
  return fails(calls::look) ? -1 : real_stat()(path, status);
}

REPLACE(int, lstat, (const char* path, struct stat* status)) {
  return fails(calls::look) ? -1 : real_lstat()(path, status);
}

REPLACE(int, fstat, (int file, struct stat* status)) { return fails(calls::look) ? -1 : real_fstat()(file, status); }

REPLACE(int, fstatat, (int folder, const char* name, struct stat* status, int flags)) {
  return fails(calls::look) ? -1 : real_fstatat()(folder, name, status, flags);
}

ALSO_AS_64(open);
ALSO_AS_64(openat);
ALSO_AS_64(ftruncate);
ALSO_AS_64(posix_fallocate);
ALSO_AS_64(stat);
ALSO_AS_64(lstat);
ALSO_AS_64(fstat);
ALSO_AS_64(fstatat);

}  // namespace ecsnap::test
