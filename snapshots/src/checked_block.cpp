#include "checked_block.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/instructions.hpp"
#include "snapshots/checker.hpp"
#include "snapshots/entity_reader.hpp"

namespace ecsnap::detail {
namespace {

// These loops have no early exit, so that the compiler can use vector instructions.
std::pair<OwnerRange, bool> survey_owners(std::span<const std::uint32_t> owners) noexcept {
  std::uint32_t lowest = owners[0];
  std::uint32_t highest = owners[0];
  std::uint32_t falls = 0;
  for (std::size_t i = 1; i < owners.size(); ++i) {
    lowest = std::min(lowest, owners[i]);
    highest = std::max(highest, owners[i]);
    falls += owners[i - 1] >= owners[i] ? 1 : 0;
  }
  return {{lowest, highest}, falls == 0};
}

bool has_owner(std::span<const std::uint32_t> owners, std::uint32_t wanted) noexcept {
  std::uint32_t found = 0;
  for (const std::uint32_t owner : owners) found += owner == wanted ? 1 : 0;
  return found != 0;
}

Result<void> take_owners(CheckedBlock& checked, const Catalog& catalog, bool has_owners) {
  const std::size_t rows = has_owners ? checked.block.place.rows : 0;
  if (checked.block.owners().size() != 4 * rows) return wrong_lanes();
  if (rows == 0) return {};
  // A lane that is owned is aligned.
  const std::span owners(reinterpret_cast<std::uint32_t*>(checked.block.owners().own().data()), rows);
  if constexpr (!little_endian_host) {
    for (std::uint32_t& owner : owners) boost::endian::little_to_native_inplace(owner);
  }
  checked.owners = owners;
  std::tie(checked.range, checked.owners_rise) = vectorised<survey_owners>(best_instructions(), checked.owners);
  if (checked.range.highest >= catalog.slot_count)
    return fail(ErrorCode::corrupt, "a row belongs to entity ", checked.range.highest, ", which is not alive");
  return {};
}

Result<void> check_rows(CheckedBlock& checked, const Schema& schema) {
  Block& block = checked.block;
  // These two say where the values are, so no other process may change them through a mapping.
  block.keys().own();
  block.shape().own();
  const Layout& layout = schema.layout();
  Budget budget(checked.limits);
  ValueReader in({budget});
  if (!in.begin(block, layout.fixed_size)) return failure(in.take_error());
  checked.keys.assign(in.keys.begin(), in.keys.end());
  checked.lanes = lanes_left(schema, in);
  checked.lanes.keys = checked.keys;
  checked.whole = {block.fixed().view(), block.shape().view(), block.side().view(), checked.keys};
  checked.stride = layout.fixed_size;

  if (layout.variable) checked.starts.reserve(block.place.rows);
  if (layout.plain) in.fixed.take(in.fixed.left());
  Scanner scanner(schema, in);
  for (std::size_t row = 0; !layout.plain && row < block.place.rows; ++row) {
    const std::uint64_t shape = checked.whole.shape.size() - in.shape.left();
    const std::uint64_t side = checked.whole.side.size() - in.side.left();
    if (std::max(shape, side) > UINT32_MAX) return fail(ErrorCode::limit, "a row starts over 4 GiB into its block");
    if (layout.variable)
      checked.starts.push_back({static_cast<std::uint32_t>(shape), static_cast<std::uint32_t>(side)});
    const bool whole = block.place.section == section::shared
                           ? skip_shared_object(scanner, in)
                           : scanner.skip(0, in.fixed.take(layout.fixed_size).data());
    if (whole) continue;
    const Error error = in.take_error();
    return failure(checked.owners.empty() ? error : error.within(concat("entity ", checked.owners[row])));
  }
  if (!in.end()) return failure(in.take_error());
  checked.elements = budget.used(Cost::elements);
  checked.work = budget.used(Cost::work);
  return {};
}

}  // namespace

std::size_t CheckedBlock::memory() const noexcept {
  return sizeof(CheckedBlock) + block.size() + keys.size() * sizeof(std::string_view) + starts.size() * sizeof(Start);
}

std::optional<std::size_t> CheckedBlock::row_of(std::uint32_t owner) const noexcept {
  if (!owners_rise && !vectorised<has_owner>(best_instructions(), owners, owner)) return std::nullopt;
  const auto found = owners_rise ? std::ranges::lower_bound(owners, owner) : std::ranges::find(owners, owner);
  if (found == owners.end() || *found != owner) return std::nullopt;
  return static_cast<std::size_t>(found - owners.begin());
}

Result<std::shared_ptr<const CheckedBlock>> read_checked(std::shared_ptr<const IBlockStore> store, std::size_t position,
                                                         Lanes lanes, const Limits& limits) {
  auto checked = std::make_shared<CheckedBlock>();
  checked->store = std::move(store);
  checked->limits = limits;
  checked->checked = lanes;
  ECSNAP_TRY(checked->store->read(position, lanes, checked->block));
  const BlockPlace& place = checked->block.place;
  if (place.section == section::slot_table) {
    ECSNAP_TRY(check_slot_lanes(checked->block));
    return checked;
  }
  const Catalog& catalog = checked->store->catalogs()[place.world];
  const PoolInfo* pool = catalog.pool(place.section);
  ECSNAP_TRY(take_owners(*checked, catalog, pool != nullptr && !pool->resource));
  if (lanes == Lanes::all) ECSNAP_TRY(check_rows(*checked, pool != nullptr ? pool->schema : keyed_schema()));
  checked->lanes.world = &catalog;
  return checked;
}

}  // namespace ecsnap::detail
