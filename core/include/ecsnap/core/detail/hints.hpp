// Hints say what a stored value means beyond its kind. They are no part of its state, so the hash leaves them out, and
// format 1.0 has none. A reader ignores a hint that it does not know. docs/format.md lists them.
#pragma once

#include <optional>
#include <string_view>

#include "ecsnap/core/detail/parse.hpp"

namespace ecsnap::detail::hint {

// Of a list.
inline constexpr std::string_view text = "text";          ///< UTF-8, UTF-16 or UTF-32, by the width of its items.
inline constexpr std::string_view set = "set";            ///< No two items are equal.
inline constexpr std::string_view map = "map";            ///< Its items are pairs, and no two have the same first.
inline constexpr std::string_view distinct = "distinct";  ///< A set or a map whose keys may be stored alike.

// Of an alternative. Its full name follows.
inline constexpr std::string_view type = "type ";
inline constexpr std::string_view exactly = "exactly ";  ///< Another had the same short name, or both were numbers.

// Of the words of a bitset, in a schema. The number of bits follows.
inline constexpr std::string_view bits = "bits ";

/// The number of bits that a hint gives. Empty for any other hint.
[[nodiscard]] inline std::optional<std::size_t> bits_of(std::string_view given) noexcept {
  return given.starts_with(bits) ? parse_whole<std::size_t>(given.substr(bits.size())) : std::nullopt;
}

}  // namespace ecsnap::detail::hint
