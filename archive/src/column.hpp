// A column is one field of every row, as unsigned numbers. A filter reshapes it so that it compresses, and may leave
// nested columns for further filters. docs/format.md gives the bytes.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "avx2.hpp"
#include "compression.hpp"
#include "ecsnap/archive/detail/columns.hpp"
#include "ecsnap/core/detail/bytes.hpp"

namespace ecsnap::detail {

enum class Filter : std::uint8_t {
  whole,   ///< The values as they are: best where many of them repeat.
  planes,  ///< Byte 0 of every value, then byte 1, and so on.
  delta,   ///< Differences from the value before.
  common,  ///< A short code for each of a few frequent values.
  run,     ///< Values that count up by one.
  steps,   ///< Values that rise a little from one of the two before.
  grid,    ///< Floats that are whole multiples of a power of two, as integers.
  // Format 1.1 added these.
  decimal,     ///< Floats that are whole numbers divided by a power of ten, as those numbers.
  dictionary,  ///< A table of the distinct values, and the place of each value in that. It is never nested.
};

inline constexpr std::size_t deepest_filter = 4;
inline constexpr std::size_t most_common_values = 15;

/// A filter, and then the one for what it leaves.
using Recipe = std::array<Filter, deepest_filter>;

template <class U>
using FloatOf = std::conditional_t<sizeof(U) == 8, double, float>;

/// What each depth of nesting works in. One thread uses it.
struct ColumnScratch {
  struct Level {
    Bytes values;
    Bytes strays;
    Buffer<std::uint8_t> codes;
  };
  std::array<Level, deepest_filter> levels;
  Body trial;
  Bytes sample;
  Bytes dictionary;
  Body best;
  Body rival;
  bool more_filters = false;    ///< Whether those of format 1.1 are allowed.
  Compressor* judge = nullptr;  ///< Without one, the sample alone decides.
  Instructions instructions = best_instructions();
};

/// Room for `count` numbers and a few more, which lets a loop store or load before it knows whether it needs to.
template <class U>
U* numbers_in(Bytes& bytes, std::size_t count) {
  bytes.clear();
  return reinterpret_cast<U*>(bytes.extend((count + avx2::column_slack) * sizeof(U)));
}

/// Calls `visit` with the position of each code that is 0. A mask of 64 codes costs one mispredicted branch at most.
template <class Visit>
void each_stray(std::span<const std::uint8_t> codes, Visit visit) {
  constexpr std::uint64_t low_bits = 0x7F7F'7F7F'7F7F'7F7F;
  std::size_t start = 0;
  for (; start + 64 <= codes.size(); start += 64) {
    std::uint64_t mask = 0;
    for (unsigned i = 0; i < 64; i += 8) {
      const auto eight = load<std::uint64_t>(reinterpret_cast<const std::byte*>(&codes[start + i]));
      const std::uint64_t zeros = ~(((eight & low_bits) + low_bits) | eight | low_bits);
      mask |= (zeros >> 7) * 0x0102'0408'1020'4080 >> 56 << i;
    }
    for (; mask != 0; mask &= mask - 1) visit(start + static_cast<std::size_t>(std::countr_zero(mask)));
  }
  for (; start < codes.size(); ++start)
    if (codes[start] == 0) visit(start);
}

/// False, with nothing written, where the recipe's first filter finds too few values that it suits.
template <class U>
bool encode_column(std::span<const U> values, const Recipe& recipe, Body& out, ColumnScratch& scratch);

/// Encodes with the recipe that suits the values and the codec, and gives its first filter. The choice does not depend
/// on earlier columns.
template <class U>
Filter encode_best_column(std::span<const U> values, ColumnStyle style, Codec codec, Body& out, ColumnScratch& scratch);

/// A malformed column fails `in`.
template <class U>
void decode_column(Cursor& in, std::span<U> values, ColumnScratch& scratch);

}  // namespace ecsnap::detail
