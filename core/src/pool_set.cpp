#include "ecsnap/core/detail/pool_set.hpp"

#include <algorithm>
#include <bit>
#include <chrono>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// Kept pools all hold one type, so their instance name carries the stable id too.
std::string kept_name(const PoolKey& key, std::uint32_t twin) {
  if (twin == 0) return concat(key.id.size(), ":", key.id, key.instance);
  return concat(twin, ",", key.id.size(), ":", key.id, key.instance);
}

}  // namespace

std::int64_t moment() noexcept { return std::chrono::steady_clock::now().time_since_epoch().count() + 1; }

Pool& PoolSet::assure(const ValueType& type, std::string_view instance, bool resource) {
  if (Pool* pool = find(type.id, instance, resource)) return *pool;
  return insert(std::make_unique<Pool>(type, instance, resource));
}

Pool* PoolSet::find_kept(const PoolKey& key, std::uint32_t twin) const {
  return find(TypeId::of<Record>(), kept_name(key, twin), key.resource);
}

Pool& PoolSet::assure_kept(const PoolInfo& info, std::uint32_t twin) {
  if (Pool* pool = find_kept(info.pool_key(), twin)) return *pool;
  auto pool = std::make_unique<Pool>(value_type<Record>(), kept_name(info.pool_key(), twin), info.resource);
  pool->kept = std::make_unique<KeptData>(KeptData{info});
  pool->kept->twin = twin;
  return insert(std::move(pool));
}

void PoolSet::reserve(std::size_t more) {
  const std::size_t needed = std::bit_ceil(std::max<std::size_t>(pools_.size() + more, 8));
  pools_.reserve(needed);
  if (table_.size() >= needed * 2) return;
  table_.resize(needed * 2);
  reindex();
}

Pool& PoolSet::insert(std::unique_ptr<Pool> pool) {
  reserve(1);
  erase_can_throw_ |= !pool->resource() && pool->type().assign_can_throw();
  if (begun_ == 0) begun_ = moment();
  index(*pool);
  return *pools_.emplace_back(std::move(pool));
}

// Shows `visit` every pool that has a row for the slot, and perhaps others.
template <class Visit>
void PoolSet::each_holder(std::uint32_t slot, std::uint32_t slot_count, Visit visit) {
  constexpr std::size_t few_pools = 32;
  if (pools_.size() > few_pools) {
    // Taken out, since the destructor of a component may destroy another entity.
    std::vector<std::uint32_t> positions = std::move(positions_room_);
    const Result<void> found = guarded([&]() -> Result<void> {
      if (!row_index_) row_index_ = std::make_unique<RowIndex>();
      row_index_->find(pools_, slot, slot_count, positions);
      return {};
    });
    // The index only saves time, so a want of memory for it is no failure.
    if (found) {
      for (const std::uint32_t position : positions) visit(*pools_[position]);
      row_index_->prune(pools_, slot);
      positions_room_ = std::move(positions);
      return;
    }
  }
  for (std::size_t i = 0; i < pools_.size(); ++i)
    if (!pools_[i]->resource()) visit(*pools_[i]);
}

void PoolSet::erase_rows(std::uint32_t slot, std::uint32_t slot_count) {
  each_holder(slot, slot_count, [slot](Pool& pool) { pool.erase(slot); });
}

void PoolSet::erase_throwing_rows(std::uint32_t slot, std::uint32_t slot_count) {
  if (!erase_can_throw_) return;
  each_holder(slot, slot_count, [slot](Pool& pool) {
    if (pool.type().assign_can_throw()) pool.erase(slot);
  });
}

// Names come from files. The seed is the table's address, so that no file can make them all collide.
std::size_t PoolSet::hash_of(std::string_view instance) const noexcept {
  std::uint64_t hash = reinterpret_cast<std::uintptr_t>(table_.data()) + instance.size();
  for (std::size_t at = 0; at < instance.size(); at += 8) {
    std::uint64_t word = 0;
    instance.copy(reinterpret_cast<char*>(&word), 8, at);
    hash ^= word;
    for (int round = 0; round < 3; ++round) hash = (hash ^ hash >> 32) * 0x9E37'79B9'7F4A'7C15;
  }
  return static_cast<std::size_t>(hash ^ hash >> 32);
}

void PoolSet::index(Pool& pool) noexcept {
  std::size_t i = start(pool.id(), pool.instance());
  while (table_[i & (table_.size() - 1)] != nullptr) ++i;
  table_[i & (table_.size() - 1)] = &pool;
}

void PoolSet::reindex() noexcept {
  std::erase(pools_, nullptr);
  std::ranges::fill(table_, nullptr);
  for (const auto& pool : pools_) index(*pool);
}

}  // namespace ecsnap::detail
