#include "stager.hpp"

#include <algorithm>

#include "costs.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"

namespace ecsnap::detail {
namespace {

tl::unexpected<Error> wrong_lanes() { return fail(ErrorCode::corrupt, "its lanes do not have the sizes of its rows"); }

void append_numbers(Buffer<std::uint32_t>& numbers, ByteSpan bytes) {
  copy_numbers(reinterpret_cast<std::byte*>(numbers.extend(bytes.size() / 4)), bytes.data(), bytes.size(), 4);
}

}  // namespace

Stager::Stager(const ComponentRegistry& components, const LoadOptions& options, Budget& budget) noexcept
    : components_(table_of(components)), budget_(budget), in_({budget, &components_, options.context}) {}

Result<void> Stager::begin(const Manifest& manifest) {
  manifest_ = &manifest;
  result.metadata = manifest.metadata;
  return {};
}

Result<void> Stager::begin_world(const Catalog& catalog) {
  ECSNAP_TRY(settle_entities());
  catalog_ = &catalog;
  Provenance& provenance = state_of(worlds.emplace_back()).provenance;
  provenance.loaded = true;
  provenance.migrations = manifest_->worlds[catalog.world].migrations;

  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, entity_table_cost(catalog)));
  EntityTable::Parts& parts = parts_.emplace();
  parts.generations.reserve(catalog.slots);
  parts.live.reserve(catalog.live);
  parts.free.reserve(catalog.free);
  parts.unused = catalog.unused;
  alive_bits_.clear();

  destinations_.clear();
  for (const PoolInfo& info : catalog.pools) {
    auto destination = prepare(info);
    if (!destination) return failure(destination.error().within(name_of(info)));
    destinations_.push_back(std::move(*destination));
  }
  return {};
}

Result<Stager::Destination> Stager::prepare(const PoolInfo& info) {
  PoolSet& pools = state_of(worlds.back()).pools;
  const Component* component = components_.find(info.id);
  if (component != nullptr && !component->codec) {
    return fail(ErrorCode::no_formatter, "its type, ", component->type->id.name(), ", has no formatter");
  }
  const std::uint64_t value_cost = component == nullptr ? sizeof(Record) : component->codec->value_cost();
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, pool_cost(*catalog_, info, value_cost)));

  Destination destination;
  if (component == nullptr) {
    result.unknown_components.push_back(info.key());
    destination.pool = &pools.assure_kept(info);
    destination.decoder = make_kept_decoder(*destination.pool->kept);
  } else {
    if (const std::uint32_t own = component->formatter->version(); info.version > own) {
      return fail(ErrorCode::newer, "it has version ", info.version, ", and this build reads up to version ", own);
    }
    destination.decoder = component->codec->decoder(info.schema, in_);
    if (!destination.decoder) return failure(in_.take_error());
    destination.pool = &pools.assure(*component->type, info.instance, info.resource);
  }
  destination.pool->holes = info.holes;
  return destination;
}

Result<void> Stager::put(Block& block) {
  if (block.place.world == manifest_->worlds.size()) return {};
  if (block.place.section < section::shared) return put_entities(block);
  if (block.place.section == section::shared) return fail(ErrorCode::corrupt, "nothing refers to them");
  ECSNAP_TRY(settle_entities());
  return put_rows(block);
}

Result<void> Stager::put_entities(Block& block) {
  const std::size_t rows = block.place.rows;
  if (!parts_) return wrong_lanes();
  if (block.place.section == section::slots) {
    const std::size_t bits = (rows + 7) / 8;
    if (block.place.first_row % 8 != 0 || block.fixed().size() != 4 * rows || block.side().size() != bits ||
        block.size() != 4 * rows + bits) {
      return wrong_lanes();
    }
    append_numbers(parts_->generations, block.fixed().view());
    alive_bits_.append(block.side().view());
  } else {
    if (block.owners().size() != 4 * rows || block.size() != 4 * rows) return wrong_lanes();
    append_numbers(block.place.section == section::live ? parts_->live : parts_->free, block.owners().view());
  }
  return {};
}

Result<void> Stager::settle_entities() {
  if (!parts_) return {};
  EntityTable::Parts parts = std::move(*parts_);
  parts_.reset();
  std::reverse(parts.free.begin(), parts.free.end());
  EntityTable& table = state_of(worlds.back()).entities;
  if (const auto assigned = table.assign(std::move(parts)); !assigned) {
    return failure(assigned.error().within("the entity table"));
  }
  if (text_of(std::as_bytes(table.alive_bits())) != text_of(alive_bits_)) {
    return fail(ErrorCode::corrupt, "the entity table's alive bits do not match its order of entities");
  }
  return {};
}

Result<void> Stager::put_rows(Block& block) {
  const PoolInfo& info = *catalog_->pool(block.place.section);
  const Destination& destination = destinations_[block.place.section - section::first_pool];
  Pool& pool = *destination.pool;
  const EntityTable& entities = worlds.back().entities();
  const std::size_t rows = block.place.rows;
  if (block.owners().size() != (info.resource ? 0 : 4 * rows)) return wrong_lanes();
  static constexpr std::array<std::byte, 4> slot_zero{};
  const ByteSpan owners = info.resource ? slot_zero : block.owners().view();

  if (!in_.begin(block, info.schema.layout().fixed_size)) return failure(in_.take_error());
  in_.version = info.version;
  pool.reserve(info.rows);
  pool.expect(info.rows, info.resource ? 1 : entities.slots());
  const Result<void> decoded = guarded([&]() -> Result<void> {
    if (destination.decoder->read(in_, pool.at(pool.size()), rows)) return {};
    return failure(in_.take_error());
  });
  if (!decoded) {
    const auto index = load<std::uint32_t>(&owners[4 * std::min(in_.row, rows - 1)]);
    if (info.resource || index >= entities.slots()) return decoded;
    return failure(decoded.error().within("entity " + to_string(entities.at(index))));
  }
  ECSNAP_TRY(pool.adopt(owners, info.resource ? nullptr : &entities));
  if (!in_.end()) return failure(in_.take_error());
  return {};
}

}  // namespace ecsnap::detail
