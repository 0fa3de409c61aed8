// Giving a new file the access that the one which it replaces had.
#include <sys/stat.h>
#include <unistd.h>

#if defined(__linux__)
#include <sys/xattr.h>
#elif defined(__APPLE__)
#include <sys/acl.h>
#endif

#include "access_list.hpp"
#include "ecsnap/backends/detail/file.hpp"
#include "posix.hpp"

namespace ecsnap::detail {
namespace {

// File systems without permissions, such as FAT and many under FUSE, refuse; that must not cost a save.
bool is_refusal(int number) noexcept { return is_unsupported(number) || number == EPERM || number == EACCES; }

#if defined(__linux__)
constexpr const char* list_attribute = "system.posix_acl_access";

bool has_list(const std::filesystem::path& path) noexcept {
  return ::getxattr(path.c_str(), list_attribute, nullptr, 0) > 0;
}

Result<AccessList> read_list(const std::filesystem::path& path, mode_t mode) {
  if (!has_list(path)) return AccessList::of_mode(mode);
  constexpr std::size_t largest_attribute = std::size_t{64} << 10;
  Bytes attribute;
  const ssize_t size = ::getxattr(path.c_str(), list_attribute, attribute.extend(largest_attribute), largest_attribute);
  if (size < 0 && (errno == ENODATA || errno == ENOENT)) return AccessList::of_mode(mode);  // It has just changed.
  if (size < 0) return system_failure("read its access list");
  attribute.resize(static_cast<std::size_t>(size));
  std::optional<AccessList> list = AccessList::decode(attribute);
  if (!list) return fail(ErrorCode::io, "its access list is of an unknown kind");
  return std::move(*list);
}

// Says whether the file now has the list, which sets its mode too. Otherwise it has none.
Result<bool> write_list(int descriptor, const AccessList& list, const std::filesystem::path& /*model*/) {
  if (!list.is_plain()) {
    const Bytes attribute = list.encode();
    if (::fsetxattr(descriptor, list_attribute, attribute.data(), attribute.size(), 0) == 0) return true;
    if (!is_refusal(errno)) return system_failure("set its access list");
  }
  // It may have inherited one from its folder.
  if (::fremovexattr(descriptor, list_attribute) == 0 || errno == ENODATA || is_refusal(errno)) return false;
  return system_failure("set its access list");
}
#else
bool has_list(const std::filesystem::path& /*path*/) noexcept { return false; }

Result<AccessList> read_list(const std::filesystem::path& /*path*/, mode_t mode) { return AccessList::of_mode(mode); }

Result<bool> write_list([[maybe_unused]] int descriptor, const AccessList& /*list*/,
                        [[maybe_unused]] const std::filesystem::path& model) {
#if defined(__APPLE__)
  // Its lists are of another kind, and apart from the mode.
  if (const acl_t own = ::acl_get_file(model.c_str(), ACL_TYPE_EXTENDED)) {
    ::acl_set_fd_np(descriptor, own, ACL_TYPE_EXTENDED);
    ::acl_free(own);
  }
#endif
  return false;
}
#endif

}  // namespace

// Its group is not yet the model's, so only what everyone may do is safe. That much stays where chmod is refused.
mode_t creation_mode(const std::filesystem::path& model) noexcept {
  constexpr mode_t owner_only = 0600;
  struct stat status {};
  if (::stat(model.c_str(), &status) != 0) return errno == ENOENT ? mode_t{0666} : owner_only;
  if (has_list(model)) return owner_only;
  const unsigned everyone = status.st_mode >> 3 & status.st_mode & 07U;
  return static_cast<mode_t>(owner_only | everyone << 3 | everyone);
}

Result<void> File::copy_permissions(const std::filesystem::path& model) {
  struct stat old {};
  if (::stat(model.c_str(), &old) != 0)
    return errno == ENOENT ? Result<void>() : system_failure("read its permissions");
  ECSNAP_TRY_VALUE(list, read_list(model, old.st_mode));

  // Only root may give a file away, but any member of a group may give it that group.
  if (::fchown(descriptor(), old.st_uid, old.st_gid) != 0) {
    [[maybe_unused]] const int only_if_allowed = ::fchown(descriptor(), static_cast<uid_t>(-1), old.st_gid);
    struct stat own {};
    ECSNAP_TRY(checked("read its permissions", ::fstat(descriptor(), &own)));
    if (own.st_gid != old.st_gid) list.change_group(old.st_gid, own.st_gid);
    if (own.st_uid != old.st_uid && old.st_uid != 0) list.keep_former_owner(old.st_uid);  // Root needs no entry.
  }

  ECSNAP_TRY_VALUE(listed, write_list(descriptor(), list, model));
  if (listed || ::fchmod(descriptor(), static_cast<mode_t>(list.safe_mode())) == 0 || is_refusal(errno)) return {};
  return system_failure("set permissions");
}

}  // namespace ecsnap::detail
