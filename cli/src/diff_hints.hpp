// A save in format 1.0 is the same as one in format 1.1, so a hint that only one side has is no difference.
#pragma once

#include "ecsnap/core/schema.hpp"
#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::cli {

/// Whether they are equal, but for hints that only one of them has.
[[nodiscard]] bool same_type(const Schema& a, const Schema& b);
/// The same for two values in the exact style.
[[nodiscard]] bool same_stored(const detail::Json& a, const detail::Json& b);
/// Whether one is a string, and the other the list of its code units, as text is shown that has no hint.
[[nodiscard]] bool same_text(const detail::Json& a, const detail::Json& b);

}  // namespace ecsnap::cli
