// What a commit in place, or a merge with edits, does to one pool. Listeners may have changed the registry in any way,
// so each step looks at it as it is.
#pragma once

#include "entt_listeners.hpp"

namespace ecsnap::entt_adapter {

/// It keeps its memory from call to call.
class PoolEditor {
 public:
  explicit PoolEditor(Store& store) noexcept : store_(store), registry_(store.registry), one_(store.ids) {}

  /// Adds the rows that the pool lacks, and replaces those that differ, each with its signal. A pool that deletes in
  /// place gets its order and its holes too. `is_heard` says that the game listens to some pool.
  void set_rows(const Place& place, const PoolChange& change, World& staged, bool is_heard);
  /// Gives each row to the target of its owner, in place of any that it has, with the signal of either.
  void put_rows(const Place& place, const PoolRows& rows, std::span<const Entity> targets);
  /// Gives the first place of a pool that does not delete in place whose row should be another, or `SIZE_MAX`.
  [[nodiscard]] std::size_t first_misplaced(const Place& place, const PoolChange& change);
  /// Moves its rows into their order. No owning group may have a member from `first_misplaced` on.
  void set_order(const Place& place, const PoolChange& change, const EntityTable& entities);
  /// Takes the rows from this place on out of the group that owns the pool, or offers them to that group again.
  void leave_group(const Place& place, std::size_t first);
  void rejoin_group(const Place& place, std::size_t first);

 private:
  /// A row that is out of its pool, on the way to another place.
  struct Lifted {
    std::uint64_t id;
    void* value;
  };

  template <class Visit>
  void each_misplaced(const void* set, std::span<const std::uint32_t> owners, Visit visit);
  void add_row(const Place& place, std::uint64_t id, void* value);
  /// False if the pool has no such row.
  [[nodiscard]] bool replace_row(const Place& place, std::uint64_t id, void* value);
  void lay_out(const Place& place, const PoolChange& change, World& staged);
  [[nodiscard]] bool has_layout(const void* set, std::span<const std::uint32_t> holes) const;
  [[nodiscard]] std::optional<Listener> owner_listener(const Place& place, void* Signals::*signal) const;

  Store& store_;
  IRegistry& registry_;
  IdList one_;
  std::vector<std::uint32_t> arriving_;  // The slots of the rows that the pool lacks.
  std::vector<std::uint64_t> wanted_;    // For each place of a pool that deletes in place.
  MutedListeners muted_;
};

}  // namespace ecsnap::entt_adapter
