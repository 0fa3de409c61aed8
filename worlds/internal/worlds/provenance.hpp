// Which migrations a world's data has had, as it moves between files and worlds.
#pragma once

#include "ecsnap/migrations/detail/marks.hpp"
#include "worlds/registries.hpp"

namespace ecsnap::detail {

/// What a save records of a world's past. It is worked out again only when that or a registration has changed.
class SavedProvenance {
 public:
  void update(const Registries& registries, IWorldAdapter& world);
  /// The migrations of `owner` that its typed values have had although their entities may not: those in `marked`, and
  /// those that the world lacks if the owner came after the load. For the game, `registered_late` says that.
  [[nodiscard]] std::vector<MigrationInfo> ahead(const std::string& owner, bool registered_late,
                                                 const std::vector<MigrationInfo>& marked) const;

  /// The world's own. One that no load or merge has touched has had all that are registered.
  std::vector<MigrationInfo> migrations;
  std::vector<PluginInfo> plugins;
  bool behind = false;  ///< The world lacks a migration that is registered.

 private:
  std::vector<MigrationInfo> registered_;
  std::vector<std::string> present_;
  std::int64_t begun_ = 0;
  std::optional<std::uint64_t> revision_;
  Provenance seen_;
};

/// A world's provenance, with the record of each plugin that was loaded when the world was made and has gone since.
[[nodiscard]] Provenance past_of(const Registries& registries, IWorldAdapter& world);
[[nodiscard]] bool records(const Provenance& provenance, std::string_view owner) noexcept;

/// Adds those that `plugins` lacks, and sorts it by id.
void add_plugins(const std::vector<PluginInfo>& more, std::vector<PluginInfo>& plugins);

/// An upgrade is named for its two sides, so it is the same one after a side has been renamed with `formerly`.
[[nodiscard]] std::vector<MigrationInfo> under_todays_ids(const Registries& registries,
                                                          std::vector<MigrationInfo> history);
/// That of a world in a file, as this program loads it.
[[nodiscard]] Provenance provenance_of(const Registries& registries, const Manifest& manifest, std::size_t world);
[[nodiscard]] bool has_pending(const Registries& registries, const WorldInfo& world);
/// Fails if the game, or a plugin that is loaded, has had a migration from after this build's last.
[[nodiscard]] Result<void> check_not_newer(const Registries& registries, const WorldInfo& world,
                                           bool plugins_only = false);

/// Whether its owner is loaded and no longer has it. `registered` is the registry's list.
[[nodiscard]] bool is_deleted(const std::vector<MigrationInfo>& registered, const MigrationInfo& migration);

/// Drops the record and the marks of each plugin that is not loaded.
void forget_absent_plugins(const Registries& registries, World& world);
/// Drops the marks of migrations that are deleted.
void forget_deleted_marks(const Registries& registries, World& world);

/// The provenance that `live` has once `added` has joined it. Marks the entities of `added` that have had other
/// migrations than that says. `blank` says that `live` has no entity.
[[nodiscard]] Result<Provenance> merged_past(const Registries& registries, IWorldAdapter& live, bool blank,
                                             World& added, Budget& budget);

}  // namespace ecsnap::detail
