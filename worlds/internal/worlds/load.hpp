// The steps that loads, restores, merges and plugin reloads share.
#pragma once

#include "snapshots/outside_table.hpp"
#include "worlds/in_place.hpp"
#include "worlds/stager.hpp"

namespace ecsnap::detail {

/// The values that have hooks to run after a commit. Hooks may change the world, so values are found again by entity.
struct PendingHooks {
  struct OnePool {
    const Component* component;
    std::size_t name_end;  ///< Its instance name and its entities start where those of the pool before end.
    std::size_t entities_end;
    bool resource;
  };
  std::vector<OnePool> pools;
  std::string names;
  std::vector<Entity> entities;
};

/// A staged world and where it goes.
struct Arrival {
  IWorldAdapter& live;
  World& staged;
  Commit how;
  std::string_view name = {};
  /// In a merge, the history that the live world has afterwards, or null if that stays.
  Provenance* provenance = nullptr;
  const NextIds* next = nullptr;  ///< In a merge, what the targets were chosen from.
  Threads threads = 1;
  /// Set for a commit in place. It gives what `Commit::in_place` is to be.
  std::function<Result<const InPlace*>()> plan = {};
  /// Is given the live world's annex once the adapter has committed.
  std::function<void(WorldState&)> tidy = {};
};

/// Reads a source into worlds that are checked, migrated and narrowed, and then commits them.
class Load final : private StagePolicy {
 public:
  enum class Purpose : std::uint8_t {
    one_world,  ///< The file must have one world, or the options must name one.
    every_world,
    merge,  ///< One world. What it adds has had an absent plugin's migrations, even where that plugin's pools are
            ///< skipped.
  };

  /// Borrows all that it is given. The source should charge the same budget.
  Load(const Registries& registries, const LoadOptions& options, Budget& budget, Purpose purpose);

  /// Reads the source into `staging()`. It changes no live world. `world` is the `native` of the one that it is for.
  [[nodiscard]] Result<void> stage(IBlockSource& source, const Context& world = {});
  [[nodiscard]] Staging& staging() noexcept { return stager_.staging(); }
  /// Charges what another ECS will allocate for a staged world.
  [[nodiscard]] Result<void> charge_adapter(const IWorldAdapter& live, const World& staged);
  /// Replaces a world with the one that was staged, whose source must still be there. `unloaded` is as in `Commit`.
  [[nodiscard]] Result<void> commit(IWorldAdapter& world, Operation operation = Operation::load,
                                    const ComponentRegistry* unloaded = nullptr);
  [[nodiscard]] Result<void> commit(Model& model);
  [[nodiscard]] Result<void> commit(Arrival& arrival);
  /// As in `Stager`. After a commit, this ends the values that were replaced.
  void recycle() noexcept;

  /// Made by the first commit in place. A caller may give it an earlier load's, for the sake of its memory.
  std::unique_ptr<InPlacePlanner> planner;
  /// In a merge, the entities with keys that the subset has left out.
  OutsideTable left_out;

 private:
  /// What follows from the migrations and plugins of a source with one world. The next source often has the same.
  struct CheckedProvenance {
    std::optional<std::uint64_t> revision;
    std::vector<MigrationInfo> migrations;
    std::vector<PluginInfo> plugins;
    Provenance provenance;
    bool pending = false;
  };

  Result<void> check(const Manifest& manifest) override;
  Result<void> check(const Catalog& catalog) override;
  bool takes_world(std::uint32_t world) override { return chosen_[world]; }
  bool takes_pool(std::uint32_t world, const PoolInfo& pool) override;
  bool takes_attachments() override { return options_.attachments; }

  Result<bool> check_past(const Manifest& manifest, const WorldInfo& world);
  Result<void> read(IBlockSource& source);
  Result<void> settle(StagedWorld& staged);
  Result<void> settle_unknown(World& world, std::uint32_t number);
  Result<void> check_options() const;
  Result<void> check_keys(const World& world);
  Result<void> narrow(World& world);
  void note_left_out(const WorldState& whole, const EntityTable& chosen);

  const Registries& registries_;
  const LoadOptions& options_;
  Budget& budget_;
  Purpose purpose_;
  Stager stager_;
  PendingHooks pending_hooks_;
  std::vector<bool> chosen_;
  std::vector<bool> migrates_;
  std::vector<std::vector<PoolInfo>> passed_over_;  // For each world, the unknown pools that were not decoded.
  CheckedProvenance known_;
  std::string partial_source_;
  Threads threads_ = 1;
  const SnapshotData* unmigrated_ = nullptr;  // The source, if it is a snapshot that no migration has changed.
  Buffer<std::uint32_t> hierarchy_room_;
};

/// Prepares every arrival, runs the hooks, and commits. Any error but `changed` leaves every live world as it was.
/// `committed` is called, and must not fail, once the worlds have changed and before the hooks that follow.
[[nodiscard]] Result<void> commit_all(const Registries& registries, const Context& context, std::span<Arrival> arrivals,
                                      PendingHooks& pending_hooks, const std::function<void()>& committed = {});

/// As `Snapshotter::merge`. The budget is that of the source; the copy gets another with the same limits.
[[nodiscard]] Result<MergeResult> merge_into(const Registries& registries, IWorldAdapter& world, IBlockSource& from,
                                             const LoadOptions& options, Budget& budget);

}  // namespace ecsnap::detail
