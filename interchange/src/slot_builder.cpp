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

Result<void> SlotBuilder::add_live(Entity entity) {
  if (live(entity.index)) return fail(ErrorCode::corrupt, "the id ", entity.index, " is repeated");
  ECSNAP_TRY(cover(entity.index));
  uses_[entity.index] = Use::live;
  parts_.generations[entity.index] = entity.generation;
  parts_.live.push_back(entity.index);
  return {};
}

Result<void> SlotBuilder::refer_to(std::uint32_t id) {
  ECSNAP_TRY(cover(id));
  if (!live(id)) uses_[id] = Use::taken;
  return {};
}

Result<void> SlotBuilder::finish(const Json& world, EntityTable& table) {
  ECSNAP_TRY_VALUE(free, ids_from_json(member(world, "free"), budget_));
  ECSNAP_TRY_VALUE(retired, ids_from_json(member(world, "retired"), budget_));
  ECSNAP_TRY_VALUE(never_used, count_in(member(world, "neverUsed"), UINT32_MAX));
  for (std::size_t i = 0; i < free.size(); ++i) {
    ECSNAP_TRY(cover(free[i].index));
    if (uses_[free[i].index] != Use::none) continue;
    uses_[free[i].index] = Use::taken;
    parts_.generations[free[i].index] = free[i].generation;
    parts_.free.push_back(free[i].index);
    parts_.unused += free.size() - i <= never_used ? 1 : 0;
  }
  std::reverse(parts_.free.begin(), parts_.free.end());
  for (const Entity one : retired) {
    ECSNAP_TRY(cover(one.index));
    if (uses_[one.index] == Use::none) parts_.generations[one.index] = one.generation;
  }
  return table.assign(std::move(parts_));
}

}  // namespace ecsnap::detail
