#include "ecsnap/core/world.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/type_info.hpp"

namespace ecsnap {

void detail::WorldState::swap(WorldState& other) noexcept {
  std::swap(pins, other.pins);
  std::swap(graph, other.graph);
  std::swap(entities, other.entities);
  std::swap(pools, other.pools);
  std::swap(shared, other.shared);
  std::swap(provenance, other.provenance);
}

void detail::WorldState::erase_rows(std::uint32_t index) {
  for (const auto& pool : pools.all())
    if (!pool->resource()) pool->erase(index);
  const auto can_point = [](const auto& pool) {
    return pool->kept && pool->size() != 0 && !is_marks(pool->kept->info);
  };
  if (shared && std::ranges::none_of(pools.all(), can_point)) shared.reset();
}

bool World::destroy(Entity entity) {
  if (!alive(entity)) return false;
  // These go while the entity lives, so that a throw leaves no row without an owner.
  if (state_.pools.erase_can_throw()) {
    for (const auto& pool : state_.pools.all())
      if (!pool->resource() && pool->type().assign_can_throw()) pool->erase(entity.index);
  }
  if (state_.entities.destroy(entity)) state_.erase_rows(entity.index);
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

std::vector<PoolInfo> World::unknown_pools() const {
  std::vector<PoolInfo> found;
  for (const auto& pool : state_.pools.all()) {
    if (!pool->kept || pool->size() == 0 || detail::is_marks(pool->kept->info)) continue;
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
      ECSNAP_TRY_VALUE(value, pool.kept->decode(*pool.kept, *record, *pass));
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
