// The format depends on each division here being IEEE 754's own, which this file's compiler flags see to.
#include "decimal_floats.hpp"

#include <bit>
#include <cfloat>

#include "column.hpp"

static_assert(FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 1, "ecsnap: doubles must be computed as doubles");

namespace ecsnap::detail {
namespace {

double ten_to(std::uint8_t places) noexcept {
  double power = 1;
  for (; places != 0; --places) power *= 10;
  return power;
}

template <class U>
U decimal_bits(U whole, double scale) noexcept {
  return std::bit_cast<U>(static_cast<FloatOf<U>>(static_cast<double>(static_cast<std::int32_t>(whole)) / scale));
}

// The way back is compared bit for bit, so a guess that overflows only makes a stray.
template <class U>
void code_decimals(const U* __restrict values, std::size_t count, double scale, U* __restrict wholes,
                   std::uint8_t* __restrict codes) noexcept {
  constexpr double rounder = 0x1.8p52;  // Adding it leaves the nearest whole number in the low bits.
  for (std::size_t i = 0; i < count; ++i) {
    const double rounded = static_cast<double>(std::bit_cast<FloatOf<U>>(values[i])) * scale + rounder;
    wholes[i] = static_cast<U>(static_cast<std::int32_t>(std::bit_cast<std::uint64_t>(rounded)));
    codes[i] = (decimal_bits(wholes[i], scale) == values[i]) & (wholes[i] != static_cast<U>(INT32_MIN));
  }
}

template <class U>
void divide_wholes(U* values, std::size_t count, double scale) noexcept {
  for (std::size_t i = 0; i < count; ++i) values[i] = decimal_bits(values[i], scale);
}

}  // namespace

template <class U>
void to_decimal_wholes(Instructions use, std::span<const U> values, std::uint8_t places, U* wholes,
                       std::uint8_t* codes) noexcept {
  vectorised<&code_decimals<U>>(use, values.data(), values.size(), ten_to(places), wholes, codes);
}

template <class U>
void from_decimal_wholes(Instructions use, std::span<U> values, std::uint8_t places) noexcept {
  vectorised<&divide_wholes<U>>(use, values.data(), values.size(), ten_to(places));
}

template void to_decimal_wholes(Instructions, std::span<const std::uint32_t>, std::uint8_t, std::uint32_t*,
                                std::uint8_t*) noexcept;
template void to_decimal_wholes(Instructions, std::span<const std::uint64_t>, std::uint8_t, std::uint64_t*,
                                std::uint8_t*) noexcept;
template void from_decimal_wholes(Instructions, std::span<std::uint32_t>, std::uint8_t) noexcept;
template void from_decimal_wholes(Instructions, std::span<std::uint64_t>, std::uint8_t) noexcept;

}  // namespace ecsnap::detail
