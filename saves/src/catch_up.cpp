// What is behind its world has its migrations first, as the world once had them. Then the world has those that are new
// to it, without the values that are ahead.
#include "catch_up.hpp"

#include <algorithm>
#include <atomic>

#include "ecsnap/core/detail/failure.hpp"
#include "provenance.hpp"

namespace ecsnap::detail {
namespace {

/// Notes a type that a migration asks for and that is not registered.
class UnknownTypeWatcher final : public PoolSet::IWatcher {
 public:
  explicit UnknownTypeWatcher(const ComponentRegistry& components) noexcept : components_(table_of(components)) {}

  void missed(TypeId type) noexcept override {
    if (type != TypeId::of<Record>() && components_.find(type) == nullptr) found = &key_of(type);
  }

  std::atomic<const TypeKey*> found = nullptr;  // A migration may read on many threads.

 private:
  const ComponentTable& components_;
};

class CatchUp {
 public:
  CatchUp(const SnapshotterState& state, Stager::Staged& staged, Budget& budget, bool tool,
          std::vector<MigrationInfo>& ran)
      : state_(state),
        world_(staged.world),
        pools_(state_of(world_).pools),
        layers_(staged.layers),
        budget_(budget),
        ran_(ran),
        registered_(MigrationAccess::in_order(state.migrations)),
        watches_(tool && std::ranges::any_of(pools_.all(), [](const auto& pool) {
                   return pool->kept && pool->size() != 0 && !pool->kept->held && !is_marks(pool->kept->info);
                 })) {}

  Result<void> run() {
    // The world lets go of it when it has no kept row left, but a layer may still have some.
    const std::shared_ptr<SharedStore> shared = state_of(world_).shared;
    const Rollback put_back([&] { state_of(world_).shared = shared; });
    rename_marks();
    ECSNAP_TRY(gather_layers());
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
      join_layers([&](const Layer& layer) { return !names_any(layer.past.done, left); });
      if (left.empty()) return {};
      ECSNAP_TRY(run_on_entities(left.front(), !is_recorded(left.front())));
    }
  }

 private:
  static bool names_any(const std::vector<MigrationInfo>& names, std::span<const NamedMigration> migrations) {
    return std::ranges::any_of(migrations, [&](const NamedMigration& one) { return includes(names, one.info); });
  }

  void rename(OwnPast& past) const {
    if (past.empty()) return;
    past.due = under_todays_ids(state_, std::move(past.due));
    past.done = under_todays_ids(state_, std::move(past.done));
  }

  // A mark is renamed only to a migration that is registered, so it is gone by the end.
  void rename_marks() {
    for (const auto& pool : pools_.all()) {
      if (!pool->kept) continue;
      rename(pool->kept->past);
      const auto marked = marked_migration(pool->kept->info);
      if (!marked) continue;
      const MigrationInfo today = under_todays_ids(state_, {*marked}).front();
      if (today.id != marked->id) pool->kept->info.instance = marks_for(today, false).instance;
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
    return budget_.charge(Cost::work, 4 * (std::uint64_t{world_.entities().slot_count()} + 16 * pools_.all().size()));
  }

  void drop_dead_rows(Layer& layer) const {
    for (const auto& pool : layer.pools.all())
      if (!pool->resource()) pool->filter([&](std::uint32_t slot) { return world_.alive(first_entities_.at(slot)); });
  }

  template <class Ready>
  void join_layers(Ready ready) {
    for (Layer& layer : layers_) {
      if (!ready(layer)) continue;
      drop_dead_rows(layer);
      join_layer(world_, layer);
    }
    std::erase_if(layers_, ready);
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
    std::swap(state_of(part.world).pools, layer.pools);
    for (const NamedMigration& one : registered_)
      if (includes(layer.past.due, one.info)) ECSNAP_TRY(run_one(one, part.world));
    ECSNAP_TRY(part.give_back());
    std::swap(state_of(part.world).pools, layer.pools);
    layer.past = {};
    join_layer(world_, layer);
    return {};
  }

  // The resources are the world's own, so they have only a migration that is new to the world.
  Result<void> run_on_entities(const NamedMigration& migration, bool is_new) {
    const auto has_marks = [](const auto& pool) { return pool->kept && is_marks(pool->kept->info); };
    if (!is_new && std::ranges::none_of(pools_.all(), has_marks)) return {};
    std::vector<bool> lacking = slots_lacking(world_, migration.info);
    const auto lacks = [&](std::uint32_t slot) -> bool { return lacking[slot]; };
    if (is_new && std::ranges::all_of(world_.entities().live(), lacks)) {
      ECSNAP_TRY(run_one(migration, world_));
    } else if (is_new || std::ranges::any_of(world_.entities().live(), lacks)) {
      ECSNAP_TRY(charge_pass());
      ECSNAP_TRY_VALUE(part, WorldPart::of(world_, std::move(lacking)));
      part.take_rows(is_new);
      ECSNAP_TRY(run_with_marks(migration, part.world));
      if (const auto back = part.give_back(); !back)
        return failure(back.error().within("migration " + quote(migration.info.id)));
    }
    record_run(world_, state_.components, migration.info);
    return {};
  }

  // An entity that the migration makes is as old as those that it was given, so it gets the marks that they all have.
  Result<void> run_with_marks(const NamedMigration& migration, World& part) {
    std::vector<std::pair<PoolInfo, std::uint32_t>> common;
    for (const auto& pool : state_of(part).pools.all()) {
      if (pool->kept && is_marks(pool->kept->info) && pool->size() == part.size() &&
          pool->kept->info.schema == Schema()) {
        common.emplace_back(pool->kept->info, pool->kept->twin);
      }
    }
    ECSNAP_TRY(run_one(migration, part));
    for (const auto& [info, twin] : common) {
      Pool& marks = state_of(part).pools.assure_kept(info, twin);
      for (const std::uint32_t slot : part.entities().live()) {
        Record mark;
        marks.put(slot, &mark);
      }
    }
    return {};
  }

  Result<void> run_one(const NamedMigration& migration, World& world) {
    UnknownTypeWatcher watcher(state_.components);
    if (watches_ && !migration.info.owner.empty()) state_of(world).pools.watcher = &watcher;
    const Rollback stop([&] { state_of(world).pools.watcher = nullptr; });
    Result<void> done = MigrationAccess::run(migration, world);
    if (const TypeKey* type = watcher.found) {
      return fail(ErrorCode::migration, "migration ", quote(migration.info.id), " of ",
                  owner_name(migration.info.owner), " uses ", TypeId(*type).name(),
                  ", which is not registered here, so it cannot see those values; ",
                  "load the save in the game, which runs it");
    }
    if (done) ran_.push_back(migration.info);
    return done;
  }

  const SnapshotterState& state_;
  World& world_;
  PoolSet& pools_;
  std::vector<Layer>& layers_;
  Budget& budget_;
  std::vector<MigrationInfo>& ran_;
  std::vector<NamedMigration> registered_;
  bool watches_;
  EntityTable first_entities_;  // Whose slots the layers' rows are in.
};

}  // namespace

Result<void> catch_up(const SnapshotterState& state, Stager::Staged& staged, Budget& budget, bool tool,
                      std::vector<MigrationInfo>& ran) {
  return CatchUp(state, staged, budget, tool, ran).run();
}

}  // namespace ecsnap::detail
