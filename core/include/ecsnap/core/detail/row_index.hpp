// Finds the pools in which an entity has rows, so that destroying it need not look in every pool.
//
// Nothing is indexed in advance, since a load and a restore would pay for that. Each pool starts among those that are
// searched, and counts the searches that miss. Once those have cost more than listing its rows would, the pool is
// listed: each of its rows gets a link in its slot's chain, and the pool adds one for each later row. A pool that most
// entities are in is thus never listed, and a world that seldom destroys an entity lists none.
//
// A pool does not report a row that it loses. Such a stale link goes when its entity does, and if there come to be too
// many, the index starts again.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ecsnap/core/detail/buffer.hpp"

namespace ecsnap::detail {

class Pool;

/// Knows each pool by its position in one list, to which pools may be appended. Call `clear` before any other change.
class RowIndex {
 public:
  using Pools = std::span<const std::unique_ptr<Pool>>;

  /// Replaces `found` with the positions of the pools that have a row for the slot, in ascending order. Resources do
  /// not count. Running out of memory throws, and leaves the index right.
  void find(Pools pools, std::uint32_t slot, std::uint32_t slot_count, std::vector<std::uint32_t>& found);
  /// Frees the links of the rows that a slot no longer has.
  void prune(Pools pools, std::uint32_t slot) noexcept;
  /// Records a row that a listed pool is about to add.
  void add(std::uint32_t position, std::uint32_t slot);
  /// Forgets all that is listed.
  void clear() noexcept;

 private:
  struct Searched {
    std::uint32_t position;
    std::uint64_t misses;
  };
  // Links are numbered from 1, so that 0 ends a chain.
  struct Link {
    std::uint32_t position;
    std::uint32_t next;
  };

  void list_costly_pools(Pools pools);
  void link(std::uint32_t position, std::uint32_t slot);
  [[nodiscard]] bool mostly_stale() noexcept;

  std::size_t known_pools_ = 0;
  std::vector<Searched> searched_;
  std::vector<Pool*> listed_;
  Buffer<std::uint32_t> first_links_;  // By slot.
  Buffer<Link> links_;
  std::uint32_t free_link_ = 0;
  std::size_t used_links_ = 0;
  std::size_t count_rows_at_ = 0;  // With this many links in use, it is time to see how many are stale.
  std::uint64_t misses_ = 0;       // Of all pools, since the index was cleared.
};

}  // namespace ecsnap::detail
