// The steps that loads, restores, merges and plugin reloads share.
#pragma once

#include "stager.hpp"

namespace ecsnap::detail {

/// The values that have hooks to run after a commit. Hooks may change the world, so values are found again by entity.
struct Wakings {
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

/// Reads a source into worlds that are checked, migrated and narrowed, and ready to commit.
class Load {
 public:
  /// Without `every_world`, the file must have one world, or the options must name one.
  Load(const SnapshotterState& state, const LoadOptions& options, bool every_world);

  [[nodiscard]] Result<void> stage(const LoadSource& source);
  /// Charges what another ECS will allocate for a staged world.
  [[nodiscard]] Result<void> charge_adapter(const IWorldAdapter& live, const World& staged);
  /// Replaces a world with the one that was staged. `unloaded` is as in `Commit`.
  [[nodiscard]] Result<void> commit(IWorldAdapter& world, Operation operation = Operation::load,
                                    const ComponentRegistry* unloaded = nullptr);
  [[nodiscard]] Result<void> commit(Model& model);
  /// As in `Stager`. After a commit, this ends the values that were replaced.
  void recycle() noexcept;

  Budget budget;
  Stager stager;
  Wakings wakings;
  /// Set for a merge. What it adds has had an absent plugin's migrations, even where that plugin's pools are skipped.
  bool keeps_records = false;

 private:
  /// What follows from the migrations and plugins of a source with one world. The next source often has the same.
  struct KnownPast {
    std::optional<std::uint64_t> revision;
    std::vector<MigrationInfo> migrations;
    std::vector<PluginInfo> plugins;
    Provenance provenance;
    bool pending = false;
  };

  Result<void> choose_worlds(const Manifest& manifest);
  Result<bool> check_past(const Manifest& manifest, const WorldInfo& world);
  Result<void> check_marks(const Catalog& catalog);
  Result<void> read(const LoadSource& source);
  bool takes_pool(std::uint32_t world, const PoolInfo& pool);
  Result<void> settle(Stager::Staged& staged);
  Result<void> settle_unknown(World& world, std::uint32_t number);
  Result<void> narrow(World& world);

  const SnapshotterState& state_;
  const LoadOptions& options_;
  bool every_world_;
  std::vector<bool> chosen_;
  std::vector<bool> migrates_;
  std::vector<std::vector<PoolInfo>> passed_over_;  // For each world, the unknown pools that were not decoded.
  KnownPast known_;
  std::string partial_source_;
  Buffer<std::uint32_t> hierarchy_room_;
};

/// A staged world and where it goes.
struct Arrival {
  IWorldAdapter& live;
  World& staged;
  Commit how;
  std::string_view name = {};
  /// In a merge, the history that the live world has afterwards.
  Provenance* provenance = nullptr;
  std::uint32_t live_slots = 0;  ///< In a merge, how many slots the live world had when the targets were chosen.
};

/// Prepares every arrival, runs the hooks, and commits. Any error but `changed` leaves every live world as it was.
/// `committed` is called, and must not fail, once the worlds have changed and before the hooks that follow.
[[nodiscard]] Result<void> commit_all(const SnapshotterState& state, const Context& context,
                                      std::span<Arrival> arrivals, Wakings& wakings,
                                      const std::function<void()>& committed = {});

/// Runs hooks until one fails, and gives its error with the hooks' name.
[[nodiscard]] Result<void> run_hooks(std::span<const Hook> hooks, const HookCall& call, std::string_view name);

/// `unloaded` is as in `Commit`.
[[nodiscard]] Result<LoadResult> replace_world(const SnapshotterState& state, IWorldAdapter& world,
                                               const LoadSource& source, const LoadOptions& options,
                                               Operation operation, const ComponentRegistry* unloaded = nullptr);

}  // namespace ecsnap::detail
