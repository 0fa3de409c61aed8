#include "worlds/layers.hpp"

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

void move_rows(const Pool& from, PoolSet& pools, bool replace) {
  if (from.size() == 0) return;
  Pool& to = assure_like(pools, from);
  to.references_unknown |= from.references_unknown;
  for (std::size_t row = 0; row < from.size(); ++row)
    if (replace || to.find(from.owners()[row]) == nullptr) to.put(from.owners()[row], from.at(row));
}

}  // namespace

void join_layer(World& world, Layer& layer) {
  PoolSet& pools = state_of(world).pools;
  for (const auto& pool : layer.pools.all()) move_rows(*pool, pools, !layer.past.done.empty());
  layer.pools = {};
}

void join_plain_layers(World& world, std::vector<Layer>& layers) {
  for (Layer& layer : layers)
    if (layer.past.empty()) join_layer(world, layer);
  std::erase_if(layers, [](const Layer& layer) { return layer.past.empty(); });
}

Result<WorldPart> WorldPart::of(World& whole, std::vector<bool> shown) {
  WorldPart part(whole, std::move(shown));
  const EntityTable& entities = whole.entities();
  EntityTable::Parts parts;
  parts.generations.assign(entities.generations());
  parts.free.assign(entities.free_slots());
  parts.unused = entities.unused();
  for (const std::uint32_t slot : entities.live())
    if (part.shows(slot)) parts.live.push_back(slot);
  ECSNAP_TRY(state_of(part.world).entities.assign(std::move(parts)));
  return part;
}

// The values that were moved from stay behind, and hold the places.
void WorldPart::take_rows(bool with_resources) {
  took_rows_ = true;
  took_resources_ = with_resources;
  for (const auto& pool : state_of(*whole_).pools.all()) {
    Pool* taken = nullptr;
    for (std::size_t row = 0; row < pool->size(); ++row) {
      const std::uint32_t slot = pool->owners()[row];
      if (pool->resource() ? !with_resources : !shows(slot)) continue;
      if (taken == nullptr) taken = &assure_like(state_of(world).pools, *pool);
      taken->put(slot, pool->at(row));
    }
  }
}

Result<void> WorldPart::give_back() {
  ECSNAP_TRY(give_back_entities());
  if (!took_rows_) return {};
  PoolSet& own = state_of(world).pools;
  PoolSet& pools = state_of(*whole_).pools;
  for (const auto& pool : pools.all()) {
    const Pool* now = own.find(pool->id(), pool->instance(), pool->resource());
    pool->filter([&](std::uint32_t slot) {
      const bool taken = pool->resource() ? took_resources_ : shows(slot);
      return !taken || (now != nullptr && now->find(slot) != nullptr);
    });
  }
  for (const auto& pool : own.all()) move_rows(*pool, pools, !pool->resource() || took_resources_);
  own = {};
  return {};
}

Result<void> WorldPart::give_back_entities() {
  WorldState& whole = state_of(*whole_);
  const EntityTable& own = world.entities();
  if (own.slot_count() < whole.entities.slot_count())
    return fail(ErrorCode::migration, "it cleared the world, which has entities that have had it already");
  const auto survives = [&](std::uint32_t slot) { return !shows(slot) || own.alive(whole.entities.at(slot)); };
  EntityTable::Parts parts;
  parts.generations.assign(own.generations());
  parts.free.assign(own.free_slots());
  parts.unused = own.unused();
  for (const std::uint32_t slot : whole.entities.live())
    if (survives(slot)) parts.live.push_back(slot);
  for (const std::uint32_t slot : own.live())
    if (!whole.entities.alive(own.at(slot))) parts.live.push_back(slot);
  for (const auto& pool : whole.pools.all())
    if (!pool->resource()) pool->filter(survives);
  return whole.entities.assign(std::move(parts));
}

}  // namespace ecsnap::detail
