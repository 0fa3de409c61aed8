#include "ecsnap/core/world.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/type_info.hpp"

namespace ecsnap {
namespace {

// Lets go of the shared objects once no kept row is left that could point to one.
void release_shared_objects(detail::WorldState& state) noexcept {
  if (!state.shared) return;
  const auto& pools = state.pools.all();
  for (std::size_t tried = 0; tried < pools.size(); ++tried) {
    state.pointing_pool %= pools.size();
    const detail::Pool& pool = *pools[state.pointing_pool];
    if (pool.kept && pool.size() != 0 && !detail::is_bookkeeping(pool.kept->info)) return;
    ++state.pointing_pool;
  }
  state.shared.reset();
}

}  // namespace

void detail::WorldState::swap(WorldState& other) noexcept {
  std::swap(pins, other.pins);
  std::swap(graph, other.graph);
  std::swap(entities, other.entities);
  std::swap(pools, other.pools);
  std::swap(shared, other.shared);
  std::swap(pointing_pool, other.pointing_pool);
  std::swap(provenance, other.provenance);
  std::swap(keys, other.keys);
  std::swap(told_revision, other.told_revision);
}

bool World::destroy(Entity entity) {
  if (!alive(entity)) return false;
  // These go while the entity lives, so that a throw leaves no row without an owner.
  state_.pools.erase_throwing_rows(entity.index, state_.entities.slot_count());
  if (state_.entities.destroy(entity)) {
    state_.pools.erase_rows(entity.index, state_.entities.slot_count());
    release_shared_objects(state_);
  }
  return true;
}

bool World::remove_all(Entity entity) {
  if (!alive(entity)) return false;
  state_.pools.erase_rows(entity.index, state_.entities.slot_count());
  release_shared_objects(state_);
  return true;
}

void* World::put(Entity entity, const detail::ValueType& type, std::string_view instance, void* value) {
  return alive(entity) ? state_.pools.assure(type, instance, false).put(entity.index, value) : nullptr;
}

void* World::add(Entity entity, const TypeInfo& type, std::string_view instance) {
  if (type.data().value.built == nullptr) return nullptr;
  Box value = type.make();
  return put(entity, type.data().value, instance, value.data());
}

void* World::get(Entity entity, TypeId type, std::string_view instance) noexcept {
  const detail::Pool* pool = state_.pools.find(type, instance, false);
  return pool != nullptr && alive(entity) ? pool->find(entity.index) : nullptr;
}

bool World::remove(Entity entity, TypeId type, std::string_view instance) {
  detail::Pool* pool = state_.pools.find(type, instance, false);
  return pool != nullptr && alive(entity) && pool->erase(entity.index);
}

std::vector<Entity> World::owners_of_all(std::span<const detail::Pool* const> pools) const {
  std::vector<Entity> found;
  if (std::ranges::count(pools, nullptr) != 0) return found;
  for (const std::uint32_t owner : pools.front()->owners()) {
    const auto has_row = [owner](const detail::Pool* pool) { return pool->row_of(owner) != detail::Pool::absent; };
    if (std::ranges::all_of(pools.subspan(1), has_row)) found.push_back(state_.entities.at(owner));
  }
  return found;
}

std::optional<PoolRows> World::rows_of(const detail::Pool* pool) noexcept {
  if (pool == nullptr || pool->kept || (pool->size() == 0 && pool->holes.empty())) return std::nullopt;
  return PoolRows{{pool->id(), pool->instance(), pool->resource()}, pool->owners(), pool->at(0), pool->holes};
}

std::optional<PoolRows> World::find_pool(const PoolRef& pool) noexcept {
  return rows_of(state_.pools.find(pool.type, pool.instance, pool.resource));
}

std::vector<PoolInfo> World::unknown_pools() const {
  std::vector<PoolInfo> found;
  for (const auto& pool : state_.pools.all()) {
    if (!pool->kept || pool->size() == 0 || detail::is_bookkeeping(pool->kept->info)) continue;
    PoolInfo& info = found.emplace_back(pool->kept->info);
    info.rows = static_cast<std::uint32_t>(pool->size());
    info.holes = pool->holes;
  }
  return found;
}

Result<void> World::each_unknown(std::string_view key, const std::function<void(Entity, const Value&)>& visit) const {
  std::optional<detail::Budget> pass;
  for (std::size_t i = 0; i < state_.pools.all().size(); ++i) {
    const detail::Pool& pool = *state_.pools.all()[i];
    if (!pool.kept || pool.kept->info.key() != key) continue;
    if (!pass) pass.emplace(pool.kept->limits);
    for (const std::uint32_t owner : std::vector(pool.owners().begin(), pool.owners().end())) {
      const auto* record = static_cast<const detail::Record*>(pool.find(owner));
      if (record == nullptr) continue;
      ECSNAP_TRY_VALUE(value, pool.kept->decode(*record, *pass));
      visit(pool.resource() ? Entity{} : state_.entities.at(owner), value);
    }
  }
  return {};
}

std::size_t World::remove_unknown(std::string_view key) {
  std::size_t rows = 0;
  for (const auto& pool : state_.pools.all()) {
    if (!pool->kept || pool->kept->info.key() != key) continue;
    rows += pool->size();
    pool->truncate(0);
    pool->holes.clear();
  }
  return rows;
}

}  // namespace ecsnap
