// Floats that are a whole number divided by a power of ten, to and from those numbers.
#pragma once

#include <cstdint>
#include <span>

#include "ecsnap/core/detail/instructions.hpp"

namespace ecsnap::detail {

inline constexpr std::uint8_t most_decimal_places = 18;

// Both need a `PlainFloats`. `U` has the bits of a float of its size, or a signed number of 32 bits.

/// Gives each value its whole number, and the code 1 if that gives the same bits back, or else 0.
template <class U>
void to_decimal_wholes(Instructions use, std::span<const U> values, std::uint8_t places, U* wholes,
                       std::uint8_t* codes) noexcept;

/// Turns whole numbers into their floats.
template <class U>
void from_decimal_wholes(Instructions use, std::span<U> values, std::uint8_t places) noexcept;

}  // namespace ecsnap::detail
