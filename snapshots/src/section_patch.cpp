#include "section_patch.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {
namespace {

tl::unexpected<Error> malformed_edits() { return fail(ErrorCode::corrupt, "its edits are malformed"); }

Result<void> charge_items(Budget& budget, Cost cost, std::uint64_t count, std::uint64_t each) {
  return budget.charge(cost, saturating_product(count, each));
}

void take_fresh_rows(BareReader& in, const Runs& runs, std::span<const Column> columns, Bytes& out) {
  out.resize(static_cast<std::size_t>(runs.fresh_size) * stride_of(columns));
  in.take_rows(out, columns);
}

}  // namespace

Result<ByteEdit> take_byte_edit(Cursor& in, std::uint64_t base_size, Budget& budget, Cost cost) {
  ECSNAP_TRY_VALUE(runs, take_runs(in, base_size, budget));
  ECSNAP_TRY(charge_items(budget, cost, runs.size, 1));
  ByteEdit edit{std::move(runs), {}};
  edit.fresh.append(in.take(edit.runs.fresh_size));
  if (!in.ok()) return malformed_edits();
  return edit;
}

Result<void> SectionPatch::read(BareReader& in, const std::deque<SectionPatch>& earlier, Budget& budget,
                                Budget& scanning) {
  const std::uint64_t mode = in.in.varint(2 * (row_order::as_section + kind_.number) - 1);
  if (mode % 2 != 0) {
    if (kind_.pool == nullptr) return malformed_edits();
    ECSNAP_TRY_VALUE(runs, take_runs(in.in, has_base_ ? base_.pool->holes.size() : 0, budget));
    ECSNAP_TRY(charge_items(budget, Cost::memory_bytes, runs.size, 8 * memory_cost::table_copies));
    holes_.emplace().runs = std::move(runs);
    take_fresh_rows(in, holes_->runs, owner_column, holes_->fresh);
  }
  ECSNAP_TRY(read_order(mode / 2, in, earlier, budget));
  if (same_) {
    for (const SectionRows::StoredBlock& block : base_.blocks)
      ECSNAP_TRY(budget.charge(Cost::decoded_bytes, block.bytes.size()));
  } else {
    if (kind_.numbered) ECSNAP_TRY(base_.scan(keys_, scanning));
    ECSNAP_TRY(read_fixed(in, budget));
    ECSNAP_TRY(read_rest(in.in, budget));
    ECSNAP_TRY(read_cuts(in.in, budget));
  }
  if (!in.in.ok()) return malformed_edits();
  return {};
}

Result<void> SectionPatch::read_order(std::uint64_t order, BareReader& in, const std::deque<SectionPatch>& earlier,
                                      Budget& budget) {
  same_ = order == row_order::same_blocks;
  if (order == row_order::own) {
    ECSNAP_TRY_VALUE(runs, take_runs(in.in, base_.rows, budget));
    own_order_.runs = std::move(runs);
  } else if (order < row_order::own) {
    // The blocks of objects need places, so only a world that has none can leave them out.
    own_order_.runs.add_copy(0, same_ && kind_.number == section::shared ? 0 : base_.rows);
  } else {
    const SectionPatch& other = earlier[static_cast<std::size_t>(order - row_order::as_section)];
    if (!kind_.has_owners || !other.kind_.has_owners || other.base_.rows != base_.rows) return malformed_edits();
    order_ = other.order_;
    fresh_owners_ = other.fresh_owners_;
  }
  if (order_->size > UINT32_MAX || !in.in.ok()) return malformed_edits();
  if (kind_.number == section::slot_table) ECSNAP_TRY(budget.charge(Cost::entities, rows()));
  if (kind_.number == section::shared)
    ECSNAP_TRY(charge_items(budget, Cost::memory_bytes, rows(), memory_cost::shared_object));
  if (same_ || !kind_.has_owners) return {};
  ECSNAP_TRY(charge_items(budget, Cost::decoded_bytes, rows(), 4));
  take_fresh_rows(in, own_order_.runs, owner_column, own_order_.fresh);
  return {};
}

Result<void> SectionPatch::read_fixed(BareReader& in, Budget& budget) {
  if (kind_.fixed_size == 0) return {};
  columns_ = fixed_columns(kind_);
  if (columns_.empty()) {
    ECSNAP_TRY_VALUE(edit, take_byte_edit(in.in, base_.fixed.size(), budget, Cost::decoded_bytes));
    fixed_ = std::move(edit);
    if (fixed_.runs.size != std::uint64_t{rows()} * kind_.fixed_size) return malformed_edits();
    return {};
  }
  ECSNAP_TRY(charge_items(budget, Cost::decoded_bytes, rows(), kind_.fixed_size));
  take_fresh_rows(in, *order_, columns_, fixed_.fresh);
  const auto count = static_cast<std::size_t>(in.in.varint(rows()));
  ECSNAP_TRY(charge_items(budget, Cost::memory_bytes, count, 4 + kind_.fixed_size));
  if (count == 0) return {};
  changed_.resize(count);
  in.take_rows(std::as_writable_bytes(std::span(changed_)), gap_column);
  if (!in.in.ok()) return malformed_edits();
  std::uint64_t next = 0;
  for (std::uint32_t& row : changed_) {
    next += load<std::uint32_t>(reinterpret_cast<const std::byte*>(&row));
    row = static_cast<std::uint32_t>(next++);
  }
  stepped_ = in.in.take((columns_.size() + 7) / 8);
  if (next > rows() || !in.in.ok()) return malformed_edits();
  differences_.resize(count * kind_.fixed_size);
  in.take_rows(differences_, with_steps(columns_, stepped_));
  return {};
}

Result<void> SectionPatch::read_rest(Cursor& in, Budget& budget) {
  for (std::size_t left = kind_.numbered ? in.count() : 0; left != 0; --left) {
    const std::string_view key = text_of(in.take(in.varint(longest_key)));
    ECSNAP_TRY(budget.charge(Cost::memory_bytes, memory_cost::key + key.size()));
    const std::size_t known = keys_.keys().size();
    if (keys_.intern(key) != known) return malformed_edits();
  }
  if (kind_.variable) {
    ECSNAP_TRY_VALUE(edit, take_byte_edit(in, base_.shape.size(), budget, Cost::decoded_bytes));
    shape_ = std::move(edit);
  }
  if (kind_.variable || kind_.number == section::slot_table) {
    ECSNAP_TRY_VALUE(edit, take_byte_edit(in, base_.side.size(), budget, Cost::decoded_bytes));
    side_ = std::move(edit);
  }
  return {};
}

Result<void> SectionPatch::read_cuts(Cursor& in, Budget& budget) {
  const std::size_t count = in.count();
  ECSNAP_TRY(charge_items(budget, Cost::memory_bytes, count, memory_cost::found_chunk));
  std::uint64_t listed = 0;
  for (std::size_t i = 0; i < count && in.ok(); ++i) {
    cuts_.push_back({in.varint(most_block_rows), in.varint(), in.varint()});
    if (cuts_.back().rows == 0) in.fail();
    listed += cuts_.back().rows;
  }
  if (kind_.number == section::shared ? listed != rows() : listed > rows()) return malformed_edits();
  return {};
}

std::vector<std::uint32_t> SectionPatch::holes() const {
  if (!holes_) return has_base_ ? base_.pool->holes : std::vector<std::uint32_t>();
  const Bytes old_lane = holes_of(has_base_ ? base_.pool : nullptr);
  const Rope old_holes(old_lane);
  Bytes lane;
  RunReader(holes_->runs, old_holes, holes_->fresh, 4).take(holes_->runs.size, lane);
  std::vector<std::uint32_t> all(lane.size() / 4);
  copy_numbers(reinterpret_cast<std::byte*>(all.data()), lane.data(), lane.size(), 4);
  return all;
}

void SectionPatch::begin(const ObjectNumbers& objects) {
  if (same_) return;
  objects.apply(base_);
  const bool as_bytes = columns_.empty();
  readers_.emplace(
      Readers{{*order_, base_.owners, *fresh_owners_, 4},
              {as_bytes ? fixed_.runs : *order_, base_.fixed, fixed_.fresh, as_bytes ? 1 : kind_.fixed_size},
              {shape_.runs, base_.shape, shape_.fresh, 1},
              {side_.runs, base_.side, side_.fresh, 1}});
  if (!kind_.numbered) return;
  readers_->shape.take(shape_.runs.size, whole_shape_);
  readers_->side.take(side_.runs.size, whole_side_);
  shape_left_ = Cursor(whole_shape_);
  side_left_ = Cursor(whole_side_);
}

BlockCut SectionPatch::next_cut() const noexcept {
  if (same_) return {base_.blocks[next_block_].entry->place.rows};
  if (next_block_ < cuts_.size()) return cuts_[next_block_];
  return usual_cut(kind_, {rows() - next_row_, readers_->shape.left(), readers_->side.left()});
}

BlockPlace SectionPatch::next_place() const noexcept {
  return {0, kind_.number, next_row_, static_cast<std::uint32_t>(next_cut().rows)};
}

bool SectionPatch::comes_before(const BlockPlace& other) const noexcept {
  using Place = std::pair<std::uint64_t, std::uint64_t>;
  return Place(cuts_[next_block_].shape, cuts_[next_block_].side) < Place(other.section, other.first_row + other.rows);
}

Result<void> SectionPatch::make_block(std::uint32_t world, Budget& budget, SnapshotData& data) {
  const BlockCut cut = next_cut();
  SnapshotData::Entry entry{next_place(), {}};
  entry.place.world = world;
  Bytes& out = data.lanes;
  if (same_) {
    const SectionRows::StoredBlock& stored = base_.blocks[next_block_];
    entry = {entry.place, stored.entry->sizes, stored.entry->hinted};
    out.append(stored.bytes);
  } else {
    if (kind_.has_owners) readers_->owners.take(cut.rows, out);
    entry.sizes[0] = kind_.has_owners ? std::size_t{4} * entry.place.rows : 0;
    entry.sizes[3] = entry.place.rows * kind_.fixed_size;
    if (kind_.numbered) {
      ECSNAP_TRY(append_renumbered(entry, budget, out));
    } else {
      if (cut.shape > readers_->shape.left() || cut.side > readers_->side.left()) return malformed_edits();
      entry.sizes[2] = static_cast<std::size_t>(cut.shape);
      entry.sizes[4] = static_cast<std::size_t>(cut.side);
      readers_->shape.take(cut.shape, out);
      take_fixed(cut.rows, out);
      readers_->side.take(cut.side, out);
    }
  }
  data.blocks.push_back(entry);
  next_row_ += entry.place.rows;
  ++next_block_;
  const bool bytes_left =
      !same_ && readers_->shape.left() + readers_->side.left() + shape_left_.left() + side_left_.left() != 0;
  if (done() && bytes_left) return malformed_edits();
  return {};
}

void SectionPatch::take_fixed(std::uint64_t rows, Bytes& out) {
  const std::size_t start = out.size();
  const std::size_t size = kind_.fixed_size;
  readers_->fixed.take(columns_.empty() ? rows * size : rows, out);
  const std::size_t first = next_changed_;
  while (next_changed_ < changed_.size() && changed_[next_changed_] < next_row_ + rows) ++next_changed_;
  const auto changed = std::span<const std::uint32_t>(changed_).first(next_changed_).subspan(first);
  for (std::size_t column = 0, offset = 0; !changed.empty() && column < columns_.size();
       offset += columns_[column++].width) {
    std::byte* const numbers = out.data() + start + offset;
    const std::byte* const stored_rows = differences_.data() + first * size + offset;
    with_width(columns_[column].width, [=, first_row = next_row_, stepped = is_stepped(stepped_, column)]<class U>(U) {
      for (std::size_t i = 0; i < changed.size(); ++i) {
        std::byte* const number = numbers + (changed[i] - first_row) * size;
        const U stored = load<U>(stored_rows + i * size);
        store(number, stepped ? static_cast<U>(load<U>(number) + static_cast<U>(unzigzag(stored))) : stored);
      }
    });
  }
}

// The edits number keys within the section, and a block numbers its own.
Result<void> SectionPatch::append_renumbered(SnapshotData::Entry& entry, Budget& budget, Bytes& out) {
  Bytes fixed;
  take_fixed(entry.place.rows, fixed);
  ValueReader in({budget});
  ValueWriter rows({budget});
  in.fixed = Cursor(fixed);
  in.shape = shape_left_;
  in.side = side_left_;
  in.keys = keys_.keys();
  Scanner scanner(kind_.schema, in);
  for (std::uint32_t row = 0; row < entry.place.rows; ++row)
    if (!scanner.copy_row(rows)) return failure(in.take_error());
  shape_left_ = in.shape;
  side_left_ = in.side;
  Block& block = rows.end();
  ECSNAP_TRY(budget.charge(Cost::decoded_bytes, block.keys().size()));
  entry.hinted = block.hinted;
  for (std::size_t i = 1; i < Block::lane_count; ++i) {
    entry.sizes[i] = block.lanes[i].size();
    out.append(block.lanes[i].view());
  }
  return {};
}

}  // namespace ecsnap::detail
