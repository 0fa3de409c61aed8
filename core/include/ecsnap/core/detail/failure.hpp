// How ecsnap's own sources pass on errors. No public header includes it, so users do not get its macros.
#pragma once

#include <string_view>

#include "ecsnap/core/detail/message.hpp"
#include "ecsnap/core/detail/scope_exit.hpp"

/// Returns the error of a `Result`, if it holds one.
#define ECSNAP_TRY(...)                                                                                              \
  do {                                                                                                               \
    if (auto ecsnap_tried = (__VA_ARGS__); !ecsnap_tried) return ::ecsnap::failure(std::move(ecsnap_tried).error()); \
  } while (false)

/// Declares `name` as the value of a `Result`, or returns its error.
#define ECSNAP_TRY_VALUE(name, ...)                                               \
  auto name##_result = (__VA_ARGS__);                                             \
  if (!name##_result) return ::ecsnap::failure(std::move(name##_result).error()); \
  auto& name = *name##_result  // NOLINT(bugprone-macro-parentheses): a declarator

namespace ecsnap::detail {

/// For a failure after the point of no return, whose code must say so even if memory has run out.
[[nodiscard]] tl::unexpected<Error> fail_late(ErrorCode code, std::string_view state, const Error& cause) noexcept;

/// Describes the exception being handled. Call it only inside a catch block.
[[nodiscard]] Error current_exception_error() noexcept;

/// Runs `body`, which returns a `Result`, and turns anything that it throws into an error.
template <class Body>
auto guarded(Body&& body) noexcept -> decltype(body()) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  try {
    return body();
  } catch (...) {
    return failure(current_exception_error());
  }
#else
  return body();
#endif
}

}  // namespace ecsnap::detail
