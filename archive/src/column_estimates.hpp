// Guesses at what a column will take once it is compressed. Only integers enter them, so every platform agrees.
#pragma once

#include "column.hpp"

namespace ecsnap::detail {

inline constexpr std::size_t largest_sample = 512;

/// For a body that was made of a sample.
[[nodiscard]] std::size_t estimate_compressed(const Body& body, Codec codec);

/// For `measured` values stored whole, judged from the start of the column.
template <class U>
[[nodiscard]] std::size_t estimate_whole(std::span<const U> values, std::size_t measured, Codec codec);

/// What a few values from all over a column show of its repeats, which a sample is too short to.
struct Repeats {
  bool of_values = false;  ///< A dictionary may take fewer bits.
  bool of_runs = false;    ///< Rows of several values come again, which a codec finds best if they are whole.
};

/// `bits` is what a value takes by the best filter so far.
template <class U>
[[nodiscard]] Repeats find_repeats(Instructions use, std::span<const U> values, std::size_t bits);

}  // namespace ecsnap::detail
