// The forms that a row's JSON has beyond plain JSON.
#pragma once

#include "ecsnap/core/world.hpp"
#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::cli {

/// The member of a wrapper, such as {"$i32": 5} or {"$hex": "ff"}, or null for any other value.
[[nodiscard]] const detail::Json* wrapped(const detail::Json& value) noexcept;

/// A value in the plain style as a dump shows it: a reference is bare, and just an id if it is alive in `world`.
[[nodiscard]] detail::Json as_dumped(const detail::Json& value, const World& world);

}  // namespace ecsnap::cli
