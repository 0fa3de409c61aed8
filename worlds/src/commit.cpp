// Commit is the one step of a load that touches the user's worlds. Each phase runs for every world before the next
// begins, so that what can fail does so while all of them are still as they were:
//
// 1. prepare: the adapter must hold each staged pool, and may refuse.
// 2. The before_commit hooks run. A commit in place finds what differs. The rows that have hooks are listed, since the
//    staged world will be emptied, and stand-ins become their live types.
// 3. Each adapter commits. Unless the store is its own annex, the annex then takes the unknown pools and the record of
//    migrations. From here on a failure is `changed`, but for that of a first adapter that commits atomically.
// 4. The after_commit hooks run, even after a failure. If all went well, every awake hook runs, and every start hook.
#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/snapshots/relations.hpp"
#include "worlds/load.hpp"

namespace ecsnap::detail {
namespace {

const Component* live_component(const Commit& how, const Pool& pool) {
  const Component* stored = table_of(how.components).find(pool.id());
  return stored != nullptr && stored->stands_for != nullptr ? stored->stands_for : stored;
}

std::string pool_name(const Commit& how, TypeId type, std::string_view instance, bool resource) {
  const std::string_view id = how.components.id_of(type);
  return name_of(PoolKey{id.empty() ? type.name() : std::string(id), instance, resource});
}

class Committer {
 public:
  Committer(const Registries& registries, const Context& context, Arrival& arrival, PendingHooks& pending_hooks)
      : registries_(registries),
        pending_hooks_(pending_hooks),
        arrival_(arrival),
        how_(arrival.how),
        staged_(state_of(arrival.staged)),
        call_{how_.operation, arrival.live.native(), context, arrival.name},
        can_(arrival.live.capabilities()) {}

  Result<void> prepare() {
    arrival_.live.use_threads(arrival_.threads);
    if (how_.edits != nullptr && !can_.merges_edits) {
      return fail(ErrorCode::invalid_argument,
                  "the world's adapter can only add entities, and not change those that it has, or its resources");
    }
    arrival_.how.annex_gains_rows = !can_.is_own_annex && has_kept_pools();
    const PoolRef hint{TypeId::of<TableOrder>(), {}, true};
    if (Pool* order = staged_.pools.find(hint.type, {}, true); order && !arrival_.live.holds(how_.components, hint))
      order->truncate(0);
    for (const auto& pool : staged_.pools.all()) {
      if (pool->kept || (pool->size() == 0 && pool->holes.empty())) continue;
      const Component* component = live_component(how_, *pool);
      const TypeId type = component == nullptr ? pool->id() : component->type->id;
      if (pool->size() != 0 && !arrival_.live.holds(how_.components, {type, pool->instance(), pool->resource()})) {
        return fail(
            ErrorCode::unknown_component, "the world has no place for ",
            pool_name(how_, type, pool->instance(), pool->resource()),
            "; add bind<...>() for this kind of world to its registration, or leave it out with LoadOptions::subset");
      }
    }
    return arrival_.live.prepare(arrival_.staged, how_);
  }

  Result<void> before() {
    announced_ = true;
    return run_hooks(lists_of(registries_.hooks).before_commit, call_, "a before_commit hook");
  }

  Result<void> list_arriving_rows() {
    if (arrival_.plan) {
      ECSNAP_TRY_VALUE(plan, arrival_.plan());
      arrival_.how.in_place = plan;
    }
    first_pending_ = pending_hooks_.pools.size();
    for (const auto& pool : staged_.pools.all()) {
      const Component* component = pool->kept || pool->size() == 0 ? nullptr : live_component(how_, *pool);
      if (component == nullptr || (!component->awake && !component->start)) continue;
      const PoolChange* change = how_.in_place == nullptr
                                     ? nullptr
                                     : how_.in_place->find({component->type->id, pool->instance(), pool->resource()});
      pending_hooks_.names += pool->instance();
      for (const std::uint32_t owner : pool->owners())
        if (change == nullptr || std::ranges::binary_search(change->differing, owner))
          pending_hooks_.entities.push_back(live_entity(*pool, owner));
      pending_hooks_.pools.push_back(
          {component, pending_hooks_.names.size(), pending_hooks_.entities.size(), pool->resource()});
    }
    end_pending_ = pending_hooks_.pools.size();
    return {};
  }

  Result<void> build_stand_ins() {
    bool ran_user_code = !lists_of(registries_.hooks).before_commit.empty();
    for (std::size_t i = 0; i < staged_.pools.all().size(); ++i) {
      Pool& from = *staged_.pools.all()[i];
      const Component* live = live_component(how_, from);
      if (live == nullptr || !live->stand_in || live->type->id == from.id()) continue;
      Pool& to = staged_.pools.assure(*live->type, from.instance(), from.resource());
      to.reserve(from.size());
      ran_user_code = true;
      for (std::size_t row = 0; row < from.size(); ++row) {
        HookCall call = call_;
        call.entity = live_entity(from, from.owners()[row]);
        const auto built = guarded([&] { return live->stand_in->build(from.at(row), call, to, from.owners()[row]); });
        if (!built) return failure(built.error().within(place(from.id(), from.instance(), call.entity)));
      }
      to.holes = std::exchange(from.holes, {});
      from.truncate(0);
    }
    return how_.operation == Operation::merge && ran_user_code ? check_targets() : Result<void>();
  }

  /// Sets `changed` as soon as a failure could no longer leave the live world as it was.
  Result<void> commit(bool& changed) {
    if (!can_.commits_atomically) changed = true;
    // Shared objects become the game's as soon as its world can hold one.
    const std::shared_ptr<SharedGraph> graph = staged_.graph;
    if (graph && !can_.commits_atomically) graph->forget();
    // The index of keys may have come from the staged world's past, or have been made while the rows were arriving.
    const ScopeExit forget_keys([&] {
      if (how_.operation != Operation::merge) state_of(arrival_.live.annex()).keys.reset();
    });
    ECSNAP_TRY(arrival_.live.commit(arrival_.staged, how_));
    changed = true;
    if (graph) graph->forget();
    call_.committed = true;
    WorldState& annex = state_of(arrival_.live.annex());
    if (how_.operation == Operation::merge) {
      if (arrival_.provenance != nullptr) std::swap(annex.provenance, *arrival_.provenance);
      if (arrival_.tidy) arrival_.tidy(annex);
      if (staged_.shared) annex.shared = staged_.shared;
    }
    // Only now, since an adapter may give its store an annex at the first commit.
    if (how_.annex_gains_rows && AdapterAccess::has_brief_annex(arrival_.live)) {
      return fail(ErrorCode::invalid_argument, "the next save would lose the pools that are not registered: ",
                  "AdapterFor makes an adapter for each call, so keep its annex in the store");
    }
    return can_.is_own_annex ? Result<void>() : fill_annex(annex);
  }

  /// Runs every hook, and keeps the first failure.
  void after(Result<void>& outcome) const {
    if (!announced_) return;
    for (const Hook& hook : lists_of(registries_.hooks).after_commit) {
      keep_first(outcome, guarded([&] { return run_hooks({&hook, 1}, call_, "an after_commit hook"); }));
    }
  }

  void wake(ComponentHook Component::*hook, Result<void>& outcome) const {
    HookCall call = call_;
    for (std::size_t i = first_pending_; i < end_pending_; ++i) {
      const PendingHooks::OnePool before = i == 0 ? PendingHooks::OnePool{} : pending_hooks_.pools[i - 1];
      const PendingHooks::OnePool& pending = pending_hooks_.pools[i];
      const Component& component = *pending.component;
      if (!(component.*hook)) continue;
      const auto instance = std::string_view(pending_hooks_.names).substr(0, pending.name_end).substr(before.name_end);
      for (const Entity entity :
           std::span(pending_hooks_.entities).first(pending.entities_end).subspan(before.entities_end)) {
        call.entity = entity;
        keep_first(outcome, guarded([&]() -> Result<void> {
                     void* value =
                         arrival_.live.find(how_.components, {component.type->id, instance, pending.resource}, entity);
                     if (value == nullptr) return {};
                     return guarded([&] { return (component.*hook)(value, call); }).map_error([&](const Error& error) {
                       return error.within(concat(hook == &Component::awake ? "awake" : "start", " of ",
                                                  place(component.type->id, instance, entity)));
                     });
                   }));
      }
    }
  }

 private:
  static void keep_first(Result<void>& outcome, Result<void> next) noexcept {
    if (outcome && !next) outcome = std::move(next);
  }

  [[nodiscard]] bool has_kept_pools() const {
    return std::ranges::any_of(staged_.pools.all(), [](const auto& pool) { return pool->kept != nullptr; });
  }

  Entity live_entity(const Pool& pool, std::uint32_t owner) const {
    return pool.resource() ? Entity{} : how_.target(staged_.entities.at(owner));
  }

  std::string place(TypeId type, std::string_view instance, Entity entity) const {
    return pool_name(how_, type, instance, !entity) + (entity ? ": entity " + to_string(entity) : "");
  }

  // The references in the staged values name ids that were the next ones when the merge began.
  Result<void> check_targets() const {
    EntityTable room;
    ECSNAP_TRY_VALUE(next, arrival_.live.next_ids(arrival_.next->ids.size(), room));
    if (next.ids == arrival_.next->ids && next.slot_count == arrival_.next->slot_count) return {};
    return fail(ErrorCode::invalid_argument, "a hook or a stand-in created or destroyed entities before a merge");
  }

  // Another ECS has taken the typed values. Its annex gets what is left.
  Result<void> fill_annex(WorldState& annex) {
    if (how_.operation != Operation::merge && !has_kept_pools()) {
      // The staged world keeps its pools and its table, whose memory the next restore may use.
      annex.pins.add(staged_.pins);
      annex.pools = {};
      annex.entities = {};
      annex.shared.reset();
      std::swap(annex.provenance, staged_.provenance);
      return {};
    }
    staged_.pools.erase_if([](const Pool& pool) { return !pool.kept; });
    if (how_.operation != Operation::merge) {
      staged_.pins.add(annex.pins);  // The ECS keeps its pools, and with them the code that made them.
      annex.swap(staged_);
      return {};
    }
    annex.pins.add(staged_.pins);
    if (staged_.pools.all().empty()) return {};
    EntityTable room;
    ECSNAP_TRY_VALUE(table, arrival_.live.entities(room));
    for (const auto& pool : annex.pools.all())
      if (!pool->resource()) pool->filter([&](std::uint32_t owner) { return table->alive(annex.entities.at(owner)); });
    annex.entities = *table;
    for (const auto& from : staged_.pools.all()) {
      Pool& to = assure_like(annex.pools, *from);
      for (std::size_t row = 0; row < from->size(); ++row)
        to.put(how_.targets[from->owners()[row]].index, from->at(row));
    }
    return {};
  }

  const Registries& registries_;
  PendingHooks& pending_hooks_;
  Arrival& arrival_;
  const Commit& how_;
  WorldState& staged_;
  HookCall call_;
  AdapterCapabilities can_;
  std::size_t first_pending_ = 0;
  std::size_t end_pending_ = 0;
  bool announced_ = false;
};

}  // namespace

Result<void> commit_all(const Registries& registries, const Context& context, std::span<Arrival> arrivals,
                        PendingHooks& pending_hooks, const std::function<void()>& committed) {
  pending_hooks.pools.clear();
  pending_hooks.names.clear();
  pending_hooks.entities.clear();
  // One world, which is what a rollback has, takes no allocation.
  std::optional<Committer> only;
  std::vector<Committer> several;
  if (arrivals.size() != 1) {
    several.reserve(arrivals.size());
    for (Arrival& arrival : arrivals) several.emplace_back(registries, context, arrival, pending_hooks);
  }
  const std::span<Committer> all = arrivals.size() == 1
                                       ? std::span(&only.emplace(registries, context, arrivals[0], pending_hooks), 1)
                                       : std::span(several);
  for (Committer& one : all) ECSNAP_TRY(one.prepare());

  bool changed = false;
  Result<void> outcome = guarded([&]() -> Result<void> {
    for (Committer& one : all) ECSNAP_TRY(one.before());
    for (Committer& one : all) ECSNAP_TRY(one.list_arriving_rows());
    for (Committer& one : all) ECSNAP_TRY(one.build_stand_ins());
    for (Committer& one : all) ECSNAP_TRY(one.commit(changed));
    return {};
  });
  const bool whole = outcome.has_value();
  if (whole && committed) committed();
  for (const Committer& one : all) one.after(outcome);
  for (const auto hook : {&Component::awake, &Component::start})
    for (const Committer& one : all)
      if (whole) one.wake(hook, outcome);
  if (outcome || !changed) return outcome;
  return fail_late(ErrorCode::changed, "the world is valid, but has changed", outcome.error());
}

}  // namespace ecsnap::detail
