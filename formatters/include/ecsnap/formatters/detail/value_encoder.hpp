#pragma once

#include "ecsnap/formatters/value_view.hpp"

namespace ecsnap::detail {

/// Stores `given` so that it can take the place of `old`: by the same node of the schema, and where that is keyed, with
/// the kinds and hints that `old` has. Fails with `invalid_argument` if it does not fit, and names the part.
[[nodiscard]] Result<StoredValue> encode_like(const ValueView& old, const Value& given, const Limits& limits);
/// The same for a whole row that has no value to follow.
[[nodiscard]] Result<StoredValue> encode_row(const Schema& schema, const Value& given, const Limits& limits);

}  // namespace ecsnap::detail
