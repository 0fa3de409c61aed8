#pragma once

#include <cstdint>
#include <span>

#include "ecsnap/core/bulk_vector.hpp"
#include "ecsnap/core/detail/access.hpp"
#include "ecsnap/core/entity.hpp"
#include "ecsnap/core/error.hpp"

namespace ecsnap {

/// Which entities exist, in what order, and which come next. A slot is alive, free, or retired: never used again.
/// Const calls are safe from many threads, and a span lasts until the table changes.
class EntityTable {
 public:
  /// Makes an entity in the slot that was freed last, or else in a new one. Gives null when all 2^32 - 1 slots are
  /// taken.
  Entity create();
  /// Frees the slot, or retires it if its generation cannot grow. The last live entity takes its place in the order.
  /// Gives false if the entity was not alive.
  bool destroy(Entity entity);
  /// Destroys the entity so that its slot is never used again. Gives false if it was not alive.
  bool retire(Entity entity) noexcept;
  /// Adds slots that are never used.
  void add_retired(std::size_t count);
  /// Makes room, so that creating and retiring this many cannot fail.
  void reserve(std::size_t more, std::size_t retired = 0);
  /// Removes every slot, and keeps the memory.
  void clear() noexcept;

  /// Says whether the handle is that of an entity that exists.
  [[nodiscard]] bool alive(Entity entity) const noexcept {
    return occupied(entity.index) && generations_[entity.index] == entity.generation;
  }
  /// Says whether any entity lives in this slot.
  [[nodiscard]] bool occupied(std::uint32_t index) const noexcept {
    return index < generations_.size() && (alive_[index / 8] >> (index % 8) & 1) != 0;
  }
  /// Gives the entity in a slot below `slot_count()`; for a free slot, its next occupant.
  [[nodiscard]] Entity at(std::uint32_t index) const noexcept { return {index, generations_[index]}; }
  /// Gives the live entity that a saved reference means, or null.
  [[nodiscard]] Entity resolve(Entity reference) const noexcept {
    const bool found = reference.generation == Entity::any_generation ? occupied(reference.index) : alive(reference);
    return found ? at(reference.index) : Entity{};
  }
  /// Gives what `create` will give after `skipped` more calls.
  [[nodiscard]] Entity upcoming(std::size_t skipped) const noexcept {
    if (skipped < free_.size()) return at(free_[free_.size() - 1 - skipped]);
    return {static_cast<std::uint32_t>(slot_count() + skipped - free_.size()), 0};
  }
  /// Gives the number of slots: alive, free and retired.
  [[nodiscard]] std::uint32_t slot_count() const noexcept { return static_cast<std::uint32_t>(generations_.size()); }
  /// Gives the slots of the live entities, in order.
  [[nodiscard]] std::span<const std::uint32_t> live() const noexcept { return live_; }
  /// Gives the free slots. The last is reused first.
  [[nodiscard]] std::span<const std::uint32_t> free_slots() const noexcept { return free_; }
  /// Gives how many slots at the front of `free_slots()` never held an entity: the gaps that an ECS leaves below a
  /// chosen id.
  [[nodiscard]] std::uint32_t unused() const noexcept { return unused_; }
  /// Gives the generation of each slot.
  [[nodiscard]] std::span<const std::uint32_t> generations() const noexcept { return generations_; }

  /// A table's whole state, to fill one in bulk from another ECS or from a file. A slot in neither list is retired.
  struct Parts {
    BulkVector<std::uint32_t> generations;
    BulkVector<std::uint32_t> live;
    BulkVector<std::uint32_t> free;
    std::uint32_t unused = 0;
    bool checked = false;  ///< Every listed slot exists and is listed once, so ecsnap need not look.
  };
  /// Takes the parts as its state, with no copy. Fails with `corrupt`, and leaves the table empty, if a slot is listed
  /// twice or has no generation.
  [[nodiscard]] Result<void> assign(Parts parts);
  /// Empties the table, and gives empty parts that have its memory.
  [[nodiscard]] Parts recycle() noexcept;

 private:
  friend detail::EntityTableAccess;

  void flip(std::uint32_t index) noexcept { alive_[index / 8] ^= static_cast<std::uint8_t>(1U << (index % 8)); }

  BulkVector<std::uint32_t> generations_;
  // Where each live slot is in `live_`. Only removing an entity needs it, so `assign` leaves it to be filled then.
  BulkVector<std::uint32_t> places_;
  BulkVector<std::uint8_t> alive_;
  BulkVector<std::uint32_t> live_;
  BulkVector<std::uint32_t> free_;
  std::uint32_t unused_ = 0;
  bool places_known_ = true;
};

namespace detail {

struct EntityTableAccess {
  static std::span<const std::uint8_t> alive_bits(const EntityTable& table) noexcept { return table.alive_; }
};
/// Slot `i` is bit `i % 8` of byte `i / 8`.
inline std::span<const std::uint8_t> alive_bits(const EntityTable& table) noexcept {
  return EntityTableAccess::alive_bits(table);
}

}  // namespace detail
}  // namespace ecsnap
