#include "ecsnap/core/entity_table.hpp"

#include <algorithm>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap {

std::string to_string(Entity entity) {
  if (!entity) return "null";
  return entity.generation == 0 ? detail::concat(entity.index) : detail::concat(entity.index, "v", entity.generation);
}

void EntityTable::reserve(std::size_t more, std::size_t retired) {
  live_.reserve(live_.size() + more);
  const std::size_t needed = generations_.size() + retired + more - std::min(more, free_.size());
  generations_.reserve(needed);
  places_.reserve(needed);
  alive_.reserve((needed + 7) / 8);
}

Entity EntityTable::create() {
  if (free_.empty() && slot_count() == Entity::null_index) return {};
  reserve(1);
  std::uint32_t index = slot_count();
  if (free_.empty()) {
    add_retired(1);
  } else {
    index = free_.back();
    free_.pop_back();
    unused_ = std::min(unused_, static_cast<std::uint32_t>(free_.size()));
  }
  flip(index);
  places_[index] = static_cast<std::uint32_t>(live_.size());
  live_.push_back(index);
  return at(index);
}

void EntityTable::add_retired(std::size_t count) {
  reserve(0, count);
  generations_.extend_zeroed(count);
  places_.extend_zeroed(count);
  alive_.extend_zeroed((generations_.size() + 7) / 8 - alive_.size());
}

bool EntityTable::destroy(Entity entity) {
  if (!alive(entity)) return false;
  const bool reusable = entity.generation < Entity::any_generation - 1;
  if (reusable) free_.push_back(entity.index);
  retire(entity);
  if (reusable) ++generations_[entity.index];
  return true;
}

bool EntityTable::retire(Entity entity) noexcept {
  if (!alive(entity)) return false;
  if (!std::exchange(places_known_, true))
    for (std::uint32_t i = 0; i < live_.size(); ++i) places_[live_[i]] = i;
  const std::uint32_t last = live_.back();
  live_[places_[entity.index]] = last;
  places_[last] = places_[entity.index];
  live_.pop_back();
  flip(entity.index);
  return true;
}

void EntityTable::clear() noexcept {
  generations_.clear();
  places_.clear();
  alive_.clear();
  live_.clear();
  free_.clear();
  unused_ = 0;
}

EntityTable::Parts EntityTable::recycle() noexcept {
  clear();
  return {std::move(generations_), std::move(live_), std::move(free_)};
}

Result<void> EntityTable::assign(Parts parts) {
  detail::ScopeExit empty_again([&] { clear(); });
  generations_ = std::move(parts.generations);
  live_ = std::move(parts.live);
  free_ = std::move(parts.free);
  unused_ = parts.unused;
  const std::size_t count = generations_.size();
  if (count > Entity::null_index || unused_ > free_.size()) {
    return detail::fail(ErrorCode::corrupt, "the entity table has impossible sizes");
  }

  places_.reserve(count + 2);
  places_.resize(count);
  places_known_ = false;
  if (parts.checked && live_.size() + free_.size() == count) {
    alive_.resize((count + 7) / 8);
    std::ranges::fill(alive_, std::uint8_t{0xFF});
    if (count % 8 != 0) alive_[count / 8] = static_cast<std::uint8_t>((1U << count % 8) - 1);
    for (const std::uint32_t index : free_) flip(index);
    empty_again.dismiss();
    return {};
  }

  // A byte for each slot is quicker to mark than a bit, since neighbours do not wait for each other. The places
  // are not known yet, so their memory holds the marks.
  auto* const mark = reinterpret_cast<std::uint8_t*>(places_.data());
  alive_.resize((count + 7) / 8);
  std::fill_n(mark, alive_.size() * 8, 0);
  for (const auto& [list, state] : {std::pair{live(), std::uint8_t{1}}, std::pair{free_slots(), std::uint8_t{2}}}) {
    for (const std::uint32_t index : list) {
      if (index >= count || mark[index] != 0) {
        return detail::fail(ErrorCode::corrupt, "slot ", index,
                            index >= count ? " does not exist" : " is listed twice");
      }
      mark[index] = state;
    }
  }
  for (std::size_t i = 0; i < alive_.size(); ++i) {
    // The product gathers the low bit of eight bytes in its top byte.
    const auto eight = detail::load<std::uint64_t>(reinterpret_cast<const std::byte*>(mark + i * 8));
    alive_[i] = static_cast<std::uint8_t>((eight & 0x0101'0101'0101'0101) * 0x0102'0408'1020'4080 >> 56);
  }
  empty_again.dismiss();
  return {};
}

}  // namespace ecsnap
