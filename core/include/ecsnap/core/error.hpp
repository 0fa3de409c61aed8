#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace ecsnap {

/// What kind of thing went wrong. Later releases may add codes at the end.
enum class ErrorCode {
  invalid_argument,   ///< The call itself is wrong: a level out of range, a dead entity, a bad field path.
  not_found,          ///< No such file, world, attachment or plugin.
  io,                 ///< The system or a backend refused a read, write, sync or rename.
  not_durable,        ///< The file was replaced, but a power cut could still bring the earlier one back.
  empty,              ///< There are no bytes to read.
  foreign,            ///< The bytes are not a snapshot.
  truncated,          ///< The bytes end early.
  corrupt,            ///< A checksum fails, or the bytes break a rule of the format.
  newer,              ///< Written by a later format, formatter or game.
  limit,              ///< Past one of `Limits`.
  out_of_memory,      ///< An allocation failed.
  conflict,           ///< Registrations contradict each other.
  no_formatter,       ///< The world holds a type that nothing can save.
  unknown_component,  ///< The file holds a component that this program must know and does not.
  incompatible,       ///< Stored data does not fit today's type.
  formatter,          ///< A formatter or a `serialize` function refused a value.
  migration,          ///< A migration failed or threw.
  plugin,             ///< A plugin could not be loaded.
  exception,          ///< User code threw.
  changed,            ///< A failure during or after commit: the world is valid, but no longer as it was.
  cancelled,          ///< Background work was cancelled, and left a path as it was.
  wrong_base,         ///< A delta was given another snapshot than the one that it starts from.
  in_use,             ///< Another writer has the journal open.
};

/// The enumerator's name, such as "not_found".
[[nodiscard]] std::string_view to_string(ErrorCode code) noexcept;

/// A failure. Its message names the file, component, entity, field, offset or limit concerned.
class Error {
 public:
  Error(ErrorCode error_code, std::string message) : code(error_code), message_(std::move(message)) {}
  /// A copy cannot fail, and always has the code. Without memory for the message, it has a short one.
  Error(const Error& other) noexcept;
  Error(Error&&) noexcept = default;
  Error& operator=(const Error& other) noexcept { return *this = Error(other); }
  Error& operator=(Error&&) noexcept = default;
  ~Error() = default;

  [[nodiscard]] const std::string& message() const noexcept { return message_; }

  /// The same error, with "`place`: " before its message if there is memory for that.
  [[nodiscard]] Error within(std::string_view place) const noexcept;

  ErrorCode code;

 private:
  std::string message_;
};

template <class T>
using Result = tl::expected<T, Error>;

/// What a function that returns a `Result` returns to fail.
[[nodiscard]] inline tl::unexpected<Error> failure(Error error) { return tl::unexpected<Error>(std::move(error)); }
[[nodiscard]] inline tl::unexpected<Error> failure(ErrorCode code, std::string message) {
  return failure(Error(code, std::move(message)));
}

}  // namespace ecsnap
