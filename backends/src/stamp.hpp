#pragma once

#include <cstdint>
#include <initializer_list>

namespace ecsnap::detail {

/// One number for a file's identity, size and time. Never 0.
[[nodiscard]] inline std::uint64_t stamp_of(std::initializer_list<std::uint64_t> parts) noexcept {
  std::uint64_t mixed = 0;
  for (const std::uint64_t part : parts) mixed = (mixed ^ mixed >> 29 ^ part) * 0x9E37'79B9'7F4A'7C15;
  return mixed | 1;
}

}  // namespace ecsnap::detail
