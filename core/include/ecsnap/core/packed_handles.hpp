#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ecsnap/core/bulk_vector.hpp"
#include "ecsnap/core/entity_table.hpp"

namespace ecsnap {

/// Turns the handles of an ECS into the owners of a `RowSpan`, with vector instructions where the processor has them.
/// A handle has 32 bits in the host's byte order: the slot in the low ones, and the generation in the rest.
class PackedHandles {
 public:
  /// Takes the number of bits of a slot, from 1 to 31.
  explicit PackedHandles(unsigned slot_bits) noexcept : slot_bits_(slot_bits) {}

  /// Borrows the table that `check_slots` looks in. Call it again whenever the table has changed.
  void use(const EntityTable& table) noexcept;

  /// Writes the slot of each handle to `slots`.
  void take_slots(std::span<const std::byte> handles, std::uint32_t* slots) const noexcept;
  /// Does the same, and gives true if it can vouch that every handle is alive. False means that one is dead or has a
  /// generation above 254, so ask the table about each. Running out of memory throws.
  [[nodiscard]] bool check_slots(std::span<const std::byte> handles, std::uint32_t* slots);

 private:
  void make_tags();

  unsigned slot_bits_;
  const EntityTable* table_ = nullptr;
  // A live slot's generation plus one, or 0 where that does not fit or the slot is dead. A table of these bytes stays
  // in the cache, where one of generations does not.
  BulkVector<std::uint8_t> tags_;
};

}  // namespace ecsnap
