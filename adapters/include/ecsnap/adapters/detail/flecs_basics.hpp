// Handles, ids and what ecsnap keeps in a flecs world.
//
// The adapter relies on the following, which flecs does not document. tests/flecs has a test for each.
// 1. `ecs_get_entities` lists the dead ids from `alive_count` on, in the order of their reuse and with their next
//    generations. `ecs_delete` puts an id first in that list, and `ecs_make_alive` takes one out of it.
// 2. `ecs_commit` instantiates a prefab only if `added` has the `IsA` pair, makes sparse storage for what `added` has,
//    and leaves lists of ordered children alone.
// 3. `flecs_component_iter` gives tables in the order of their making, and an uncached query follows that order.
// 4. A table takes its parent's depth and flags when it is made, and a query never matches one that is `NotQueryable`.
// 5. An entity's record says whether it has a `DontFragment` id. Such an id is iterated newest first, and so are the
//    targets of such a relation and of `ChildOf`.
// 6. Adding `SlotOf` adds `Exclusive`, `DontFragment` and `Sparse`. `TreeSpawner` is a cache, which may be removed.
#pragma once

#include <flecs.h>

#include <span>

#include "ecsnap/adapters/detail/table_plan.hpp"
#include "ecsnap/core/adapter_support.hpp"

namespace ecsnap::flecs_adapter {

using adapter_support::ScopeExit;
using errors::concat;
using errors::fail;
using errors::quote;
using tables::Column;

inline constexpr std::uint32_t last_generation = 0xFFFF;
/// The first half of a pair has 28 bits.
inline constexpr std::uint32_t slot_limit = 1U << 28;
/// The slots below are for components and for flecs's own entities.
inline constexpr std::uint32_t first_game_slot = EcsFirstUserEntityId + 1;

[[nodiscard]] constexpr std::uint32_t slot_of(ecs_entity_t id) noexcept { return static_cast<std::uint32_t>(id); }
[[nodiscard]] constexpr Entity entity_of(ecs_entity_t id) noexcept {
  return id == 0 ? Entity() : Entity{slot_of(id), static_cast<std::uint32_t>(id >> 32)};
}
[[nodiscard]] constexpr ecs_entity_t id_of(Entity entity) noexcept {
  return entity ? std::uint64_t{entity.generation} << 32 | entity.index : 0;
}
[[nodiscard]] inline Result<ecs_entity_t> checked_id_of(Entity entity) {
  if (!entity || entity.generation <= last_generation) return id_of(entity);
  return fail(ErrorCode::incompatible, "entity ", to_string(entity), " has a generation that flecs cannot hold");
}

[[nodiscard]] inline ecs_id_t id_of(const Column& column) noexcept {
  if (column.number) return ecs_value_pair(column.first.index, *column.number);
  const ecs_id_t plain = column.second ? ecs_pair(column.first.index, column.second.index) : id_of(column.first);
  if (column.role == Term::Role::has) return plain;
  return plain | (column.role == Term::Role::overrides ? ECS_AUTO_OVERRIDE : ECS_TOGGLE);
}

[[nodiscard]] inline Column column_of(const ecs_world_t* world, ecs_id_t id) {
  const Term::Role role = (id & ECS_TOGGLE) != 0          ? Term::Role::switched_on
                          : (id & ECS_AUTO_OVERRIDE) != 0 ? Term::Role::overrides
                                                          : Term::Role::has;
  if ((id & ECS_PAIR) == 0) return {entity_of(id & ECS_COMPONENT_MASK), {}, role};
  const Entity first = entity_of(ecs_get_alive(world, ECS_PAIR_FIRST(id)));
  if (ECS_IS_VALUE_PAIR(id)) return {first, {}, role, ECS_PAIR_SECOND(id)};
  return {first, entity_of(ecs_get_alive(world, ECS_PAIR_SECOND(id))), role};
}

[[nodiscard]] inline std::span<const ecs_id_t> ids_of(const ecs_table_t* table) {
  const ecs_type_t* type = ecs_table_get_type(table);
  return {type->array, static_cast<std::size_t>(type->count)};
}
[[nodiscard]] inline std::span<const ecs_entity_t> entities_of(const ecs_table_t* table) {
  return {ecs_table_entities(table), static_cast<std::size_t>(ecs_table_count(table))};
}
[[nodiscard]] inline ecs_type_t type_of(std::span<ecs_id_t> ids) noexcept {
  return {ids.data(), static_cast<std::int32_t>(ids.size())};
}
[[nodiscard]] inline bool is_pair_of(ecs_id_t id, ecs_entity_t relation) noexcept {
  return ECS_IS_PAIR(id) && ECS_PAIR_FIRST(id) == slot_of(relation);
}
[[nodiscard]] inline ecs_id_t name_id() noexcept { return ecs_pair(ecs_id(EcsIdentifier), EcsName); }
/// Gives the component of managed scripts and of templates, or 0 in a flecs without scripts.
[[nodiscard]] inline ecs_entity_t script_id() noexcept {
#ifdef FLECS_SCRIPT
  return ecs_id(EcsScript);
#else
  return 0;
#endif
}
/// Says whether flecs adds an id along with `SlotOf`.
[[nodiscard]] inline bool comes_with_slot(ecs_id_t id) noexcept {
  return id == EcsExclusive || id == EcsDontFragment || id == EcsSparse;
}

/// Takes a string that flecs has allocated.
[[nodiscard]] inline std::string take_string(char* text) {
  const ScopeExit release([&] { ecs_os_free(text); });
  return text == nullptr ? "" : text;
}
[[nodiscard]] inline std::string label_of(const ecs_world_t* world, ecs_id_t id) {
  return take_string(ecs_id_str(world, id));
}

/// Gives the entities that have an id of their own, prefabs and disabled ones too.
[[nodiscard]] inline std::vector<ecs_entity_t> owners_of(const ecs_world_t* world, ecs_id_t id) {
  std::vector<ecs_entity_t> all;
  for (ecs_iter_t it = ecs_each_id(world, id); ecs_each_next(&it);)
    all.insert(all.end(), it.entities, it.entities + it.count);
  return all;
}
[[nodiscard]] inline std::vector<ecs_entity_t> sources_of(const ecs_world_t* world, ecs_entity_t relation,
                                                          ecs_entity_t target) {
  std::vector<ecs_entity_t> all;
  if (ecs_id_is_wildcard(target)) return all;
  for (ecs_iter_t it = ecs_children_w_rel(world, relation, target); ecs_children_next(&it);)
    all.insert(all.end(), it.entities, it.entities + it.count);
  return all;
}
[[nodiscard]] inline bool keeps_order(const ecs_world_t* world, ecs_entity_t parent) {
  return (ecs_id_get_flags(world, ecs_childof(parent)) & EcsIdOrderedChildren) != 0;
}

/// The names of ecsnap's own entities in a world.
inline constexpr const char* state_name = "ecsnap_state";
inline constexpr const char* program_tag_name = "ecsnap_program";
inline constexpr const char* retired_tag_name = "ecsnap_retired";
inline constexpr const char* scaffold_tag_name = "ecsnap_scaffold";

/// Gives one of those, or 0.
[[nodiscard]] inline ecs_entity_t find_own(const ecs_world_t* world, const char* name) {
  return ecs_lookup_child(world, 0, name);
}
/// Makes one if need be. It takes the id of a component, so the game's next ids stay as they were.
inline ecs_entity_t assure_own(ecs_world_t* world, const char* name) {
  if (const ecs_entity_t found = find_own(world, name)) return found;
  const ecs_entity_t made = ecs_set_name(world, ecs_new_low_id(world), name);
  ecs_add_pair(world, made, EcsOnInstantiate, EcsDontInherit);
  return made;
}

struct State {
  World annex;
  bool loading = false;
};

[[nodiscard]] inline State* find_state(const ecs_world_t* world) {
  const ecs_entity_t type = find_own(world, state_name);
  const void* held = type == 0 ? nullptr : ecs_get_id(world, type, type);
  return held == nullptr ? nullptr : *static_cast<State* const*>(held);
}

inline State& assure_state(ecs_world_t* world) {
  if (State* state = find_state(world)) return *state;
  auto made = std::make_unique<State>();
  ecs_component_desc_t component = {};
  component.entity = assure_own(world, state_name);
  component.type.size = sizeof(void*);
  component.type.alignment = alignof(void*);
  const ecs_entity_t type = ecs_component_init(world, &component);
  ecs_type_hooks_t hooks = {};
  hooks.ctx = made.get();
  hooks.ctx_free = [](void* state) { delete static_cast<State*>(state); };
  ecs_set_hooks_id(world, type, &hooks);
  State* const state = made.release();
  ecs_set_id(world, type, type, sizeof(void*), &state);
  return *state;
}

}  // namespace ecsnap::flecs_adapter
