#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace ecsnap::detail {

/// The integer that all of `text` spells, if it does and that fits.
template <class Integer>
[[nodiscard]] std::optional<Integer> parse_whole(std::string_view text, int base = 10) noexcept {
  Integer number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace ecsnap::detail
