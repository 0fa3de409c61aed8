// What a typed word means for the field that it goes in.
#pragma once

#include <string_view>

#include "ecsnap/core/schema.hpp"
#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::cli {

/// What an optional holds: null if it is empty, and otherwise the value itself or the item of a list of one.
[[nodiscard]] const detail::Json* inside_optional(const Schema& schema, std::uint32_t node, const detail::Json& value);

/// The exact JSON to put in place of `old`, a value of this node. The row's parser judges whether it fits the schema,
/// and this sees to what a schema does not say: that a keyed value keeps its kinds.
[[nodiscard]] Result<detail::Json> replacement(const Schema& schema, std::uint32_t node, const detail::Json& old,
                                               std::string_view typed, const Limits& limits);

/// The path of a read-only field that both rows have, with different values.
[[nodiscard]] std::optional<std::string> changed_read_only(const Schema& schema, const detail::Json& before,
                                                           const detail::Json& after);

}  // namespace ecsnap::cli
