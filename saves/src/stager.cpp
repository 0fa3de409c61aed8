#include "stager.hpp"

#include <algorithm>

#include "costs.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "slot_keys.hpp"

namespace ecsnap::detail {
namespace {

tl::unexpected<Error> wrong_lanes() { return fail(ErrorCode::corrupt, "its lanes do not have the sizes of its rows"); }

void append_numbers(Buffer<std::uint32_t>& numbers, ByteSpan bytes) {
  copy_numbers(reinterpret_cast<std::byte*>(numbers.extend(bytes.size() / 4)), bytes.data(), bytes.size(), 4);
}

}  // namespace

Stager::Current::Current(const Catalog& its_catalog, World& its_world, std::shared_ptr<SharedStore> store,
                         Surroundings around)
    : catalog(its_catalog),
      world(its_world),
      shared(std::move(store), *state_of(its_world).graph),
      in((around.shared_in = &shared, around.pins = &state_of(its_world).pins, around.entities = &its_world.entities(),
          around)) {}

void Stager::recycle() noexcept {
  current_.reset();
  destinations_.clear();
  attachments_.clear();
  skipped_.clear();
  rounded_.clear();
  result = {};
  recycled_ = true;
  worlds_begun_ = 0;
  if (unused_store_ && !unused_store_->objects.empty()) unused_store_.reset();
  while (worlds.size() > 1) worlds.pop_back();
  if (worlds.empty()) return;
  // In the order in which a world ends: values, then the cycles that they leave, and then their code.
  WorldState& state = state_of(worlds.front().world);
  state.shared.reset();
  state.pools.offer([&](std::unique_ptr<Pool>& pool) {
    const Component* component = components_.find(pool->id());
    const bool usable = component != nullptr && component->type == &pool->type() && !component->transient;
    if (!usable || pool->borrowed()) return pool.reset();
    pool->begin_reuse(component->codec && component->codec->can_overwrite());
  });
  if (state.graph && state.graph->size() != 0) state.graph.reset();
  state.pins = {};
}

Result<void> Stager::begin(const Manifest& file_manifest) {
  manifest = file_manifest;
  result.metadata = manifest.metadata;
  erase_slot_keys(result.metadata);
  if (on_manifest) ECSNAP_TRY(on_manifest(manifest));
  for (const AttachmentInfo& attachment : manifest.attachments) {
    std::vector<std::byte>*& bytes = attachments_.emplace_back();
    if (takes_attachment && !takes_attachment(attachment)) continue;
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, attachment.size));
    bytes = &result.attachments[attachment.name];
    bytes->reserve(static_cast<std::size_t>(attachment.size));
  }
  return {};
}

Result<void> Stager::begin_world(const Catalog& catalog) {
  ECSNAP_TRY(end_world());
  if (takes_world && !takes_world(catalog.world)) return {};
  Staged& staged = worlds_begun_ < worlds.size() ? worlds[worlds_begun_] : worlds.emplace_back();
  ++worlds_begun_;
  staged.number = catalog.world;
  WorldState& state = state_of(staged.world);
  if (!state.graph) state.graph = std::make_shared<SharedGraph>();
  if (!shared_store && !unused_store_) unused_store_ = std::make_shared<SharedStore>(budget_.limits());
  Current& now = current_.emplace(catalog, staged.world, shared_store ? shared_store : unused_store_,
                                  Surroundings{budget_, &components_, context_});
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, entity_table_cost(catalog)));
  EntityTable::Parts& parts = now.parts.emplace(state.entities.recycle());
  parts.generations.reserve(catalog.slot_count);
  parts.live.reserve(catalog.live);
  parts.free.reserve(catalog.free);
  parts.unused = catalog.unused;
  parts.checked = recycled_;
  alive_bits_.clear();

  for (const PoolInfo& info : catalog.pools) {
    auto destination = !takes_pool || takes_pool(catalog.world, info) ? prepare(now, info) : Destination{};
    if (!destination) return in_current_world(failure(destination.error().within(name_of(info))));
    destinations_.push_back(std::move(*destination));
  }
  return {};
}

Result<Stager::Destination> Stager::prepare(Current& now, const PoolInfo& info) {
  PoolSet& pools = state_of(now.world).pools;
  const Component* component = components_.find(info.id);
  if (component != nullptr && !component->codec) {
    return fail(ErrorCode::no_formatter, "its type, ", component->type->id.name(), ", has no formatter");
  }
  const std::uint64_t value_cost = component == nullptr ? sizeof(Record) : component->codec->value_cost();
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, pool_cost(now.catalog, info, value_cost)));

  Destination destination;
  if (component == nullptr) {
    destination.pool = &pools.assure_kept(info);
    KeptData& kept = *destination.pool->kept;
    kept.limits = budget_.limits();
    if (const Pool* other =
            joining == nullptr ? nullptr : state_of(*joining).pools.find_kept(info.id, info.instance, false)) {
      for (const std::string_view key : other->kept->keys.keys()) kept.keys.intern(key);
    }
    destination.decoder = make_kept_decoder(kept);
  } else {
    if (const std::uint32_t own = component->formatter->version(); info.version > own) {
      return fail(ErrorCode::newer, "it has version ", info.version, ", and this build reads up to version ", own);
    }
    const Pool* there = pools.find(component->type->id, info.instance, info.resource);
    if (there != nullptr && std::ranges::count(destinations_, there, &Destination::pool) != 0) {
      return fail(ErrorCode::incompatible, "the file has ", component->type->id.name(),
                  " under another of its ids too");
    }
    destination.decoder = component->codec->decoder(info.schema, now.in);
    if (!destination.decoder) return failure(now.in.take_error());
    take_notes(now.in, info);
    destination.pool = &pools.assure(*component->type, info.instance, info.resource);
    if (component->codec->can_overwrite()) {
      info.schema == component->schema ? void(destination.overwriter = component->codec.get())
                                       : destination.pool->end_reuse();
    }
  }
  destination.pool->holes = info.holes;
  destination.pool->references_unknown = info.references_unknown;
  return destination;
}

bool Stager::wants(std::uint32_t world, std::uint32_t section_number) const {
  if (world == manifest.worlds.size()) return attachments_[section_number] != nullptr;
  return current_ &&
         (section_number < section::first_pool || destinations_[section_number - section::first_pool].pool != nullptr);
}

Result<void> Stager::put(Block& block) {
  if (!wants(block.place.world, block.place.section)) return {};
  if (block.place.world == manifest.worlds.size()) return put_attachment(block);
  Current& now = *current_;
  if (block.place.section < section::shared) return put_entities(now, block);
  if (block.place.section != section::shared) return in_current_world(put_rows(now, block));
  if (!now.shared.add_block(block, now.in)) return failure(now.in.take_error());
  return {};
}

Result<void> Stager::in_current_world(Result<void> outcome) const {
  return in_world(std::move(outcome), manifest.worlds[current_->catalog.world].name, manifest.worlds.size());
}

Result<void> Stager::put_attachment(Block& block) {
  const AttachmentInfo& info = manifest.attachments[block.place.section];
  std::vector<std::byte>& bytes = *attachments_[block.place.section];
  const ByteSpan side = block.side().view();
  const auto size =
      std::min<std::uint64_t>(info.size - bytes.size(), std::uint64_t{block.place.rows} * attachment_row_bytes);
  if (side.size() != size || block.size() != size) return wrong_lanes();
  bytes.insert(bytes.end(), side.begin(), side.end());
  return {};
}

Result<void> Stager::put_entities(Current& now, Block& block) {
  const std::size_t rows = block.place.rows;
  if (!now.parts) return wrong_lanes();
  if (block.place.section == section::slot_table) {
    const std::size_t bits = (rows + 7) / 8;
    if (block.place.first_row % 8 != 0 || block.fixed().size() != 4 * rows || block.side().size() != bits ||
        block.size() != 4 * rows + bits) {
      return wrong_lanes();
    }
    append_numbers(now.parts->generations, block.fixed().view());
    alive_bits_.append(block.side().view());
  } else {
    if (block.owners().size() != 4 * rows || block.size() != 4 * rows) return wrong_lanes();
    append_numbers(block.place.section == section::live ? now.parts->live : now.parts->free, block.owners().view());
  }
  return {};
}

Result<void> Stager::settle_entities(Current& now) const {
  if (!now.parts) return {};
  EntityTable::Parts parts = std::move(*now.parts);
  now.parts.reset();
  std::reverse(parts.free.begin(), parts.free.end());
  EntityTable& table = state_of(now.world).entities;
  if (const auto assigned = table.assign(std::move(parts)); !assigned) {
    return failure(assigned.error().within("the entity table"));
  }
  if (text_of(std::as_bytes(alive_bits(table))) != text_of(alive_bits_)) {
    return fail(ErrorCode::corrupt, "the entity table's alive bits do not match its order of entities");
  }
  return {};
}

Result<void> Stager::put_rows(Current& now, Block& block) {
  ECSNAP_TRY(settle_entities(now));
  const PoolInfo& info = *now.catalog.pool(block.place.section);
  const Destination& destination = destinations_[block.place.section - section::first_pool];
  Pool& pool = *destination.pool;
  ValueReader& in = now.in;
  const EntityTable& entities = now.world.entities();
  const std::size_t rows = block.place.rows;
  if (block.owners().size() != (info.resource ? 0 : 4 * rows)) return wrong_lanes();
  static constexpr std::array<std::byte, 4> slot_zero{};
  const ByteSpan owners = info.resource ? slot_zero : block.owners().view();

  if (!in.begin(block, info.schema.layout().fixed_size)) return failure(in.take_error());
  in.version = info.version;
  pool.reserve(info.rows);
  pool.expect(info.rows, info.resource ? 1 : entities.slot_count());
  const Result<void> decoded = guarded([&]() -> Result<void> {
    void* const values = pool.at(pool.size());
    const IRowCodec* overwriter = destination.overwriter;
    if (overwriter != nullptr ? overwriter->overwrite(in, values, rows, pool.take_old_values(rows))
                              : destination.decoder->read(in, values, rows)) {
      return {};
    }
    return failure(in.take_error());
  });
  if (!decoded) {
    const auto index = load<std::uint32_t>(&owners[4 * std::min(in.row, rows - 1)]);
    if (info.resource || index >= entities.slot_count()) return failure(decoded.error());
    return failure(decoded.error().within("entity " + to_string(entities.at(index))));
  }
  ECSNAP_TRY(recycled_ ? pool.readopt(owners, info.resource ? 1 : entities.slot_count())
                       : pool.adopt(owners, info.resource ? nullptr : &entities));
  if (!in.end()) return failure(in.take_error());
  take_notes(in, info);
  return {};
}

void Stager::take_notes(ValueReader& in, const PoolInfo& info) {
  constexpr std::size_t most_notes = 10'000;
  for (const auto& [from, to] : {std::pair{&in.skipped, &skipped_}, std::pair{&in.rounded, &rounded_}}) {
    for (const std::string& path : *from)
      if (to->size() < most_notes) to->insert({info.id, path});
    from->clear();
  }
}

Result<void> Stager::end_world() {
  if (!current_) return {};
  for (const auto& pool : state_of(current_->world).pools.all()) pool->end_reuse();
  ECSNAP_TRY(settle_entities(*current_));
  if (!current_->shared.finish(current_->in)) return failure(current_->in.take_error());
  state_of(current_->world).shared = current_->shared.needed_store();
  current_.reset();
  destinations_.clear();
  if (unused_store_ && (unused_store_.use_count() != 1 || !unused_store_->objects.empty())) unused_store_.reset();
  return {};
}

Result<void> Stager::finish() {
  result.skipped_fields.assign(skipped_.begin(), skipped_.end());
  result.rounded_fields.assign(rounded_.begin(), rounded_.end());
  return end_world();
}

}  // namespace ecsnap::detail
