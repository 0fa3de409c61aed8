// The rows of a kept pool as JSON values, and back. docs/json.md gives the form of each kind.
#pragma once

#include <memory>

#include "ecsnap/core/detail/pool.hpp"
#include "ecsnap/core/world.hpp"
#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::detail {

enum class JsonStyle : std::uint8_t {
  /// For people: a keyed number or list does not say how it is stored.
  plain,
  /// Loses nothing and needs no context: two rows of one schema have the same JSON just when they have the same value.
  exact,
};

/// A reference to a live entity of `world` is its id, such as 7, in the plain style; any other is text, such as "7v2",
/// or null. Where the schema does not say that it is an entity, or in the plain style, it is inside {"$entity": ...}.
[[nodiscard]] Result<Json> row_to_json(const World& world, const KeptData& kept, const Record& record, JsonStyle style);

/// The reverse of the exact style, which also takes what people type: an id for an entity that is alive in `world`, and
/// 80.0 for an integer. A keyed number that does not say its kind becomes a decimal. It may add to the pool's keys.
/// The error names the field.
[[nodiscard]] Result<Record> row_from_json(const World& world, KeptData& kept, const Json& value);

}  // namespace ecsnap::detail
