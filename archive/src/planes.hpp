// A plane is one byte of each value of a column, packed into as few bits as its range needs.
#pragma once

#include <cstdint>
#include <span>

#include "compression.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/instructions.hpp"

namespace ecsnap::detail {

void put_constant_plane(Body& out, std::uint8_t value);
void put_plane(Instructions use, Body& out, std::span<const std::uint8_t> plane);

struct Plane {
  const std::uint8_t* bytes = nullptr;  ///< Null if every byte is `constant`.
  std::uint8_t constant = 0;
};

/// Points into the input or into `scratch`. A malformed plane fails `in` and gives a constant.
[[nodiscard]] Plane take_plane(Instructions use, Cursor& in, std::size_t count, Buffer<std::uint8_t>& scratch);

}  // namespace ecsnap::detail
