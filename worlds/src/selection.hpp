// What a `Subset` picks out of a world.
#pragma once

#include "ecsnap/saves/subset.hpp"

namespace ecsnap::detail {

/// Whether an entity meets the conditions, and lacks the markers.
[[nodiscard]] bool passes(const SubsetRules& rules, IWorldAdapter& world, const ComponentRegistry& components,
                          Entity entity, bool staged);
/// The world's table, with the entities that the rules leave out retired. A `staged` world holds stand-ins.
[[nodiscard]] Result<EntityTable> select_entities(const SubsetRules& rules, IWorldAdapter& world,
                                                  const EntityTable& entities, const ComponentRegistry& components,
                                                  bool staged);

/// `type` is empty for a pool that is known only by its id.
[[nodiscard]] bool selects_pool(const SubsetRules& rules, const ComponentRegistry& components,
                                std::optional<TypeId> type, std::string_view id, bool resource);
/// The same for a pool that is stored or kept. The marks of migrations and the table of outside entities belong to
/// every subset.
[[nodiscard]] bool selects_stored(const SubsetRules& rules, const ComponentRegistry& components, const PoolInfo& pool);

/// Whether choosing the entities takes the values of this component.
[[nodiscard]] bool selection_reads(const SubsetRules& rules, const ComponentRegistry& components,
                                   const Component& component);

[[nodiscard]] std::vector<Entity> live_entities(const EntityTable& entities);

}  // namespace ecsnap::detail
