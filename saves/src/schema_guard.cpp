// The text of an earlier release against today's registry.
#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/described_formatter.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "provenance.hpp"
#include "release_text.hpp"

namespace ecsnap {
namespace detail {
namespace {

// `earlier` is what the old release had: an upgrade of its own will not run again on its saves.
bool upgraded_since(const SnapshotterState& state, const WorldInfo& earlier, const std::string& id) {
  return std::ranges::any_of(state.migrations.list(), [&](const MigrationInfo& one) {
    return one.id.starts_with(id + "->") && std::ranges::count(earlier.migrations, one.id, &MigrationInfo::id) == 0;
  });
}

std::vector<std::string> component_breaks(const SnapshotterState& state, const Release& release, const PoolInfo& old) {
  const Component* component = table_of(state.components).find(old.id);
  if (component == nullptr) {
    const auto consumed_it = [&](const MigrationInfo& one) { return one.id.starts_with(old.id + "->"); };
    if (upgraded_since(state, release.history, old.id) || std::ranges::any_of(release.history.migrations, consumed_it))
      return {};
    return {"it is no longer registered, is no former id, and has no upgrade"};
  }
  if (!component->codec) return {"it has no formatter"};
  if (const std::uint32_t own = component->formatter->version(); old.version > own) {
    return {concat("its version went down from ", old.version, " to ", own)};
  }
  std::vector<std::string> breaks;
  component->codec->list_risks(old.schema, breaks);
  if (component->formatter->type_info() != nullptr) return breaks;
  Budget budget(state.limits);
  ValueReader in({budget});
  if (breaks.empty() && !component->codec->decoder(old.schema, in)) breaks.push_back(in.take_error().message());
  return breaks;
}

std::vector<std::string> class_breaks(const SnapshotterState& state, const PoolInfo& old) {
  for (const auto& derived : table_of(state.components).derived())
    if (derived->has_id(old.id)) return list_risks(old.schema, *derived->type, true);
  return {"it is no longer registered"};
}

}  // namespace
}  // namespace detail

Result<std::string> Snapshotter::schema_text() const noexcept {
  return detail::guarded([&]() -> Result<std::string> {
    ECSNAP_TRY(state_->check());
    return detail::release_text(*state_);
  });
}

Result<std::vector<std::string>> Snapshotter::breaking_changes(std::string_view earlier_text) const noexcept {
  return detail::guarded([&]() -> Result<std::vector<std::string>> {
    ECSNAP_TRY(state_->check());
    ECSNAP_TRY_VALUE(release, detail::parse_release(earlier_text));
    std::vector<std::string> all;
    for (const PoolInfo& old : release.components)
      for (const std::string& one : detail::component_breaks(*state_, release, old))
        all.push_back(detail::concat("component ", detail::quote(old.id), ": ", one));
    for (const PoolInfo& old : release.classes)
      for (const std::string& one : detail::class_breaks(*state_, old))
        all.push_back(detail::concat("class ", detail::quote(old.id), ": ", one));
    const std::vector<MigrationInfo> known = state_->migrations.list();
    for (const MigrationInfo& had : detail::under_todays_ids(*state_, release.history.migrations)) {
      if (const auto now = std::ranges::find(known, had.id, &MigrationInfo::id); now != known.end()) {
        if (now->owner == had.owner) continue;
        all.push_back(detail::concat("migration ", detail::quote(had.id), " has moved from ",
                                     detail::owner_name(had.owner), " to ", detail::owner_name(now->owner),
                                     ", so saves that have had it are refused or have it twice"));
        continue;
      }
      all.push_back(detail::concat("migration ", detail::quote(had.id), " is gone, ",
                                   detail::check_not_newer(*state_, {{}, 0, {had}})
                                       ? "so saves from before it are not migrated; if it was renamed, it runs twice"
                                       : "so saves that have had it are refused as newer"));
    }
    return all;
  });
}

}  // namespace ecsnap
