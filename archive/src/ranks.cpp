#include "ranks.hpp"

#include <algorithm>
#include <numeric>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

std::uint32_t number_at(ByteSpan numbers, std::size_t row) noexcept { return load<std::uint32_t>(&numbers[4 * row]); }

// About what it takes to store a number after the one before it.
std::size_t bits_of_step(std::uint32_t before, std::uint32_t next) noexcept {
  constexpr std::size_t most = 20;
  return std::min<std::size_t>(2 * static_cast<std::size_t>(std::bit_width(next - before - 1)), most);
}

}  // namespace

void OwnerRanks::begin_world(const Catalog& catalog, bool allowed) {
  std::uint64_t rows = 0;
  for (const PoolInfo& pool : catalog.pools) rows += pool.resource ? 0 : pool.rows;
  enabled_ = allowed && rows > std::uint64_t{catalog.live} * 3 / 2;
  used_ = false;
  slot_count_ = catalog.slot_count;
  live_ = 0;
  ranks_.clear();
}

void OwnerRanks::add_live(ByteSpan owners) {
  const std::size_t rows = owners.size() / 4;
  std::size_t row = 0;
  if (ranks_.empty()) {
    for (; row < rows && number_at(owners, row) == live_ && live_ < slot_count_; ++row) ++live_;
    if (row == rows) return;
    ranks_.resize(slot_count_);
    std::iota(ranks_.begin(), ranks_.begin() + live_, 0U);
    std::fill(ranks_.begin() + live_, ranks_.end(), UINT32_MAX);
  }
  const std::span<std::uint32_t> ranks = ranks_;
  std::uint32_t next = live_;
  for (; row < rows; ++row, ++next)
    if (const std::uint32_t slot = number_at(owners, row); slot < ranks.size()) ranks[slot] = next;
  live_ = next;
}

bool OwnerRanks::pay_for(ByteSpan owners) {
  const std::size_t rows = owners.size() / 4;
  if (ranks_.empty() || rows < 2) return false;
  constexpr std::size_t most_pairs = 256;
  const std::size_t pairs = std::min(rows - 1, most_pairs);
  std::size_t as_slots = 0;
  std::size_t as_ranks = 0;
  for (std::size_t i = 0; i < pairs; ++i) {
    const std::size_t row = i * (rows - 1) / pairs;
    const std::uint32_t before = number_at(owners, row);
    const std::uint32_t next = number_at(owners, row + 1);
    as_slots += bits_of_step(before, next);
    as_ranks += bits_of_step(rank_of(before), rank_of(next));
  }
  // The first use brings the spare copy, so it takes a pool that clearly follows the order.
  constexpr std::size_t clear_gain = 64;
  const bool pays = used_ ? as_ranks < as_slots : 2 * as_ranks + clear_gain < as_slots;
  used_ |= pays;
  return pays;
}

bool OwnerRanks::convert(Lane& owners, Bytes& room) const {
  const ByteSpan slots = owners.view();
  room.resize(slots.size());
  std::byte* const ranks = room.data();
  std::uint32_t highest = 0;
  for (std::size_t row = 0; row < slots.size() / 4; ++row) {
    const std::uint32_t rank = rank_of(number_at(slots, row));
    highest = std::max(highest, rank);
    store(ranks + 4 * row, rank);
  }
  if (highest == UINT32_MAX || slots.size() % 4 != 0) return false;
  owners.clear();
  owners.lend(room);
  return true;
}

void LiveOrder::skip_to(std::uint32_t row) {
  const std::size_t size = std::size_t{4} * row - slots_.size();
  std::fill_n(slots_.extend(size), size, std::byte{0xFF});
}

Result<void> LiveOrder::resolve(Lane& owners) const {
  const std::span<std::byte> numbers = owners.own();
  const ByteSpan slots = slots_;
  const std::size_t known = rows();
  std::uint32_t highest = 0;
  for (std::size_t row = 0; row < numbers.size() / 4; ++row) {
    const std::uint32_t rank = number_at(numbers, row);
    const std::uint32_t slot = rank < known ? number_at(slots, rank) : UINT32_MAX;
    highest = std::max(highest, slot);
    store(&numbers[4 * row], slot);
  }
  if (highest == UINT32_MAX || numbers.size() % 4 != 0)
    return fail(ErrorCode::corrupt, "an owner's rank is not in the order of the entities");
  return {};
}

}  // namespace ecsnap::detail
