// How hints, and the text that they mark, look in a row's JSON. docs/json.md gives each form.
#pragma once

#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/schema.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {

/// The key of the wrapper that gives a keyed value a hint, as in {"$hint:set": [1, 2]}.
[[nodiscard]] std::string hint_key(std::string_view hint);
/// Whether the value is such a wrapper.
[[nodiscard]] bool is_hinted(const Json& value) noexcept;
/// Empty unless it is.
[[nodiscard]] std::string hint_of(const Json& value);
/// What is inside such a wrapper, or else the value itself.
[[nodiscard]] inline const Json& under_hint(const Json& value) noexcept {
  return is_hinted(value) ? value.items[0] : value;
}
[[nodiscard]] inline Json& under_hint(Json& value) noexcept { return is_hinted(value) ? value.items[0] : value; }

/// Makes the value the one member of an object, which takes its place.
void put_in_wrapper(Json& value, std::string key);

/// The kinds that the code units of text can have.
[[nodiscard]] constexpr bool is_code_unit(Kind kind) noexcept {
  return kind == Kind::u8 || kind == Kind::u16 || kind == Kind::u32;
}
/// Whether a node is a list that JSON shows as text.
[[nodiscard]] bool is_text_list(const Schema& schema, std::uint32_t node) noexcept;
/// The key of the wrapper of keyed text with such units: "$utf8", "$utf16" or "$utf32".
[[nodiscard]] std::string text_key(Kind unit);
/// The reverse. It is `tag::null` for any other key.
[[nodiscard]] Kind text_unit(std::string_view key) noexcept;

}  // namespace ecsnap::detail
