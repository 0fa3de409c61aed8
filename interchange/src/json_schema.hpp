// What a pool is, as a member of "schemas" or "resourceSchemas".
#pragma once

#include "ecsnap/core/manifest.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {

/// Whether a value of this node can be null in JSON, so that an optional may have to put it in a list of one.
[[nodiscard]] inline bool may_be_null(const Schema& schema, std::uint32_t node) noexcept {
  const Kind kind = schema.node(node).kind;
  return kind == Kind::optional || kind == Kind::entity || kind == Kind::keyed;
}

/// The type, and whatever else is not at its default, but for the key and the holes.
[[nodiscard]] Result<Json> pool_to_json(const PoolInfo& info, Format format, const Limits& limits);
/// Fills in the same members.
[[nodiscard]] Result<void> pool_from_json(const Json& entry, PoolInfo& info);

}  // namespace ecsnap::detail
