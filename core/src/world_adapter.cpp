#include "ecsnap/core/adapter.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// Whether a pool of the live world outlasts a load or a restore.
bool stays(const Pool& pool, const Commit& how) {
  if (how.unloaded != nullptr && table_of(*how.unloaded).find(pool.id()) != nullptr) return false;
  if (pool.borrowed()) return true;
  return table_of(how.components).is_transient(pool.id()) && (pool.resource() || how.keeps_transients());
}

// Whether the live world's own pool is changed row by row.
bool is_edited(const Pool& pool, const Commit& how) {
  return how.in_place != nullptr && !pool.kept &&
         how.in_place->find({pool.id(), pool.instance(), pool.resource()}) != nullptr;
}

void edit_pool(Pool& pool, const PoolChange& change, const InPlace& changes, const Pool* arriving, void* spare) {
  for (const Entity entity : pool.resource() ? std::span<const Entity>() : changes.destroyed) pool.erase(entity.index);
  for (const std::uint32_t slot : change.removed) pool.erase(slot);
  for (const std::uint32_t slot : change.differing) pool.put(slot, arriving->find(slot));
  pool.arrange(change.owners, spare);
}

// Listing a slot as free takes memory. Without that the slot is retired, so that the entity goes all the same.
Result<void> destroy_or_retire(World& world, Entity entity) {
  Result<void> destroyed = guarded([&]() -> Result<void> {
    world.destroy(entity);
    return {};
  });
  if (destroyed || destroyed.error().code != ErrorCode::out_of_memory) return destroyed;
  world.remove_all(entity);
  state_of(world).entities.retire(entity);
  return {};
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

Result<void> WorldAdapter::pools_by_entity(const ComponentRegistry& /*components*/, std::vector<PoolView>& out) {
  for (const auto& pool : state_of(*world_).pools.all()) {
    if (pool->size() == 0) continue;
    out.emplace_back(view_of(*pool)).find = [world = world_, &own = *pool](Entity entity) -> std::optional<FoundRow> {
      const std::uint32_t row = own.row_of(entity.index);
      if (row == Pool::absent || !world->alive(entity)) return std::nullopt;
      return FoundRow{row, own.at(row)};
    };
  }
  return {};
}

PoolNews WorldAdapter::news_of(const ComponentRegistry& /*components*/, TypeId type, std::vector<Entity>& changed) {
  WorldState& live = state_of(*world_);
  const Pool* pool = live.pools.find(type, {}, false);
  const std::uint64_t told = std::exchange(live.told_revision, pool == nullptr ? 0 : pool->revision());
  if (pool == nullptr) return PoolNews::listed;
  const std::optional<std::span<const std::uint32_t>> slots = pool->changes_since(told);
  if (!slots) return PoolNews::any;
  for (const std::uint32_t slot : *slots)
    if (live.entities.occupied(slot)) changed.push_back(live.entities.at(slot));
  return PoolNews::listed;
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
  if (how.operation == Operation::merge) return append(state_of(staged), how);
  ECSNAP_TRY(how.in_place != nullptr ? edit_in_place(state_of(staged), how) : update_staying(state_of(staged), how));
  replace(state_of(staged), how);
  return {};
}

// All the memory comes first, so that only a move or an assignment of the user's can fail once a row has changed.
Result<void> WorldAdapter::edit_in_place(WorldState& next, const Commit& how) {
  WorldState& live = state_of(*world_);
  struct Edit {
    Pool* pool;
    const PoolChange* change;
    std::vector<std::uint32_t> holes;
    Allocation spare;
  };
  std::vector<Edit> edits;
  for (const PoolChange& change : how.in_place->pools) {
    const auto& [type, instance, resource] = change.pool;
    Pool* const pool = live.pools.find(type, instance, resource);
    if (pool == nullptr) continue;
    edits.push_back(
        {pool, &change, {change.holes.begin(), change.holes.end()}, Allocation(type.size(), type.alignment())});
    if (!pool->borrowed()) pool->make_room(change.owners.size(), change.differing);
  }
  next.pins.add(live.pins);
  ECSNAP_TRY(update_staying(next, how));
  const Result<void> done = guarded([&]() -> Result<void> {
    for (Edit& edit : edits) {
      const auto& [type, instance, resource] = edit.change->pool;
      edit_pool(*edit.pool, *edit.change, *how.in_place, next.pools.find(type, instance, resource), edit.spare.data());
      edit.pool->holes.swap(edit.holes);
    }
    return {};
  });
  if (done) return {};
  // The world keeps its entities, so the rows of those that were to be created go again.
  for (const Edit& edit : edits) {
    (void)guarded([&]() -> Result<void> {
      if (!edit.pool->resource()) edit.pool->filter([&](std::uint32_t slot) { return live.entities.occupied(slot); });
      return {};
    });
  }
  return fail_late(ErrorCode::changed, "the world is valid, but has changed", done.error());
}

// The one part of a whole load that assigns to live values, and so can throw.
Result<void> WorldAdapter::update_staying(WorldState& next, const Commit& how) {
  WorldState& live = state_of(*world_);
  bool changed = false;
  for (const bool resources : {true, false}) {
    for (const auto& pool : live.pools.all()) {
      if (pool->resource() != resources || !stays(*pool, how) || is_edited(*pool, how)) continue;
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
    if (!stays(*pool, how) && !is_edited(*pool, how)) return;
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

// New rows come first, since they can be taken back.
Result<void> WorldAdapter::append(WorldState& added, const Commit& how) {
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
  std::vector<std::tuple<Pool*, std::uint32_t, void*>> replacements;
  for (const auto& from : added.pools.all()) {
    if (from->size() == 0) continue;
    Pool& to = assure_like(live.pools, *from);
    befores.push_back({&to, to.size(), to.holes});
    if (how.edits == nullptr) to.reserve(to.size() + from->size());
    for (std::size_t row = 0; row < from->size(); ++row) {
      const std::uint32_t slot = from->resource() ? 0 : how.targets[from->owners()[row]].index;
      if (how.edits != nullptr && to.find(slot) != nullptr) {
        replacements.emplace_back(&to, slot, from->at(row));
      } else {
        to.put(slot, from->at(row));
      }
    }
  }
  undo.dismiss();
  const std::size_t created = how.edits != nullptr ? how.edits->created.size() : added.entities.live().size();
  for (std::size_t i = 0; i < created; ++i) live.entities.create();
  live.entities.add_retired(how.retired);
  if (how.edits == nullptr) return {};

  const Result<void> edited = guarded([&]() -> Result<void> {
    for (const auto& [pool, slot, value] : replacements) pool->put(slot, value);
    for (const auto& [from, entity] : how.edits->removed) {
      Pool* const pool = live.pools.find(from.type, from.instance, from.resource);
      if (pool != nullptr && !pool->borrowed()) pool->erase(from.resource ? 0 : entity.index);
    }
    for (const Entity entity : how.edits->destroyed) ECSNAP_TRY(destroy_or_retire(*world_, entity));
    return {};
  });
  return edited ? edited : fail_late(ErrorCode::changed, "the world is valid, but has changed", edited.error());
}

}  // namespace ecsnap::detail
