// Takes the game's entities out of a world, and gives it the ids of a staged one.
#pragma once

#include <set>

#include "ecsnap/adapters/detail/flecs_bindings.hpp"
#include "ecsnap/adapters/detail/flecs_matching.hpp"

namespace ecsnap::flecs_adapter {

/// It borrows all that it is given.
class Clearing {
 public:
  Clearing(ecs_world_t* world, const Catalogue& catalogue, const EntityTable& next, bool keeps_transients)
      : world_(world), catalogue_(catalogue), next_(next), keeps_transients_(keeps_transients) {}

  /// Finds the game's entities that the program points to. Fails if the program could not outlive one that is to go.
  [[nodiscard]] Result<void> find_needed(const Program& program) {
    const auto is_doomed = [&](ecs_entity_t one) { return one != 0 && !program.has(one) && !comes_back(one); };
    for (const Need& need : needs_of(world_, program)) {
      // An observer of one entity is its child, and ends with it.
      if (is_doomed(ecs_get_parent(world_, need.user)) && ecs_get_name(world_, need.user) == nullptr) continue;
      if (comes_back(need.entity)) {
        needed_.insert(need.entity);
      } else if (need.must_stay) {
        return failure(unmet(world_, need, "the load would delete"));
      }
    }
    return {};
  }

  /// Says whether an entity keeps an id through the commit.
  [[nodiscard]] bool stays(ecs_entity_t entity, ecs_id_t id) const {
    if (!keeps_transients_ || !comes_back(entity)) return false;
    const auto [known, added] = transient_.try_emplace(id);
    if (added) {
      const Column column = column_of(world_, id);
      const ecs_entity_t values = column.role == Term::Role::has && !column.number ? ecs_get_typeid(world_, id) : 0;
      known->second = catalogue_.is_transient(id_of(column.first)) ||
                      (values != 0 && catalogue_.is_transient(values)) || is_transient_target(world_, catalogue_, id);
    }
    return known->second;
  }

  /// An entity that comes back is only emptied, since a query may name it. Children go before their parents.
  void clear(const Program& program) {
    for (const ecs_entity_t prefab : owners_of(world_, ecs_id(EcsTreeSpawner)))
      ecs_remove_id(world_, prefab, ecs_id(EcsTreeSpawner));
    std::vector<std::pair<std::int32_t, std::vector<ecs_entity_t>>> by_depth;
    for (const ecs_table_t* table : program.tables) {
      const std::span<const ecs_entity_t> all = entities_of(table);
      if (!all.empty()) by_depth.emplace_back(-depth_of(all[0]), std::vector(all.rbegin(), all.rend()));
    }
    std::ranges::stable_sort(by_depth, {}, [](const auto& table) { return table.first; });
    const LooseIds loose(world_);
    std::vector<ecs_entity_t> going;
    for (const auto& [depth, entities] : by_depth) {
      for (const ecs_entity_t entity : entities) {
        if (program.has(entity) || !ecs_is_alive(world_, entity)) continue;
        // A slot is made anew, since flecs lets a relation have its traits only once.
        const bool is_slot = ecs_table_has_id(world_, ecs_get_table(world_, entity), EcsDontFragment);
        if (!comes_back(entity) || (is_slot && !needed_.contains(entity))) going.push_back(entity);
        strip(entity, is_slot, loose);
      }
    }
    for (const ecs_entity_t entity : going) ecs_delete(world_, entity);
    for (const ecs_entity_t entity : owners_of(world_, assure_own(world_, retired_tag_name)))
      ecs_delete(world_, entity);
    // The tables will be made again, in the saved order.
    ecs_shrink(world_);
  }

  /// Makes the staged entities alive, with nothing, and sets which ids come next.
  [[nodiscard]] Result<void> set_ids() {
    const ecs_entities_t before = ecs_get_entities(world_);
    const std::vector<ecs_entity_t> dead(before.ids + before.alive_count, before.ids + before.count);
    for (const std::uint32_t slot : next_.live()) {
      const ecs_entity_t present = ecs_get_alive(world_, slot);
      if (present != 0 && !comes_back(present))
        return fail(ErrorCode::conflict, "an on_remove hook has made an entity in the slot of a saved one");
      if (present == 0) ecs_make_alive(world_, id_of(next_.at(slot)));
    }
    // flecs counts on from its highest id, so the ids between the staged table's and that are listed too.
    const std::uint32_t highest = slot_of(ecs_get_max_id(world_));
    std::vector<Entity> free;
    const std::uint32_t end = highest + 1 >= next_.slot_count() ? highest + 1 : next_.slot_count() + 1;
    for (std::uint32_t slot = end; slot-- > next_.slot_count();) free.push_back({slot, 0});
    for (const std::uint32_t slot : next_.free_slots()) free.push_back(next_.at(slot));
    std::erase_if(free, [&](Entity next) { return ecs_get_alive(world_, next.index) != 0; });
    for (Entity& next : free) {
      next.generation = (next.generation - 1) & last_generation;
      ecs_make_alive(world_, id_of(next));
    }
    for (const ecs_entity_t id : dead)
      if (ecs_get_alive(world_, slot_of(id)) == 0) retire(world_, slot_of(id));
    for (const Entity next : free) ecs_delete(world_, id_of(next));
    return {};
  }

  /// flecs cannot forget a slot that it has used. So an entity that nothing can see keeps it from being used again.
  static void retire(ecs_world_t* world, std::uint32_t slot) {
    const ecs_entity_t keeper = id_of(Entity{slot, last_generation});
    ecs_make_alive(world, keeper);
    ecs_add_id(world, keeper, EcsNotQueryable);
    ecs_add_id(world, keeper, assure_own(world, retired_tag_name));
  }

 private:
  [[nodiscard]] bool comes_back(ecs_entity_t entity) const noexcept { return next_.alive(entity_of(entity)); }
  [[nodiscard]] std::int32_t depth_of(ecs_entity_t entity) const {
    std::int32_t depth = 0;
    while ((entity = ecs_get_parent(world_, entity)) != 0) ++depth;
    return depth;
  }

  void strip(ecs_entity_t entity, bool is_slot, const LooseIds& loose) {
    ids_.clear();
    bool keeps_any = false;
    const auto take = [&](ecs_id_t id) {
      const bool kept = (is_slot && comes_with_slot(id)) || stays(entity, id);
      keeps_any |= kept;
      if (!kept) ids_.push_back(id);
    };
    if (keeps_transients_ || is_slot) {
      std::ranges::for_each(ids_of(ecs_get_table(world_, entity)), take);
      loose.each(entity, take);
    }
    if (!keeps_any) return ecs_clear(world_, entity);
    for (const ecs_id_t id : ids_) ecs_remove_id(world_, entity, id);
  }

  ecs_world_t* world_;
  const Catalogue& catalogue_;
  const EntityTable& next_;
  bool keeps_transients_;
  std::set<ecs_entity_t> needed_;
  mutable std::unordered_map<ecs_id_t, bool> transient_;
  std::vector<ecs_id_t> ids_;
};

}  // namespace ecsnap::flecs_adapter
