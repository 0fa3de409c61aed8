#pragma once

#include <cstdint>
#include <span>

#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/entity.hpp"
#include "ecsnap/core/error.hpp"

namespace ecsnap {

class EntityTable;
namespace detail {
/// Slot `i` is bit `i % 8` of byte `i / 8`.
inline std::span<const std::uint8_t> alive_bits(const EntityTable& table) noexcept;
}  // namespace detail

/// Which entities exist, in what order, and which come next. A slot is alive, free, or retired: never used again.
/// Const calls are safe from many threads, and a span lasts until the table changes.
class EntityTable {
 public:
  /// Reuses the slot that was freed last, or else takes a new one. Null when all 2^32 - 1 slots are taken.
  Entity create();
  /// The last live entity takes its place in the order. A slot whose generation cannot grow is retired.
  bool destroy(Entity entity);
  /// Like `destroy`, but the slot is never used again.
  bool retire(Entity entity) noexcept;
  /// Adds slots that are never used.
  void add_retired(std::size_t count);
  /// Makes room, so that creating and retiring this many cannot fail.
  void reserve(std::size_t more, std::size_t retired = 0);
  void clear() noexcept;

  [[nodiscard]] bool alive(Entity entity) const noexcept {
    return occupied(entity.index) && generations_[entity.index] == entity.generation;
  }
  /// Whether any entity lives in this slot.
  [[nodiscard]] bool occupied(std::uint32_t index) const noexcept {
    return index < generations_.size() && (alive_[index / 8] >> (index % 8) & 1) != 0;
  }
  /// The entity in a slot below `slot_count()`; for a free slot, its next occupant.
  [[nodiscard]] Entity at(std::uint32_t index) const noexcept { return {index, generations_[index]}; }
  /// The live entity that a saved reference means, or null.
  [[nodiscard]] Entity resolve(Entity reference) const noexcept {
    const bool found = reference.generation == Entity::any_generation ? occupied(reference.index) : alive(reference);
    return found ? at(reference.index) : Entity{};
  }
  /// What `create` will give after `skipped` more calls.
  [[nodiscard]] Entity upcoming(std::size_t skipped) const noexcept {
    if (skipped < free_.size()) return at(free_[free_.size() - 1 - skipped]);
    return {static_cast<std::uint32_t>(slot_count() + skipped - free_.size()), 0};
  }
  [[nodiscard]] std::uint32_t slot_count() const noexcept { return static_cast<std::uint32_t>(generations_.size()); }
  /// The slots of the live entities, in order.
  [[nodiscard]] std::span<const std::uint32_t> live() const noexcept { return live_; }
  /// The free slots. The last is reused first.
  [[nodiscard]] std::span<const std::uint32_t> free_slots() const noexcept { return free_; }
  /// How many slots at the front of `free_slots()` never held an entity: the gaps that an ECS leaves below a chosen id.
  [[nodiscard]] std::uint32_t unused() const noexcept { return unused_; }
  [[nodiscard]] std::span<const std::uint32_t> generations() const noexcept { return generations_; }

  /// A table's whole state, to build one from another ECS or from a file. A slot in neither list is retired.
  /// Each list has `push_back`, `append(span)`, `assign(span)` and `size`; nothing else of its type is promised.
  struct Parts {
    detail::Buffer<std::uint32_t> generations;
    detail::Buffer<std::uint32_t> live;
    detail::Buffer<std::uint32_t> free;
    std::uint32_t unused = 0;
    bool checked = false;  ///< Every listed slot exists and is listed once, so ecsnap need not look.
  };
  /// Fails, and leaves the table empty, if a slot is listed twice or has no generation.
  [[nodiscard]] Result<void> assign(Parts parts);
  /// Empties the table, and gives empty parts that have its memory.
  [[nodiscard]] Parts recycle() noexcept;

 private:
  friend std::span<const std::uint8_t> detail::alive_bits(const EntityTable& table) noexcept;

  void flip(std::uint32_t index) noexcept { alive_[index / 8] ^= static_cast<std::uint8_t>(1U << (index % 8)); }

  detail::Buffer<std::uint32_t> generations_;
  // Where each live slot is in `live_`. Only removing an entity needs it, so `assign` leaves it to be filled then.
  detail::Buffer<std::uint32_t> places_;
  detail::Buffer<std::uint8_t> alive_;
  detail::Buffer<std::uint32_t> live_;
  detail::Buffer<std::uint32_t> free_;
  std::uint32_t unused_ = 0;
  bool places_known_ = true;
};

inline std::span<const std::uint8_t> detail::alive_bits(const EntityTable& table) noexcept { return table.alive_; }

}  // namespace ecsnap
