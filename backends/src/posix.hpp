// System calls as `Result`s.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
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

// A sync that failed is not tried again: the second may succeed after the pages were dropped.
inline int full_sync(int descriptor) {
#ifdef F_FULLFSYNC
  const int result = uninterrupted([&] { return ::fcntl(descriptor, F_FULLFSYNC); });
  if (result == 0 || (errno != ENOTSUP && errno != EINVAL && errno != ENOTTY)) return result;
#endif
  return uninterrupted([&] { return ::fsync(descriptor); });
}

}  // namespace ecsnap::detail
