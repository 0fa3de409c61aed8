// What a save remembers of the entities that it refers to and does not hold. It is a resource that no program
// registers, so every world keeps it as it would an unknown one.
#pragma once

#include "ecsnap/formatters/detail/value_io.hpp"
#include "ecsnap/snapshots/link.hpp"

namespace ecsnap::detail {

struct OutsideEntity {
  Entity reference;  ///< As the values of the file have it.
  /// Its handle in the world that was saved. These are plain numbers, so that nothing translates them.
  std::uint32_t index = 0;
  std::uint32_t generation = 0;
  Link link;
  std::string program = {};  ///< Its name, if it belonged to the program.
};
ECSNAP_FIELDS(OutsideEntity, reference, index, generation, link, program);

struct OutsideTable {
  /// Null if it has no such entry. The entries must be in order.
  [[nodiscard]] const OutsideEntity* find(Entity reference) const noexcept;
  void sort();

  std::vector<OutsideEntity> entities;
  /// The ids of the types that the subset was limited to. Other components are unknown to it, and not absent.
  std::optional<std::vector<std::string>> only;
};
ECSNAP_FIELDS(OutsideTable, entities, only);

[[nodiscard]] const PoolInfo& outside_pool();
/// Appends the table's one row.
[[nodiscard]] Result<void> write_outside(const OutsideTable& table, ValueWriter& out);
/// Reads the next row of `in`, and sorts it.
[[nodiscard]] Result<OutsideTable> read_outside(const PoolInfo& stored, ValueReader& in);

}  // namespace ecsnap::detail
