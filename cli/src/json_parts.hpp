// The command's own JSON, put together as text. Each function takes and gives whole JSON values on one line.
#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "ecsnap/interchange/json_text.hpp"

namespace ecsnap::cli {

using interchange::json_string;

inline constexpr std::string_view json_null = "null";

[[nodiscard]] inline std::string json_bool(bool value) { return value ? "true" : "false"; }
template <std::integral Integer>
[[nodiscard]] std::string json_number(Integer value) {
  return std::to_string(value);
}

/// A JSON object that grows by a member at a time.
class JsonObject {
 public:
  JsonObject& add(std::string_view name, std::string_view value);
  /// Without the braces.
  [[nodiscard]] const std::string& members() const noexcept { return members_; }
  [[nodiscard]] std::string text() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

/// A JSON array that grows by an item at a time.
class JsonArray {
 public:
  JsonArray() = default;
  JsonArray(std::initializer_list<std::string_view> items);

  JsonArray& add(std::string_view item);
  [[nodiscard]] std::string text() const { return '[' + items_ + ']'; }

 private:
  std::string items_;
};

/// The array of what `to_json` gives for each item.
template <class Items, class ToJson>
[[nodiscard]] std::string json_array(const Items& items, ToJson to_json) {
  JsonArray all;
  for (const auto& item : items) all.add(to_json(item));
  return all.text();
}

/// The same value with a line for each member and item.
[[nodiscard]] std::string indented(std::string_view json);

/// Two hex digits for each byte.
[[nodiscard]] std::string hex_of(std::span<const std::byte> bytes);

}  // namespace ecsnap::cli
