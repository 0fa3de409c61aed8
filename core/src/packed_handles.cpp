#include "ecsnap/core/packed_handles.hpp"

#include <algorithm>

#include "ecsnap/core/detail/instructions.hpp"

namespace ecsnap {
namespace {

void fill_tags(const std::uint32_t* __restrict generations, std::size_t count, std::uint8_t* __restrict tags) {
  for (std::size_t i = 0; i < count; ++i) tags[i] = static_cast<std::uint8_t>(std::min(generations[i], 255U) + 1);
}

void mask_handles(const std::byte* __restrict handles, std::size_t count, std::uint32_t mask,
                  std::uint32_t* __restrict slots) {
  for (std::size_t i = 0; i < count; ++i) {
    std::uint32_t handle = 0;
    std::memcpy(&handle, handles + sizeof handle * i, sizeof handle);
    slots[i] = handle & mask;
  }
}

}  // namespace

void PackedHandles::use(const EntityTable& table) noexcept {
  table_ = &table;
  tags_.clear();
}

void PackedHandles::take_slots(std::span<const std::byte> handles, std::uint32_t* slots) const noexcept {
  detail::vectorised<&mask_handles>(detail::best_instructions(), handles.data(), handles.size() / 4,
                                    (1U << slot_bits_) - 1, slots);
}

bool PackedHandles::check_slots(std::span<const std::byte> handles, std::uint32_t* slots) {
  if (tags_.empty() && table_ != nullptr) make_tags();
  return detail::split_ids(detail::best_instructions(), handles, slot_bits_, tags_, slots);
}

void PackedHandles::make_tags() {
  const std::uint32_t slot_count = table_->slot_count();
  tags_.reserve(slot_count + detail::tag_slack);
  detail::vectorised<&fill_tags>(detail::best_instructions(), table_->generations().data(), std::size_t{slot_count},
                                 tags_.extend(slot_count));
  for (const std::uint32_t slot : table_->free_slots()) tags_[slot] = 0;
  const bool has_retired = table_->live().size() + table_->free_slots().size() != slot_count;
  if (!has_retired) return;
  for (std::uint32_t slot = 0; slot < slot_count; ++slot)
    if (!table_->occupied(slot)) tags_[slot] = 0;
}

}  // namespace ecsnap
