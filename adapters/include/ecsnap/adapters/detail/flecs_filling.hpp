// Puts entities that are alive and empty into the tables of a plan, and gives them their values.
//
// Tables are made in the saved order, and a table reads its parent and its bases when it is made. So the entities that
// others depend on first stand in scaffold tables, which no query matches.
#pragma once

#include "ecsnap/adapters/detail/flecs_bindings.hpp"

namespace ecsnap::flecs_adapter {

/// Calls `visit(binding, type, owner, column, value)` for each value of a bound type, until that fails. The owner of a
/// singleton is its type.
template <class Visit>
Result<void> each_value(World& staged, const Commit& how, const Catalogue& catalogue, bool (*wanted)(const Binding&),
                        Visit visit) {
  Result<void> outcome;
  staged.each_pool([&](const PoolRows& rows) {
    const Catalogue::Bound* bound = catalogue.of_pool(rows.pool.type);
    if (bound == nullptr || !wanted(*bound->binding)) return;
    const tables::Place place{entity_of(bound->entity), bound->binding->pairs, true};
    for (std::size_t row = 0; row < rows.owners.size() && outcome; ++row) {
      const ecs_entity_t owner =
          rows.pool.resource ? bound->entity : id_of(how.target(staged.entities().at(rows.owners[row])));
      if (place.pairs == nullptr) outcome = visit(*bound, owner, Column{place.type}, rows.value(row));
      for (std::size_t i = 0; place.pairs != nullptr && i < place.pairs->size(rows.value(row)) && outcome; ++i)
        outcome = visit(*bound, owner, tables::pair_column(place, rows.pool, rows.value(row), i),
                        place.pairs->value(rows.value(row), i));
    }
  });
  return outcome;
}

/// It borrows all that it is given.
class Filling {
 public:
  Filling(ecs_world_t* world, const tables::TablePlan& plan)
      : world_(world),
        plan_(plan),
        scaffold_(assure_own(world, scaffold_tag_name)),
        root_(ecs_table_find(world, nullptr, 0)) {
    for (const Column& column : plan.columns) ids_.push_back(id_of(column));
  }

  void place_entities() {
    for (const tables::TablePlan::Link& link : plan_.links) {
      move_in_scaffold(id_of(link.entity), {scaffold_, EcsNotQueryable});
      if (link.prefab) ecs_add_id(world_, id_of(link.entity), EcsPrefab);
    }
    for (const Entity parent : plan_.parents) flecs_components_ensure(world_, ecs_childof(parent.index));
    for (const tables::TablePlan::Link& link : plan_.links) raise(link);
    for (const std::vector<std::uint32_t>& columns : plan_.first_tables) table_with(ids_in(columns));
    for (const tables::TablePlan::Table& table : plan_.tables) {
      const std::vector<ecs_id_t> ids = ids_in(table.columns);
      std::vector<ecs_id_t> added = announced(ids);
      const ecs_type_t added_type = type_of(added);
      ecs_table_t* plain = nullptr;
      for (const Entity one : table.entities) {
        const ecs_entity_t entity = id_of(one);
        // A hook may have deleted it.
        if (!ecs_is_alive(world_, entity)) continue;
        ecs_record_t* record = ecs_record_find(world_, entity);
        if (record->table == root_ && plain == nullptr) plain = table_with(ids);
        ecs_commit(world_, entity, record, record->table == root_ ? plain : table_beside(record->table, ids, false),
                   &added_type, nullptr);
      }
    }
    if (!plan_.links.empty()) ecs_remove_all(world_, scaffold_);
    for (const TableOrder::Set& set : plan_.sets)
      for (const Entity member : set.members)
        if (ecs_is_alive(world_, id_of(member))) ecs_add_id(world_, id_of(member), ids_[set.column]);
    for (const auto& [entity, column, on] : plan_.switches)
      if (ecs_is_alive(world_, id_of(entity))) ecs_enable_id(world_, id_of(entity), ids_[column] & ~ECS_TOGGLE, on);
    for (const auto& [type, column] : plan_.singletons) ecs_add_id(world_, id_of(type), ids_[column]);
  }

  /// A type's `on_set` hook runs once every value is in.
  void set_values(World& staged, const Commit& how, const Catalogue& catalogue) {
    staged.each<SceneName>([&](Entity entity, const SceneName& name) {
      if (ecs_is_alive(world_, id_of(how.target(entity))))
        ecs_set_name(world_, id_of(how.target(entity)), name.text.c_str());
    });
    std::vector<std::pair<ecs_entity_t, ecs_id_t>> hooked;
    const ecs_type_info_t* type = nullptr;
    ecs_entity_t last = 0;
    bool is_template = false;
    (void)each_value(
        staged, how, catalogue, [](const Binding&) { return true; },
        [&](const Catalogue::Bound& bound, ecs_entity_t owner, const Column& column, void* value) -> Result<void> {
          if (std::exchange(last, bound.entity) != bound.entity) {
            type = ecs_get_type_info(world_, bound.entity);
            // A template's hook would make anew the children that the file has brought.
            is_template = script_id() != 0 && ecs_owns_id(world_, bound.entity, script_id());
          }
          if (type == nullptr || !ecs_is_alive(world_, owner) || !is_alive(column, bound)) return {};
          const ecs_id_t id = id_of(column);
          if (type->hooks.on_replace != nullptr) {
            void* const made = ecs_value_new(world_, bound.entity);
            const ScopeExit release([&] { ecs_value_free(world_, bound.entity, made); });
            bound.binding->write(world_, bound.entity, value, made);
            ecs_set_id(world_, owner, id, static_cast<std::size_t>(type->size), made);
          } else if (void* const live = ecs_get_mut_id(world_, owner, id)) {
            bound.binding->write(world_, bound.entity, value, live);
            if (!is_template && (type->hooks.on_set != nullptr || owner == bound.entity))
              hooked.emplace_back(owner, id);
          }
          return {};
        });
    for (const auto& [owner, id] : hooked)
      if (ecs_is_alive(world_, owner) && ecs_owns_id(world_, owner, id)) ecs_modified_id(world_, owner, id);
  }

 private:
  // The plan has left out the pairs whose other half is not.
  [[nodiscard]] bool is_alive(const Column& column, const Catalogue::Bound& bound) const {
    const auto alive = [&](Entity part) {
      return part && part.generation <= last_generation && ecs_is_alive(world_, id_of(part));
    };
    return bound.binding->pairs == nullptr || (alive(column.first) && alive(column.second));
  }

  [[nodiscard]] std::vector<ecs_id_t> ids_in(std::span<const std::uint32_t> columns) const {
    std::vector<ecs_id_t> ids;
    ids.reserve(columns.size());
    for (const std::uint32_t column : columns) ids.push_back(ids_[column]);
    return ids;
  }
  /// flecs makes sparse storage for these. It does its other bookkeeping only if there is at least one.
  [[nodiscard]] std::vector<ecs_id_t> announced(std::span<const ecs_id_t> ids) const {
    std::vector<ecs_id_t> added = {scaffold_};
    for (const ecs_id_t id : ids) {
      const ecs_entity_t first = ECS_IS_PAIR(id) ? ECS_PAIR_FIRST(id) : id;
      const bool is_builtin = first == ecs_id(EcsParent) || (first >= FLECS_HI_COMPONENT_ID && first < first_game_slot);
      // The event of a traversable pair would have flecs remember a scaffold table.
      const ecs_flags32_t flags = is_builtin || !ECS_IS_PAIR(id) ? 0 : flecs_component_get_flags(world_, id);
      const bool is_remembered = (flags & EcsIdTraversable) != 0 && (flags & EcsIdSparse) == 0;
      if (!is_builtin && !is_remembered && (id & (ECS_TOGGLE | ECS_AUTO_OVERRIDE)) == 0) added.push_back(id);
    }
    return added;
  }
  ecs_table_t* table_with(std::vector<ecs_id_t> ids) {
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ecs_table_find(world_, ids.data(), static_cast<std::int32_t>(ids.size()));
  }
  /// Gives the table that also has what an entity holds already: transient components, and what flecs has derived.
  ecs_table_t* table_beside(const ecs_table_t* present, std::vector<ecs_id_t> ids, bool in_scaffold) {
    for (const ecs_id_t id : ids_of(present))
      if (in_scaffold || (id != scaffold_ && id != EcsNotQueryable && id != EcsPrefab && id != EcsOrderedChildren))
        ids.push_back(id);
    return table_with(std::move(ids));
  }

  void move_in_scaffold(ecs_entity_t entity, std::vector<ecs_id_t> ids) {
    std::vector<ecs_id_t> added = announced(ids);
    const ecs_type_t added_type = type_of(added);
    ecs_commit(world_, entity, nullptr, table_beside(ecs_get_table(world_, entity), std::move(ids), true), &added_type,
               nullptr);
  }

  void raise(const tables::TablePlan::Link& link) {
    const ecs_entity_t entity = id_of(link.entity);
    if (!ecs_is_alive(world_, entity)) return;
    if (link.slot) {
      ecs_add_id(world_, entity, EcsDontFragment);
      ecs_add_id(world_, entity, EcsExclusive);
    }
    if (link.parent && link.by_component) {
      const EcsParent parent{id_of(link.parent)};
      ecs_set_id(world_, entity, ecs_id(EcsParent), sizeof(parent), &parent);
    } else if (link.parent) {
      ecs_add_pair(world_, entity, EcsChildOf, id_of(link.parent));
    }
    // Its list of children stays when the tag is quietly dropped.
    if (link.ordered) ecs_add_id(world_, entity, EcsOrderedChildren);
    if (link.target) move_in_scaffold(entity, ids_in(plan_.tables[link.table].columns));
  }

  ecs_world_t* world_;
  const tables::TablePlan& plan_;
  ecs_entity_t scaffold_;
  ecs_table_t* root_;
  std::vector<ecs_id_t> ids_;  // Of the plan's columns.
};

}  // namespace ecsnap::flecs_adapter
