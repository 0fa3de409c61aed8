// Making errors and passing them on, for those who write an adapter or a tool. <ecsnap/ecsnap.hpp> leaves it out, so
// that a game gets none of its macros.
#pragma once

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/messages.hpp"

// ECSNAP_TRY(result) returns the error of a `Result`, if it holds one.
// ECSNAP_TRY_VALUE(name, result) declares `name` as the value of a `Result`, or returns its error.

namespace ecsnap::errors {

/// `guarded(body)` runs a function that returns a `Result`, and turns anything that it throws into an error.
using detail::guarded;

}  // namespace ecsnap::errors
