// Stored numbers and entities as JSON, and back. Text goes straight to the stored kind, so nothing is rounded twice.
#pragma once

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/schema.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {

/// Writes the JSON of a little-endian number into `longest_number` bytes, and gives its end. A float that is not
/// finite is a string.
char* write_number(Kind kind, const std::byte* stored, char* out);
/// True for any integer.
[[nodiscard]] bool is_finite(Kind kind, const std::byte* stored) noexcept;
/// Whether the text of a number is below infinity as a double.
[[nodiscard]] bool fits_double(std::string_view number);
/// False unless it fits. An integer must fit exactly, and a float takes the nearest value that is not 0 or infinite.
[[nodiscard]] bool number_from_json(const Json& value, Kind kind, std::byte* stored);

/// A keyed decimal.
struct Decimal {
  std::int64_t digits = 0;
  std::int64_t exponent = 0;
  bool operator==(const Decimal&) const = default;
};

/// How a number that says nothing of its kind is stored: as a decimal, or else as a u64 or an f64. `tag::null` for a
/// whole number beyond 64 bits. One value always gives one decimal, however it is written.
[[nodiscard]] Kind natural_kind(std::string_view number, Decimal& decimal);
/// Empty where a number would not be read as the same decimal.
[[nodiscard]] std::optional<std::string> decimal_text(const Decimal& decimal);
/// Writes that text, or else {"$decimal": [digits, exponent]}.
void print_decimal(const Decimal& decimal, TextOutput& out);

/// The kind that a wrapper's key such as "$i32" names, or `tag::null`.
[[nodiscard]] Kind wrapped_kind(std::string_view key) noexcept;
/// Any kind by its name in JSON, or `tag::null`.
[[nodiscard]] Kind kind_named(std::string_view name) noexcept;
[[nodiscard]] std::string_view name_in_json(Kind kind) noexcept;

/// Such as "7v2", with the generation always there.
[[nodiscard]] std::string entity_text(Entity entity);
[[nodiscard]] std::optional<Entity> parse_entity(std::string_view text) noexcept;
[[nodiscard]] std::optional<std::uint32_t> parse_u32(std::string_view text) noexcept;

}  // namespace ecsnap::detail
