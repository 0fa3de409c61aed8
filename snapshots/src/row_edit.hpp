// One change to one row. Nothing here knows of the save around the row.
#pragma once

#include <vector>

#include "ecsnap/formatters/value_view.hpp"

namespace ecsnap::detail {

/// The way from a row to one of its parts.
struct Route {
  struct Container {
    ValueView value;
    std::size_t position;  ///< Of the part that the way goes on in.
  };
  std::vector<Container> containers;  ///< One for each step, from the row down.
  ValueView end;
  FieldPath path;
  /// Why the end cannot be set, if it cannot: it is or lies in a read-only field, or is one code unit of valid text.
  std::optional<Error> locked;
};

/// Fails with `invalid_argument` if the path leads nowhere.
[[nodiscard]] Result<Route> follow_path(const ValueView& row, const FieldPath& path);

/// Whether `value` can be stored in the place of `old` as it is.
[[nodiscard]] bool fits_as_stored(const ValueView& old, const ValueView& value);

/// A copy of `row` with `value`, which fits as it is stored, at a path that exists.
[[nodiscard]] Result<StoredValue> with_part_replaced(const ValueView& row, const FieldPath& path,
                                                     const ValueView& value, const Limits& limits);

[[nodiscard]] Error read_only_refusal(const FieldPath& field);

/// What the rules need to know of a save, and what they find.
struct EditFacts {
  const Limits& limits;
  std::uint32_t highest_object = 0;  ///< That the new value points to.
  bool pointers_changed = false;     ///< The old and the new value differ in their pointers to shared objects.
};

/// Checks a row in which the end of `before` has become the end of `after`: read-only fields, the bits of bitsets, and
/// the keys of maps and sets. Fails with `invalid_argument`, and names the field.
[[nodiscard]] Result<void> check_edit(const Route& before, const Route& after, EditFacts& facts);

/// Puts "field 'path': " before an error, unless the path is empty.
[[nodiscard]] Error in_field(const Error& error, const FieldPath& path);

}  // namespace ecsnap::detail
