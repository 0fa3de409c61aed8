// What is behind its world has its migrations first, as the world once had them. Then the world has those that are new
// to it, without the values that are ahead.
#include "catch_up.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "late_runs.hpp"
#include "row_marks.hpp"
#include "worlds/provenance.hpp"

namespace ecsnap::detail {
namespace {

class CatchUp {
 public:
  CatchUp(const Registries& registries, StagedWorld& staged, Budget& budget, const LoadOptions& options,
          const Context& context, LoadResult& result)
      : registries_(registries),
        world_(staged.world),
        pools_(state_of(world_).pools),
        layers_(staged.layers),
        budget_(budget),
        ran_(result.migrations),
        marks_(registries.components, budget),
        late_(registries, staged, budget, context, result.warnings),
        registered_(MigrationAccess::in_order(registries.migrations)),
        watches_(options.allow_newer_migrations && std::ranges::any_of(pools_.all(), [](const auto& pool) {
                   return pool->kept && pool->size() != 0 && !pool->kept->held && !is_bookkeeping(pool->kept->info);
                 })) {}

  Result<void> run() {
    // The world lets go of it when it has no kept row left, but a layer may still have some.
    const std::shared_ptr<SharedStore> shared = state_of(world_).shared;
    const ScopeExit put_back([&] { state_of(world_).shared = shared; });
    rename_marks();
    ECSNAP_TRY_VALUE(overlaps, late_.overlaps(world_, LateRuns::held_in(world_)));
    ECSNAP_TRY(marks_.gather(pools_, layers_, registries_.migrations.list()));
    ECSNAP_TRY(gather_layers());
    ECSNAP_TRY(run_all());
    return late_.drop_overlaps(world_, LateRuns::held_in(world_), overlaps, "a migration");
  }

 private:
  Result<void> run_all() {
    for (Layer& layer : layers_)
      if (names_any(layer.past.due, registered_)) ECSNAP_TRY(run_on_layer(layer));

    const auto is_recorded = [&](const NamedMigration& one) {
      return includes(state_of(world_).provenance.migrations, one.info);
    };
    std::vector<NamedMigration> order = registered_;
    std::stable_partition(order.begin(), order.end(), is_recorded);
    // A layer is out of sight until the world has drawn level with it, so nothing else runs before then.
    std::stable_partition(order.begin(), order.end(), [&](const NamedMigration& one) {
      return std::ranges::any_of(layers_, [&](const Layer& layer) { return includes(layer.past.done, one.info); });
    });
    for (std::span<const NamedMigration> left = order;; left = left.subspan(1)) {
      ECSNAP_TRY(join_layers([&](const Layer& layer) { return !names_any(layer.past.done, left); }));
      if (left.empty()) return {};
      ECSNAP_TRY(run_on_entities(left.front(), !is_recorded(left.front())));
    }
  }

  static bool names_any(const std::vector<MigrationInfo>& names, std::span<const NamedMigration> migrations) {
    return std::ranges::any_of(migrations, [&](const NamedMigration& one) { return includes(names, one.info); });
  }

  void rename(OwnPast& past) const {
    if (past.empty()) return;
    past.due = under_todays_ids(registries_, std::move(past.due));
    past.done = under_todays_ids(registries_, std::move(past.done));
  }

  // A mark is renamed only to a migration that is registered, so it is gone by the end.
  void rename_marks() {
    for (const auto& pool : pools_.all()) {
      if (!pool->kept) continue;
      rename(pool->kept->past);
      const auto marked = marked_migration(pool->kept->info);
      if (!marked) continue;
      const MigrationInfo today = under_todays_ids(registries_, {*marked}).front();
      if (today.id == marked->id) continue;
      const auto rows = marked_rows(pool->kept->info);
      pool->kept->info.instance = (rows ? row_marks_for(today, *rows) : marks_for(today, false)).instance;
    }
    for (Layer& layer : layers_) rename(layer.past);
  }

  // A migration can read the rows of a deleted type, so those too are out of sight for one that they have had. Held
  // rows stay as they are: no migration can see them.
  Result<void> gather_layers() {
    for (const auto& pool : pools_.all()) {
      if (!pool->kept || pool->kept->held) continue;
      OwnPast& past = pool->kept->past;
      if (!names_any(past.due, registered_) && !names_any(past.done, registered_)) continue;
      Layer& layer = layers_.emplace_back(Layer{past, {}});
      const auto is_registered = [&](const MigrationInfo& one) { return names_any({one}, registered_); };
      std::erase_if(past.due, is_registered);
      std::erase_if(past.done, is_registered);
      Pool& taken = assure_like(layer.pools, *pool);
      for (std::size_t row = 0; row < pool->size(); ++row) taken.put(pool->owners()[row], pool->at(row));
      pool->truncate(0);
    }
    if (layers_.empty()) return {};
    ECSNAP_TRY(charge_pass());
    first_entities_ = world_.entities();
    return {};
  }

  // A part or a copy of the entities costs as much as the world has slots and pools.
  Result<void> charge_pass() {
    return budget_.charge(Cost::work, work_cost::slot_visit * world_.entities().slot_count() +
                                          work_cost::pool_visit * pools_.all().size());
  }

  void drop_dead_rows(Layer& layer) const {
    for (const auto& pool : layer.pools.all())
      if (!pool->resource()) pool->filter([&](std::uint32_t slot) { return world_.alive(first_entities_.at(slot)); });
  }

  template <class Ready>
  Result<void> join_layers(Ready ready) {
    for (Layer& layer : layers_) {
      if (!ready(layer)) continue;
      drop_dead_rows(layer);
      if (!layer.past.done.empty()) {
        std::vector<Hidden> ahead;
        add_hidden(layer.pools, world_.entities(), ahead);
        ECSNAP_TRY(late_.drop_overlaps(world_, ahead, {}, "a migration"));
      }
      ECSNAP_TRY(marks_.join(world_, layer));
    }
    std::erase_if(layers_, ready);
    return {};
  }

  // The migrations see the layer's rows alone, since the other components of their entities have had them.
  Result<void> run_on_layer(Layer& layer) {
    ECSNAP_TRY(charge_pass());
    drop_dead_rows(layer);
    std::vector<bool> shown(world_.entities().slot_count());
    for (const auto& pool : layer.pools.all())
      if (!pool->resource())
        for (const std::uint32_t slot : pool->owners()) shown[slot] = true;
    for (const auto& pool : pools_.all()) ECSNAP_TRY(budget_.charge(Cost::work, pool->size()));
    ECSNAP_TRY_VALUE(part, WorldPart::of(world_, std::move(shown)));
    ECSNAP_TRY_VALUE(debts, marks_.debts(pools_, layer.pools));
    std::swap(state_of(part.world).pools, layer.pools);
    std::vector<Hidden> hidden;
    add_hidden(pools_, world_.entities(), hidden);
    for (const Layer& other : layers_) add_hidden(other.pools, first_entities_, hidden);
    ECSNAP_TRY_VALUE(overlaps, late_.overlaps(part.world, hidden));
    std::string names;
    for (const NamedMigration& one : registered_) {
      if (!includes(layer.past.due, one.info)) continue;
      ECSNAP_TRY(run_late(one, part.world, hidden));
      names += concat(names.empty() ? "migration " : " or ", quote(one.info.id));
    }
    ECSNAP_TRY(late_.drop_overlaps(part.world, hidden, overlaps, names));
    ECSNAP_TRY(part.give_back());
    std::swap(state_of(part.world).pools, layer.pools);
    ECSNAP_TRY(marks_.pass_on(debts, pools_, layer.pools, true));
    std::erase_if(layer.past.due, [&](const MigrationInfo& one) { return names_any({one}, registered_); });
    layer.past.done.clear();
    return marks_.join(world_, layer);
  }

  // The resources are the world's own, so they have only a migration that is new to the world.
  Result<void> run_on_entities(const NamedMigration& migration, bool is_new) {
    const auto has_marks = [](const auto& pool) { return pool->kept && is_marks(pool->kept->info); };
    if (!is_new && std::ranges::none_of(pools_.all(), has_marks)) return {};
    std::vector<bool> lacking = slots_lacking(world_, migration.info);
    const auto lacks = [&](std::uint32_t slot) -> bool { return lacking[slot]; };
    ECSNAP_TRY_VALUE(debts, marks_.debts(pools_, pools_));
    if (is_new && std::ranges::all_of(world_.entities().live(), lacks)) {
      TypeWatcher watcher;
      ECSNAP_TRY(run_one(migration, world_, migration.info.owner.empty() ? nullptr : &watcher));
    } else if (is_new || std::ranges::any_of(world_.entities().live(), lacks)) {
      ECSNAP_TRY(charge_pass());
      ECSNAP_TRY_VALUE(part, WorldPart::of(world_, std::move(lacking)));
      part.take_rows(is_new);
      std::vector<Hidden> hidden;
      if (!is_new) add_hidden(pools_, world_.entities(), hidden);
      std::erase_if(hidden, [](const Hidden& one) { return !one.pool->resource(); });
      ECSNAP_TRY(run_with_marks(migration, part.world, hidden));
      ECSNAP_TRY(late_.drop_overlaps(part.world, hidden, {}, "migration " + quote(migration.info.id)));
      if (const auto back = part.give_back(); !back)
        return failure(back.error().within("migration " + quote(migration.info.id)));
    }
    record_run(world_, registries_.components, migration.info);
    return marks_.pass_on(debts, pools_, pools_, false);
  }

  // An entity that the migration makes is as old as those that it was given, so it gets the marks that they all have.
  Result<void> run_with_marks(const NamedMigration& migration, World& part, std::span<const Hidden> hidden) {
    std::vector<std::pair<PoolInfo, std::uint32_t>> common;
    for (const auto& pool : state_of(part).pools.all()) {
      if (pool->kept && migration_of_entities(pool->kept->info) && pool->size() == part.size() &&
          pool->kept->info.schema == Schema()) {
        common.emplace_back(pool->kept->info, pool->kept->twin);
      }
    }
    ECSNAP_TRY(run_late(migration, part, hidden));
    for (const auto& [info, twin] : common) {
      Pool& marks = state_of(part).pools.assure_kept(info, twin);
      for (const std::uint32_t slot : part.entities().live()) {
        Record mark;
        marks.put(slot, &mark);
      }
    }
    return {};
  }

  Result<void> run_late(const NamedMigration& migration, World& part, std::span<const Hidden> hidden) {
    return late_.run(migration.info, part, hidden,
                     [&](TypeWatcher& watcher) { return run_one(migration, part, &watcher); });
  }

  // Fails if a plugin's migration has asked for a type whose values may be here under another type.
  [[nodiscard]] Result<void> check_seen(const MigrationInfo& migration, TypeId asked) const {
    const ComponentTable& components = table_of(registries_.components);
    if (components.find(asked) != nullptr) return {};
    const auto refuse = [&](const auto&... why) {
      return fail(ErrorCode::migration, "migration ", quote(migration.id), " of ", owner_name(migration.owner),
                  " uses ", asked.name(), why...);
    };
    for (const auto& component : components.all()) {
      const TypeId own = component->type->id;
      if (own.hash() != asked.hash() || key_of(own).module == nullptr || key_of(asked).module == nullptr) continue;
      return refuse(", whose size or alignment in the plugin differs from that in ", owner_name(component->owner),
                    "; rebuild the plugin, or load without it");
    }
    if (!watches_) return {};
    return refuse(
        ", which is not registered here, so it cannot see those values; load the save in the game, which runs it");
  }

  Result<void> run_one(const NamedMigration& migration, World& world, TypeWatcher* watcher) {
    state_of(world).pools.watcher = watcher;
    const ScopeExit stop([&] { state_of(world).pools.watcher = nullptr; });
    Result<void> done = MigrationAccess::run(migration, world);
    if (watcher != nullptr && !watcher->whole()) return fail(ErrorCode::out_of_memory, "out of memory");
    if (watcher != nullptr && !migration.info.owner.empty()) {
      for (const TypeId type : watcher->types()) ECSNAP_TRY(check_seen(migration.info, type));
    }
    if (done) ran_.push_back(migration.info);
    return done;
  }

  const Registries& registries_;
  World& world_;
  PoolSet& pools_;
  std::vector<Layer>& layers_;
  Budget& budget_;
  std::vector<MigrationInfo>& ran_;
  RowMarks marks_;
  LateRuns late_;
  std::vector<NamedMigration> registered_;
  bool watches_;
  EntityTable first_entities_;  // Whose slots the layers' rows are in.
};

}  // namespace

Result<void> catch_up(const Registries& registries, StagedWorld& staged, Budget& budget, const LoadOptions& options,
                      const Context& context, LoadResult& result) {
  return CatchUp(registries, staged, budget, options, context, result).run();
}

}  // namespace ecsnap::detail
