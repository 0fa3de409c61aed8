// A merge has run the registered migrations on its source. This accounts for the others: those of an absent plugin,
// and those that the live world has yet to have.
#include <algorithm>
#include <map>
#include <set>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "worlds/provenance.hpp"

namespace ecsnap::detail {
namespace {

struct ByIdentity {
  bool operator()(const MigrationInfo& a, const MigrationInfo& b) const { return identity_of(a) < identity_of(b); }
};
using MigrationSet = std::set<MigrationInfo, ByIdentity>;

// A new world counts as having had what is registered. From its first merge on, it has a record as a loaded one does.
void begin_record(const Registries& registries, const std::vector<MigrationInfo>& registered, Provenance& past) {
  for (const MigrationInfo& one : registered)
    if (!records(past, one.owner) && !includes(past.migrations, one)) past.migrations.push_back(one);
  for (const PluginBuild& plugin : registries.plugins) {
    const PluginInfo& info = plugin.info;
    if (records(past, info.id)) continue;
    past.owners.push_back(info.id);
    past.present.push_back(info.id);
    past.plugins.push_back(info);
  }
  past.owners.emplace_back();
}

// The plugins of which `added` has kept data, or has had a migration.
void record_new_plugins(const WorldState& added, Provenance& past) {
  std::set<std::string_view> owners;
  for (const MigrationInfo& one : added.provenance.migrations) owners.insert(one.owner);
  bool holds_rows = false;
  for (const auto& pool : added.pools.all()) {
    if (!pool->kept) continue;
    owners.insert(pool->kept->info.owner);
    holds_rows |= pool->kept->held;
  }
  if (holds_rows)
    for (const PluginInfo& plugin : added.provenance.plugins) owners.insert(plugin.id);
  for (const std::string& owner : past.owners) owners.erase(owner);
  for (const PluginInfo& plugin : added.provenance.plugins)
    if (owners.contains(plugin.id)) past.plugins.push_back(plugin);
  past.owners.insert(past.owners.end(), owners.begin(), owners.end());
}

Result<bool> has_resources(const Registries& registries, IWorldAdapter& world) {
  std::vector<PoolView> pools;
  ECSNAP_TRY(world.pools(registries.components, pools));
  ECSNAP_TRY(WorldAdapter(&world.annex()).pools(registries.components, pools));
  return std::ranges::any_of(pools, &PoolView::resource);
}

// Marks were exceptions to the source's record. Where the live record says the opposite, the other entities are.
Result<void> invert_marks(World& added, const std::vector<MigrationInfo>& differing, const MigrationSet& theirs,
                          Budget& budget) {
  PoolSet& pools = state_of(added).pools;
  std::multimap<MigrationInfo, Pool*, ByIdentity> old_marks;
  for (const auto& pool : pools.all())
    if (auto marked = pool->kept ? migration_of_entities(pool->kept->info) : std::nullopt)
      old_marks.emplace(std::move(*marked), pool.get());
  const EntityTable& entities = added.entities();
  for (const MigrationInfo& migration : differing) {
    ECSNAP_TRY(budget.charge(Cost::pools, 1));
    ECSNAP_TRY(budget.charge(Cost::work, entities.slot_count() / 8 + work_cost::record * added.size()));
    ECSNAP_TRY(
        budget.charge(Cost::memory_bytes, Pool::memory_for(added.size(), sizeof(Record), entities.slot_count())));
    const bool had = theirs.contains(migration);
    std::vector<bool> excepted(entities.slot_count());
    for (auto [at, end] = old_marks.equal_range(migration); at != end; ++at) {
      Pool& old = *at->second;
      for (const std::uint32_t slot : old.owners()) excepted[slot] = (old.kept->info.id == due_marks) == had;
      old.truncate(0);
    }
    const PoolInfo info = marks_for(migration, had);
    Pool& marks = pools.assure_kept(info);
    marks.kept->info = info;
    for (const std::uint32_t slot : entities.live()) {
      Record mark;
      if (!excepted[slot]) marks.put(slot, &mark);
    }
  }
  return {};
}

}  // namespace

Result<Provenance> merged_past(const Registries& registries, IWorldAdapter& live, bool blank, World& added,
                               Budget& budget) {
  Provenance past = past_of(registries, live);
  const std::vector<MigrationInfo> registered = registries.migrations.list();
  const std::size_t owners_met = past.owners.size();
  if (!records(past, "")) begin_record(registries, registered, past);
  const MigrationSet ours(past.migrations.begin(), past.migrations.end());
  const std::vector<MigrationInfo>& had = state_of(added).provenance.migrations;
  const MigrationSet theirs(had.begin(), had.end());
  std::vector<MigrationInfo> differing;
  std::ranges::set_symmetric_difference(ours, theirs, std::back_inserter(differing), ByIdentity());
  std::erase_if(differing, [&](const MigrationInfo& one) { return is_deleted(registered, one); });

  if (blank && !differing.empty()) {
    ECSNAP_TRY_VALUE(has_values, has_resources(registries, live));
    // A world with nothing in it takes the record of an owner that it has not met, and needs no marks.
    const std::set<std::string_view> met(past.owners.data(), past.owners.data() + owners_met);
    const auto adopts = [&](const MigrationInfo& one) {
      return !has_values && !met.contains(one.owner) && theirs.contains(one);
    };
    std::ranges::copy_if(differing, std::back_inserter(past.migrations), adopts);
    std::erase_if(differing, adopts);
  }
  record_new_plugins(state_of(added), past);
  if (added.size() != 0 && !differing.empty()) ECSNAP_TRY(invert_marks(added, differing, theirs, budget));
  return past;
}

}  // namespace ecsnap::detail
