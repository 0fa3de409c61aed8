#include "ecsnap/core/adapter.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// Whether a pool of the live world outlasts a load or a restore.
bool stays(const Pool& pool, const Commit& how) {
  if (how.unloaded != nullptr && table_of(*how.unloaded).find(pool.id()) != nullptr) return false;
  if (pool.borrowed()) return true;
  return table_of(how.components).is_transient(pool.id()) && (pool.resource() || how.operation != Operation::load);
}

}  // namespace

bool same_layout(const PoolInfo& a, const PoolInfo& b) {
  return a.version == b.version &&
         (a.schema == b.schema || a.schema.without_hints() == b.schema || a.schema == b.schema.without_hints());
}

Pool& assure_like(PoolSet& pools, const Pool& like) {
  if (!like.kept) return pools.assure(like.type(), like.instance(), like.resource());
  Pool& pool = pools.assure_kept(like.kept->info, like.kept->twin);
  pool.kept->past = like.kept->past;
  pool.kept->held = like.kept->held;
  pool.kept->limits = like.kept->limits;
  pool.kept->decoder = like.kept->decoder;
  pool.kept->info.references_unknown |= like.kept->info.references_unknown;
  pool.references_unknown |= like.references_unknown;
  // The keys of `like` start with those that the pool had when it was staged, so both number them alike.
  for (const std::string_view key : like.kept->keys.keys()) pool.kept->keys.intern(key);
  return pool;
}

PoolView view_of(const Pool& pool) {
  return {
      .type = pool.id(),
      .size = pool.size(),
      .rows =
          [&pool](std::size_t first) {
            return RowSpan{pool.owners().subspan(first), pool.at(first), true, true};
          },
      .instance = pool.kept ? pool.kept->info.instance : pool.instance(),
      .resource = pool.resource(),
      .holes = pool.holes,
      .kept = pool.kept.get(),
  };
}

Result<void> WorldAdapter::pools(const ComponentRegistry& /*components*/, std::vector<PoolView>& out) {
  for (const auto& pool : state_of(*world_).pools.all())
    if (pool->size() != 0 || !pool->holes.empty()) out.push_back(view_of(*pool));
  return {};
}

void* WorldAdapter::find(const ComponentRegistry& /*components*/, const PoolRef& key, Entity entity) {
  const Pool* pool = state_of(*world_).pools.find(key.type, key.instance, key.resource);
  if (pool == nullptr || !(key.resource || world_->alive(entity))) return nullptr;
  return pool->find(key.resource ? 0 : entity.index);
}

Result<void> WorldAdapter::prepare(World& staged, const Commit& how) {
  WorldState& live = state_of(*world_);
  if (how.operation == Operation::merge) {
    live.entities.reserve(staged.size(), how.retired);
    live.pins.add(state_of(staged).pins);
  } else {
    state_of(staged).pools.reserve(live.pools.all().size());
  }
  return {};
}

Result<void> WorldAdapter::commit(World& staged, const Commit& how) {
  ECSNAP_TRY(prepare(staged, how));  // Again, since a hook may have added pools.
  if (how.operation == Operation::merge) {
    append(state_of(staged), how);
    return {};
  }
  ECSNAP_TRY(update_staying(state_of(staged), how));
  replace(state_of(staged), how);
  return {};
}

// The one part of a load that assigns to live values, and so can throw.
Result<void> WorldAdapter::update_staying(WorldState& next, const Commit& how) {
  WorldState& live = state_of(*world_);
  bool changed = false;
  for (const bool resources : {true, false}) {
    for (const auto& pool : live.pools.all()) {
      if (pool->resource() != resources || !stays(*pool, how)) continue;
      const Result<void> done = guarded([&]() -> Result<void> {
        if (!resources) {
          changed = true;
          pool->filter([&](std::uint32_t index) { return next.entities.alive(live.entities.at(index)); });
        } else if (const Pool* arriving = next.pools.find(pool->id(), pool->instance(), true);
                   pool->borrowed() && arriving != nullptr && arriving->size() != 0) {
          pool->put(0, arriving->at(0));
          changed = true;
        }
        return {};
      });
      if (done) continue;
      const char* step = resources ? "assigning to a bound resource" : "moving a transient component";
      Result<void> named =
          guarded([&]() -> Result<void> { return failure(done.error().within(step).within(pool->id().name())); });
      if (changed) return fail_late(ErrorCode::changed, "the world is valid, but has changed", named.error());
      return named;
    }
  }
  return {};
}

void WorldAdapter::replace(WorldState& next, const Commit& how) {
  WorldState& live = state_of(*world_);
  live.pools.offer([&](std::unique_ptr<Pool>& pool) {
    if (!stays(*pool, how)) return;
    Pool* arriving = next.pools.find(pool->id(), pool->instance(), pool->resource());
    if (arriving == nullptr) {
      next.pools.insert(std::move(pool));
      return;
    }
    // The arriving pool stays behind with the old state, whose memory the next restore may use.
    next.pools.offer([&](std::unique_ptr<Pool>& one) {
      if (one.get() == arriving) one.swap(pool);
    });
  });
  live.swap(next);
}

void WorldAdapter::append(WorldState& added, const Commit& how) {
  WorldState& live = state_of(*world_);
  struct Before {
    Pool* pool;
    std::size_t rows;
    std::vector<std::uint32_t> holes;
  };
  std::vector<Before> befores;
  ScopeExit undo([&] {
    for (Before& before : befores) {
      before.pool->truncate(before.rows);
      before.pool->holes = std::move(before.holes);
    }
  });
  for (const auto& from : added.pools.all()) {
    if (from->size() == 0) continue;
    Pool& to = assure_like(live.pools, *from);
    befores.push_back({&to, to.size(), to.holes});
    to.reserve(to.size() + from->size());
    for (std::size_t row = 0; row < from->size(); ++row) to.put(how.targets[from->owners()[row]].index, from->at(row));
  }
  undo.dismiss();
  for (std::size_t i = 0; i < added.entities.live().size(); ++i) live.entities.create();
  live.entities.add_retired(how.retired);
}

}  // namespace ecsnap::detail
