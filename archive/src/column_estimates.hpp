// Guesses at what a column will take once it is compressed. Only integers enter them, so every platform agrees.
#pragma once

#include "column.hpp"

namespace ecsnap::detail {

inline constexpr std::size_t largest_sample = 512;

/// For a body that was made of a sample of this many values.
[[nodiscard]] std::size_t estimate_compressed(const Body& body, std::size_t values, Codec codec);

/// For `measured` values stored whole, judged from the start of the column.
template <class U>
[[nodiscard]] std::size_t estimate_whole(std::span<const U> values, std::size_t measured, Codec codec);

/// Whether a sample's whole values come again so often that they may beat a filter which takes `best_size` for them.
[[nodiscard]] bool has_near_repeats(ByteSpan sample, std::size_t best_size);

/// Likewise for a whole column and a dictionary, judged by a few values from all over it. `bits` is what a value takes
/// by the best filter.
template <class U>
[[nodiscard]] bool has_far_repeats(Instructions use, std::span<const U> values, std::size_t bits);

}  // namespace ecsnap::detail
