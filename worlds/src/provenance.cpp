#include "worlds/provenance.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/core/detail/failure.hpp"
#include "migrations/upgrade_id.hpp"

namespace ecsnap::detail {
namespace {

template <class Item>
void sort_unique(std::vector<Item>& items, auto key) {
  std::ranges::stable_sort(items, {}, key);
  items.erase(std::unique(items.begin(), items.end(), [&](const Item& a, const Item& b) { return key(a) == key(b); }),
              items.end());
}

// 0 for a world that has a record from a load or a merge, and for one that cannot tell.
std::int64_t moment_of_making(IWorldAdapter& world) {
  const WorldState& annex = state_of(world.annex());
  return !records(annex.provenance, "") && world.capabilities().is_own_annex ? annex.pools.begun() : 0;
}

void add_loaded_plugins(const Registries& registries, std::vector<PluginInfo>& plugins) {
  for (const PluginBuild& plugin : registries.plugins) plugins.push_back(plugin.info);
}

const MigrationInfo* last_of(const std::vector<MigrationInfo>& registered, const std::string& owner) {
  const auto last = std::find_if(registered.rbegin(), registered.rend(),
                                 [&](const MigrationInfo& one) { return one.owner == owner; });
  return last == registered.rend() ? nullptr : &*last;
}

template <class Unwanted>
void erase_marks(World& world, Unwanted unwanted) {
  for (const auto& pool : state_of(world).pools.all()) {
    const auto migration = pool->kept ? marked_migration(pool->kept->info) : std::nullopt;
    if (migration && unwanted(*migration)) pool->truncate(0);
  }
}

}  // namespace

bool records(const Provenance& provenance, std::string_view owner) noexcept {
  return std::ranges::find(provenance.owners, owner) != provenance.owners.end();
}

std::vector<MigrationInfo> under_todays_ids(const Registries& registries, std::vector<MigrationInfo> history) {
  const auto today = [&](std::string_view id) {
    const Component* component = table_of(registries.components).find(id);
    return component != nullptr && component->id ? std::string_view(*component->id) : id;
  };
  std::set<std::string, std::less<>> known;
  for (MigrationInfo& one : registries.migrations.list()) known.insert(std::move(one.id));
  for (MigrationInfo& had : history) {
    if (known.contains(had.id)) continue;
    for (const auto [from, to] : UpgradeId::readings(had.id)) {
      // Only a registered target can be that of a known upgrade. This also bounds the work for a long id.
      if (table_of(registries.components).find(to) == nullptr) continue;
      std::string renamed = UpgradeId{today(from), today(to)}.text();
      if (!known.contains(renamed)) continue;
      had.id = std::move(renamed);
      break;
    }
  }
  return history;
}

Provenance past_of(const Registries& registries, IWorldAdapter& world) {
  Provenance past = state_of(world.annex()).provenance;
  if (records(past, "")) return past;
  const std::int64_t made = moment_of_making(world);
  for (auto build = registries.unloaded.rbegin(); build != registries.unloaded.rend(); ++build) {
    const std::string& id = build->info.id;
    const bool absent = registries.plugin(id) == nullptr;
    const bool met = made != 0 ? build->loaded_at < made && made <= build->unloaded_at : build->left_worlds && absent;
    if (!met || records(past, id) || (absent && build->migrations.empty())) continue;
    past.owners.push_back(id);
    past.present.push_back(id);
    past.plugins.push_back(build->info);
    past.migrations.insert(past.migrations.end(), build->migrations.begin(), build->migrations.end());
  }
  return past;
}

void SavedProvenance::update(const Registries& registries, IWorldAdapter& world) {
  const Provenance& own = state_of(world.annex()).provenance;
  const std::int64_t begun = registries.unloaded.empty() ? 0 : moment_of_making(world);
  if (revision_ == registries.revision() && seen_ == own && begun_ == begun) return;
  revision_.reset();
  Provenance past = past_of(registries, world);
  registered_ = registries.migrations.list();
  migrations = std::move(past.migrations);
  for (const MigrationInfo& one : registered_)
    if (!records(past, "") && !records(past, one.owner)) migrations.push_back(one);
  sort_unique(migrations, identity_of);
  std::ranges::sort(migrations, {}, [](const MigrationInfo& one) { return std::tie(one.order, one.id, one.owner); });
  behind = std::ranges::any_of(registered_, [&](const MigrationInfo& one) { return !includes(migrations, one); });
  plugins.clear();
  add_loaded_plugins(registries, plugins);
  add_plugins(past.plugins, plugins);
  present_ = std::move(past.present);
  // The values of a library's earlier build cannot be saved at all, so any others came after it.
  for (const PluginBuild& old : registries.unloaded) {
    const PluginBuild* now = registries.plugin(old.info.id);
    if (now != nullptr && now->file_stamp != old.file_stamp) std::erase(present_, old.info.id);
  }
  seen_ = own;
  begun_ = begun;
  revision_ = registries.revision();
}

std::vector<MigrationInfo> SavedProvenance::ahead(const std::string& owner, bool registered_late,
                                                  const std::vector<MigrationInfo>& marked) const {
  if (owner.empty() && !registered_late) return {};
  const bool made_later = owner.empty() || std::ranges::count(present_, owner) == 0;
  std::vector<MigrationInfo> found;
  for (const MigrationInfo& one : registered_) {
    if (one.owner == owner && (includes(marked, one) || (made_later && !includes(migrations, one))))
      found.push_back(one);
  }
  return found;
}

void add_plugins(const std::vector<PluginInfo>& more, std::vector<PluginInfo>& plugins) {
  plugins.insert(plugins.end(), more.begin(), more.end());
  sort_unique(plugins, [](const PluginInfo& one) { return std::tie(one.id); });
}

Provenance provenance_of(const Registries& registries, const Manifest& manifest, std::size_t world) {
  Provenance provenance{.owners = {""},
                        .migrations = under_todays_ids(registries, manifest.worlds[world].migrations),
                        .plugins = {},
                        .partial_source = {}};
  add_loaded_plugins(registries, provenance.plugins);
  for (const PluginInfo& plugin : provenance.plugins) provenance.present.push_back(plugin.id);
  add_plugins(manifest.plugins, provenance.plugins);
  for (const PluginInfo& plugin : provenance.plugins) provenance.owners.push_back(plugin.id);
  return provenance;
}

bool has_pending(const Registries& registries, const WorldInfo& world) {
  const std::vector<MigrationInfo> had = under_todays_ids(registries, world.migrations);
  return std::ranges::any_of(registries.migrations.list(),
                             [&](const MigrationInfo& one) { return !includes(had, one); });
}

// One that this build lacks, but that comes before its last, is taken to have been deleted since.
bool is_deleted(const std::vector<MigrationInfo>& registered, const MigrationInfo& migration) {
  const MigrationInfo* last = last_of(registered, migration.owner);
  return last != nullptr && migration.order < last->order && !includes(registered, migration);
}

Result<void> check_not_newer(const Registries& registries, const WorldInfo& world, bool plugins_only) {
  const std::vector<MigrationInfo> known = registries.migrations.list();
  for (const MigrationInfo& had : under_todays_ids(registries, world.migrations)) {
    if (had.owner.empty() ? plugins_only : registries.plugin(had.owner) == nullptr) continue;
    if (includes(known, had) || is_deleted(known, had)) continue;
    const MigrationInfo* last = last_of(known, had.owner);
    return fail(ErrorCode::newer, "a newer build of ", owner_name(had.owner), " saved it: it has had migration ",
                quote(had.id), ", number ", had.order, ", and this build ",
                last == nullptr ? "has none" : concat("ends at number ", last->order));
  }
  return {};
}

void forget_absent_plugins(const Registries& registries, World& world) {
  Provenance& provenance = state_of(world).provenance;
  const auto absent = [&](std::string_view owner) { return !owner.empty() && registries.plugin(owner) == nullptr; };
  const auto of_absent = [&](const MigrationInfo& one) { return absent(one.owner); };
  std::erase_if(provenance.owners, absent);
  std::erase_if(provenance.migrations, of_absent);
  std::erase_if(provenance.plugins, [&](const PluginInfo& one) { return absent(one.id); });
  erase_marks(world, of_absent);
}

void forget_deleted_marks(const Registries& registries, World& world) {
  std::optional<std::vector<MigrationInfo>> registered;
  erase_marks(world, [&](const MigrationInfo& one) {
    if (!registered) registered = registries.migrations.list();
    return is_deleted(*registered, one);
  });
}

}  // namespace ecsnap::detail
