// Making the message of an error, for those who write an adapter or a tool. It defines no macro.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ecsnap/core/detail/message.hpp"

namespace ecsnap::errors {

/// `concat(parts...)` joins strings and integers into one string.
using detail::concat;
/// `fail(code, parts...)` gives a failed `Result` of any type, whose message is the parts joined.
using detail::fail;
/// `printable(text)` makes text from a file safe for a terminal, by escaping control characters and invalid UTF-8.
using detail::printable;
/// `quote(text)` gives printable text in quotes. Very long text loses its end.
using detail::quote;

/// Gives "; did you mean 'name'?" for the name that `typed` is nearest to, or nothing if none is near.
[[nodiscard]] std::string suggestion(std::string_view typed, std::span<const std::string_view> names);

/// Gives the `suggestion` if there is one, and otherwise "; it has " and the `listed` names.
[[nodiscard]] std::string advice(std::string_view typed, std::span<const std::string_view> names);

/// Gives the first few names in quotes, and how many more there are.
[[nodiscard]] std::string listed(std::span<const std::string_view> names);

}  // namespace ecsnap::errors
