// Finds what a commit in place has to change. Both worlds are compared as they would be saved, so no type needs `==`.
#pragma once

#include <deque>

#include "snapshots/world_match.hpp"
#include "worlds/world_source.hpp"

namespace ecsnap::detail {

/// It keeps the memory of its captures for the next time.
class InPlacePlanner {
 public:
  explicit InPlacePlanner(const Registries& registries) : registries_(registries), source_(registries) {}

  /// Lists in `changes` what differs. Gives the plan, which lasts until the next call, or null where the commit has to
  /// be whole. `same_as_staged` is null, or a snapshot that may save capturing `staged`. With a plan, `staged` may lose
  /// rows that do not differ. It changes nothing in `live`.
  [[nodiscard]] Result<const InPlace*> plan(IWorldAdapter& live, World& staged, const SnapshotData* same_as_staged,
                                            const LoadOptions& options, Changes& changes);

 private:
  /// What a `PoolChange` points to.
  struct PoolLists {
    Pool* staged = nullptr;  ///< Null for a pool of a type that is not registered.
    std::vector<std::uint32_t> differing;
    std::vector<std::uint32_t> removed;
    Buffer<std::uint32_t> owners;
    std::vector<std::uint32_t> holes;
  };

  Result<void> capture(IWorldAdapter& world, SnapshotData& data);
  [[nodiscard]] bool is_as_saved_today(const SnapshotData& data, World& staged) const;
  [[nodiscard]] bool can_apply(IWorldAdapter& live, World& staged) const;
  void find_entities(const WorldMatch& match, const EntityTable& next, Changes& changes);
  Result<void> find_rows(WorldMatch& match, World& staged);
  Result<void> add_sharing_rows(WorldMatch& match, std::deque<Buffer<std::uint32_t>>& rows);
  void list_changed(WorldRows& before, const WorldMatch& match, const EntityTable& next, Changes& changes);
  void fill_plan(World& staged, const Changes& changes);
  static Result<void> list_all(IWorldAdapter& live, const World& staged, Changes& changes);

  const Registries& registries_;
  const LoadOptions* options_ = nullptr;  // Of the present call.
  WorldSource source_;
  SnapshotData live_;
  SnapshotData staged_;
  std::vector<std::uint32_t> gone_;  // The slots of the entities that are destroyed, in order.
  std::deque<PoolLists> lists_;      // One for each pool of the later state.
  std::vector<PoolChange> pools_;
  InPlace plan_;
};

}  // namespace ecsnap::detail
