// Checks that every row of some pools belongs to a live entity. A release build of EnTT lets a game add a row for any
// identifier, and a file with such a row would not load.
#pragma once

#include "entt_store.hpp"

namespace ecsnap::entt_adapter {

/// Compares the sparse arrays of pools with that of the entities. Both are in the order of the indices, so this reads
/// memory from start to end, where looking up each owner would jump about. It keeps its memory for the next time.
class OwnerCheck {
 public:
  explicit OwnerCheck(const Store& store) noexcept : store_(store) {}

  void clear() noexcept { pools_.clear(); }
  /// Pools are numbered in the order in which they are added.
  void add(const void* set, std::size_t rows) { pools_.push_back({set, rows}); }
  /// Every index of an entity is below `slot_count`.
  void run(std::size_t slot_count);
  /// False if the pool has a wrong row, or so few rows for its pages that it was not looked at.
  [[nodiscard]] bool vouches_for(std::size_t number) const noexcept {
    return pools_[number].alive == pools_[number].rows;
  }

 private:
  struct Pool {
    const void* set;
    std::size_t rows;
    bool compared = false;
    std::size_t alive = 0;
  };

  void count_alive(std::size_t first_index, std::size_t end_index, std::uint32_t* counts) const;

  const Store& store_;
  std::vector<Pool> pools_;
  BulkVector<std::uint32_t> counts_;  // For each job, and in that for each pool.
};

}  // namespace ecsnap::entt_adapter
