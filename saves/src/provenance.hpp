// Which migrations a world's data has had, as it moves between files and worlds.
#pragma once

#include "state.hpp"

namespace ecsnap::detail {

/// What a save records of a world's past. It is worked out again only when that or a registration has changed.
class SavedPast {
 public:
  void update(const SnapshotterState& state, const Provenance& provenance);

  /// The world's own, and every migration of the owners that it has none for.
  std::vector<MigrationInfo> migrations;
  std::vector<PluginInfo> plugins;

 private:
  std::optional<std::uint64_t> revision_;
  Provenance seen_;
};

/// Adds the loaded plugins, and the absent ones that the world still carries.
void add_plugins_to_save(const SnapshotterState& state, const Provenance& provenance, std::vector<PluginInfo>& plugins);

/// An upgrade is named for its two sides, so it is the same one after a side has been renamed with `formerly`.
[[nodiscard]] std::vector<MigrationInfo> under_todays_ids(const SnapshotterState& state,
                                                          std::vector<MigrationInfo> history);
/// That of a world in a file, as this program loads it.
[[nodiscard]] Provenance provenance_of(const SnapshotterState& state, const Manifest& manifest, std::size_t world);
[[nodiscard]] bool has_pending(const SnapshotterState& state, const WorldInfo& world);
/// Fails if the game, or a plugin that is loaded, has had a migration from after this build's last.
[[nodiscard]] Result<void> check_not_newer(const SnapshotterState& state, const WorldInfo& world,
                                           bool plugins_only = false);

/// Drops the record of each plugin that is not loaded.
void forget_absent_plugins(const SnapshotterState& state, Provenance& provenance);
/// The history of `live` once the kept pools of `added` have joined it. Fails if the two have had different migrations.
[[nodiscard]] Result<Provenance> merged_provenance(const WorldState& live, const WorldState& added);

}  // namespace ecsnap::detail
