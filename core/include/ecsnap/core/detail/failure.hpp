// How ecsnap's own sources make and pass on errors.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "ecsnap/core/error.hpp"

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

/// Text from a file, made safe for a terminal: control characters and bytes that are not UTF-8 are escaped.
[[nodiscard]] std::string printable(std::string_view text);

/// Printable, in quotes, and cut short if it is very long.
[[nodiscard]] std::string quote(std::string_view text);

inline void append_part(std::string& out, std::string_view part) { out += part; }
void append_part(std::string& out, std::integral auto part) { out += std::to_string(part); }

template <class... Parts>
[[nodiscard]] std::string concat(const Parts&... parts) {
  std::string out;
  (append_part(out, parts), ...);
  return out;
}

template <class... Parts>
[[nodiscard, gnu::cold, gnu::noinline]] tl::unexpected<Error> fail(ErrorCode code, const Parts&... parts) {
  return failure(code, concat(parts...));
}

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

/// Calls `undo` when it leaves scope, unless it was dismissed.
template <class Undo>
class Rollback {
 public:
  explicit Rollback(Undo undo) : undo_(std::move(undo)) {}
  Rollback(const Rollback&) = delete;
  Rollback& operator=(const Rollback&) = delete;
  ~Rollback() {
    if (armed_) undo_();
  }
  void dismiss() noexcept { armed_ = false; }

 private:
  Undo undo_;
  bool armed_ = true;
};

}  // namespace ecsnap::detail
