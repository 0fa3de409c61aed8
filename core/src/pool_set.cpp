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
