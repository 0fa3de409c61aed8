// A part of a row is one stretch of each lane, so an edit is a splice of bytes. Only the keys need care: the row and
// the new value each number their own, so both are first numbered by one table.
#include "row_edit.hpp"

#include <functional>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "value_meaning.hpp"

namespace ecsnap::detail {
namespace {

std::string name_at(const FieldPath& path) { return path.empty() ? "it" : "'" + path.text() + "'"; }

/// Puts the cursor at the part that a step names.
bool find_part(const ValueView& whole, const FieldPath::Step& step, ValueCursor& part) {
  if (has_items(whole)) return step.index() && *step.index() < whole.size() && part.advance(*step.index() + 1);
  if (whole.kind() == Kind::opaque) return false;
  while (part.next())
    if (part.name() == step.name) return true;
  return false;
}

/// Appends a value's shape to `out`, with its keys numbered as `out` numbers them.
Result<void> copy_shape(const ValueView& value, const ValueBytes& bytes, ValueWriter& out) {
  if (bytes.shape.empty()) return {};
  ValueReader in(out.around());
  in.shape = Cursor(bytes.shape);
  in.side = Cursor(bytes.side);
  in.keys = bytes.keys;
  if (Scanner(value.schema(), in).copy_shape(value.node_index(), bytes.fixed.data(), out)) return {};
  return failure(in.take_error());
}

bool lies_within(ByteSpan part, ByteSpan whole) noexcept {
  const std::less<const std::byte*> before;
  return !before(part.data(), whole.data()) && before(part.data(), whole.data() + whole.size());
}

std::size_t offset_within(ByteSpan part, ByteSpan whole) noexcept {
  return static_cast<std::size_t>(part.data() - whole.data());
}

/// `whole`, with `replacement` in the place of `part`.
Bytes spliced(ByteSpan whole, ByteSpan part, ByteSpan replacement) {
  const std::size_t start = offset_within(part, whole);
  Bytes bytes;
  bytes.reserve(whole.size() - part.size() + replacement.size());
  bytes.append(whole.first(start));
  bytes.append(replacement);
  bytes.append(whole.subspan(start + part.size()));
  return bytes;
}

/// The keys of `row` must be those of `numbering`.
Result<StoredValue> splice(const ValueView& row, const FieldPath& path, const ValueView& value, ValueWriter& numbering,
                           const Limits& limits) {
  ECSNAP_TRY_VALUE(old, row.at(path));
  const ValueBytes whole = ValueAccess::extent(row);
  const ValueBytes part = ValueAccess::extent(old);
  const ValueBytes given =
      ValueAccess::is_packed_item(old) ? ValueBytes{.fixed = value.bytes()} : ValueAccess::extent(value);
  numbering.shape.clear();
  ECSNAP_TRY(copy_shape(value, given, numbering));

  Bytes fixed;
  fixed.append(whole.fixed);
  const Bytes shape = spliced(whole.shape, part.shape, numbering.shape);
  Bytes side = spliced(whole.side, part.side, given.side);
  // The fixed part of an item lies in the side lane, before its rest, so the splice has not moved it.
  if (!part.fixed.empty() && lies_within(part.fixed, whole.fixed)) {
    std::ranges::copy(given.fixed, fixed.data() + offset_within(part.fixed, whole.fixed));
  } else if (!part.fixed.empty()) {
    std::ranges::copy(given.fixed, side.data() + offset_within(part.fixed, whole.side));
  }
  return ValueAccess::store(row.schema(), 0, {fixed, shape, side, numbering.keys->keys()}, limits);
}

}  // namespace

Result<Route> follow_path(const ValueView& row, const FieldPath& path) {
  Route route{{}, row, {}, {}};
  for (const FieldPath::Step& step : path.steps()) {
    const Meant whole(route.end);
    if (whole.value.kind() == Kind::optional)
      return fail(ErrorCode::invalid_argument, name_at(route.path), " is null; set it as a whole");
    ValueCursor part = whole.value.parts();
    const bool found = find_part(whole.value, step, part);
    if (whole.meaning == Meaning::text && !route.locked) {
      route.locked.emplace(ErrorCode::invalid_argument, concat("there is no field ", quote(step.name), ": ",
                                                               name_at(route.path), " is a single value"));
    }
    if (!found) return failure(whole.meaning == Meaning::text ? *route.locked : row.at(path).error());
    if (has_items(whole.value)) {
      route.path.push_item(part.index());
    } else {
      route.path.push_name(step.name);
    }
    if (!route.locked && part.member() != nullptr && part.member()->read_only)
      route.locked = read_only_refusal(route.path);
    route.containers.push_back({whole.value, part.index()});
    route.end = part.value();
  }
  return route;
}

bool fits_as_stored(const ValueView& old, const ValueView& value) {
  if (ValueAccess::is_packed_item(old)) return value.kind() == old.kind();
  if (old.is_keyed()) return value.is_keyed() && !ValueAccess::is_packed_item(value);
  // An entity in a hand-written record has the record's node.
  return !value.is_keyed() && value.kind() == old.kind() && value.node_index() == old.node_index() &&
         value.schema() == old.schema();
}

Result<StoredValue> with_part_replaced(const ValueView& row, const FieldPath& path, const ValueView& value,
                                       const Limits& limits) {
  // Both values have been checked, and the result will be.
  Budget unlimited(no_limits);
  ValueWriter numbering({unlimited});
  const ValueBytes bytes = ValueAccess::extent(row);
  if (bytes.keys.empty()) return splice(row, path, value, numbering, limits);
  // This also drops the keys that only other rows, or earlier values of this row, have used.
  ECSNAP_TRY(copy_shape(row, bytes, numbering));
  ECSNAP_TRY_VALUE(
      renumbered,
      ValueAccess::store(row.schema(), 0, {bytes.fixed, numbering.shape, bytes.side, numbering.keys->keys()}, limits));
  return splice(renumbered.view(), path, value, numbering, limits);
}

Error read_only_refusal(const FieldPath& field) {
  return {ErrorCode::invalid_argument, concat("the field ", name_at(field), " is read-only")};
}

Error in_field(const Error& error, const FieldPath& path) {
  return path.empty() ? error : error.within("field '" + path.text() + "'");
}

}  // namespace ecsnap::detail
