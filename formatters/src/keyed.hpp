// Values that describe themselves. Field evolution and the inspector pass through this form too.
#pragma once

#include <optional>

#include "conversions.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/tags.hpp"
#include "ecsnap/core/type_info.hpp"
#include "ecsnap/core/value.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

inline void put_tag(ValueWriter& out, Kind kind) { put(out.shape, kind); }
inline bool put_key(ValueWriter& out, std::string_view key, std::uint32_t* number = nullptr) {
  if (key.size() > longest_key) return out.fail(ErrorCode::invalid_argument, "a key is longer than 1024 bytes");
  const std::size_t known = out.keys->keys().size();
  const std::uint32_t interned = out.keys->intern(key);
  if (interned == known && !out.charge_key(known, key.size())) return false;
  put_varint(out.shape, interned + 1ULL);
  if (number != nullptr) *number = interned;
  return true;
}
/// Comes before the tag of the value that the hint is about. Writes nothing for an empty hint.
inline bool put_hint(ValueWriter& out, std::string_view hint) {
  if (hint.empty() || !out.hints) return true;
  const std::size_t before = out.shape.size();
  put_tag(out, tag::hint);
  const bool written = put_key(out, hint);
  out.hint_bytes += out.shape.size() - before;
  out.block.hinted = true;
  return written;
}
/// Writes an object whose members `body` writes.
template <class Body>
bool put_object(ValueWriter& out, Body body) {
  put_tag(out, tag::object);
  if (!out.nested(body)) return false;
  put_varint(out.shape, 0);
  return true;
}
/// Writes an object of one member, whose value `body` writes.
template <class Body>
bool put_single(ValueWriter& out, std::string_view key, Body body) {
  return put_object(out, [&] { return (put_key(out, key) && body()) || out.within(key); });
}
/// Writes a list whose items `body` writes: with their tags, or without if they are all `packed` scalars.
template <class Body>
bool put_list(ValueWriter& out, std::uint64_t count, Kind packed, Body body) {
  put_tag(out, packed == tag::null ? tag::list : tag::packed);
  put_varint(out.shape, count);
  if (packed != tag::null) put_tag(out, packed);
  return out.nested(body);
}
/// Copies one scalar between memory and a lane.
inline void copy_scalar(void* to, const void* from, Kind kind) noexcept {
  auto* target = static_cast<std::byte*>(to);
  const auto* source = static_cast<const std::byte*>(from);
  switch (scalar_size(kind)) {
    case 1: return copy_numbers(target, source, 1, 1);
    case 2: return copy_numbers(target, source, 2, 2);
    case 4: return copy_numbers(target, source, 4, 4);
    default: return copy_numbers(target, source, 8, number_width(kind));
  }
}
/// Copies scalars from memory to the side lane.
inline void put_scalars(ValueWriter& out, Kind kind, const void* values, std::size_t count) {
  const std::size_t size = count * scalar_size(kind);
  std::byte* const stored = out.side.extend(size);
  copy_numbers(stored, static_cast<const std::byte*>(values), size, number_width(kind));
  for (std::size_t i = 0; kind == Kind::boolean && i < count; ++i) stored[i] = stored_bool(stored[i]);
}
inline void put_scalar(ValueWriter& out, Kind kind, const void* value) {
  put_tag(out, kind);
  std::byte* const stored = out.side.extend(scalar_size(kind));
  copy_scalar(stored, value, kind);
  if (kind == Kind::boolean) *stored = stored_bool(*stored);
}
/// Writes the name of the enumerator that has these stored bytes, or else the number.
bool put_enumerator(ValueWriter& out, std::span<const Schema::Enumerator> names, Kind integer, const std::byte* stored);

/// The next member's key, or nothing at the end of the object and after an error.
[[nodiscard]] inline std::optional<std::string_view> take_key(ValueReader& in) {
  const auto number = static_cast<std::size_t>(in.shape.varint(in.keys.size()));
  return number == 0 ? std::nullopt : std::optional(in.keys[number - 1]);
}
/// Leaves the value's hint in `in.hint`.
[[nodiscard]] inline Kind take_tag(ValueReader& in) {
  in.hint = {};
  const auto first = static_cast<Kind>(in.shape.varint(0x7F));
  if (first != tag::hint) [[likely]]
    return first;
  const auto hint = take_key(in);
  if (!hint) in.shape.fail();
  in.hint = hint.value_or("");
  return static_cast<Kind>(in.shape.varint(0x7F));
}
/// The start of a list whose tag has been read.
struct ListHead {
  std::size_t count = 0;
  Kind packed = tag::null;

  /// Fails unless the data can hold that many items. A string is taken as a list of bytes.
  bool take(ValueReader& in, Kind list_tag);
  [[nodiscard]] Kind item_tag(ValueReader& in) const { return packed == tag::null ? take_tag(in) : packed; }
};
/// The value of `wanted` that is nearest to a decimal, or else the nearest double.
[[nodiscard]] Number decimal_value(std::int64_t digits, std::int64_t exponent, Kind wanted) noexcept;
/// A decimal is read as the nearest value of `wanted`.
bool take_number(ValueReader& in, Kind stored, Kind wanted, Number& number);
/// Of the value whose tag has just been taken.
[[nodiscard]] Form form_of(const ValueReader& in, Kind stored);
bool skip_keyed(ValueReader& in, Kind stored);
/// Fails, and names both sides.
bool wrong_kind(ValueReader& in, Kind stored, std::string_view wanted);

/// Writes the tag and the value.
bool write_keyed(const TypeInfo& type, const void* value, ValueWriter& out);
/// Reads the value of a tag into one that exists.
bool read_keyed(const TypeInfo& type, void* value, Kind stored, ValueReader& in);
/// Likewise, without asking `in.waiting` about the value itself.
bool read_now(const TypeInfo& type, void* value, Kind stored, ValueReader& in);

/// Is asked about each value that runs user code or moves its items, since its pointers may lead to unfinished objects.
class IWaitingValues {
 public:
  /// Reads the value, or passes over it to read it later.
  virtual bool read(const TypeInfo& type, void* value, Kind stored, ValueReader& in) = 0;
  /// Reads what the `serialize` function of `whole` asks for. `key` is empty within a pushed object or array.
  struct Asking {
    const TypeInfo& type;
    void* whole;
    std::string_view key;
  };
  virtual bool read_member(const Asking& asking, const TypeInfo& type, void* value, Kind stored, ValueReader& in) = 0;
  /// Grows with each value that is left for later.
  [[nodiscard]] virtual std::size_t count() const noexcept = 0;

 protected:
  ~IWaitingValues() = default;
};

bool read_keyed_scalar(Kind wanted, void* value, Kind stored, ValueReader& in);
[[nodiscard]] bool is_unit_of_time(std::string_view name);
/// Converts the one number of a duration from the unit that it was stored in.
bool read_duration(const Field& own, std::string_view unit, void* value, Kind stored, ValueReader& in);

/// Whether a load takes this for a scalar because JSON has it so: null, an id for an entity, or a name such as "NaN".
[[nodiscard]] inline bool is_imported_scalar(Kind wanted, Kind stored, const ValueReader& in) noexcept {
  return in.around().entities != nullptr &&
         (stored == tag::null || (stored == tag::decimal && wanted == Kind::entity) ||
          (stored == Kind::string && (wanted == Kind::f32 || wanted == Kind::f64)));
}
bool read_imported_scalar(Kind wanted, void* value, Kind stored, ValueReader& in);
/// For a null where the type has no place for one. The field is listed as skipped.
bool keep_default(ValueReader& in);
bool read_object_as_map(const TypeInfo& type, void* value, ValueReader& in);

/// Run a type's `serialize` function, inside its object.
bool write_members(const TypeInfo& type, const void* value, ValueWriter& out);
bool read_members(const TypeInfo& type, void* value, ValueReader& in);

/// Writes a packed value, whose fixed part has been taken, as a keyed one. Errors are left in `in`.
bool transcode(const Schema& schema, std::uint32_t node, const std::byte* fixed, ValueReader& in, ValueWriter& out);

bool write_value(const Value& value, ValueWriter& out);
bool read_value(ValueReader& in, Kind stored, Value& value);

/// Runs `body`, and latches what it throws. User code above it may be built without exceptions.
template <class Body>
bool latching([[maybe_unused]] ValueStream& stream, Body body) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  try {
    return body();
  } catch (...) {
    return stream.fail(current_exception_error());
  }
#else
  return body();
#endif
}

}  // namespace ecsnap::detail
