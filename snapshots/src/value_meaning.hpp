// What a stored value means to a person, whichever way it is stored. It follows how JSON shows the value, so that a
// save and its JSON without schemas hold the same values.
#pragma once

#include <optional>
#include <string>

#include "ecsnap/core/entity_table.hpp"
#include "ecsnap/formatters/value_view.hpp"

namespace ecsnap::detail {

enum class Meaning : std::uint8_t {
  null,  ///< A keyed null, an empty optional, or the null entity.
  boolean,
  number,  ///< A finite one.
  text,    ///< A string, valid text of any width, the name of an enumerator, or that of a float such as "NaN".
  entity,
  shared,
  list,    ///< Also an array or a tuple.
  object,  ///< Also a variant or a duration, which have one member.
  record,  ///< The bytes of a hand-written formatter.
};

/// What is inside all the optionals around a value, or the first of them that is empty.
[[nodiscard]] ValueView without_optionals(ValueView value) noexcept;

/// The kind of the code units of a list that is marked as text. Empty for any other value.
[[nodiscard]] std::optional<Kind> text_unit_of(const ValueView& value) noexcept;

/// Of a value that is not an optional which holds one.
[[nodiscard]] Meaning meaning_of(const ValueView& value);

/// Whether the value is described, and its type has no bytes and so only one value.
[[nodiscard]] bool has_no_bytes(const ValueView& value) noexcept;

/// Whether it is a list, an array or a packed list.
[[nodiscard]] inline bool has_one_item_type(const ValueView& value) noexcept {
  return value.kind() == Kind::list || value.kind() == Kind::array;
}
/// Whether its parts have positions, and no names.
[[nodiscard]] inline bool has_items(const ValueView& value) noexcept {
  return has_one_item_type(value) || value.kind() == Kind::tuple;
}

/// Whether a walk of so many levels must stop. Structs do not count towards `Limits::depth`, but take stack as well.
[[nodiscard]] inline bool is_too_deep(std::uint64_t levels, const Limits& limits) noexcept {
  constexpr std::uint64_t spare_levels = 64;
  return levels > spare_levels && (levels - spare_levels) / 4 > limits.depth;
}

/// A value, with its meaning.
struct Meant {
  explicit Meant(const ValueView& stored) : value(without_optionals(stored)), meaning(meaning_of(value)) {}

  [[nodiscard]] bool has_parts() const noexcept { return meaning >= Meaning::list; }

  ValueView value;
  Meaning meaning;
};

/// Whether two values, which are not both lists, objects or records, are equal. No digit is lost, nor the sign of a
/// zero. Text is equal to the list of its code units, which is how format 1.0 shows it.
[[nodiscard]] bool same_single(const Meant& a, const Meant& b);

/// Whether `plain` is how JSON without schemas holds `reference`, which is a reference of a world with these entities:
/// the id of a live entity, text such as "7v2" for a dead one, or the number of a shared object.
[[nodiscard]] bool spells_reference(const Meant& plain, const Meant& reference, const EntityTable& entities);

/// Whether they are equal, but for hints that only one of them has.
[[nodiscard]] bool same_type(const Schema& a, const Schema& b);
/// Whether two hints are equal, or either is missing, as all are in format 1.0.
[[nodiscard]] inline bool hints_agree(std::string_view a, std::string_view b) noexcept {
  return a.empty() || b.empty() || a == b;
}

}  // namespace ecsnap::detail
