#include "ecsnap/core/adapter.hpp"

namespace ecsnap::detail {

Result<void> WorldAdapter::pools(const ComponentRegistry& /*components*/, std::vector<PoolView>& out) {
  for (const auto& owned : state_of(*world_).pools.all()) {
    const Pool* pool = owned.get();
    if (pool->size() == 0 && pool->holes.empty()) continue;
    out.push_back({
        .type = pool->id(),
        .size = pool->size(),
        .rows =
            [pool](std::size_t first) {
              return RowSpan{pool->owners().subspan(first), pool->at(first), true};
            },
        .instance = pool->kept ? pool->kept->info.instance : pool->instance(),
        .resource = pool->resource(),
        .holes = pool->holes,
        .kept = pool->kept.get(),
    });
  }
  return {};
}

Result<void> WorldAdapter::commit(World& staged, const Commit& how) {
  WorldState& live = state_of(*world_);
  WorldState& next = state_of(staged);
  next.pools.reserve(live.pools.all().size());  // The last step that can fail.

  live.pools.offer([&](std::unique_ptr<Pool>& pool) {
    Pool* arriving = next.pools.find(pool->id(), pool->instance(), pool->resource());
    const Component* component = table_of(how.components).find(pool->id());
    const bool transient = component != nullptr && component->transient;
    if (pool->borrowed()) {
      if (arriving != nullptr && arriving->size() != 0) pool->put(0, arriving->at(0));
    } else if (!transient || (!pool->resource() && how.mode == Commit::Mode::load)) {
      return;
    } else if (!pool->resource()) {
      pool->filter([&](std::uint32_t index) { return next.entities.alive(live.entities.at(index)); });
    }
    if (arriving != nullptr)
      next.pools.offer([&](std::unique_ptr<Pool>& one) {
        if (one.get() == arriving) one.reset();
      });
    next.pools.insert(std::move(pool));
  });
  std::swap(live, next);
  return {};
}

}  // namespace ecsnap::detail
