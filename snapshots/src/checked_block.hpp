#pragma once

#include <memory>
#include <optional>

#include "block_store.hpp"
#include "ecsnap/formatters/detail/checked_lanes.hpp"

namespace ecsnap::detail {

struct OwnerRange {
  std::uint32_t lowest = 0;
  std::uint32_t highest = UINT32_MAX;
};

/// One block of a view, whose lanes have the sizes of its rows, and whose values match their schema. It never changes
/// after `read_checked`, so any thread may read it.
struct CheckedBlock {
  /// Where a row starts in the two lanes that have no fixed stride. A writer ends a block long before these overflow.
  struct Start {
    std::uint32_t shape = 0;
    std::uint32_t side = 0;
  };

  std::shared_ptr<const IBlockStore> store;  ///< The lanes may borrow from it.
  Limits limits;
  Lanes checked = Lanes::all;  ///< With `owners`, nothing else may be read.
  Block block;
  std::span<const std::uint32_t> owners;  ///< The block's lane, in the host's byte order.
  OwnerRange range;
  bool owners_rise = false;
  std::vector<std::string_view> keys;
  CheckedLanes lanes;
  ValueBytes whole;            ///< Of all the rows.
  std::size_t stride = 0;      ///< In the fixed lane.
  Buffer<Start> starts;        ///< One for each row, unless all rows have one size.
  std::uint64_t elements = 0;  ///< What checking it has cost, for a call that reads many blocks.
  std::uint64_t work = 0;

  [[nodiscard]] std::size_t memory() const noexcept;
  [[nodiscard]] std::optional<std::size_t> row_of(std::uint32_t owner) const noexcept;
  [[nodiscard]] ValueBytes bytes(std::size_t row) const noexcept {
    const ByteSpan fixed = whole.fixed.subspan(row * stride, stride);
    if (starts.empty()) return {fixed, whole.shape, whole.side, whole.keys};
    const bool is_last = row + 1 == starts.size();
    const ByteSpan shape = is_last ? whole.shape : whole.shape.first(starts[row + 1].shape);
    const ByteSpan side = is_last ? whole.side : whole.side.first(starts[row + 1].side);
    return {fixed, shape.subspan(starts[row].shape), side.subspan(starts[row].side), whole.keys};
  }
};

/// Reads and checks a block of a pool, of the shared objects or of the slot table.
[[nodiscard]] Result<std::shared_ptr<const CheckedBlock>> read_checked(std::shared_ptr<const IBlockStore> store,
                                                                       std::size_t position, Lanes lanes,
                                                                       const Limits& limits);

}  // namespace ecsnap::detail
