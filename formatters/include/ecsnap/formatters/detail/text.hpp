// Between UTF-8 and stored text, whose units are 1, 2 or 4 bytes wide.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ecsnap/core/detail/buffer.hpp"

namespace ecsnap::detail {

/// Empty if the units are no Unicode.
[[nodiscard]] std::optional<std::string> utf8_of(ByteSpan units, std::size_t width);
/// Empty if the text is not valid UTF-8.
[[nodiscard]] std::optional<Bytes> units_of_utf8(std::string_view text, std::size_t width);

}  // namespace ecsnap::detail
