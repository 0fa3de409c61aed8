// The steps that loads, restores, merges and plugin reloads share.
#pragma once

#include "stager.hpp"

namespace ecsnap::detail {

/// Reads a source into worlds that are checked, migrated and narrowed, and ready to commit.
class Load {
 public:
  /// Without `every_world`, the file must have one world, or the options must name one.
  Load(const SnapshotterState& state, const LoadOptions& options, bool every_world);

  [[nodiscard]] Result<void> stage(const LoadSource& source);
  /// Charges what another ECS will allocate for a staged world.
  [[nodiscard]] Result<void> charge_adapter(const IWorldAdapter& live, const World& staged);

  Budget budget;
  Stager stager;

 private:
  Result<void> choose_worlds(const Manifest& manifest);
  bool takes_pool(std::uint32_t world, const PoolInfo& pool);
  Result<void> settle(Stager::Staged& staged, const std::string& source_path);
  Result<void> settle_unknown(World& world, std::uint32_t number);
  Result<void> narrow(World& world);

  const SnapshotterState& state_;
  const LoadOptions& options_;
  bool every_world_;
  std::vector<bool> chosen_;
  std::vector<bool> migrates_;
  std::vector<std::vector<PoolInfo>> passed_over_;  // For each world, the unknown pools that were not decoded.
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
                                      std::span<Arrival> arrivals, const std::function<void()>& committed = {});

/// Runs hooks until one fails, and gives its error with the hooks' name.
[[nodiscard]] Result<void> run_hooks(std::span<const Hook> hooks, const HookCall& call, std::string_view name);

/// `unloaded` is as in `Commit`.
[[nodiscard]] Result<LoadResult> replace_world(const SnapshotterState& state, IWorldAdapter& world,
                                               const LoadSource& source, const LoadOptions& options,
                                               Operation operation, const ComponentRegistry* unloaded = nullptr);

}  // namespace ecsnap::detail
