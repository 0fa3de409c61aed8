#include "stager.hpp"

#include <algorithm>

#include "costs.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "slot_keys.hpp"

namespace ecsnap::detail {
namespace {

void append_numbers(Buffer<std::uint32_t>& numbers, ByteSpan bytes) {
  copy_numbers(reinterpret_cast<std::byte*>(numbers.extend(bytes.size() / 4)), bytes.data(), bytes.size(), 4);
}

Surroundings in_staged_world(Surroundings around, World& world, SharedReader& shared) {
  around.shared_in = &shared;
  around.pins = &state_of(world).pins;
  around.entities = &world.entities();
  return around;
}

}  // namespace

tl::unexpected<Error> wrong_lanes() { return fail(ErrorCode::corrupt, "its lanes do not have the sizes of its rows"); }

Stager::Current::Current(const Catalog& its_catalog, Staged& staged, std::shared_ptr<SharedStore> store,
                         const Surroundings& around)
    : catalog(its_catalog),
      world(staged.world),
      layers(staged.layers),
      shared(std::move(store), *state_of(world).graph),
      in(in_staged_world(around, world, shared)) {}

void Stager::recycle() noexcept {
  current_.reset();
  destinations_.clear();
  attachments_.clear();
  skipped_.clear();
  rounded_.clear();
  classes_.clear();
  stopped_at_class = false;
  result = {};
  recycled_ = true;
  worlds_begun_ = 0;
  if (unused_store_ && !unused_store_->objects.empty()) unused_store_.reset();
  while (worlds.size() > 1) worlds.pop_back();
  if (worlds.empty()) return;
  // In the order in which a world ends: values, then the cycles that they leave, and then their code.
  worlds.front().layers.clear();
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
  if (on_catalog)
    ECSNAP_TRY(in_world(on_catalog(catalog), manifest.worlds[catalog.world].name, manifest.worlds.size()));
  Staged& staged = worlds_begun_ < worlds.size() ? worlds[worlds_begun_] : worlds.emplace_back();
  ++worlds_begun_;
  staged.number = catalog.world;
  WorldState& state = state_of(staged.world);
  if (!state.graph) state.graph = std::make_shared<SharedGraph>();
  if (!shared_store && !unused_store_) unused_store_ = std::make_shared<SharedStore>(budget_.limits());
  Surroundings around{budget_, &components_, context_};
  around.skips_unknown_classes = unknown_classes == UnknownPools::skip;
  Current& now = current_.emplace(catalog, staged, shared_store ? shared_store : unused_store_, around);
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, entity_table_cost(catalog)));
  EntityTable::Parts& parts = now.parts.emplace(state.entities.recycle());
  parts.generations.reserve(catalog.slot_count);
  parts.live.reserve(catalog.live);
  parts.free.reserve(catalog.free);
  parts.unused = catalog.unused;
  parts.checked = recycled_;
  alive_bits_.clear();

  for (const PoolInfo& info : catalog.pools) ECSNAP_TRY(in_current_world(add_destination(now, info)));
  return {};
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

Result<void> Stager::end_world() {
  if (!current_) return {};
  for (const auto& pool : state_of(current_->world).pools.all()) pool->end_reuse();
  ECSNAP_TRY(settle_entities(*current_));
  if (!current_->shared.finish(current_->in)) return failure(current_->in.take_error());
  state_of(current_->world).shared = current_->shared.needed_store();
  join_plain_layers(current_->world, current_->layers);
  current_.reset();
  destinations_.clear();
  if (unused_store_ && (unused_store_.use_count() != 1 || !unused_store_->objects.empty())) unused_store_.reset();
  return {};
}

Result<void> Stager::finish() {
  result.skipped_fields.assign(skipped_.begin(), skipped_.end());
  result.rounded_fields.assign(rounded_.begin(), rounded_.end());
  result.unknown_classes.assign(classes_.begin(), classes_.end());
  return end_world();
}

}  // namespace ecsnap::detail
