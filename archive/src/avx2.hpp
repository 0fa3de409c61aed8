// The loops over 32-bit columns that a compiler cannot vectorise by itself.
//
// Each does some whole groups of eight from the start, and gives how many values that was: none, with other
// instructions. The caller's portable loop does the rest. Packed values are read and written up to `column_slack`
// past their end.
#pragma once

#include <cstdint>
#include <span>

#include "ecsnap/core/detail/instructions.hpp"

namespace ecsnap::detail::avx2 {

inline constexpr std::size_t column_slack = 8;
using Codes = std::span<const std::uint8_t>;

/// Appends the values whose code is 0, or else those whose code is not. `to` may be `values`.
std::size_t pack(Instructions use, Codes codes, bool zeros, const std::uint32_t* values, std::uint32_t*& to) noexcept;
/// Replaces each value whose code is 0 with the next stray.
std::size_t fill_strays(Instructions use, Codes codes, const std::uint32_t*& strays, std::uint32_t* values) noexcept;
/// A value's code is one more than its place in `common`, or 0.
std::size_t find_codes(Instructions use, std::span<const std::uint32_t> values, std::span<const std::uint32_t> common,
                       std::uint8_t* codes) noexcept;
/// For a table of 16.
std::size_t look_up(Instructions use, Codes codes, const std::uint32_t* table, std::uint32_t* values) noexcept;
/// Gives each place whose code is not 0 the float of the next whole number times `unit`.
std::size_t spread_grid(Instructions use, Codes codes, const std::uint32_t*& wholes, float unit,
                        std::uint32_t* values) noexcept;
/// Turns zigzag steps into the values that they reach from `last`.
std::size_t add_steps(Instructions use, std::span<std::uint32_t> steps, std::uint32_t& last) noexcept;

/// From 2 to 4 neighbouring columns of a table, of which the first starts at `first`, and a copy of each apart.
template <class Byte>
struct ColumnGroup {
  Byte* first;
  std::size_t stride;
  std::size_t rows;
  std::size_t columns;
  std::uint32_t* apart;
  std::size_t pitch;  ///< From one column to the next in `apart`.
};
std::size_t split_columns(Instructions use, const ColumnGroup<const std::byte>& group) noexcept;
std::size_t join_columns(Instructions use, const ColumnGroup<std::byte>& group) noexcept;

}  // namespace ecsnap::detail::avx2
