#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "ecsnap/core/schema.hpp"

namespace ecsnap::detail {

/// A number of any kind.
using Number = std::variant<std::int64_t, std::uint64_t, float, double>;

enum class Fit : std::uint8_t { no, exactly, rounded };

/// Stores `number` at `to` as `kind`, if it fits. Only from a double to a float is it ever rounded.
[[nodiscard]] Fit convert_number(const Number& number, Kind kind, void* to) noexcept;
/// The number of this kind at `from`, in the host's byte order.
[[nodiscard]] Number number_at(Kind kind, const void* from) noexcept;
[[nodiscard]] std::string number_text(const Number& number);

}  // namespace ecsnap::detail
