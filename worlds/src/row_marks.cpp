#include "row_marks.hpp"

#include <algorithm>

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

struct MarksPool {
  Pool* pool;
  MigrationInfo migration;
  PoolInfo key;
};

std::vector<MarksPool> row_marks_in(const PoolSet& pools) {
  std::vector<MarksPool> found;
  for (const auto& pool : pools.all()) {
    if (!pool->kept || pool->size() == 0) continue;
    auto key = marked_rows(pool->kept->info);
    auto migration = key ? marked_migration(pool->kept->info) : std::nullopt;
    if (key && migration) found.push_back({pool.get(), std::move(*migration), std::move(*key)});
  }
  return found;
}

std::vector<std::uint32_t> slots_in(const Pool& pool, std::span<const std::uint32_t> slots) {
  std::vector<std::uint32_t> found;
  std::ranges::copy_if(slots, std::back_inserter(found),
                       [&](std::uint32_t slot) { return pool.find(slot) != nullptr; });
  return found;
}

std::uint64_t marks_cost(std::span<const std::uint32_t> slots, std::size_t value_size) {
  return Pool::memory_for(slots.size(), value_size, std::uint64_t{std::ranges::max(slots)} + 1);
}

}  // namespace

PoolInfo stored_identity(const Pool& pool, const ComponentRegistry& components) {
  if (pool.kept) return {pool.kept->info.id, pool.kept->info.instance, pool.resource()};
  return {std::string(components.id_of(pool.id())), pool.instance(), pool.resource()};
}

RowName row_name(const PoolInfo& key, std::uint32_t slot) { return {key.id, key.instance, key.resource, slot}; }

Result<void> RowMarks::charge_search(const PoolSet& pools, std::size_t rows) {
  return budget_.charge(Cost::work,
                        saturating_product(pools.all().size(), work_cost::pool_visit + std::uint64_t{rows}));
}

Result<void> RowMarks::mark(PoolSet& pools, const MigrationInfo& migration, const PoolInfo& key,
                            std::span<const std::uint32_t> slots) {
  if (slots.empty() || key.id.empty()) return {};
  const PoolInfo info = row_marks_for(migration, key);
  if (pools.find_kept(info.pool_key()) == nullptr) ECSNAP_TRY(budget_.charge(Cost::pools, 1));
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, marks_cost(slots, sizeof(Record)) + 2 * info.instance.size()));
  Pool& marks = pools.assure_kept(info);
  for (const std::uint32_t slot : slots) {
    Record one;
    marks.put(slot, &one);
  }
  return {};
}

Result<void> RowMarks::join(World& world, Layer& layer) {
  for (const auto& pool : layer.pools.all()) {
    if (pool->kept) continue;
    for (const MigrationInfo& migration : layer.past.due)
      ECSNAP_TRY(mark(state_of(world).pools, migration, stored_identity(*pool, components_), pool->owners()));
  }
  join_layer(world, layer);
  return {};
}

Result<void> RowMarks::gather(PoolSet& pools, std::vector<Layer>& layers,
                              const std::vector<MigrationInfo>& registered) {
  const std::vector<MarksPool> all = row_marks_in(pools);
  // In the order of the registry, so that rows which lack the same migrations have equal pasts.
  for (const MigrationInfo& migration : registered) {
    for (const MarksPool& marks : all) {
      if (identity_of(marks.migration) != identity_of(migration)) continue;
      ECSNAP_TRY(charge_search(pools, marks.pool->size()));
      note_marked_rows(pools, components_, *marks.pool);
      const auto take_from = [&](const PoolSet& home, OwnPast past) -> Result<void> {
        if (includes(past.due, migration)) return {};
        past.due.push_back(migration);
        ECSNAP_TRY(charge_search(home, marks.pool->size() + layers.size()));
        for (Pool* pool : pools_of(home, components_, marks.key)) {
          const std::vector<std::uint32_t> slots = slots_in(*pool, marks.pool->owners());
          if (pool->kept || slots.empty()) continue;
          ECSNAP_TRY(budget_.charge(Cost::memory_bytes, marks_cost(slots, pool->type().size())));
          const auto same = std::ranges::find(layers, past, &Layer::past);
          Pool& behind =
              assure_like((same != layers.end() ? *same : layers.emplace_back(Layer{past, {}})).pools, *pool);
          for (const std::uint32_t slot : slots) behind.put(slot, pool->find(slot));
          pool->filter([&](std::uint32_t slot) { return marks.pool->find(slot) == nullptr; });
        }
        return {};
      };
      for (std::size_t i = 0, end = layers.size(); i < end; ++i) ECSNAP_TRY(take_from(layers[i].pools, layers[i].past));
      ECSNAP_TRY(take_from(pools, {}));
      marks.pool->truncate(0);
    }
  }
  const auto is_empty = [](const auto& pool) { return pool->size() == 0; };
  std::erase_if(layers, [&](const Layer& layer) { return std::ranges::all_of(layer.pools.all(), is_empty); });
  return {};
}

Result<void> RowMarks::tidy(PoolSet& pools) {
  const std::vector<MarksPool> all = row_marks_in(pools);
  if (all.empty()) return {};
  for (const MarksPool& marks : all) {
    ECSNAP_TRY(charge_search(pools, marks.pool->size()));
    std::vector<const Pool*> named;
    for (const Pool* pool : pools_of(pools, components_, marks.key)) {
      if (const PoolInfo key = stored_identity(*pool, components_); key.id == marks.key.id) {
        named.push_back(pool);
      } else {
        ECSNAP_TRY(mark(pools, marks.migration, key, slots_in(*pool, marks.pool->owners())));
      }
    }
    marks.pool->filter([&](std::uint32_t slot) {
      return std::ranges::any_of(named, [&](const Pool* pool) { return pool->find(slot) != nullptr; });
    });
  }
  pools.erase_if([](const Pool& pool) { return pool.kept && pool.size() == 0 && is_marks(pool.kept->info); });
  return {};
}

Result<RowMarks::Debts> RowMarks::debts(const PoolSet& marks, const PoolSet& seen) {
  Debts found;
  for (const MarksPool& one : row_marks_in(marks)) {
    ECSNAP_TRY(charge_search(seen, one.pool->size()));
    for (const Pool* pool : pools_of(seen, components_, one.key))
      found.pools.push_back({one.migration, one.key, slots_in(*pool, one.pool->owners())});
  }
  // A migration can read the rows of a deleted type.
  for (const auto& pool : seen.all()) {
    if (!pool->kept || pool->kept->held) continue;
    for (const MigrationInfo& migration : pool->kept->past.due) {
      ECSNAP_TRY(budget_.charge(Cost::memory_bytes, 4 * std::uint64_t{pool->size()}));
      found.pools.push_back(
          {migration, stored_identity(*pool, components_), {pool->owners().begin(), pool->owners().end()}});
    }
  }
  for (const Debts::OfPool& debt : found.pools) {
    ECSNAP_TRY(charge_search(seen, debt.slots.size()));
    for (const auto& pool : seen.all()) {
      if (pool->kept || pool->resource() != debt.key.resource) continue;
      const PoolInfo key = stored_identity(*pool, components_);
      const std::vector<std::uint32_t> slots = slots_in(*pool, debt.slots);
      ECSNAP_TRY(
          budget_.charge(Cost::work, slots.size() * (work_cost::named_row + key.id.size() + key.instance.size())));
      for (const std::uint32_t slot : slots) found.neighbours.insert(row_name(key, slot));
    }
  }
  return found;
}

Result<void> RowMarks::pass_on(const Debts& debts, PoolSet& marks, const PoolSet& seen, bool alone) {
  for (const Debts::OfPool& debt : debts.pools) {
    ECSNAP_TRY(charge_search(seen, debt.slots.size()));
    std::vector<std::uint32_t> slots = debt.slots;
    // A mark ends with its entity, whose slot may have been used again.
    const PoolInfo info = row_marks_for(debt.migration, debt.key);
    if (const Pool* own = marks.find_kept(info.pool_key())) slots = slots_in(*own, slots);
    for (const Pool* pool : alone ? std::vector<Pool*>() : pools_of(seen, components_, debt.key))
      std::erase_if(slots, [&](std::uint32_t slot) { return pool->find(slot) != nullptr; });
    for (std::size_t i = 0, end = seen.all().size(); i < end; ++i) {
      const Pool& pool = *seen.all()[i];
      if (pool.kept || pool.resource() != debt.key.resource) continue;
      const PoolInfo key = stored_identity(pool, components_);
      std::vector<std::uint32_t> made = slots_in(pool, slots);
      std::erase_if(made, [&](std::uint32_t slot) { return debts.neighbours.contains(row_name(key, slot)); });
      ECSNAP_TRY(mark(marks, debt.migration, key, made));
    }
  }
  return {};
}

}  // namespace ecsnap::detail
