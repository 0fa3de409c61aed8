// Tells the program's entities from the game's.
#pragma once

#include <algorithm>

#include "ecsnap/adapters/detail/flecs_basics.hpp"

namespace ecsnap::flecs_adapter {

/// Gives every table, empty ones too, in the order of their making.
[[nodiscard]] inline std::vector<ecs_table_t*> tables_in_order(ecs_world_t* world,
                                                               const std::function<bool(ecs_table_t*)>& wanted) {
  // A table is in at least one of these lists.
  const ecs_id_t lists_of[] = {EcsWildcard, ecs_pair(EcsWildcard, EcsWildcard), ecs_childof(0)};
  std::vector<std::uint32_t> lists[std::size(lists_of)];
  std::vector<ecs_table_t*> by_number;
  for (std::size_t i = 0; i < std::size(lists); ++i) {
    ecs_table_cache_iter_t it;
    const ecs_component_record_t* record = flecs_components_get(world, lists_of[i]);
    if (record == nullptr || !flecs_component_iter(record, &it)) continue;
    while (const ecs_table_record_t* next = flecs_component_next(&it)) {
      const std::uint32_t number = slot_of(flecs_table_id(next->hdr.table));
      if (number >= by_number.size()) by_number.resize(std::size_t{number} * 2 + 1);
      if (by_number[number] == nullptr && (number == 0 || !wanted(next->hdr.table))) continue;
      by_number[number] = next->hdr.table;
      lists[i].push_back(number);
    }
  }
  std::vector<ecs_table_t*> all = {ecs_table_find(world, nullptr, 0)};
  for (const std::uint32_t number : tables::merge_orders(lists)) all.push_back(by_number[number]);
  return all;
}

/// It is right until entities are made, deleted or given other components.
class Program {
 public:
  explicit Program(ecs_world_t* world)
      : world_(world), marker_(find_own(world, program_tag_name)), retired_(find_own(world, retired_tag_name)) {
    add_flecs_tree(EcsFlecs, false);
    for (std::uint32_t slot = 1; slot < first_game_slot; ++slot) add(ecs_get_alive(world, slot));
    tables = tables_in_order(world, [&](ecs_table_t* table) {
      if (!makes_program(table)) return true;
      if (retired_ != 0 && ecs_table_has_id(world, table, retired_)) return false;
      for (const ecs_entity_t entity : entities_of(table)) add(entity);
      return false;
    });
    for (std::size_t next = 0; next < all.size(); ++next) add_dependents(all[next]);
  }

  [[nodiscard]] bool has(ecs_entity_t entity) const noexcept { return (marks_at(slot_of(entity)) & member) != 0; }
  /// Says whether the entity is part of flecs itself.
  [[nodiscard]] bool is_flecs(ecs_entity_t entity) const noexcept {
    return (marks_at(slot_of(entity)) & of_flecs) != 0;
  }
  /// Says whether an entity that has this component, tag or relation is the program's.
  [[nodiscard]] bool is_for_program(ecs_entity_t first) const noexcept {
    if (slot_of(first) == slot_of(marker_) || slot_of(first) == slot_of(retired_)) return true;
    if ((marks_at(slot_of(first)) & defining) == 0) return false;
    // The instance of a slot gets `Sparse` from it.
    const ecs_entity_t of_game[] = {EcsChildOf,
                                    ecs_id(EcsParent),
                                    EcsParentDepth,
                                    EcsOrderedChildren,
                                    EcsIsA,
                                    EcsPrefab,
                                    EcsSlotOf,
                                    EcsSparse,
                                    EcsDisabled,
                                    ecs_id(EcsTreeSpawner),
                                    ecs_id(EcsIdentifier),
                                    ecs_id(EcsDefaultChildComponent)};
    return std::ranges::count(of_game, first) == 0;
  }
  /// Gives the first id of a table for which its entities are the program's, or 0.
  [[nodiscard]] ecs_id_t makes_program(const ecs_table_t* table) const {
    for (const ecs_id_t id : ids_of(table)) {
      if (id == ecs_pair(ecs_id(EcsIdentifier), EcsSymbol)) return id;
      if (id == script_id()) return id;
      if (is_pair_of(id, EcsChildOf) && is_flecs(ECS_PAIR_SECOND(id))) return id;
      if (!is_for_program((id & ECS_PAIR) != 0 ? ECS_PAIR_FIRST(id) : slot_of(id))) continue;
      if (!is_trait_of_slot(table, id)) return id;
    }
    return 0;
  }
  [[nodiscard]] bool is_trait_of_slot(const ecs_table_t* table, ecs_id_t id) const {
    return comes_with_slot(id) && ecs_table_has_id(world_, table, ecs_pair(EcsSlotOf, EcsWildcard));
  }
  /// Says whether the game has marked the entity, or the prefab that it is part of.
  [[nodiscard]] bool is_marked(ecs_entity_t entity) const {
    if (marker_ == 0 || entity == 0) return false;
    return ecs_owns_id(world_, entity, marker_) ||
           (ecs_owns_id(world_, entity, EcsPrefab) && is_marked(ecs_get_parent(world_, entity)));
  }

  std::vector<ecs_entity_t> all;
  /// In order, those that may have entities of the game. The first has no columns.
  std::vector<ecs_table_t*> tables;

 private:
  enum Mark : std::uint8_t { member = 1, of_flecs = 2, defining = 4 };

  [[nodiscard]] std::uint8_t marks_at(std::uint32_t slot) const noexcept {
    return slot < marks_.size() ? marks_[slot] : 0;
  }

  void add(ecs_entity_t entity, int more = 0) {
    if (entity == 0) return;
    if (!has(entity)) all.push_back(entity);
    if (slot_of(entity) >= marks_.size()) marks_.resize(std::size_t{slot_of(entity)} * 2);
    marks_[slot_of(entity)] |= static_cast<std::uint8_t>(member | more);
  }

  // The other modules, such as flecs.doc, have components for any entity.
  void add_flecs_tree(ecs_entity_t entity, bool defines) {
    add(entity, of_flecs | (defines ? defining : 0));
    for (const ecs_entity_t child : sources_of(world_, EcsChildOf, entity)) {
      const char* name = entity == EcsFlecs ? ecs_get_name(world_, child) : nullptr;
      constexpr std::string_view modules[] = {"core", "meta", "pipeline", "system", "timer"};
      add_flecs_tree(child, defines || (name != nullptr && std::ranges::count(modules, name) != 0));
    }
  }

  void add_dependents(ecs_entity_t entity) {
    if (is_flecs(entity)) return;
    const auto owns = [&](ecs_id_t id) { return ecs_owns_id(world_, entity, id); };
    for (const ecs_id_t id : ids_of(ecs_get_table(world_, entity)))
      if (is_pair_of(id, EcsIsA)) add(ecs_pair_second(world_, id));
    // A scope, as "combat" in the system "combat::Hit".
    const ecs_entity_t parent = ecs_get_parent(world_, entity);
    const auto is_bare = [](ecs_id_t id) { return id == name_id() || is_pair_of(id, EcsChildOf); };
    if (parent != 0 && owns(name_id()) && ecs_get_name(world_, parent) != nullptr &&
        std::ranges::all_of(ids_of(ecs_get_table(world_, parent)), is_bare))
      add(parent);
    if (!owns(EcsModule) && !owns(ecs_id(EcsComponent)) && !owns(EcsPrefab)) return;
    for (const ecs_entity_t child : sources_of(world_, EcsChildOf, entity))
      if (ecs_is_alive(world_, child) &&
          (ecs_get_name(world_, child) != nullptr || ecs_owns_id(world_, child, EcsPrefab)))
        add(child);
  }

  ecs_world_t* world_;
  ecs_entity_t marker_;
  ecs_entity_t retired_;
  std::vector<std::uint8_t> marks_;  // For each slot.
};

/// Gives the game's entities, table by table.
[[nodiscard]] inline std::vector<ecs_entity_t> game_entities(const Program& program) {
  std::vector<ecs_entity_t> all;
  for (const ecs_table_t* table : program.tables)
    std::ranges::copy_if(entities_of(table), std::back_inserter(all),
                         [&](ecs_entity_t one) { return !program.has(one); });
  return all;
}

/// Finds an entity's `DontFragment` ids, which are in no table.
class LooseIds {
 public:
  explicit LooseIds(const ecs_world_t* world) : types(owners_of(world, EcsDontFragment)), world_(world) {}

  template <class Visit>
  void each(ecs_entity_t entity, Visit visit) const {
    if (types.empty() || (ecs_record_find(world_, entity)->row & EcsEntityHasDontFragment) == 0) return;
    for (const ecs_entity_t type : types) {
      if (flecs_components_get(world_, type) != nullptr && ecs_owns_id(world_, entity, type)) visit(type);
      if (flecs_components_get(world_, ecs_pair(type, EcsWildcard)) == nullptr) continue;
      for (std::int32_t i = 0; const ecs_entity_t target = ecs_get_target(world_, entity, type, i); ++i) {
        const ecs_id_t pair = ecs_pair(type, target);
        if ((ecs_id_get_flags(world_, pair) & EcsIdDontFragment) == 0 || !ecs_owns_id(world_, entity, pair)) break;
        visit(pair);
      }
    }
  }

  std::vector<ecs_entity_t> types;

 private:
  const ecs_world_t* world_;
};

/// Gives the ids that an entity of the program has of itself: its type's singleton, and that type's pairs.
[[nodiscard]] inline std::vector<ecs_id_t> singletons_on(const ecs_world_t* world, const LooseIds& loose,
                                                         ecs_entity_t type) {
  std::vector<ecs_id_t> own;
  const auto take = [&](ecs_id_t id) {
    if (id == type || is_pair_of(id, type)) own.push_back(id);
  };
  std::ranges::for_each(ids_of(ecs_get_table(world, type)), take);
  loose.each(type, take);
  return own;
}

}  // namespace ecsnap::flecs_adapter
