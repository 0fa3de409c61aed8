// What a staged world takes in memory. The save and the load both charge it, so that they agree on the limits.
#pragma once

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/costs.hpp"
#include "ecsnap/core/detail/pool.hpp"

namespace ecsnap::detail {

[[nodiscard]] inline std::uint64_t entity_table_cost(const Catalog& catalog) {
  return std::uint64_t{catalog.slot_count} * memory_cost::slot;
}

[[nodiscard]] inline std::uint64_t pool_cost(const Catalog& catalog, const PoolInfo& pool, std::uint64_t value_cost) {
  return Pool::memory_for(pool.rows + pool.holes.size(), value_cost, pool.resource ? 1 : catalog.slot_count);
}

}  // namespace ecsnap::detail
