#include "slot_builder.hpp"

#include <algorithm>

#include "json_fields.hpp"
#include "json_ids.hpp"

namespace ecsnap::detail {

Result<void> SlotBuilder::cover(std::uint32_t id) {
  if (id < uses_.size()) return {};
  const std::size_t more = id - uses_.size() + 1;
  auto paid = budget_.charge(Cost::entities, more);
  if (paid) paid = budget_.charge(Cost::memory_bytes, std::uint64_t{more} * 24);
  if (!paid) return failure(paid.error().within(concat("the id ", id, " takes a slot for each id below it")));
  uses_.resize(uses_.size() + more);
  parts_.generations.extend_zeroed(more);
  return {};
}

Result<void> SlotBuilder::add_live(Entity entity, bool stated) {
  if (live(entity.index)) return fail(ErrorCode::corrupt, "the id ", entity.index, " is repeated");
  ECSNAP_TRY(cover(entity.index));
  uses_[entity.index] = stated ? Use::live : Use::live_with_any_generation;
  parts_.generations[entity.index] = entity.generation;
  parts_.live.push_back(entity.index);
  return {};
}

void SlotBuilder::offer_generation(Entity next) {
  if (next.index >= uses_.size() || uses_[next.index] != Use::live_with_any_generation) return;
  uses_[next.index] = Use::live;
  parts_.generations[next.index] = next.generation;
}

Result<void> SlotBuilder::read_dead(const Json& world) {
  ECSNAP_TRY_VALUE(free, ids_from_json(member(world, "free"), budget_));
  ECSNAP_TRY_VALUE(retired, ids_from_json(member(world, "retired"), budget_));
  free_ = std::move(free);
  retired_ = std::move(retired);
  for (const Entity one : free_) offer_generation(one);
  // A retired slot has the generation of its last entity. One that has used them all has none to offer.
  for (const Entity one : retired_)
    if (one.generation < Entity::any_generation - 1) offer_generation({one.index, one.generation + 1});
  return {};
}

Result<void> SlotBuilder::refer_to(std::uint32_t id) {
  ECSNAP_TRY(cover(id));
  if (!live(id)) uses_[id] = Use::taken;
  return {};
}

Result<void> SlotBuilder::finish(const Json& world, EntityTable& table) {
  ECSNAP_TRY_VALUE(never_used, count_in(member(world, "neverUsed"), UINT32_MAX));
  for (std::size_t i = 0; i < free_.size(); ++i) {
    ECSNAP_TRY(cover(free_[i].index));
    if (uses_[free_[i].index] != Use::none) continue;
    uses_[free_[i].index] = Use::taken;
    parts_.generations[free_[i].index] = free_[i].generation;
    parts_.free.push_back(free_[i].index);
    parts_.unused += free_.size() - i <= never_used ? 1 : 0;
  }
  std::reverse(parts_.free.begin(), parts_.free.end());
  for (const Entity one : retired_) {
    ECSNAP_TRY(cover(one.index));
    if (uses_[one.index] == Use::none) parts_.generations[one.index] = one.generation;
  }
  return table.assign(std::move(parts_));
}

}  // namespace ecsnap::detail
