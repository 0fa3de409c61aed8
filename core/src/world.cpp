#include "ecsnap/core/world.hpp"

namespace ecsnap {

bool World::destroy(Entity entity) {
  if (!state_.entities.destroy(entity)) return false;
  for (const auto& pool : state_.pools.all())
    if (!pool->resource()) pool->erase(entity.index);
  return true;
}

void* World::put(Entity entity, const detail::ValueType& type, std::string_view instance, void* value) {
  return alive(entity) ? state_.pools.assure(type, instance, false).put(entity.index, value) : nullptr;
}

}  // namespace ecsnap
