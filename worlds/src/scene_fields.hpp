// The field of a parent or name component, whichever type the game uses.
#pragma once

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/core/type_info.hpp"

namespace ecsnap::detail {

[[nodiscard]] const Field& role_field_of(const Component& component);
/// Shows `visit` the value that a field is stored as.
bool visit_stored(const TypeInfo& type, const void* value, Visitor visit);

/// Null unless the parent is alive in `entities`.
[[nodiscard]] Entity parent_in(const Component& component, const void* value, const EntityTable& entities);

/// For each slot, the slot of its parent or `Entity::null_index`.
[[nodiscard]] std::vector<std::uint32_t> parent_slots(const Component& component, IWorldAdapter& world,
                                                      const ComponentRegistry& components, const EntityTable& entities);

/// Fails if the built-in parents form a cycle. It works in `room`.
[[nodiscard]] Result<void> check_hierarchy(const PoolView& view, const EntityTable& entities, ErrorCode code,
                                           Buffer<std::uint32_t>& room);

}  // namespace ecsnap::detail
