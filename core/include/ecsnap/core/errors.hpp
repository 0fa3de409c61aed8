// Making errors and passing them on, for those who write an adapter or a tool. <ecsnap/ecsnap.hpp> leaves it out, so
// that a game gets none of its macros.
#pragma once

#include "ecsnap/core/detail/failure.hpp"

// ECSNAP_TRY(result) returns the error of a `Result`, if it holds one.
// ECSNAP_TRY_VALUE(name, result) declares `name` as the value of a `Result`, or returns its error.

namespace ecsnap::errors {

/// `concat(parts...)` joins strings and integers into one string.
using detail::concat;
/// `fail(code, parts...)` gives a failed `Result` of any type, whose message is the parts joined.
using detail::fail;
/// `guarded(body)` runs a function that returns a `Result`, and turns anything that it throws into an error.
using detail::guarded;
/// `printable(text)` makes text from a file safe for a terminal, by escaping control characters and invalid UTF-8.
using detail::printable;
/// `quote(text)` gives printable text in quotes. Very long text loses its end.
using detail::quote;

}  // namespace ecsnap::errors
