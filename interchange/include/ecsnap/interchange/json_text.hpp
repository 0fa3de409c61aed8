// Text and names as ecsnap's JSON writes them, for a tool that prints JSON of its own.
#pragma once

#include <string>
#include <string_view>

namespace ecsnap::interchange {

/// Gives the bytes as a JSON string, or as {"$hex": "..."} if they are not UTF-8. Whatever could act on a terminal is
/// escaped.
[[nodiscard]] std::string json_string(std::string_view bytes);
/// Gives a user's name as a key in quotes. A leading "$" is doubled, and a name that is not UTF-8 becomes "$hex:" and
/// its digits.
[[nodiscard]] std::string json_key(std::string_view name);
/// Gives two lower-case hex digits for each byte.
[[nodiscard]] std::string to_hex(std::string_view bytes);

}  // namespace ecsnap::interchange
