#pragma once

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/entity_table.hpp"

namespace ecsnap::detail {

/// Builds a world's entity table from the blocks of its first three sections. It keeps its memory for the next world.
class EntityReader {
 public:
  /// Empties `table`, uses its memory, and borrows it until `settle`. Charge `entity_table_cost` first. `trusted` is
  /// that of the source.
  void begin(const Catalog& catalog, EntityTable& table, bool trusted);
  [[nodiscard]] Result<void> put(Block& block);
  /// Checks the sections against each other, and fills the table. Any later call does nothing.
  [[nodiscard]] Result<void> settle();

 private:
  EntityTable* table_ = nullptr;
  EntityTable::Parts parts_;
  Bytes alive_bits_;
};

/// Fails unless a block of the slot table has a generation and a bit for each of its rows, and nothing else.
[[nodiscard]] Result<void> check_slot_lanes(Block& block);

/// The error for a block whose lanes are too long or too short.
[[nodiscard]] tl::unexpected<Error> wrong_lanes();

}  // namespace ecsnap::detail
