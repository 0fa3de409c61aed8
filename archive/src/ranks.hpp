// Pools mostly have their rows in the order of the live entities, whatever slots those have. So an owner is stored as
// its rank in the live order, where that is shorter. docs/format.md gives the bytes.
#pragma once

#include "ecsnap/core/detail/block.hpp"

namespace ecsnap::detail {

/// Turns slots into ranks, for one world at a time.
class OwnerRanks {
 public:
  /// Ranks need a spare copy of the live order, so they are off for a world with too few rows to pay for that.
  void begin_world(const Catalog& catalog, bool allowed);
  [[nodiscard]] bool enabled() const noexcept { return enabled_; }
  /// Takes the next owners of the live order.
  void add_live(ByteSpan owners);

  /// Whether these owners would be shorter as ranks. It depends on earlier answers, so one thread asks, in order.
  [[nodiscard]] bool pay_for(ByteSpan owners);
  /// False, with the lane as it was, if an owner is not alive. Any thread may call it.
  [[nodiscard]] bool convert(Lane& owners, Bytes& room) const;

 private:
  [[nodiscard]] std::uint32_t rank_of(std::uint32_t slot) const noexcept {
    return slot < ranks_.size() ? ranks_[slot] : UINT32_MAX;
  }

  Buffer<std::uint32_t> ranks_;  // Of each slot. It stays empty for as long as every rank is its slot.
  std::uint32_t slot_count_ = 0;
  std::uint32_t live_ = 0;
  bool enabled_ = false;
  bool used_ = false;
};

/// Turns ranks back into slots.
class LiveOrder {
 public:
  void clear() noexcept { slots_.clear(); }
  /// Takes the next bytes of the live order's owners.
  void append(ByteSpan owners) { slots_.append(owners); }
  /// For an order of which blocks are lost: the rows before this one that have not come are unknown.
  void skip_to(std::uint32_t row);
  [[nodiscard]] std::size_t rows() const noexcept { return slots_.size() / 4; }

  /// Fails with `corrupt` if a rank is beyond the order, or is unknown.
  [[nodiscard]] Result<void> resolve(Lane& owners) const;

 private:
  Bytes slots_;
};

}  // namespace ecsnap::detail
