// A load into a registry has two halves. `prepare` builds an entity storage that no registry knows, and refuses
// whatever will not fit. `commit` empties the registry, swaps that storage in, and fills the pools through EnTT's own
// calls, so that groups and listeners hear of every row. A pool that nothing listens to is copied in as whole arrays
// where its type allows. A listener may throw, so it is not atomic.
#pragma once

#include "entt_entities.hpp"
#include "entt_in_place.hpp"

namespace ecsnap::entt_adapter {

/// It keeps its memory from call to call, so that a history allocates nothing.
class Committer {
 public:
  explicit Committer(Store& store) noexcept
      : store_(store), registry_(store.registry), entities_(store), editor_(store), leaving_(store.ids) {}

  [[nodiscard]] Result<void> prepare(World& staged, const Commit& how);
  void commit(World& staged, const Commit& how);

 private:
  // What a listener adds to a pool is replaced by the saved row, so pools with listeners go first. A group keeps its
  // order only if the pools that it owns go last.
  enum class FillTurn : std::uint8_t { early, listened_to, plain, owned, late, group_order };
  // A destruction listener may read other pools, so those that have none go last.
  enum class EmptyTurn : std::uint8_t { listened_to, early, plain };

  struct Arriving {
    std::pair<FillTurn, std::size_t> turn;
    Place place;
    PoolRows rows;
    const PoolChange* change;  ///< Set in a commit in place, where `rows` has no values.
  };
  struct Emptying {
    std::pair<EmptyTurn, std::size_t> turn;
    Entry pool;
    const PoolChange* change = nullptr;
  };

  Result<void> check_places(World& staged, const ComponentRegistry& components);
  [[nodiscard]] Result<void> check_can_leave(const ComponentRegistry& leaving) const;
  void mute(const ComponentRegistry& components, Operation operation, const ComponentRegistry* but = nullptr);

  void empty_registry(const EntityTable& next, const Commit& how);
  void list_emptying(const Commit& how);
  void empty_pool(const Emptying& one, const EntityTable& next, const Commit& how);
  void remove_edited(const Commit& how);
  void drop_unloaded(const ComponentRegistry& unloaded, EnttState& state);

  void set_resources(World& staged, const Commit& how, const EnttState& state);
  bool list_arriving(World& staged, const Commit& how);
  void order_owned_pools();
  void fill_pools(World& staged, const Commit& how);
  void edit_pools(World& staged, const Commit& how);
  [[nodiscard]] bool can_copy(const Arriving& one) const;
  void copy_pool(const Arriving& one, const EntityTable& entities);
  void fill_pool(const Arriving& one, bool merging);
  void put_in_order(const Place& group);

  Store& store_;
  IRegistry& registry_;
  ArrivingEntities entities_;
  PoolEditor editor_;
  MutedListeners muted_;
  BulkVector<std::uint32_t> hole_chain_;
  std::vector<std::pair<bool, std::uint64_t>> taken_;
  std::vector<Emptying> emptying_;
  std::vector<Arriving> arriving_;
  IdList leaving_;
};

}  // namespace ecsnap::entt_adapter
