#pragma once

#include <ecsnap/ecsnap.hpp>
#include <initializer_list>
#include <iosfwd>
#include <string>
#include <string_view>

#include "support/catch.hpp"

/// Requires that a `Result` holds a value, or that a backend has no error, and prints the error otherwise.
#define REQUIRE_OK(...) REQUIRE(::ecsnap::test::succeeded(::ecsnap::test::error_of(__VA_ARGS__)))

/// `REQUIRE_ERROR(result or backend, ErrorCode::corrupt, "a part of the message", "another", ...)`.
#define REQUIRE_ERROR(result, code, ...) \
  REQUIRE(::ecsnap::test::failed_with(::ecsnap::test::error_of(result), code, {__VA_ARGS__}))

namespace ecsnap {

// For Catch2's messages.
std::ostream& operator<<(std::ostream& out, Entity entity);
std::ostream& operator<<(std::ostream& out, ErrorCode code);
std::ostream& operator<<(std::ostream& out, Codec codec);

namespace test {

/// The outcome of a check, with what to print if it failed.
struct Verdict {
  bool passed = false;
  std::string text;

  explicit operator bool() const noexcept { return passed; }
};
std::ostream& operator<<(std::ostream& out, const Verdict& verdict);

template <class T>
const Error* error_of(const Result<T>& result) noexcept {
  return result ? nullptr : &result.error();
}
inline const Error* error_of(const ISnapshotBackend& backend) noexcept {
  return backend.ok() ? nullptr : &*backend.error();
}
inline const Error* error_of(const Error& error) noexcept { return &error; }

Verdict succeeded(const Error* error);
Verdict failed_with(const Error* error, ErrorCode code, std::initializer_list<std::string_view> parts);
Verdict contains(std::string_view text, std::string_view part);

/// Ends the program with the code that CTest reports as skipped. Only a case that has a CTest test of its own calls it.
[[noreturn]] void skip_program(std::string_view reason);

/// Ends the test case if there is an error.
void require_no_error(const Error* error);

/// The value, or else the end of the test case.
template <class T>
T must(Result<T> result) {
  require_no_error(error_of(result));
  return std::move(*result);
}

}  // namespace test
}  // namespace ecsnap
