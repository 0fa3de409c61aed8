// EnTT's identifiers, to and from ecsnap's.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "ecsnap/core/entity.hpp"
#include "ecsnap/core/error.hpp"

// The adapter's own parts, which are no more promised than `ecsnap::detail` is. They use only ecsnap's public names.
namespace ecsnap::entt_adapter {

/// How an identifier type is split. An identifier is passed as its bits.
struct IdLayout {
  /// A tombstone's generation, which no entity of any width has reached.
  static constexpr std::uint32_t buried = Entity::any_generation - 1;

  std::size_t size;
  std::uint32_t index_mask;    ///< Also the index of null.
  std::uint32_t version_mask;  ///< Also the version of a tombstone.
  int index_bits = std::popcount(index_mask);

  [[nodiscard]] constexpr std::uint32_t index(std::uint64_t id) const noexcept {
    return static_cast<std::uint32_t>(id & index_mask);
  }
  [[nodiscard]] constexpr std::uint32_t version(std::uint64_t id) const noexcept {
    return static_cast<std::uint32_t>(id >> index_bits & version_mask);
  }
  /// For parts that are known to fit.
  [[nodiscard]] constexpr std::uint64_t join(std::uint32_t its_index, std::uint32_t its_version) const noexcept {
    return its_index | std::uint64_t{its_version} << index_bits;
  }

  [[nodiscard]] constexpr Entity to_entity(std::uint64_t id) const noexcept {
    if (index(id) == index_mask) return {Entity::null_index, version(id) == version_mask ? 0 : version(id) + 1};
    return {index(id), version(id) == version_mask ? buried : version(id)};
  }
  [[nodiscard]] constexpr bool fits(Entity entity) const noexcept {
    if (!entity) return entity.generation <= version_mask;
    return entity.index < index_mask && (entity.generation < version_mask || entity.generation == buried);
  }
  /// For an entity that fits.
  [[nodiscard]] constexpr std::uint64_t from_entity(Entity entity) const noexcept {
    if (!entity) return join(index_mask, entity.generation == 0 ? version_mask : entity.generation - 1);
    return join(entity.index, entity.generation == buried ? version_mask : entity.generation);
  }
  [[nodiscard]] tl::unexpected<Error> too_wide(Entity entity) const;
};

/// Borrowed identifiers that lie together.
struct IdSpan {
  const void* data = nullptr;
  std::size_t size = 0;
};

}  // namespace ecsnap::entt_adapter
