#include "ecsnap/snapshots/stored_pool.hpp"

#include <algorithm>
#include <numeric>

#include "view_state.hpp"

namespace ecsnap {
namespace detail {
namespace {

/// The most entries for each row that a table by owner may have.
constexpr std::size_t most_slots_per_row = 4;

tl::unexpected<Error> two_rows(std::uint32_t owner) {
  return fail(ErrorCode::corrupt, "entity ", owner, " has two rows");
}

Result<void> index_owners(PoolIndex& index, const EntityTable& entities) {
  const Buffer<std::uint32_t>& owners = index.owners;
  for (const std::uint32_t owner : owners) {
    if (!entities.occupied(owner))
      return fail(ErrorCode::corrupt, "a row belongs to entity ", owner, ", which is not alive");
  }
  const std::size_t slots = std::size_t{std::ranges::max(owners)} + 1;
  if (slots / most_slots_per_row <= owners.size()) {
    index.row_by_owner.assign(slots, PoolIndex::no_row);
    for (std::uint32_t row = 0; row < owners.size(); ++row)
      if (std::exchange(index.row_by_owner[owners[row]], row) != PoolIndex::no_row) return two_rows(owners[row]);
    return {};
  }
  const auto owner_of = [&](std::uint32_t row) { return owners[row]; };
  index.sorted_rows.resize(owners.size());
  std::iota(index.sorted_rows.begin(), index.sorted_rows.end(), 0U);
  std::ranges::sort(index.sorted_rows, {}, owner_of);
  const auto twice = std::ranges::adjacent_find(index.sorted_rows, {}, owner_of);
  return twice == index.sorted_rows.end() ? Result<void>() : two_rows(owners[*twice]);
}

Result<void> charge_block(const CheckedBlock& block, Budget& budget) {
  const std::size_t index_bytes = block.owners.size() * sizeof(std::uint32_t) * (1 + most_slots_per_row);
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, block.memory() + index_bytes));
  ECSNAP_TRY(budget.charge(Cost::elements, block.elements));
  return budget.charge(Cost::work, block.work);
}

}  // namespace

Result<IndexedPool> read_section(const ViewState& state, std::uint32_t world, std::uint32_t section) {
  Budget budget(state.limits());
  auto index = std::make_shared<PoolIndex>();
  for (const std::size_t position : state.blocks_of(world, section)) {
    ECSNAP_TRY_VALUE(held, state.block(position, Lanes::all));
    if (const Result<void> paid = charge_block(*held, budget); !paid)
      return state.failure_in(world, section, paid.error());
    index->first_rows.push_back(index->rows);
    index->rows += held->block.place.rows;
    index->owners.append(held->owners);
    index->batches.push_back(ViewAccess::batch(std::move(held)));
  }
  if (!index->owners.empty()) {
    ECSNAP_TRY_VALUE(entities, state.entities(world));
    if (const Result<void> indexed = index_owners(*index, *entities); !indexed)
      return state.failure_in(world, section, indexed.error());
  }
  return ViewAccess::indexed(std::move(index));
}

}  // namespace detail

const PoolInfo& StoredPool::info() const noexcept { return *state_->catalog(world_).pool(section_); }

std::size_t StoredPool::batch_count() const noexcept { return state_->blocks_of(world_, section_).size(); }

Result<BatchView> StoredPool::batch(std::size_t position) const noexcept {
  return state_->call([&]() -> Result<BatchView> {
    if (position >= batch_count()) {
      return detail::fail(ErrorCode::invalid_argument, "there is no batch ", position, ": ", detail::name_of(info()),
                          " has ", batch_count());
    }
    ECSNAP_TRY_VALUE(held, state_->block(state_->blocks_of(world_, section_)[position], detail::Lanes::all));
    return detail::ViewAccess::batch(std::move(held));
  });
}

// Rows tend to be in about the order of their slots, so the search starts where that would put the owner, and goes
// outward from there.
Result<std::optional<RowView>> StoredPool::find(std::uint32_t owner) const noexcept {
  return state_->call([&]() -> Result<std::optional<RowView>> {
    const std::uint32_t slots = state_->catalog(world_).slot_count;
    if (info().resource || info().rows == 0 || owner >= slots) return std::nullopt;
    const std::span<const std::size_t> blocks = state_->blocks_of(world_, section_);
    const auto likely_row = static_cast<std::uint32_t>(std::uint64_t{owner} * info().rows / slots);
    const std::size_t likely_block = state_->block_with_row(world_, section_, likely_row).value_or(0);
    auto above = std::ranges::lower_bound(blocks, likely_block);
    auto below = above;
    for (bool upward = true; below != blocks.begin() || above != blocks.end(); upward = !upward) {
      if (upward ? above == blocks.end() : below == blocks.begin()) continue;
      const std::size_t position = upward ? *above++ : *--below;
      if (!state_->may_have_owner(position, owner)) continue;
      ECSNAP_TRY_VALUE(searched, state_->block(position, detail::Lanes::owners));
      const std::optional<std::size_t> row = searched->row_of(owner);
      if (!row) continue;
      ECSNAP_TRY_VALUE(whole, state_->block(position, detail::Lanes::all));
      return RowView(detail::ViewAccess::batch(std::move(whole)), *row);
    }
    return std::nullopt;
  });
}

Result<IndexedPool> StoredPool::read_all() const noexcept {
  return state_->call([&] { return read_section(*state_, world_, section_); });
}

std::size_t IndexedPool::size() const noexcept { return index_ ? index_->rows : 0; }

std::span<const BatchView> IndexedPool::batches() const noexcept {
  return index_ ? index_->batches : std::span<const BatchView>();
}

std::span<const std::uint32_t> IndexedPool::owners() const noexcept {
  return index_ ? index_->owners : std::span<const std::uint32_t>();
}

std::pair<const BatchView&, std::size_t> IndexedPool::locate(std::size_t row) const noexcept {
  const auto first_row = std::prev(std::ranges::upper_bound(index_->first_rows, row));
  return {index_->batches[static_cast<std::size_t>(first_row - index_->first_rows.begin())], row - *first_row};
}

ValueView IndexedPool::value(std::size_t row) const noexcept {
  const auto [batch, position] = locate(row);
  return batch.value(position);
}

ValueBytes IndexedPool::bytes(std::size_t row) const noexcept {
  const auto [batch, position] = locate(row);
  return batch.bytes(position);
}

std::optional<std::size_t> IndexedPool::row_of(std::uint32_t owner) const noexcept {
  if (!index_) return std::nullopt;
  if (owner < index_->row_by_owner.size()) {
    const std::uint32_t row = index_->row_by_owner[owner];
    return row == detail::PoolIndex::no_row ? std::nullopt : std::optional<std::size_t>(row);
  }
  const auto owner_of = [&](std::uint32_t row) { return index_->owners[row]; };
  const auto found = std::ranges::lower_bound(index_->sorted_rows, owner, {}, owner_of);
  if (found == index_->sorted_rows.end() || owner_of(*found) != owner) return std::nullopt;
  return *found;
}

}  // namespace ecsnap
