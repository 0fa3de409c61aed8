#include "worlds/stager.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "snapshots/attachments.hpp"
#include "snapshots/slot_keys.hpp"
#include "snapshots/staging_costs.hpp"

namespace ecsnap::detail {
namespace {

CodecContext in_staged_world(CodecContext around, World& world, SharedReader& shared) {
  around.shared_in = &shared;
  around.pins = &state_of(world).pins;
  around.entities = &world.entities();
  return around;
}

}  // namespace

Stager::Current::Current(const Catalog& its_catalog, StagedWorld& staged, std::shared_ptr<SharedStore> store,
                         const CodecContext& around)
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
  staging_.stopped_at_class = false;
  staging_.result = {};
  worlds_begun_ = 0;
  if (unused_store_ && !unused_store_->objects.empty()) unused_store_.reset();
  while (staging_.worlds.size() > 1) staging_.worlds.pop_back();
  if (staging_.worlds.empty()) return;
  // In the order in which a world ends: values, then the cycles that they leave, and then their code.
  staging_.worlds.front().layers.clear();
  WorldState& state = state_of(staging_.worlds.front().world);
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

Result<void> Stager::stage(IBlockSource& source, StagePolicy& policy) {
  policy_ = &policy;
  trusted_ = source.trusted();
  // A pool that is used again indexes its rows with no check of their owners.
  if (!trusted_) staging_.worlds.clear();
  reuses_pools_ = !staging_.worlds.empty();
  return source.send(*this);
}

Result<void> Stager::begin(const Manifest& manifest) {
  staging_.manifest = manifest;
  staging_.result.metadata = staging_.manifest.metadata;
  erase_slot_keys(staging_.result.metadata);
  ECSNAP_TRY(policy_->check(staging_.manifest));
  for (const AttachmentInfo& attachment : staging_.manifest.attachments) {
    std::vector<std::byte>*& bytes = attachments_.emplace_back();
    if (!policy_->takes_attachments()) continue;
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, attachment.size));
    bytes = &staging_.result.attachments[attachment.name];
    bytes->reserve(static_cast<std::size_t>(attachment.size));
  }
  return {};
}

Result<void> Stager::begin_world(const Catalog& catalog) {
  ECSNAP_TRY(end_world());
  if (!policy_->takes_world(catalog.world)) return {};
  ECSNAP_TRY(
      in_world(policy_->check(catalog), staging_.manifest.worlds[catalog.world].name, staging_.manifest.worlds.size()));
  StagedWorld& staged =
      worlds_begun_ < staging_.worlds.size() ? staging_.worlds[worlds_begun_] : staging_.worlds.emplace_back();
  ++worlds_begun_;
  staged.number = catalog.world;
  WorldState& state = state_of(staged.world);
  if (!state.graph) state.graph = std::make_shared<SharedGraph>();
  const std::shared_ptr<SharedStore>& shared_store = policy_->shared_store;
  if (!shared_store && !unused_store_) unused_store_ = std::make_shared<SharedStore>(budget_.limits());
  CodecContext around{budget_, &components_, context_};
  around.skips_unknown_classes = policy_->unknown_classes == UnknownPools::skip;
  if (policy_->drops_equal_items) around.items_dropped = &items_dropped_;
  Current& now = current_.emplace(catalog, staged, shared_store ? shared_store : unused_store_, around);
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, entity_table_cost(catalog)));
  entity_reader_.begin(catalog, state.entities, trusted_);

  for (const PoolInfo& info : catalog.pools) ECSNAP_TRY(in_current_world(add_destination(now, info)));
  return {};
}

bool Stager::wants(std::uint32_t world, std::uint32_t section_number) const {
  if (world == staging_.manifest.worlds.size()) return attachments_[section_number] != nullptr;
  return current_ &&
         (section_number < section::first_pool || destinations_[section_number - section::first_pool].pool != nullptr);
}

Result<void> Stager::put(Block& block) {
  if (!wants(block.place.world, block.place.section)) return {};
  if (block.place.world == staging_.manifest.worlds.size()) return put_attachment(block);
  Current& now = *current_;
  if (block.place.section < section::shared) return entity_reader_.put(block);
  if (block.place.section != section::shared) return in_current_world(put_rows(now, block));
  if (!now.shared.add_block(block, now.in)) return failure(now.in.take_error());
  return {};
}

Result<void> Stager::in_current_world(Result<void> outcome) const {
  return in_world(std::move(outcome), staging_.manifest.worlds[current_->catalog.world].name,
                  staging_.manifest.worlds.size());
}

Result<void> Stager::put_attachment(Block& block) {
  ECSNAP_TRY_VALUE(part, attachment_part(staging_.manifest.attachments[block.place.section], block));
  std::vector<std::byte>& bytes = *attachments_[block.place.section];
  bytes.insert(bytes.end(), part.begin(), part.end());
  return {};
}

Result<void> Stager::end_world() {
  if (!current_) return {};
  for (const auto& pool : state_of(current_->world).pools.all()) pool->end_reuse();
  ECSNAP_TRY(entity_reader_.settle());
  if (!current_->shared.finish(current_->in)) return failure(current_->in.take_error());
  state_of(current_->world).shared = current_->shared.needed_store();
  join_plain_layers(current_->world, current_->layers);
  current_.reset();
  destinations_.clear();
  if (unused_store_ && (unused_store_.use_count() != 1 || !unused_store_->objects.empty())) unused_store_.reset();
  return {};
}

Result<void> Stager::finish() {
  staging_.result.skipped_fields.assign(skipped_.begin(), skipped_.end());
  staging_.result.rounded_fields.assign(rounded_.begin(), rounded_.end());
  staging_.result.unknown_classes.assign(classes_.begin(), classes_.end());
  return end_world();
}

}  // namespace ecsnap::detail
