#pragma once

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

/// Says which entities of a world are alive. It asks for the whole table only of an adapter that cannot do less.
class EntityFinder {
 public:
  /// It borrows both until the world changes.
  [[nodiscard]] static Result<EntityFinder> of(IWorldAdapter& world, EntityTable& room) {
    if (world.capabilities().finds_by_entity) return EntityFinder(world, nullptr);
    return world.entities(room).map([&](const EntityTable* table) { return EntityFinder(world, table); });
  }
  EntityFinder(IWorldAdapter& world, const EntityTable* table) noexcept : world_(&world), table_(table) {}

  /// As `EntityTable::resolve`.
  [[nodiscard]] Entity resolve(Entity reference) const {
    if (!reference) return {};
    return table_ != nullptr ? table_->resolve(reference) : world_->resolve(reference);
  }
  [[nodiscard]] bool alive(Entity entity) const { return entity && resolve(entity) == entity; }
  /// Null where the adapter was not asked for it.
  [[nodiscard]] const EntityTable* table() const noexcept { return table_; }

 private:
  IWorldAdapter* world_;
  const EntityTable* table_;
};

}  // namespace ecsnap::detail
