// A merge stages its source as a load does, and then passes it through blocks once more, where every reference can be
// found by schema. So it needs nothing from a type, and a map keyed by entities is built again under its new keys.
#include <algorithm>
#include <map>

#include "ecsnap/snapshots/built_ins.hpp"
#include "ecsnap/snapshots/relations.hpp"
#include "merge_keys.hpp"
#include "selection.hpp"
#include "snapshots/translator.hpp"
#include "worlds/load.hpp"
#include "worlds/world_source.hpp"

namespace ecsnap {
namespace detail {
namespace {

bool is_unknown(const Pool& pool) {
  return pool.kept && pool.size() != 0 && !pool.kept->held && !is_bookkeeping(pool.kept->info);
}

// Nothing here can convert kept rows, so both sides must be of one version.
Result<void> check_kept(const WorldState& live, const WorldState& added) {
  const auto alike = [](const PoolInfo& a, const PoolInfo& b) {
    return a.id == b.id && a.version == b.version &&
           (a.schema == b.schema || a.schema.without_hints() == b.schema.without_hints());
  };
  // If any of a group is at odds with a pool, one of the first two that differ is. So no more are held.
  std::map<std::string_view, std::vector<const PoolInfo*>> by_id;
  std::map<std::string_view, std::vector<const PoolInfo*>> only_live;  // By stem.
  for (const auto& pool : live.pools.all()) {
    if (!is_unknown(*pool)) continue;
    const PoolInfo& info = pool->kept->info;
    if (auto& same = by_id[info.id]; same.empty() || (same.size() == 1 && !alike(*same[0], info)))
      same.push_back(&info);
    if (added.pools.find_kept({info.id, info.instance}) != nullptr) continue;
    auto& kin = only_live[split_version(info.id).first];
    if (kin.empty() || (kin.size() == 1 && kin[0]->id != info.id)) kin.push_back(&info);
  }
  for (const auto& pool : added.pools.all()) {
    if (!is_unknown(*pool)) continue;
    const PoolInfo& ours = pool->kept->info;
    std::vector<const PoolInfo*> rivals = by_id[ours.id];
    std::ranges::copy_if(only_live[split_version(ours.id).first], std::back_inserter(rivals),
                         [&](const PoolInfo* one) { return one->id != ours.id; });
    for (const PoolInfo* rival : rivals) {
      const PoolInfo& theirs = *rival;
      if (alike(theirs, ours)) continue;
      const auto describe = [](const PoolInfo& one) {
        return concat(quote(one.id), ", version ", one.version, ", ", one.schema.text());
      };
      return fail(ErrorCode::incompatible, "kept data of different versions cannot be merged: the source has ",
                  describe(ours), ", and the world has ", describe(theirs), "; merge them where ",
                  owner_name(ours.owner), " has registered the type");
    }
  }
  return {};
}

void describe_copy(World& source, const ComponentRegistry& components, bool takes_resources, MergeResult& result) {
  PoolSet& pools = state_of(source).pools;
  pools.erase_if([](const Pool& pool) { return pool.id() == TypeId::of<TableOrder>(); });
  // Nothing could say which migrations a kept resource has had.
  const auto is_skipped = [&](const Pool& pool) { return pool.resource() && (pool.kept || !takes_resources); };
  for (const auto& pool : pools.all()) {
    if (pool->size() == 0 || (pool->kept && is_bookkeeping(pool->kept->info))) continue;
    const std::string key =
        pool->kept ? pool->kept->info.key() : PoolKey{components.id_of(pool->id()), pool->instance()}.text();
    if (is_skipped(*pool)) result.skipped_resources.push_back(key);
    if (!is_skipped(*pool) && pool->references_unknown) result.untranslated.push_back(key);
  }
  for (std::vector<std::string>* keys : {&result.skipped_resources, &result.untranslated}) {
    std::set<std::string> seen;
    std::erase_if(*keys, [&](const std::string& key) { return !seen.insert(key).second; });
  }
  pools.erase_if([&](const Pool& pool) { return is_skipped(pool) || pool.size() == 0; });
  result.sources = live_entities(source.entities());
  places_of(result).assign(source.entities().slot_count(), Entity::null_index);
  for (std::uint32_t i = 0; i < result.sources.size(); ++i) places_of(result)[result.sources[i].index] = i;
}

Entity parent_in(const void* link) {
  return link == nullptr ? Entity{} : static_cast<const SceneParent*>(link)->entity;
}

/// Lists the slots whose parent is not in the source.
std::vector<std::uint32_t> hung_outside(const WorldState& source) {
  std::vector<std::uint32_t> slots;
  const Pool* links = source.pools.find(TypeId::of<SceneParent>(), {}, false);
  if (links == nullptr) return slots;
  std::ranges::copy_if(links->owners(), std::back_inserter(slots), [&](std::uint32_t slot) {
    const Entity parent = parent_in(links->find(slot));
    return parent && !source.entities.resolve(parent);
  });
  return slots;
}

/// Fails if the merge would put an entity of `starts` on a cycle of parents, or below one, which no save would take.
Result<void> check_parents(const ComponentRegistry& components, IWorldAdapter& world, const WorldState& copy,
                           std::span<const Entity> targets, std::span<const std::uint32_t> starts) {
  const Pool* arriving = copy.pools.find(TypeId::of<SceneParent>(), {}, false);
  if (starts.empty() || arriving == nullptr) return {};
  const auto target_of = [&](std::uint32_t slot) { return targets[slot]; };
  std::vector<std::uint32_t> by_target(copy.entities.live().begin(), copy.entities.live().end());
  std::ranges::sort(by_target, {}, target_of);
  std::map<Entity, std::uint32_t> passed_by;
  for (const std::uint32_t start : starts) {
    Entity at = targets[start];
    while (at && passed_by.try_emplace(at, start).second) {
      const auto slot = std::ranges::lower_bound(by_target, at, {}, target_of);
      const bool arrives = slot != by_target.end() && targets[*slot] == at;
      at = parent_in(arrives ? arriving->find(*slot) : world.find(components, {arriving->id()}, at));
    }
    if (at && passed_by[at] == start)
      return fail(ErrorCode::conflict, "entity ", to_string(at), " would be its own ancestor");
  }
  return {};
}

/// What becomes of the entities that a merge replaces. It borrows all that it is given.
struct Replacement {
  /// Lists the rows that those entities have and their copies lack.
  Result<std::vector<RemovedRow>> rows_to_remove(IWorldAdapter& world, std::vector<PoolView>& views) const {
    std::vector<RemovedRow> removed;
    if (slots.empty()) return removed;
    ECSNAP_TRY(world.capabilities().finds_by_entity ? world.pools_by_entity(components, views)
                                                    : world.pools(components, views));
    for (const PoolView& view : views) {
      const Component* live = view.type && view.kept == nullptr ? table_of(components).find(*view.type) : nullptr;
      if (live == nullptr || !live->stored().id || view.resource ||
          !selects_pool(rules, components, view.type, "", false) || !keys.covers(components.id_of(*view.type)))
        continue;
      const PoolRef pool{live->type->id, view.instance};
      const Pool* arriving = copy.pools.find(live->stored().type->id, view.instance, false);
      for (const std::uint32_t slot : slots)
        if ((arriving == nullptr || arriving->find(slot) == nullptr) && world.find(components, pool, targets[slot]))
          removed.push_back({pool, targets[slot]});
    }
    return removed;
  }

  void remove_kept_rows(WorldState& annex) const {
    for (const auto& pool : annex.pools.all()) {
      if (!pool->kept || pool->resource() || !selects_stored(rules, components, pool->kept->info)) continue;
      if (!is_bookkeeping(pool->kept->info) && !keys.covers(pool->kept->info.id)) continue;
      const Pool* arriving = copy.pools.find(pool->id(), pool->instance(), false);
      for (const std::uint32_t slot : slots)
        if (arriving == nullptr || arriving->find(slot) == nullptr) pool->erase(targets[slot].index);
    }
  }

  const ComponentRegistry& components;
  const SubsetRules& rules;
  const MergeKeyRules& keys;
  const WorldState& copy;
  std::span<const Entity> targets;
  std::span<const std::uint32_t> slots;  ///< Those of the copy whose targets are alive.
};

}  // namespace

Result<MergeResult> merge_into(const Registries& registries, IWorldAdapter& world, IBlockSource& from,
                               const LoadOptions& options, Budget& budget) {
  Load load(registries, options, budget, Load::Purpose::merge);
  ECSNAP_TRY(load.stage(from, world.native()));
  Staging& staging = load.staging();
  World& source = staging.worlds.front().world;
  if (world.capabilities().has_program_entities) ECSNAP_TRY(world.program_entities(registries.components));
  MergeKeyRules keys(registries.components, world, options);
  ECSNAP_TRY(keys.read_tables(source, std::move(load.left_out), budget));
  std::vector<Entity> targets(source.entities().slot_count());
  ECSNAP_TRY(keys.match(source, targets));
  std::vector<std::uint32_t> replaced;
  std::ranges::copy_if(source.entities().live(), std::back_inserter(replaced),
                       [&](std::uint32_t slot) { return static_cast<bool>(targets[slot]); });

  WorldState& annex = state_of(world.annex());
  MergeResult result;
  static_cast<LoadResult&>(result) = std::move(staging.result);
  describe_copy(source, registries.components, options.merge_resources, result);
  ECSNAP_TRY(check_kept(annex, state_of(source)));
  ECSNAP_TRY(load.charge_adapter(world, source));
  EntityTable room;
  ECSNAP_TRY_VALUE(next, world.next_ids(source.size() - replaced.size(), room));
  auto next_id = next.ids.begin();
  for (const std::uint32_t slot : source.entities().live())
    if (!targets[slot] && next_id != next.ids.end()) targets[slot] = *next_id++;
  ECSNAP_TRY_VALUE(provenance, merged_past(registries, world, next.store_is_empty, source, budget));
  // Another owner is a merge whose hook called this one, and its numbers must stay.
  if (annex.shared.use_count() == 1) ECSNAP_TRY(annex.shared->collect(annex.pools));

  StagePolicy policy;
  policy.joining = &world.annex();
  policy.drops_equal_items = options.outside == Outside::null;
  if (state_of(source).shared) policy.shared_store = annex.shared;
  const std::size_t shared_before = policy.shared_store ? policy.shared_store->objects.size() : 0;
  ScopeExit undo([&] {
    if (policy.shared_store) policy.shared_store->objects.resize(shared_before);
  });
  const SaveOptions save_options{.context = ContextAccess::with_world(options.context, world.native())};
  WorldSource encoded(registries);
  ECSNAP_TRY(encoded.survey_without_hooks(source, save_options, budget.limits()));
  Translator translator(
      encoded, source.entities(), targets, [&](Entity reference) { return keys.outside(reference); }, next.slot_count,
      static_cast<std::uint32_t>(shared_before), budget);
  Context renewing = save_options.context;
  ContextAccess::set_renewed_keys(renewing, &keys.renewed);
  Budget copy_budget(budget.limits());
  Stager stager(registries.components, renewing, copy_budget);
  ECSNAP_TRY(stager.stage(translator, policy));
  ECSNAP_TRY(Result<void>(keys.outcome));
  ECSNAP_TRY(keys.program.report(result.warnings));
  World& copy = stager.staging().worlds.front().world;

  result.dead_references = translator.dead_references;
  result.missing_keys.assign(keys.missing.begin(), keys.missing.end());
  std::ranges::move(stager.staging().result.warnings, std::back_inserter(result.warnings));
  result.entities.clear();
  for (const Entity entity : result.sources) result.entities.push_back(targets[entity.index]);
  for (const std::uint32_t slot : replaced) result.replaced.push_back(targets[slot]);
  // The source has no cycle, so a new one passes through an entity that is replaced, or whose parent is outside.
  std::vector<std::uint32_t> joints = hung_outside(state_of(source));
  joints.insert(joints.end(), replaced.begin(), replaced.end());
  ECSNAP_TRY(check_parents(registries.components, world, state_of(copy), targets, joints));
  const Replacement replacement{
      registries.components, rules_of(options.subset), keys, state_of(copy), targets, replaced};
  std::vector<PoolView> views;
  ECSNAP_TRY_VALUE(removed, replacement.rows_to_remove(world, views));
  const MergeEdits edits{next.ids, {}, removed};
  Arrival arrival{world,
                  copy,
                  {Operation::merge, registries.components, targets, translator.retired()},
                  staging.manifest.worlds[staging.worlds.front().number].name,
                  &provenance,
                  &next};
  arrival.how.warnings = &result.warnings;
  if (!replaced.empty() || options.merge_resources) arrival.how.edits = &edits;
  if (!replaced.empty()) arrival.tidy = [&](WorldState& kept) { replacement.remove_kept_rows(kept); };
  const Result<void> committed = load.commit(arrival);
  if (committed || committed.error().code == ErrorCode::changed) undo.dismiss();
  ECSNAP_TRY(Result<void>(committed));
  return result;
}

}  // namespace detail

Entity MergeResult::translate(Entity source) const noexcept {
  const std::uint32_t place = source.index < places_.size() ? places_[source.index] : Entity::null_index;
  return place < sources.size() && place < entities.size() && sources[place] == source ? entities[place] : Entity{};
}

}  // namespace ecsnap
