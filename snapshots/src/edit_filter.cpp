#include "edit_filter.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "snapshots/block_cuts.hpp"
#include "snapshots/view_source.hpp"

namespace ecsnap::detail {
namespace {

Result<void> append_row(const ValueView& row, ValueWriter& out) {
  const ValueBytes bytes = ValueAccess::extent(row);
  ValueReader in(out.around());
  in.fixed = Cursor(bytes.fixed);
  in.shape = Cursor(bytes.shape);
  in.side = Cursor(bytes.side);
  in.keys = bytes.keys;
  if (Scanner(row.schema(), in).copy_row(out)) return {};
  return failure(in.take_error());
}

const EditedPool* edits_of(const EditedWorld& world, const PoolInfo& pool) {
  const auto found = world.pools.find(pool.pool_key());
  return found == world.pools.end() ? nullptr : found->second.get();
}

std::optional<std::size_t> stored_row(const EditedPool& pool, std::uint32_t owner) {
  if (!pool.info.resource) return pool.stored.row_of(owner);
  return pool.stored.size() == 0 ? std::nullopt : std::optional<std::size_t>(0);
}

}  // namespace

bool EditedPool::keeps_row(std::uint32_t owner) const { return stored_row(*this, owner) && !removed.contains(owner); }

std::optional<ValueView> EditedPool::find(std::uint32_t owner) const {
  if (const auto edit = values.find(owner); edit != values.end()) return edit->second.view();
  const std::optional<std::size_t> row = removed.contains(owner) ? std::nullopt : stored_row(*this, owner);
  return row ? std::optional(stored.value(*row)) : std::nullopt;
}

void EditedPool::put(std::uint32_t owner, StoredValue value) {
  const bool is_new = !find(owner);
  if (is_new && added.size() == added.capacity()) added.reserve(2 * added.size() + 1);
  values.insert_or_assign(owner, std::move(value));
  if (is_new) added.push_back(owner);
}

void EditedPool::remove(std::uint32_t owner) {
  if (keeps_row(owner)) {
    removed.insert(owner);
  } else if (values.contains(owner)) {
    std::erase(added, owner);
  }
  values.erase(owner);
}

Result<void> EditFilter::begin(const Manifest& manifest) {
  manifest_ = manifest;
  for (const auto& [number, world] : edits_) manifest_.worlds[number].entities = world.entities->live().size();
  return next().begin(manifest_);
}

Result<void> EditFilter::begin_world(const Catalog& catalog) {
  ECSNAP_TRY(end_pools_before(SIZE_MAX));
  const auto edited = edits_.find(catalog.world);
  world_ = edited == edits_.end() ? nullptr : &edited->second;
  if (world_ == nullptr) return next().begin_world(catalog);
  stored_ = &catalog;
  pool_ = 0;
  objects_sent_ = false;
  Catalog& own = catalogs_.emplace_back(catalog);
  edit_catalog(own);
  return world_->changed_entities ? send_entities(own) : next().begin_world(own);
}

void EditFilter::edit_catalog(Catalog& catalog) const {
  for (const auto& [key, pool] : world_->pools) {
    if (pool->removed.empty() && pool->added.empty()) continue;
    auto place = std::ranges::lower_bound(catalog.pools, key, {}, &PoolInfo::pool_key);
    if (place == catalog.pools.end() || place->pool_key() != key) place = catalog.pools.insert(place, pool->info);
    place->rows = static_cast<std::uint32_t>(pool->stored.size() - pool->removed.size() + pool->added.size());
    place->holes.clear();
    if (place->rows == 0) catalog.pools.erase(place);
  }
}

// Removing an entity has moved the last into its place, and the order is to stay.
Result<void> EditFilter::send_entities(Catalog& catalog) {
  const EntityTable& changed = *world_->entities;
  EntityTable::Parts parts;
  parts.generations.append(changed.generations());
  parts.free.append(changed.free_slots());
  parts.unused = changed.unused();
  for (const auto slots : {world_->stored_entities->live(), std::span<const std::uint32_t>(world_->created)})
    for (const std::uint32_t slot : slots)
      if (changed.occupied(slot)) parts.live.push_back(slot);
  EntityTable& table = tables_.emplace_back();
  ECSNAP_TRY(table.assign(std::move(parts)));
  count_entities(table, catalog);
  ECSNAP_TRY(next().begin_world(catalog));
  Block block;
  return send_entity_blocks(table, catalog, block, next());
}

Result<void> EditFilter::put(Block& block) {
  if (world_ != nullptr && block.place.world != stored_->world) {
    ECSNAP_TRY(end_pools_before(SIZE_MAX));
    world_ = nullptr;
  }
  const std::uint32_t number = block.place.section;
  if (world_ == nullptr) return next().put(block);
  if (number < section::shared) return world_->changed_entities ? Result<void>() : next().put(block);
  if (number == section::shared) return world_->repointed ? Result<void>() : next().put(block);

  const PoolInfo& info = *stored_->pool(number);
  const std::vector<PoolInfo>& pools = catalogs_.back().pools;
  const auto place = std::ranges::lower_bound(pools, info.pool_key(), {}, &PoolInfo::pool_key);
  if (place == pools.end() || place->pool_key() != info.pool_key()) return {};
  ECSNAP_TRY(end_pools_before(static_cast<std::size_t>(place - pools.begin())));
  const EditedPool* pool = edits_of(*world_, info);
  return pool == nullptr ? send_rows(block) : send_edited(block, *pool);
}

Result<void> EditFilter::finish() {
  ECSNAP_TRY(end_pools_before(SIZE_MAX));
  return next().finish();
}

Result<void> EditFilter::end_pools_before(std::size_t end) {
  if (world_ == nullptr) return {};
  if (world_->repointed && !std::exchange(objects_sent_, true)) ECSNAP_TRY(send_shared_objects(*world_->repointed));
  const std::vector<PoolInfo>& pools = catalogs_.back().pools;
  for (; pool_ < std::min(end, pools.size()); ++pool_) {
    if (const EditedPool* pool = edits_of(*world_, pools[pool_])) ECSNAP_TRY(send_added(*pool));
    rows_sent_ = 0;
  }
  return {};
}

Result<void> EditFilter::send_shared_objects(const IndexedPool& objects) {
  Block block;
  for (const BatchView& batch : objects.batches()) {
    const Block& stored = block_of(batch);
    block.reset(stored.place);
    block.hinted = stored.hinted;
    for (std::size_t i = 0; i < Block::lane_count; ++i) block.lanes[i].lend(stored.lanes[i].view());
    ECSNAP_TRY(next().put(block));
  }
  return {};
}

Result<void> EditFilter::send_rows(Block& block) {
  block.place.section = section::first_pool + static_cast<std::uint32_t>(pool_);
  block.place.first_row = rows_sent_;
  rows_sent_ += block.place.rows;
  return block.place.rows == 0 ? Result<void>() : next().put(block);
}

// Every row is copied by its schema, so that the keys come in the order of their first use, as in any save.
Result<void> EditFilter::send_edited(Block& block, const EditedPool& pool) {
  constexpr std::uint32_t of_resource[] = {0};
  const std::span<const std::uint32_t> owners =
      pool.info.resource ? of_resource : pool.stored.owners().subspan(block.place.first_row, block.place.rows);
  const auto is_edited = [&](std::uint32_t owner) {
    return pool.values.contains(owner) || pool.removed.contains(owner);
  };
  if (std::ranges::none_of(owners, is_edited)) return send_rows(block);

  const Schema& schema = pool.info.schema;
  // The editor has read this block within the limits, and has checked each new row.
  Budget unlimited(no_limits);
  ValueReader in({unlimited});
  ValueWriter out({unlimited});
  if (!in.begin(block, schema.layout().fixed_size)) return failure(in.take_error());
  out.begin({block.place.world, block.place.section, 0, 0});
  Scanner scanner(schema, in);
  for (const std::uint32_t owner : owners) {
    const bool passed =
        is_edited(owner) ? scanner.skip(0, in.fixed.take(schema.layout().fixed_size).data()) : scanner.copy_row(out);
    if (!passed) return failure(in.take_error());
    if (pool.removed.contains(owner)) continue;
    if (is_edited(owner)) ECSNAP_TRY(append_row(pool.values.at(owner).view(), out));
    if (!pool.info.resource) detail::put(out.block.owners().own(), owner);
    ++out.block.place.rows;
  }
  return send_rows(out.end());
}

Result<void> EditFilter::send_added(const EditedPool& pool) {
  Budget unlimited(no_limits);
  ValueWriter out({unlimited});
  for (auto owner = pool.added.begin(); owner != pool.added.end();) {
    out.begin({stored_->world, section::first_pool, 0, 0});
    std::size_t size = 0;
    for (;
         owner != pool.added.end() && out.block.place.rows < most_rows_in_block(pool.info.schema) && size < block_bytes;
         ++owner) {
      ECSNAP_TRY(append_row(pool.values.at(*owner).view(), out));
      if (!pool.info.resource) detail::put(out.block.owners().own(), *owner);
      ++out.block.place.rows;
      size = out.shape.size() + out.side.size();
    }
    ECSNAP_TRY(send_rows(out.end()));
  }
  return {};
}

}  // namespace ecsnap::detail
