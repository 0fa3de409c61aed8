#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ecsnap/core/schema.hpp"

namespace ecsnap::detail {

inline constexpr std::size_t most_columns = 256;

/// What is known of a column before its values are seen.
enum class ColumnStyle : std::uint8_t { integers, floats, owners };

/// One number of every row.
struct Column {
  std::uint8_t width = 1;
  ColumnStyle style = ColumnStyle::integers;
};

/// Gives the numbers in a node's fixed part, in order, or only the last if there are more than `most_columns`.
[[nodiscard]] std::vector<Column> columns_of(const Schema& schema, std::uint32_t node);

/// The sum of the widths.
[[nodiscard]] std::size_t stride_of(std::span<const Column> columns) noexcept;

/// Shows `visit` a value of the unsigned type that has this size.
template <class Visit>
void with_width(std::size_t width, Visit visit) {
  switch (width) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
}

}  // namespace ecsnap::detail
