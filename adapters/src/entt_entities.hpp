// EnTT's entity storage, to and from ecsnap's table.
#pragma once

#include "entt_store.hpp"

namespace ecsnap::entt_adapter {

[[nodiscard]] Result<void> read_entities(const Store& store, EntityTable& table);

/// Its cost is that of `count`, and of the entities that were made since the last merge.
[[nodiscard]] NextIds next_ids_of(const Store& store, std::size_t count);

/// The entities that a commit brings. It can be used again.
class ArrivingEntities {
 public:
  explicit ArrivingEntities(Store& store) noexcept : ids(store.ids), store_(store) {}

  /// Builds the storage of a load, aside. Fails if the identifier type cannot hold the table.
  [[nodiscard]] Result<void> stage(const EntityTable& table);
  /// Replaces the registry's storage with that one, and signals the entities that are new.
  void commit(EnttState& state, const InPlace* in_place);

  /// Fails if the identifier type cannot hold what a merge adds.
  [[nodiscard]] Result<void> check_merge(const EntityTable& added, const Commit& how) const;
  void commit_merge(const EntityTable& added, const Commit& how, EnttState& state);

  IdList ids;  ///< Room, which is free for other uses between these calls.

 private:
  void announce_from(std::size_t first);
  void find_retired(const EntityTable& table);
  void add_retired_as_dead(const EntityTable& table);
  void retire_after(std::uint32_t slot_count, std::uint32_t count, EnttState& state);

  Store& store_;
  std::uint32_t first_fresh_ = 0;
  std::vector<Entity> retired_;
  std::vector<bool> is_free_;
};

}  // namespace ecsnap::entt_adapter
