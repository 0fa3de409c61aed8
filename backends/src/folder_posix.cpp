#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "ecsnap/backends/detail/folder.hpp"
#include "posix.hpp"

namespace ecsnap::detail {
namespace {

bool names_one_entry(const std::string& name) noexcept {
  return !name.empty() && name != "." && name != ".." && name.find('/') == std::string::npos &&
         name.find('\0') == std::string::npos;
}

Result<void> check_entry_name(const std::string& name) {
  if (names_one_entry(name)) return {};
  return fail(ErrorCode::invalid_argument, quote(name), " is not the name of a file in a folder");
}

Folder::Entry entry_of(const struct stat& status) noexcept {
  using enum Folder::Entry;
  return S_ISREG(status.st_mode) ? file : S_ISDIR(status.st_mode) ? folder : other;
}

}  // namespace

Result<std::optional<Folder>> Folder::open(const std::filesystem::path& path) {
  ECSNAP_TRY(check_path(path));
  // Looking first leaves a named pipe unopened, so that its writer sees only one reader.
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    return system_failure("open it");
  }
  if (!S_ISDIR(status.st_mode)) return std::nullopt;
  File handle(uninterrupted([&] { return ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); }));
  if (handle.handle_ == -1) return system_failure("open it");
  return std::optional(Folder(std::move(handle)));
}

void Folder::remove_if_empty(const std::filesystem::path& path) noexcept { ::rmdir(path.c_str()); }

Folder::Lock Folder::lock(bool exclusive) const noexcept {
  uninterrupted([&] { return ::flock(handle_.descriptor(), exclusive ? LOCK_EX : LOCK_SH); });
  return Lock(handle_.handle_);
}

Folder::Lock::~Lock() { ::flock(static_cast<int>(handle_), LOCK_UN); }

Result<std::vector<std::string>> Folder::names() const {
  // The listing has a position and closes its descriptor, so it gets one of its own.
  File own(uninterrupted([&] { return ::openat(handle_.descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC); }));
  const auto finish = [](DIR* one) { ::closedir(one); };
  const std::unique_ptr<DIR, decltype(finish)> listing(own.handle_ == -1 ? nullptr : ::fdopendir(own.descriptor()));
  if (!listing) return system_failure("list the folder");
  own.handle_ = -1;
  std::vector<std::string> found;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing
  for (const dirent* one = nullptr; errno = 0, (one = ::readdir(listing.get())) != nullptr;)
    if (std::string name = one->d_name; names_one_entry(name)) found.push_back(std::move(name));
  if (errno != 0) return system_failure("list the folder");
  std::ranges::sort(found);
  return found;
}

Folder::Entry Folder::entry(const std::string& name) const noexcept {
  if (!names_one_entry(name)) return Entry::none;
  struct stat status {};
  if (::fstatat(handle_.descriptor(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) return entry_of(status);
  return errno == ENOENT || errno == ENAMETOOLONG ? Entry::none : Entry::other;
}

Result<std::optional<File>> Folder::open_entry(const std::string& name, Entry kind) const {
  ECSNAP_TRY(check_entry_name(name));
  const auto refusal = [&](const struct stat& found) {
    return fail(ErrorCode::corrupt, quote(name),
                S_ISLNK(found.st_mode) ? " is a symbolic link, which is not followed"
                : kind == Entry::file  ? " is not a regular file"
                                       : " is not a folder");
  };
  // Opening a device can act on it, so it is looked at first, and again in case it was swapped.
  struct stat status {};
  if (::fstatat(handle_.descriptor(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    const int number = errno;
    if (number == ENOENT || number == ENAMETOOLONG) return std::nullopt;
    return system_failure("reach " + quote(name), number);
  }
  if (entry_of(status) != kind) return refusal(status);
  constexpr int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  File file(uninterrupted([&] { return ::openat(handle_.descriptor(), name.c_str(), flags); }));
  if (file.handle_ == -1 || ::fstat(file.descriptor(), &status) != 0) {
    const int number = errno;
    return system_failure("open " + quote(name), number);
  }
  if (entry_of(status) != kind) return refusal(status);
  return std::optional(std::move(file));
}

Result<void> Folder::make_folder(const std::string& name) const {
  ECSNAP_TRY(check_entry_name(name));
  const std::string action = "make the folder " + quote(name);
  if (::mkdirat(handle_.descriptor(), name.c_str(), 0777) != 0 && errno != EEXIST) return system_failure(action);
  return {};
}

Result<File> Folder::create_file(const std::string& name, const std::filesystem::path& model) const {
  ECSNAP_TRY(check_entry_name(name));
  const mode_t mode = creation_mode(model);
  constexpr int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  File file(uninterrupted([&] { return ::openat(handle_.descriptor(), name.c_str(), flags, mode); }));
  if (file.handle_ == -1) return system_failure("create it");
  return file;
}

Result<void> Folder::move(const std::string& name, const Folder& to, const std::string& new_name) const {
  ECSNAP_TRY(check_entry_name(name));
  ECSNAP_TRY(check_entry_name(new_name));
  const std::string action = "replace " + quote(new_name);
  return checked(action, ::renameat(handle_.descriptor(), name.c_str(), to.handle_.descriptor(), new_name.c_str()));
}

Result<void> Folder::remove(const std::string& name) const {
  if (!names_one_entry(name)) return {};
  const std::string action = "remove " + quote(name);
  struct stat status {};
  if (::fstatat(handle_.descriptor(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT || errno == ENAMETOOLONG) return {};
    return system_failure(action);
  }
  return checked(action, ::unlinkat(handle_.descriptor(), name.c_str(), S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0));
}

Result<void> Folder::sync() const {
  if (full_sync(handle_.descriptor()) == 0 || has_no_folder_sync(errno)) return {};
  return system_failure("sync the folder");
}

}  // namespace ecsnap::detail
