// Which of today's alternatives takes a stored value.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "conversions.hpp"

namespace ecsnap::detail {

/// As much of a stored type as tells alternatives apart. It borrows its names.
struct Outline {
  Form form = Form::other;
  Kind kind = Kind::structure;
  std::string_view name = {};               ///< Set for a class that is known by its name.
  std::vector<std::string_view> keys = {};  ///< An object's members, an enumeration's names, or a duration's unit.
  std::vector<Outline> parts = {};          ///< Items. None where they are not known.
  bool bare = false;                        ///< It was in no variant, so its type's name was not stored.

  [[nodiscard]] static Outline of_node(const Schema& schema, std::uint32_t index, int levels = 3);
  /// Of the keyed value whose tag has just been taken. `in` stays where it is.
  [[nodiscard]] static Outline of_value(const ValueReader& in, Kind stored, int levels = 3);
};

struct StoredAlternative {
  std::string_view name;
  std::string_view hint;  ///< Empty in format 1.0.
  /// It was the only number or bool of its variant, so it may become one of another sort.
  bool only_number;
  /// Of the value.
  std::function<Outline()> outline;
  /// Where a schema has its variant: its index, and how many alternatives had its short name.
  std::size_t position = 0;
  std::size_t namesakes = 0;
};

[[nodiscard]] StoredAlternative alternative_of(const Schema& schema, const Schema::Node& variant, std::size_t index);
[[nodiscard]] bool is_alternative_hint(std::string_view hint) noexcept;

/// By its full name, a former name or its short name, and failing those by what its type is made of.
[[nodiscard]] std::optional<std::size_t> find_alternative(const TypeInfo& variant, const StoredAlternative& stored);
/// Whether it is of a type that is no longer in a variant.
[[nodiscard]] bool is_alternative_of(const TypeInfo& type, const StoredAlternative& stored);
/// For a value that was in no variant. Empty unless just one fits best.
[[nodiscard]] std::optional<std::size_t> pick_alternative(const TypeInfo& variant, const Outline& stored);

/// For an alternative that `type`, a variant or not, has no place for.
[[nodiscard]] Error missing_alternative(std::string_view name, std::string_view hint, const TypeInfo& type);
/// The name that the error and the guard give it.
[[nodiscard]] std::string_view telling_name(std::string_view name, std::string_view hint) noexcept;

}  // namespace ecsnap::detail
