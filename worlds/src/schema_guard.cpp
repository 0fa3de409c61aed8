#include "worlds/schema_guard.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/described_formatter.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "migrations/upgrade_id.hpp"
#include "release_text.hpp"
#include "worlds/provenance.hpp"

namespace ecsnap::detail {
namespace {

// Whether a migration of either build is an upgrade from this stable id.
bool has_upgrade(const Registries& registries, const Release& release, std::string_view id) {
  const auto is_stable_id = [&](std::string_view one) {
    return table_of(registries.components).find(one) != nullptr ||
           std::ranges::count(release.components, one, &PoolInfo::id) != 0;
  };
  const auto upgrades_it = [&](const MigrationInfo& migration) {
    const std::vector<UpgradeId> readings = UpgradeId::readings(migration.id);
    return std::ranges::any_of(readings, [&](const UpgradeId& one) {
      return one.from == id && (readings.size() == 1 || is_stable_id(one.to));
    });
  };
  return std::ranges::any_of(registries.migrations.list(), upgrades_it) ||
         std::ranges::any_of(release.history.migrations, upgrades_it);
}

std::vector<std::string> component_breaks(const Registries& registries, const Release& release, const PoolInfo& old) {
  const Component* component = table_of(registries.components).find(old.id);
  if (component == nullptr) {
    if (has_upgrade(registries, release, old.id)) return {};
    return {"it is no longer registered, is no former id, and has no upgrade"};
  }
  if (!component->codec) return {"it has no formatter"};
  if (const std::uint32_t own = component->formatter->version(); old.version > own) {
    return {concat("its version went down from ", old.version, " to ", own)};
  }
  std::vector<std::string> breaks;
  component->codec->list_risks(old.schema, breaks);
  if (component->formatter->type_info() != nullptr) return breaks;
  Budget budget(registries.limits);
  ValueReader in({budget});
  if (breaks.empty() && !component->codec->decoder(old.schema, in)) breaks.push_back(in.take_error().message());
  return breaks;
}

std::vector<std::string> class_breaks(const Registries& registries, const PoolInfo& old) {
  for (const auto& derived : table_of(registries.components).derived())
    if (derived->has_id(old.id)) return list_risks(old.schema, *derived->type, true);
  return {"it is no longer registered"};
}

}  // namespace

Result<std::string> schema_text(const Registries& registries) {
  ECSNAP_TRY(registries.check());
  return release_text(registries);
}

Result<std::vector<std::string>> breaking_changes(const Registries& registries, std::string_view earlier_text) {
  ECSNAP_TRY(registries.check());
  ECSNAP_TRY_VALUE(release, parse_release(earlier_text));
  std::vector<std::string> all;
  for (const PoolInfo& old : release.components)
    for (const std::string& one : component_breaks(registries, release, old))
      all.push_back(concat("component ", quote(old.id), ": ", one));
  for (const PoolInfo& old : release.classes)
    for (const std::string& one : class_breaks(registries, old))
      all.push_back(concat("class ", quote(old.id), ": ", one));
  const std::vector<MigrationInfo> known = registries.migrations.list();
  for (const MigrationInfo& had : under_todays_ids(registries, release.history.migrations)) {
    if (const auto now = std::ranges::find(known, had.id, &MigrationInfo::id); now != known.end()) {
      if (now->owner == had.owner) continue;
      all.push_back(concat("migration ", quote(had.id), " has moved from ", owner_name(had.owner), " to ",
                           owner_name(now->owner), ", so saves that have had it are refused or have it twice"));
      continue;
    }
    all.push_back(concat("migration ", quote(had.id), " is gone, ",
                         check_not_newer(registries, {{}, 0, {had}})
                             ? "so saves from before it are not migrated; if it was renamed, it runs twice"
                             : "so saves that have had it are refused as newer"));
  }
  return all;
}

}  // namespace ecsnap::detail
