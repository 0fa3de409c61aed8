// A merge stages its source as a load does, and then passes it through blocks once more, where every reference can be
// found by schema. So it needs nothing from a type, and a map keyed by entities is built again under its new keys.
#include <algorithm>
#include <map>

#include "selection.hpp"
#include "snapshots/translator.hpp"
#include "worlds/load.hpp"
#include "worlds/world_source.hpp"

namespace ecsnap {
namespace detail {
namespace {

bool is_unknown(const Pool& pool) {
  return pool.kept && pool.size() != 0 && !pool.kept->held && !is_marks(pool.kept->info);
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

void describe_copy(World& source, const ComponentRegistry& components, MergeResult& result) {
  PoolSet& pools = state_of(source).pools;
  for (const auto& pool : pools.all()) {
    if (pool->size() == 0 || (pool->kept && is_marks(pool->kept->info))) continue;
    const std::string key =
        pool->kept ? pool->kept->info.key() : PoolKey{components.id_of(pool->id()), pool->instance()}.text();
    if (pool->resource()) result.skipped_resources.push_back(key);
    if (!pool->resource() && pool->references_unknown) result.untranslated.push_back(key);
  }
  for (std::vector<std::string>* keys : {&result.skipped_resources, &result.untranslated}) {
    std::set<std::string> seen;
    std::erase_if(*keys, [&](const std::string& key) { return !seen.insert(key).second; });
  }
  pools.erase_if([](const Pool& pool) { return pool.resource() || pool.size() == 0; });
  result.sources = live_entities(source.entities());
  places_of(result).assign(source.entities().slot_count(), Entity::null_index);
  for (std::uint32_t i = 0; i < result.sources.size(); ++i) places_of(result)[result.sources[i].index] = i;
}

}  // namespace

Result<MergeResult> merge_into(const Registries& registries, IWorldAdapter& world, IBlockSource& from,
                               const LoadOptions& options, Budget& budget) {
  Load load(registries, options, budget, Load::Purpose::merge);
  ECSNAP_TRY(load.stage(from, world.native()));
  Staging& staging = load.staging();
  World& source = staging.worlds.front().world;
  WorldState& annex = state_of(world.annex());
  MergeResult result;
  static_cast<LoadResult&>(result) = std::move(staging.result);
  describe_copy(source, registries.components, result);
  ECSNAP_TRY(check_kept(annex, state_of(source)));
  ECSNAP_TRY(load.charge_adapter(world, source));
  EntityTable room;
  ECSNAP_TRY_VALUE(next, world.next_ids(source.size(), room));
  ECSNAP_TRY_VALUE(provenance, merged_past(registries, world, next.store_is_empty, source, budget));
  // Another owner is a merge whose hook called this one, and its numbers must stay.
  if (annex.shared.use_count() == 1) ECSNAP_TRY(annex.shared->collect(annex.pools));

  StagePolicy policy;
  policy.joining = &world.annex();
  if (state_of(source).shared) policy.shared_store = annex.shared;
  const std::size_t shared_before = policy.shared_store ? policy.shared_store->objects.size() : 0;
  ScopeExit undo([&] {
    if (policy.shared_store) policy.shared_store->objects.resize(shared_before);
  });
  const SaveOptions save_options{.context = options.context.with_world(world.native())};
  WorldSource encoded(registries);
  ECSNAP_TRY(encoded.survey_without_hooks(source, save_options, budget.limits()));
  Translator translator(encoded, source.entities(), next, static_cast<std::uint32_t>(shared_before), budget);
  Budget copy_budget(budget.limits());
  Stager copy(registries.components, save_options.context, copy_budget);
  ECSNAP_TRY(copy.stage(translator, policy));

  result.dead_references = translator.dead_references;
  result.entities.clear();
  for (const Entity entity : result.sources) result.entities.push_back(translator.targets[entity.index]);
  Arrival arrival{world,
                  copy.staging().worlds.front().world,
                  {Operation::merge, registries.components, translator.targets, translator.retired()},
                  staging.manifest.worlds[staging.worlds.front().number].name,
                  &provenance,
                  &next};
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
