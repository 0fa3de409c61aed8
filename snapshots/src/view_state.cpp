#include "view_state.hpp"

#include <algorithm>

#include "snapshots/entity_reader.hpp"
#include "snapshots/staging_costs.hpp"

namespace ecsnap::detail {

ViewState::ViewState(std::shared_ptr<const IBlockStore> store, std::filesystem::path path, const ViewOptions& options)
    : store_(std::move(store)),
      path_(std::move(path)),
      options_(options),
      entries_(store_->places().size()),
      tables_(store_->catalogs().size()) {
  for (const Catalog& one : store_->catalogs()) sections_.emplace_back(section::first_pool + one.pools.size());
  sections_.emplace_back(store_->manifest().attachments.size());
  for (std::size_t position = 0; const BlockPlace& place : store_->places())
    sections_[place.world][place.section].push_back(position++);
}

std::optional<std::size_t> ViewState::block_with_row(std::uint32_t world, std::uint32_t section,
                                                     std::uint32_t row) const noexcept {
  const std::span<const std::size_t> blocks = blocks_of(world, section);
  const auto found = std::ranges::partition_point(blocks, [&](std::size_t position) {
    const BlockPlace& place = store_->places()[position];
    return place.first_row + place.rows <= row;
  });
  return found == blocks.end() ? std::nullopt : std::optional(*found);
}

Result<ViewState::Held> ViewState::block(std::size_t position, Lanes lanes) const {
  {
    const std::scoped_lock lock(cache_mutex_);
    const Entry& entry = entries_[position];
    if (entry.held && (lanes == Lanes::owners || entry.held->checked == Lanes::all)) {
      uses_.splice(uses_.begin(), uses_, entry.use);
      return entry.held;
    }
  }
  Result<Held> read = read_checked(store_, position, lanes, options_.limits);
  const BlockPlace& place = store_->places()[position];
  if (!read) return failure_in(place.world, place.section, read.error());
  keep(position, *read);
  return read;
}

void ViewState::keep(std::size_t position, const Held& held) const {
  const std::scoped_lock lock(cache_mutex_);
  Entry& entry = entries_[position];
  const bool read_before = std::exchange(entry.range, held->range).has_value();
  // One search passes through many blocks, and touching new memory for each costs more than decoding its owners.
  if ((held->checked == Lanes::owners && !read_before) || held->memory() > options_.cache_bytes) return;
  drop(position);
  while (cached_bytes_ + held->memory() > options_.cache_bytes) drop(uses_.back());
  entry.use = uses_.insert(uses_.begin(), position);
  entry.held = held;
  cached_bytes_ += held->memory();
}

void ViewState::drop(std::size_t position) const noexcept {
  Entry& entry = entries_[position];
  if (!entry.held) return;
  cached_bytes_ -= entry.held->memory();
  uses_.erase(entry.use);
  entry.held.reset();
}

bool ViewState::may_have_owner(std::size_t position, std::uint32_t owner) const {
  const std::scoped_lock lock(cache_mutex_);
  const OwnerRange range = entries_[position].range.value_or(OwnerRange());
  return range.lowest <= owner && owner <= range.highest;
}

Result<std::shared_ptr<const EntityTable>> ViewState::entities(std::uint32_t world) const {
  const std::scoped_lock lock(tables_mutex_);
  if (std::shared_ptr<const EntityTable> held = tables_[world].lock()) return held;
  last_table_.reset();
  ECSNAP_TRY_VALUE(table, read_entities(world));
  tables_[world] = table;
  last_table_ = table;
  return table;
}

Result<std::shared_ptr<const EntityTable>> ViewState::read_entities(std::uint32_t world) const {
  ECSNAP_TRY(Budget(options_.limits).charge(Cost::memory_bytes, entity_table_cost(catalog(world))));
  auto table = std::make_shared<EntityTable>();
  EntityReader reader;
  reader.begin(catalog(world), *table, false);
  Block block;
  for (const std::uint32_t part : {section::slot_table, section::live, section::free}) {
    for (const std::size_t position : blocks_of(world, part)) {
      const Result<void> taken = store_->read(position, Lanes::all, block).and_then([&] { return reader.put(block); });
      if (!taken) return failure_in(world, part, taken.error());
    }
  }
  const std::vector<WorldInfo>& worlds = store_->manifest().worlds;
  ECSNAP_TRY(in_world(reader.settle(), worlds[world].name, worlds.size()));
  return table;
}

tl::unexpected<Error> ViewState::failure_in(std::uint32_t world, std::uint32_t section, const Error& error) const {
  const Manifest& manifest = store_->manifest();
  if (world == manifest.worlds.size())
    return failure(error.within("attachment " + quote(manifest.attachments[section].name)));
  const Result<void> named = failure(error.within(catalog(world).name(section)));
  return failure(in_world(named, manifest.worlds[world].name, manifest.worlds.size()).error());
}

}  // namespace ecsnap::detail
