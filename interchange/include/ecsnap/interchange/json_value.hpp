// One stored value as JSON text, and back. docs/json.md gives the form of each kind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ecsnap/core/backend.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/formatters/value_view.hpp"

namespace ecsnap::interchange {

/// Says whether a string is valid UTF-8, and so is a string in JSON too.
[[nodiscard]] bool is_utf8(std::string_view bytes) noexcept;

/// How much a value's JSON says of the way it is stored.
enum class JsonStyle : std::uint8_t {
  /// For people. A keyed value has no wrapper for its kind or its hint, and a reference is only its id or its text.
  brief,
  /// The same, but a reference that is not null is inside {"$entity": ...}, and a pointer inside {"$shared": ...}.
  plain,
  /// Loses nothing: two values of one type have the same JSON just when they are stored alike.
  exact,
};

/// Later releases add members only at the end.
struct JsonValueOptions {
  JsonStyle style = JsonStyle::brief;
  /// Printing stops soon after the text has passed this many bytes.
  std::size_t longest = SIZE_MAX;
  /// Tells which references to print as an id, such as 7. Any other is text, such as "7v2", or null.
  std::function<bool(Entity)> alive = {};
};

/// Prints stored values as JSON, each on one line. Whatever could act on a terminal is escaped. One thread uses a
/// printer at a time.
class JsonPrinter {
 public:
  /// The limits bound the work of all the printer's calls together.
  explicit JsonPrinter(const Limits& limits = {}) noexcept : budget_(limits) {}

  /// Appends a value to `text`, and gives whether all of it is there, which only `longest` can prevent. Fails with
  /// `limit`, or in the exact style with `corrupt` if a keyed object repeats a key.
  [[nodiscard]] Result<bool> append(const ValueView& value, std::string& text,
                                    const JsonValueOptions& options = {}) noexcept;
  /// Writes a value in pieces, so that its text is never held whole, and does not flush. Gives and fails as `append`
  /// does, and also fails with the backend's error.
  [[nodiscard]] Result<bool> write(const ValueView& value, ISnapshotBackend& out,
                                   const JsonValueOptions& options = {}) noexcept;

 private:
  detail::Budget budget_;
};

/// Later releases add members only at the end.
struct ParseValueOptions {
  Limits limits = {};
  /// Gives the live entity that has an id, if there is one. Without it, a reference must be text such as "7v2", or
  /// null.
  std::function<std::optional<Entity>(std::uint32_t id)> entity_with_id = {};
};

/// Parses what a person typed, as a value to take the place of `like`. The text is JSON in any style, but a string, an
/// enumerator or the hex digits of a hand-written record need no quotes. A keyed value keeps the kinds and hints of
/// `like` unless the text gives others. Fails with `invalid_argument` if the text does not fit, or with `limit`.
[[nodiscard]] Result<StoredValue> parse_value(const ValueView& like, std::string_view text,
                                              const ParseValueOptions& options = {}) noexcept;

}  // namespace ecsnap::interchange
