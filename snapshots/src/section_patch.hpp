#pragma once

#include <optional>

#include "delta_parts.hpp"
#include "snapshots/world_match.hpp"

namespace ecsnap::detail {

/// Reads bytes in terms of a base of this size, and charges the result to `cost`.
[[nodiscard]] Result<ByteEdit> take_byte_edit(Cursor& in, std::uint64_t base_size, Budget& budget, Cost cost);

/// One section of a delta's result. All of its edits are read, and charged, before any block is made.
class SectionPatch {
 public:
  /// Borrows `base`, which is null if there is none.
  SectionPatch(const SectionKind& kind, SectionRows* base)
      : absent_(kind), kind_(absent_), base_(base != nullptr ? *base : absent_), has_base_(base != nullptr) {}

  /// `earlier` is the sections of its world so far. What is malformed fails `in`, or the call.
  [[nodiscard]] Result<void> read(BareReader& in, const std::deque<SectionPatch>& earlier, Budget& budget,
                                  Budget& scanning);
  [[nodiscard]] std::uint32_t rows() const noexcept { return static_cast<std::uint32_t>(order_->size); }
  [[nodiscard]] std::vector<std::uint32_t> holes() const;
  [[nodiscard]] ObjectNumbers object_numbers() const { return {*order_, base_.rows}; }

  /// Readies it to make blocks.
  void begin(const ObjectNumbers& objects);
  [[nodiscard]] bool done() const noexcept { return next_row_ == rows(); }
  /// Gives the place of the next block, in world 0.
  [[nodiscard]] BlockPlace next_place() const noexcept;
  /// For shared objects: says whether the next block has to come before this one.
  [[nodiscard]] bool comes_before(const BlockPlace& other) const noexcept;
  /// Appends the next block to `data`.
  [[nodiscard]] Result<void> make_block(std::uint32_t world, Budget& budget, SnapshotData& data);

 private:
  struct Numbers {
    Runs runs;
    Bytes fresh;
  };
  struct Readers {
    RunReader owners, fixed, shape, side;
  };

  Result<void> read_order(std::uint64_t order, BareReader& in, const std::deque<SectionPatch>& earlier, Budget& budget);
  Result<void> read_fixed(BareReader& in, Budget& budget);
  Result<void> read_rest(Cursor& in, Budget& budget);
  Result<void> read_cuts(Cursor& in, Budget& budget);
  [[nodiscard]] BlockCut next_cut() const noexcept;
  void take_fixed(std::uint64_t rows, Bytes& out);
  Result<void> append_renumbered(SnapshotData::Entry& entry, Budget& budget, Bytes& out);

  SectionRows absent_;
  const SectionKind& kind_;
  SectionRows& base_;
  bool has_base_;
  bool same_ = false;
  std::optional<ByteEdit> holes_;  // Its items are numbers.
  ByteEdit own_order_;             // Likewise.
  const Runs* order_ = &own_order_.runs;
  const Bytes* fresh_owners_ = &own_order_.fresh;
  std::vector<Column> columns_;
  ByteEdit fixed_, shape_, side_;  // With columns, the runs of `fixed_` are those of the order.
  Buffer<std::uint32_t> changed_;
  ByteSpan stepped_;
  Bytes differences_;
  KeyTable keys_;
  std::vector<BlockCut> cuts_;  // For shared objects, `shape` and `side` are the section and the row that follow.

  std::optional<Readers> readers_;
  std::uint32_t next_row_ = 0;
  std::size_t next_block_ = 0;
  std::size_t next_changed_ = 0;
  Bytes whole_shape_, whole_side_;  // Of a numbered section.
  Cursor shape_left_, side_left_;
};

}  // namespace ecsnap::detail
