#include "snapshots/hasher.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/past_pools.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {
namespace {

// Marks are a part of the record of migrations, on which the hash does not depend.
bool counts_in_hash(const PoolInfo& pool) { return pool.rows != 0 && !is_marks(pool); }

}  // namespace

void Hasher::Section::close(Bytes& out) {
  Bytes key_lane;
  for (const std::string_view key : key_table.keys()) put_text(key_lane, key);
  keys.add(key_lane);
  key_table.clear();
  detail::put(out, std::exchange(rows, 0));
  for (Checksummer* lane : {&owners, &keys, &shape, &fixed, &side}) {
    detail::put(out, lane->value());
    lane->reset();
  }
}

Result<void> Hasher::begin(const Manifest& manifest) {
  manifest_ = &manifest;
  if (manifest.worlds.empty()) return fail(ErrorCode::not_found, "it holds no world");
  if (only_ && std::ranges::count(manifest.worlds, *only_, &WorldInfo::name) == 0)
    return fail(ErrorCode::not_found, "it has no world ", quote(*only_));
  return {};
}

Result<void> Hasher::begin_world(const Catalog& catalog) {
  end_world();
  catalog_ = wants(catalog.world, section::slot_table) ? &catalog : nullptr;
  return {};
}

bool Hasher::wants(std::uint32_t world, std::uint32_t section_number) const {
  return world < manifest_->worlds.size() && section_number != section::live &&
         (!only_ || manifest_->worlds[world].name == *only_);
}

Result<void> Hasher::put(Block& block) {
  if (!wants(block.place.world, block.place.section)) return {};
  const PoolInfo* pool = catalog_->pool(block.place.section);
  if (pool != nullptr && !counts_in_hash(*pool)) return {};
  const bool shared = block.place.section == section::shared;
  if (!shared) advance_to(block.place.section);
  Section& into = shared ? shared_ : current_;
  into.rows += block.place.rows;
  const Lane* shape = &block.shape();
  if (block.keys().size() != 0) {
    // Keys are numbered within a block, and the hash numbers them within the section, with no hints.
    const Schema schema = pool != nullptr ? pool->schema : keyed_schema();
    row_.begin({});
    row_.keys = &into.key_table;
    Scanner scanner(schema, in_);
    bool whole = in_.begin(block, schema.layout().fixed_size);
    for (std::uint32_t row = 0; whole && row < block.place.rows; ++row) whole = scanner.copy_row(row_);
    if (!whole || !in_.end()) return failure(in_.take_error());
    shape = &row_.block.shape();
  }
  into.owners.add(block.owners().view());
  into.shape.add(shape->view());
  into.fixed.add(block.fixed().view());
  into.side.add(block.side().view());
  return {};
}

void Hasher::advance_to(std::uint32_t section_number) {
  for (; section_ < section_number; ++section_) {
    const PoolInfo* pool = catalog_->pool(section_);
    if (section_ == section::live || section_ == section::shared || (pool != nullptr && !counts_in_hash(*pool)))
      continue;
    if (pool != nullptr) {
      detail::put<std::uint8_t>(world_, pool->resource ? 1 : 0);
      put_text(world_, pool->id);
      put_text(world_, pool->instance);
    }
    current_.close(world_);
  }
}

void Hasher::end_world() {
  if (catalog_ == nullptr) return;
  advance_to(section::first_pool + static_cast<std::uint32_t>(catalog_->pools.size()));
  shared_.close(world_);
  worlds_[manifest_->worlds[catalog_->world].name] = checksum(world_);
  world_.clear();
  section_ = 0;
}

Result<void> Hasher::finish() {
  end_world();
  for (const auto& [name, hash] : worlds_) {
    put_text(world_, name);
    detail::put(world_, hash);
  }
  value_ = worlds_.size() == 1 ? worlds_.begin()->second : checksum(world_);
  return {};
}

}  // namespace ecsnap::detail
