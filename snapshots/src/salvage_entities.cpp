#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "salvage_world.hpp"
#include "snapshots/staging_costs.hpp"

namespace ecsnap::detail {
namespace {

tl::unexpected<Error> unfit_block() { return fail(ErrorCode::corrupt, "the block does not fit its world"); }

Result<void> write_slot_list(const WorldSalvage& world, std::uint32_t section_number,
                             std::span<const std::uint32_t> list) {
  Block block;
  for (std::size_t first = 0; first < list.size(); first += most_block_rows) {
    const auto part = list.subspan(first, std::min<std::size_t>(list.size() - first, most_block_rows));
    block.reset({world.catalog.world, section_number, static_cast<std::uint32_t>(first),
                 static_cast<std::uint32_t>(part.size())});
    block.owners().lend_numbers(part);
    ECSNAP_TRY(world.sink.put(block));
  }
  return {};
}

}  // namespace

Result<void> WorldSalvage::each_block(std::uint32_t section_number, std::uint32_t rows,
                                      const std::function<Result<void>(Block&)>& take) const {
  Block block;
  std::uint64_t next = 0;
  for (const DamagedFile::Record& record : damaged.blocks_of(old.world, section_number)) {
    const std::uint64_t end = std::uint64_t{record.place.first_row} + record.place.rows;
    if (record.place.first_row < next || end > rows) continue;
    const Result<bool> taken = usable(damaged.read(record, block).and_then([&] { return take(block); }));
    if (!taken) return failure(taken.error().within(old.name(section_number)));
    if (*taken) next = end;
  }
  return {};
}

Result<void> SalvagedSlots::recover(const WorldSalvage& world) {
  ECSNAP_TRY(world.budget.charge(Cost::memory_bytes, entity_table_cost(world.old)));
  // Lost slots stay, retired, so that no reference to one can come to mean a new entity.
  world.catalog.slot_count = world.old.slot_count;
  generations_.extend_zeroed(world.old.slot_count);
  states_.extend_zeroed(world.old.slot_count);
  claims_.extend_zeroed(world.old.slot_count);
  ECSNAP_TRY(read_slots(world));
  ECSNAP_TRY(write_slots(world));
  ECSNAP_TRY(recover_order(world));
  return recover_free_list(world);
}

Result<void> SalvagedSlots::read_slots(const WorldSalvage& world) {
  LostRows lost(world.report.lost_slots);
  const auto take = [&](Block& block) -> Result<void> {
    const std::size_t first = block.place.first_row;
    const std::size_t rows = block.place.rows;
    const ByteSpan fixed = block.fixed().view();
    const ByteSpan bits = block.side().view();
    if (first % 8 != 0 || fixed.size() != 4 * rows || bits.size() != (rows + 7) / 8 ||
        block.size() != fixed.size() + bits.size()) {
      return unfit_block();
    }
    for (std::size_t row = 0; row < rows; ++row) {
      generations_[first + row] = load<std::uint32_t>(&fixed[4 * row]);
      states_[first + row] = (static_cast<unsigned>(bits[row / 8]) >> row % 8 & 1) != 0 ? State::alive : State::dead;
    }
    lost.keep(block.place.first_row, block.place.rows);
    return {};
  };
  ECSNAP_TRY(world.each_block(section::slot_table, world.old.slot_count, take));
  lost.end(world.old.slot_count);
  return {};
}

Result<void> SalvagedSlots::write_slots(const WorldSalvage& world) const {
  Block block;
  for (std::uint32_t first = 0; first < world.catalog.slot_count; first += block.place.rows) {
    const std::uint32_t rows = std::min(world.catalog.slot_count - first, most_block_rows);
    block.reset({world.catalog.world, section::slot_table, first, rows});
    block.fixed().lend_numbers({generations_.data() + first, rows});
    Bytes& bits = block.side().own();
    bits.extend_zeroed((rows + 7) / 8);
    for (std::uint32_t row = 0; row < rows; ++row)
      if (states_[first + row] == State::alive) bits[row / 8] |= std::byte{1} << row % 8;
    ECSNAP_TRY(world.sink.put(block));
  }
  return {};
}

Result<void> SalvagedSlots::claim_owners(Block& block, State state) {
  if (block.owners().size() != std::size_t{4} * block.place.rows) return unfit_block();
  for (std::size_t row = 0; row < block.place.rows; ++row) {
    const std::uint32_t slot = owner_in(block, row);
    if (!(is(slot, state) || is(slot, State::lost)) || claims_[slot] == block.place.section) {
      while (row != 0) claims_[owner_in(block, --row)] = 0;
      return unfit_block();
    }
    claims_[slot] = block.place.section;
  }
  return {};
}

Result<void> SalvagedSlots::recover_order(const WorldSalvage& world) {
  std::vector<std::uint32_t> order;
  std::size_t gap = 0;  // Where the first block is missing.
  std::uint32_t unbroken = 0;
  const auto take = [&](Block& block) -> Result<void> {
    if (block.size() != block.owners().size()) return unfit_block();
    ECSNAP_TRY(claim_owners(block, State::alive));
    for (std::size_t row = 0; row < block.place.rows; ++row)
      if (const std::uint32_t slot = owner_in(block, row); is(slot, State::alive)) order.push_back(slot);
    if (block.place.first_row == unbroken) {
      unbroken += block.place.rows;
      gap = order.size();
    }
    return {};
  };
  ECSNAP_TRY(world.each_block(section::live, world.old.live, take));

  const auto listed = static_cast<std::ptrdiff_t>(order.size());
  for (std::uint32_t slot = 0; slot < states_.size(); ++slot)
    if (states_[slot] == State::alive && claims_[slot] != section::live) order.push_back(slot);
  std::rotate(order.begin() + static_cast<std::ptrdiff_t>(gap), order.begin() + listed, order.end());

  world.catalog.live = static_cast<std::uint32_t>(order.size());
  world.report.order_lost = std::ssize(order) != listed;
  world.report.entities_kept = order.size();
  world.report.entities_lost = world.old.live - std::min(world.old.live, world.catalog.live);
  if (world.report.lost_slots.empty() && world.catalog.live != world.old.live) world.damaged.mixed = true;
  return write_slot_list(world, section::live, order);
}

Result<void> SalvagedSlots::recover_free_list(const WorldSalvage& world) {
  std::vector<std::uint32_t> list;
  const auto take = [&](Block& block) -> Result<void> {
    if (block.size() != block.owners().size()) return unfit_block();
    ECSNAP_TRY(claim_owners(block, State::dead));
    for (std::uint32_t row = 0; row < block.place.rows; ++row) {
      const std::uint32_t slot = owner_in(block, row);
      if (!is(slot, State::dead)) continue;
      list.push_back(slot);
      if (block.place.first_row + row >= world.old.free - world.old.unused) ++world.catalog.unused;
    }
    return {};
  };
  ECSNAP_TRY(world.each_block(section::free, world.old.free, take));
  world.catalog.free = static_cast<std::uint32_t>(list.size());
  world.report.free_slots_retired = world.old.free - world.catalog.free;
  return write_slot_list(world, section::free, list);
}

}  // namespace ecsnap::detail
