#include "provenance.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

template <class Item>
void sort_unique(std::vector<Item>& items, auto key) {
  std::ranges::stable_sort(items, {}, key);
  items.erase(std::unique(items.begin(), items.end(), [&](const Item& a, const Item& b) { return key(a) == key(b); }),
              items.end());
}

auto identity_of(const MigrationInfo& one) { return std::tie(one.owner, one.id); }

bool contains(const std::vector<MigrationInfo>& all, const MigrationInfo& wanted) {
  return std::ranges::any_of(all, [&](const MigrationInfo& one) { return identity_of(one) == identity_of(wanted); });
}

bool records(const Provenance& provenance, const std::string& owner) {
  return std::ranges::find(provenance.owners, owner) != provenance.owners.end();
}

std::map<std::string_view, std::set<std::string_view>> ids_by_owner(const Provenance& provenance) {
  std::map<std::string_view, std::set<std::string_view>> ids;
  for (const MigrationInfo& one : provenance.migrations) ids[one.owner].insert(one.id);
  return ids;
}

}  // namespace

std::vector<MigrationInfo> under_todays_ids(const SnapshotterState& state, std::vector<MigrationInfo> history) {
  const auto today = [&](std::string_view id) {
    const Component* component = table_of(state.components).find(id);
    return component != nullptr && component->id ? std::string_view(*component->id) : id;
  };
  std::set<std::string, std::less<>> known;
  for (MigrationInfo& one : state.migrations.list()) known.insert(std::move(one.id));
  for (MigrationInfo& had : history) {
    const std::string_view id = had.id;
    const std::size_t arrow = id.find("->");
    if (arrow == std::string_view::npos || known.contains(id)) continue;
    std::string renamed = concat(today(id.substr(0, arrow)), "->", today(id.substr(arrow + 2)));
    if (known.contains(renamed)) had.id = std::move(renamed);
  }
  return history;
}

void SavedPast::update(const SnapshotterState& state, const Provenance& provenance) {
  if (revision_ == state.revision() && seen_ == provenance) return;
  revision_.reset();
  migrations = provenance.migrations;
  for (MigrationInfo& one : state.migrations.list())
    if (!records(provenance, one.owner)) migrations.push_back(std::move(one));
  sort_unique(migrations, identity_of);
  std::ranges::sort(migrations, {}, [](const MigrationInfo& one) { return std::tie(one.order, one.id, one.owner); });
  plugins.clear();
  add_plugins_to_save(state, provenance, plugins);
  seen_ = provenance;
  revision_ = state.revision();
}

void add_plugins_to_save(const SnapshotterState& state, const Provenance& provenance,
                         std::vector<PluginInfo>& plugins) {
  for (const LoadedPlugin& plugin : state.plugins) plugins.push_back(plugin.build.info);
  plugins.insert(plugins.end(), provenance.plugins.begin(), provenance.plugins.end());
  sort_unique(plugins, [](const PluginInfo& one) { return std::tie(one.id); });
}

Provenance provenance_of(const SnapshotterState& state, const Manifest& manifest, std::size_t world) {
  Provenance provenance{.owners = {""},
                        .migrations = under_todays_ids(state, manifest.worlds[world].migrations),
                        .plugins = {},
                        .partial_source = {}};
  add_plugins_to_save(state, {.owners = {}, .migrations = {}, .plugins = manifest.plugins, .partial_source = {}},
                      provenance.plugins);
  for (const PluginInfo& plugin : provenance.plugins) provenance.owners.push_back(plugin.id);
  return provenance;
}

bool has_pending(const SnapshotterState& state, const WorldInfo& world) {
  const std::vector<MigrationInfo> had = under_todays_ids(state, world.migrations);
  return std::ranges::any_of(state.migrations.list(), [&](const MigrationInfo& one) { return !contains(had, one); });
}

// One that this build lacks, but that comes before its last, is taken to have been deleted since.
Result<void> check_not_newer(const SnapshotterState& state, const WorldInfo& world, bool plugins_only) {
  const std::vector<MigrationInfo> known = state.migrations.list();
  for (const MigrationInfo& had : under_todays_ids(state, world.migrations)) {
    if ((had.owner.empty() ? plugins_only : state.plugin(had.owner) == nullptr) || contains(known, had)) continue;
    const auto last =
        std::find_if(known.rbegin(), known.rend(), [&](const MigrationInfo& one) { return one.owner == had.owner; });
    if (last != known.rend() && had.order < last->order) continue;
    return fail(ErrorCode::newer, "a newer build of ", owner_name(had.owner), " saved it: it has had migration ",
                quote(had.id), ", number ", had.order, ", and this build ",
                last == known.rend() ? "has none" : concat("ends at number ", last->order));
  }
  return {};
}

void forget_absent_plugins(const SnapshotterState& state, Provenance& provenance) {
  const auto absent = [&](std::string_view owner) { return !owner.empty() && state.plugin(owner) == nullptr; };
  std::erase_if(provenance.owners, absent);
  std::erase_if(provenance.migrations, [&](const MigrationInfo& one) { return absent(one.owner); });
  std::erase_if(provenance.plugins, [&](const PluginInfo& one) { return absent(one.id); });
}

Result<Provenance> merged_provenance(const WorldState& live, const WorldState& added) {
  Provenance merged = live.provenance;
  const std::set<std::string_view> recorded(live.provenance.owners.begin(), live.provenance.owners.end());
  auto live_ids = ids_by_owner(live.provenance);
  auto added_ids = ids_by_owner(added.provenance);
  std::set<std::string_view> owners;
  for (const auto& pool : added.pools.all())
    if (pool->kept && !pool->kept->info.owner.empty()) owners.insert(pool->kept->info.owner);
  for (const std::string_view owner : owners) {
    if (!recorded.contains(owner)) {
      merged.owners.emplace_back(owner);
    } else if (live_ids[owner] != added_ids[owner]) {
      return fail(ErrorCode::incompatible, "the kept data of ", owner_name(owner),
                  " is of different versions: it has had other migrations here than in the world");
    }
  }
  const auto joins = [&](std::string_view owner) { return owners.contains(owner) && !recorded.contains(owner); };
  std::ranges::copy_if(added.provenance.migrations, std::back_inserter(merged.migrations), joins,
                       &MigrationInfo::owner);
  std::ranges::copy_if(added.provenance.plugins, std::back_inserter(merged.plugins), joins, &PluginInfo::id);
  return merged;
}

}  // namespace ecsnap::detail
