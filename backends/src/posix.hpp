// System calls as `Result`s.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

inline tl::unexpected<Error> system_failure(std::string_view action, int number = errno) {
  return fail(ErrorCode::io, "cannot ", action, ": ", std::generic_category().message(number));
}

template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result == -1 && errno == EINTR) result = call();
  return result;
}

inline Result<void> checked(std::string_view action, int result) {
  if (result == -1) return system_failure(action);
  return {};
}

/// Whether the error says that the file system lacks the call.
inline bool is_unsupported(int number) noexcept {
  // NOLINTNEXTLINE(misc-redundant-expression): the last two differ on macOS
  return number == EINVAL || number == ENOSYS || number == ENOTSUP || number == EOPNOTSUPP;
}

/// Some file systems cannot sync a folder, and need not. Some sync only what is open for writing.
inline bool has_no_folder_sync(int number) noexcept { return is_unsupported(number) || number == EBADF; }

/// The mode to create a file with that will get the permissions of `model`. It is the usual one if there is no model.
[[nodiscard]] mode_t creation_mode(const std::filesystem::path& model) noexcept;

// A sync that failed is not tried again: the second may succeed after the pages were dropped.
inline int full_sync(int descriptor) {
#ifdef F_FULLFSYNC
  const int result = uninterrupted([&] { return ::fcntl(descriptor, F_FULLFSYNC); });
  if (result == 0 || (!is_unsupported(errno) && errno != ENOTTY)) return result;
#endif
  return uninterrupted([&] { return ::fsync(descriptor); });
}

}  // namespace ecsnap::detail
