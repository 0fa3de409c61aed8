#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace ecsnap {

/// A handle to an entity: a slot, and how often that slot has been reused. `Entity{}` is null.
struct Entity {
  static constexpr std::uint32_t null_index = 0xFFFF'FFFF;
  /// No entity reaches this generation. In a saved reference it means whichever entity has the slot.
  static constexpr std::uint32_t any_generation = 0xFFFF'FFFF;

  std::uint32_t index = null_index;
  std::uint32_t generation = 0;

  /// Gives false for null. Only a world knows whether a handle is alive.
  constexpr explicit operator bool() const noexcept { return index != null_index; }

  friend constexpr bool operator==(Entity, Entity) = default;
  friend constexpr std::strong_ordering operator<=>(Entity, Entity) = default;
};

/// Gives "7", "7v2" for a later generation, or "null".
[[nodiscard]] std::string to_string(Entity entity);

}  // namespace ecsnap

template <>
struct std::hash<ecsnap::Entity> {
  std::size_t operator()(ecsnap::Entity entity) const noexcept {
    return entity.index + static_cast<std::size_t>(entity.generation * 0x9E37'79B9'7F4A'7C15ULL);
  }
};
