// A commit runs with the game's observers disabled. They hear what goes before it, and what has come after it, so
// each sees a whole world.
#pragma once

#include "ecsnap/adapters/detail/flecs_bindings.hpp"
#include "ecsnap/adapters/detail/flecs_program.hpp"

namespace ecsnap::flecs_adapter {

/// It borrows all that it is given.
class Observers {
 public:
  using Singletons = std::span<const std::pair<ecs_entity_t, ecs_id_t>>;

  Observers(ecs_world_t* world, const Catalogue& catalogue, const Program& program, Operation operation)
      : world_(world),
        catalogue_(catalogue),
        operation_(operation),
        all_(owners_of(world, ecs_pair(ecs_id(EcsPoly), EcsObserver))) {
    std::erase_if(all_,
                  [&](ecs_entity_t one) { return program.is_flecs(one) || ecs_owns_id(world, one, EcsDisabled); });
  }
  Observers(const Observers&) = delete;
  Observers& operator=(const Observers&) = delete;
  ~Observers() { enable_all(); }

  /// Tells of the ids that go, but for those that `stays` names, and disables the observers.
  void before(std::span<const ecs_entity_t> entities, Singletons singletons,
              const std::function<bool(ecs_entity_t, ecs_id_t)>& stays) {
    if (all_.empty()) return;
    ecs_defer_begin(world_);
    const ScopeExit flush([&] { ecs_defer_end(world_); });
    tell(EcsOnRemove, entities, singletons, stays);
    // Before their commands run, which would be heard a second time.
    ecs_defer_suspend(world_);
    disabled_ = true;
    for (const ecs_entity_t observer : all_) ecs_add_id(world_, observer, EcsDisabled);
    ecs_defer_resume(world_);
  }

  /// Enables them, and tells of the ids that have come.
  void after(std::span<const ecs_entity_t> entities, Singletons singletons,
             const std::function<bool(ecs_entity_t, ecs_id_t)>& stayed) {
    if (all_.empty()) return;
    // A symmetric relation's would add the other half of a pair that the saved world had only one half of.
    for (const ecs_entity_t observer : all_)
      if (!keeps_symmetry(observer)) enable(observer);
    ecs_defer_begin(world_);
    const ScopeExit flush([&] { ecs_defer_end(world_); });
    tell(EcsOnAdd, entities, singletons, stayed);
    tell(EcsOnSet, entities, singletons, stayed);
    ecs_defer_suspend(world_);
    enable_all();
    ecs_defer_resume(world_);
  }

 private:
  void enable(ecs_entity_t observer) noexcept {
    if (ecs_is_alive(world_, observer)) ecs_remove_id(world_, observer, EcsDisabled);
  }
  void enable_all() noexcept {
    if (!std::exchange(disabled_, false)) return;
    for (const ecs_entity_t observer : all_) enable(observer);
  }
  [[nodiscard]] bool keeps_symmetry(ecs_entity_t observer) const {
    const ecs_entity_t relation = ecs_is_alive(world_, observer) ? ecs_get_parent(world_, observer) : 0;
    return relation != 0 && ecs_owns_id(world_, relation, EcsSymmetric) && ecs_get_name(world_, observer) == nullptr;
  }

  // flecs itself acts on the events of the ids that give a world its structure.
  bool is_heard(ecs_entity_t event, ecs_id_t id) const {
    const Column column = column_of(world_, id);
    const ecs_entity_t first = id_of(column.first);
    if (column.role != Term::Role::has || column.number) return false;
    if (first < first_game_slot && first >= FLECS_HI_COMPONENT_ID && first != EcsChildOf && first != EcsDisabled)
      return false;
    if (first == ecs_id(EcsParent) || first == ecs_id(EcsTreeSpawner)) return false;
    const ecs_entity_t values = ecs_get_typeid(world_, id);
    for (const ecs_entity_t type : {first, values}) {
      const Catalogue::Bound* bound = catalogue_.component(type);
      const Listeners how =
          bound == nullptr ? Listeners::run : bound->binding->options.listeners.value_or(Listeners::run);
      if (how == Listeners::mute_always || (how == Listeners::mute && operation_ != Operation::merge)) return false;
    }
    return event != EcsOnSet || values != 0;
  }

  void emit(ecs_entity_t event, const ecs_record_t& first, std::size_t count, std::vector<ecs_id_t> ids) {
    std::erase_if(ids, [&](ecs_id_t id) { return !is_heard(event, id); });
    if (ids.empty()) return;
    const ecs_type_t type = type_of(ids);
    ecs_event_desc_t what = {};
    what.event = event;
    what.ids = &type;
    what.table = first.table;
    what.other_table = event == EcsOnSet ? nullptr : ecs_table_find(world_, nullptr, 0);
    what.offset = ECS_RECORD_TO_ROW(first.row);
    what.count = static_cast<std::int32_t>(count);
    what.flags = EcsEventNoOnSet;
    ecs_emit(world_, &what);
  }

  void tell(ecs_entity_t event, std::span<const ecs_entity_t> entities, Singletons singletons,
            const std::function<bool(ecs_entity_t, ecs_id_t)>& stays) {
    const LooseIds loose(world_);
    const auto changing = [&](ecs_entity_t entity) {
      std::vector<ecs_id_t> ids;
      const auto take = [&](ecs_id_t id) {
        if (id == ecs_id(EcsParent)) id = ecs_childof(ecs_get_parent(world_, entity));
        if (!stays(entity, id)) ids.push_back(id);
      };
      std::ranges::for_each(ids_of(ecs_get_table(world_, entity)), take);
      loose.each(entity, take);
      return ids;
    };
    const auto tell_singletons = [&] {
      for (const auto& [type, id] : singletons)
        if (ecs_owns_id(world_, type, id)) emit(event, *ecs_record_find(world_, type), 1, {id});
    };
    if (event != EcsOnRemove) tell_singletons();
    for (std::size_t first = 0, count = 1; first < entities.size(); first += count, count = 1) {
      if (!ecs_is_alive(world_, entities[first])) continue;
      const ecs_record_t& record = *ecs_record_find(world_, entities[first]);
      const std::vector<ecs_id_t> ids = changing(entities[first]);
      const auto rows = entities_of(record.table).subspan(static_cast<std::size_t>(ECS_RECORD_TO_ROW(record.row)));
      const auto is_apart = [&](ecs_id_t id) { return !ecs_table_has_id(world_, record.table, id); };
      const std::size_t most = std::ranges::any_of(ids, is_apart) ? 1 : std::min(rows.size(), entities.size() - first);
      while (count < most && rows[count] == entities[first + count] && changing(rows[count]) == ids) ++count;
      emit(event, record, count, ids);
    }
    if (event == EcsOnRemove) tell_singletons();
  }

  ecs_world_t* world_;
  const Catalogue& catalogue_;
  Operation operation_;
  std::vector<ecs_entity_t> all_;
  bool disabled_ = false;
};

}  // namespace ecsnap::flecs_adapter
