// Makes a valid world from the blocks that are left of one.
#pragma once

#include <functional>

#include "ecsnap/archive/detail/damaged_file.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/saves/salvage.hpp"

namespace ecsnap::detail {

/// What the steps of one world's salvage share.
struct WorldSalvage {
  DamagedFile& damaged;
  Budget& budget;
  const Catalog& old;
  Catalog& catalog;  ///< The new one. It has only its number at first.
  IBlockSink& sink;  ///< Is given the new blocks, and no catalog.
  SalvageResult::WorldContents& report;

  /// Offers `take` a section's blocks in order, but for those that overlap one that it took or end past `rows`. It
  /// leaves a block out by failing with `corrupt`.
  [[nodiscard]] Result<void> each_block(std::uint32_t section_number, std::uint32_t rows,
                                        const std::function<Result<void>(Block&)>& take) const;
};

/// Lists the rows between those that are kept.
class LostRows {
 public:
  explicit LostRows(std::vector<SalvageResult::Rows>& lost) noexcept : lost_(lost) {}
  /// In rising order.
  void keep(std::uint32_t first, std::uint32_t count) {
    if (first > next_) lost_.push_back({next_, first - next_});
    next_ = first + count;
  }
  void end(std::uint32_t rows) { keep(rows, 0); }

 private:
  std::vector<SalvageResult::Rows>& lost_;
  std::uint32_t next_ = 0;
};

class SalvagedSlots {
 public:
  enum class State : std::uint8_t { lost, dead, alive };

  /// Writes the three sections of entities.
  [[nodiscard]] Result<void> recover(const WorldSalvage& world);

  [[nodiscard]] bool is(std::uint32_t slot, State state) const noexcept {
    return slot < states_.size() && states_[slot] == state;
  }
  [[nodiscard]] Entity at(std::uint32_t slot) const noexcept { return {slot, generations_[slot]}; }
  /// Fails, and claims none, unless the block has an owner for each row that is lost or in this state, and that no
  /// other row of the section has.
  [[nodiscard]] Result<void> claim_owners(Block& block, State state);

 private:
  Result<void> read_slots(const WorldSalvage& world);
  Result<void> write_slots(const WorldSalvage& world) const;
  Result<void> recover_order(const WorldSalvage& world);
  Result<void> recover_free_list(const WorldSalvage& world);

  Buffer<std::uint32_t> generations_;
  Buffer<State> states_;
  Buffer<std::uint32_t> claims_;  // The last section to list each slot.
};

[[nodiscard]] inline std::uint32_t owner_in(Block& block, std::size_t row) noexcept {
  return load<std::uint32_t>(&block.owners().view()[4 * row]);
}

/// Writes the shared objects and the pools.
[[nodiscard]] Result<void> salvage_values(const WorldSalvage& world, SalvagedSlots& slots);

}  // namespace ecsnap::detail
