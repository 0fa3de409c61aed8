// One JSON value as a tree. A file is never held this way, only one entity of it at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/error.hpp"
#include "ecsnap/core/limits.hpp"
#include "ecsnap/core/messages.hpp"
#include "ecsnap/interchange/json_value.hpp"

namespace ecsnap::detail {

using interchange::is_utf8;

class FoldedList;
class TextOutput;

struct Json {
  enum class Type : std::uint8_t { null, boolean, number, string, array, object };

  Type type = Type::null;
  /// A string's UTF-8, or a number or a boolean as it is written, so that no digit is lost.
  std::string text = {};
  std::vector<Json> items = {};  ///< Of an array, or the members of an object in their order.
  std::string key = {};          ///< Of a member, as it is written: see `escape_key`.
  std::uint64_t line = 0;        ///< Where it was read, or 0.
  /// Set in place of `items` for a long list of values that was read from a file.
  std::shared_ptr<FoldedList> folded = {};

  [[nodiscard]] static Json boolean(bool value) { return {Type::boolean, value ? "true" : "false"}; }
  [[nodiscard]] static Json number(std::integral auto value) { return {Type::number, std::to_string(value)}; }
  /// A string, or {"$hex": ...} for bytes that are not UTF-8.
  [[nodiscard]] static Json string(std::string_view bytes);
  [[nodiscard]] static Json array() { return {Type::array}; }
  [[nodiscard]] static Json object() { return {Type::object}; }

  /// Appends a member or an item, and gives it.
  Json& add(std::string name, Json value);
  Json& add(Json item) { return add({}, std::move(item)); }
  /// The member with exactly this key, or null.
  [[nodiscard]] const Json* find(std::string_view name) const noexcept;
};

/// Writes a value on one line. Whatever could act on a terminal is escaped.
void print_json(const Json& value, TextOutput& out);
[[nodiscard]] std::string json_text(const Json& value);
/// One small value, as leniently as a file.
[[nodiscard]] Result<Json> parse_json(std::string_view text, const Limits& limits);

/// A user's name as a key: a leading "$" is doubled, and bytes that are not UTF-8 become "$hex:" and their digits.
[[nodiscard]] std::string escape_key(std::string_view name);
[[nodiscard]] std::string unescape_key(std::string_view key);

/// What `escape_key` gives, with no copy of a name that needs no escape. It borrows the name.
class EscapedKey {
 public:
  explicit EscapedKey(std::string_view name) : name_(name) {
    if (name.starts_with('$') || !is_utf8(name)) escaped_ = escape_key(name);
  }
  operator std::string_view() const noexcept { return escaped_.empty() ? name_ : escaped_; }

 private:
  std::string_view name_;
  std::string escaped_;
};

/// Whether it is an object whose first key is one of the format's own, such as "$i32", and not a user's.
[[nodiscard]] bool is_marked(const Json& value) noexcept;

inline constexpr std::string_view hex_digits = "0123456789abcdef";
[[nodiscard]] std::string to_hex(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_hex(std::string_view digits);

using errors::suggestion;

}  // namespace ecsnap::detail
