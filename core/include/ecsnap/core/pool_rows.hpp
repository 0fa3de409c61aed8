#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "ecsnap/core/type_id.hpp"

namespace ecsnap {

/// Names one pool of a live world. It borrows the name.
struct PoolRef {
  TypeId type;
  std::string_view instance = {};  ///< Empty for the type's default pool.
  bool resource = false;
};

/// One pool of a `World`, for code that does not know its type. It lasts until the pool gains or loses a row.
struct PoolRows {
  PoolRef pool;
  std::span<const std::uint32_t> owners;  ///< The slot of each row's entity; 0 for a resource.
  void* values = nullptr;                 ///< An array of the pool's type, with an item for each owner.
  std::span<const std::uint32_t> holes;   ///< As in `PoolInfo`: the empty places of an ECS that deletes in place.

  /// Gives the address of the value in a row below `owners.size()`.
  [[nodiscard]] void* value(std::size_t row) const noexcept {
    return static_cast<std::byte*>(values) + row * pool.type.size();
  }
};

}  // namespace ecsnap
