// The text of errors.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

#include "ecsnap/core/detail/attributes.hpp"
#include "ecsnap/core/error.hpp"

namespace ecsnap::detail {

/// Text from a file, made safe for a terminal: control characters and bytes that are not UTF-8 are escaped.
[[nodiscard]] std::string printable(std::string_view text);

/// Very long text with its middle left out. Text that grows at either end may be shortened again and again.
[[nodiscard]] std::string shortened(std::string_view text);

/// Printable and in quotes. Text that is longer than `shortened` gives loses its end.
[[nodiscard]] std::string quote(std::string_view text);

inline void append_part(std::string& out, std::string_view part) { out += part; }
void append_part(std::string& out, std::integral auto part) { out += std::to_string(part); }

template <class... Parts>
[[nodiscard]] std::string concat(const Parts&... parts) {
  std::string out;
  (append_part(out, parts), ...);
  return out;
}

template <class... Parts>
[[nodiscard]] ECSNAP_DETAIL_COLD tl::unexpected<Error> fail(ErrorCode code, const Parts&... parts) {
  return failure(code, concat(parts...));
}

}  // namespace ecsnap::detail
