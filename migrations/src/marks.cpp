#include "ecsnap/migrations/detail/marks.hpp"

#include <algorithm>

namespace ecsnap::detail {
namespace {

// An empty pool for rows of `like`, under a number that is free.
Pool& add_twin(PoolSet& pools, const Pool& like) {
  const KeptData& kept = *like.kept;
  auto twin = static_cast<std::uint32_t>(pools.all().size());
  while (pools.find_kept({kept.info.id, kept.info.instance, like.resource()}, twin) != nullptr) ++twin;
  Pool& pool = pools.assure_kept(kept.info, twin);
  pool.references_unknown = like.references_unknown;
  pool.kept->limits = kept.limits;
  pool.kept->decoder = kept.decoder;
  pool.kept->past = kept.past;
  pool.kept->held = kept.held;
  for (const std::string_view key : kept.keys.keys()) pool.kept->keys.intern(key);
  return pool;
}

void note_missed(PoolSet& pools, Pool& pool, const MigrationInfo& migration, const auto& lacks) {
  if (std::ranges::none_of(pool.owners(), lacks)) return;
  if (std::ranges::all_of(pool.owners(), lacks)) return pool.kept->past.due.push_back(migration);
  Pool& behind = add_twin(pools, pool);
  behind.kept->past.due.push_back(migration);
  for (const std::uint32_t slot : pool.owners()) {
    if (!lacks(slot)) continue;
    Record copy = *static_cast<const Record*>(pool.find(slot));
    behind.put(slot, &copy);
  }
  pool.filter([&](std::uint32_t slot) { return !lacks(slot); });
}

bool are_marks_of(const Pool& pool, const MigrationInfo& migration) {
  const auto marked = pool.kept ? marked_migration(pool.kept->info) : std::nullopt;
  return marked && identity_of(*marked) == identity_of(migration);
}

}  // namespace

bool includes(const std::vector<MigrationInfo>& all, const MigrationInfo& wanted) noexcept {
  return std::ranges::any_of(all, [&](const MigrationInfo& one) { return identity_of(one) == identity_of(wanted); });
}

std::vector<bool> slots_lacking(const World& world, const MigrationInfo& migration) {
  const WorldState& state = state_of(world);
  std::vector<bool> lacking(state.entities.slot_count(), !includes(state.provenance.migrations, migration));
  for (const auto& pool : state.pools.all()) {
    if (!are_marks_of(*pool, migration) || marked_rows(pool->kept->info)) continue;
    for (const std::uint32_t slot : pool->owners()) lacking[slot] = pool->kept->info.id == due_marks;
  }
  return lacking;
}

std::vector<Pool*> pools_of(const PoolSet& pools, const ComponentRegistry& components, const PoolInfo& key) {
  const Component* component = table_of(components).find(key.id);
  std::vector<Pool*> found;
  for (const auto& pool : pools.all()) {
    if (pool->resource() != key.resource || (pool->kept ? pool->kept->info.instance : pool->instance()) != key.instance)
      continue;
    const bool same = component == nullptr ? pool->kept && pool->kept->info.id == key.id
                      : pool->kept         ? table_of(components).find(pool->kept->info.id) == component
                                           : pool->id() == component->type->id;
    if (same) found.push_back(pool.get());
  }
  return found;
}

void note_marked_rows(PoolSet& pools, const ComponentRegistry& components, const Pool& marks) {
  const auto rows = marked_rows(marks.kept->info);
  const auto migration = marked_migration(marks.kept->info);
  if (!rows || !migration) return;
  for (Pool* pool : pools_of(pools, components, *rows)) {
    if (pool->kept && !includes(pool->kept->past.due, *migration))
      note_missed(pools, *pool, *migration, [&](std::uint32_t slot) { return marks.find(slot) != nullptr; });
  }
}

void record_run(World& world, const ComponentRegistry& components, const MigrationInfo& migration) {
  WorldState& state = state_of(world);
  const bool had = includes(state.provenance.migrations, migration);
  const std::vector<bool> lacked = slots_lacking(world, migration);
  for (std::size_t i = 0, end = state.pools.all().size(); i < end; ++i) {
    Pool& pool = *state.pools.all()[i];
    if (are_marks_of(pool, migration)) {
      note_marked_rows(state.pools, components, pool);
      pool.truncate(0);
    }
    if (!pool.kept || table_of(components).find(pool.kept->info.id) == nullptr) continue;
    OwnPast& past = pool.kept->past;
    if (includes(past.due, migration) || includes(past.done, migration)) continue;
    if (!pool.resource()) {
      note_missed(state.pools, pool, migration, [&](std::uint32_t slot) -> bool { return lacked[slot]; });
    } else if (!had) {
      past.due.push_back(migration);
    }
  }
  if (!had) state.provenance.migrations.push_back(migration);
}

}  // namespace ecsnap::detail
