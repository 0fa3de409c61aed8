#include "ecsnap/adapters/detail/table_rows.hpp"

#include <algorithm>

namespace ecsnap::tables {

void SavedPool::lend(std::span<const std::uint32_t> owners, const void* values) {
  owners_.append(owners);
  if (values == nullptr && !stretches_.empty()) stretches_.pop_back();
  stretches_.push_back({owners_.size(), values});
}

void* SavedPool::row_of(std::uint32_t owner) {
  if (owners_.empty() || owners_.back() != owner) {
    copies->append();
    owners_.push_back(owner);
  }
  return copies->at(owners_.size() - 1);
}

PoolView SavedPool::view() const {
  const auto rows = [this](std::size_t first) -> RowSpan {
    const std::span<const std::uint32_t> owners = owners_;
    if (copies) return {owners.subspan(first), copies->at(first), true, true};
    const auto stretch = std::ranges::upper_bound(stretches_, first, {}, &Stretch::end);
    const std::size_t skipped = first - (stretch == stretches_.begin() ? 0 : stretch[-1].end);
    const auto* values = static_cast<const std::byte*>(stretch->values);
    if (values != nullptr && type) values += skipped * type->size();
    return {owners.subspan(first, stretch->end - first), values, true, true};
  };
  return {.type = type,
          .size = owners_.size(),
          .rows = rows,
          .instance = instance,
          .resource = resource,
          .name = name,
          .advice = advice};
}

}  // namespace ecsnap::tables
