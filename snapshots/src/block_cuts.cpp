#include "snapshots/block_cuts.hpp"

#include <algorithm>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

void count_entities(const EntityTable& entities, Catalog& catalog) noexcept {
  catalog.slot_count = entities.slot_count();
  catalog.live = static_cast<std::uint32_t>(entities.live().size());
  catalog.free = static_cast<std::uint32_t>(entities.free_slots().size());
  catalog.unused = entities.unused();
}

Result<void> send_entity_blocks(const EntityTable& entities, const Catalog& catalog, Block& block, IBlockSink& sink) {
  for (const std::uint32_t part : {section::slot_table, section::live, section::free}) {
    const std::uint32_t total = catalog.rows(part);
    for (std::uint32_t first = 0; first < total;) {
      const std::uint32_t rows = std::min(total - first, most_block_rows);
      block.reset({catalog.world, part, first, rows});
      if (part == section::slot_table) {
        block.fixed().lend_numbers(entities.generations().subspan(first, rows));
        block.side().own().append(std::as_bytes(alive_bits(entities).subspan(first / 8, (rows + 7) / 8)));
      } else if (part == section::live) {
        block.owners().lend_numbers(entities.live().subspan(first, rows));
      } else {
        for (std::uint32_t i = 0; i < rows; ++i)
          put(block.owners().own(), entities.free_slots()[total - 1 - first - i]);
      }
      ECSNAP_TRY(sink.put(block));
      first += rows;
    }
  }
  return {};
}

std::size_t most_rows_in_block(const Schema& schema) noexcept {
  // Half of what the format allows, which keeps a block's columns in the cache while they are filtered.
  constexpr std::size_t most = most_block_rows / 2;
  return std::clamp<std::size_t>(block_bytes / std::max<std::size_t>(schema.layout().fixed_size, 1), 1, most);
}

}  // namespace ecsnap::detail
