// The one table of what a stored value may become. The packed reader, the keyed reader, and through those JSON and the
// guard, all ask it. docs/migrations.md gives it in words.
#pragma once

#include <optional>
#include <string_view>

#include "ecsnap/core/type_info.hpp"
#include "ecsnap/core/value.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

/// What a stored value is, whether a schema says so or the value itself.
enum class Form : std::uint8_t {
  other,
  null,
  number,  ///< Or a bool.
  entity,
  shared,
  string,
  enumerator,
  units,  ///< Unsigned numbers of 8, 16 or 32 bits, which may be text.
  items,  ///< Any other list, array or tuple.
  object,
  duration,
  optional,
  alternative,
};

/// How it becomes today's type.
enum class Route : std::uint8_t {
  none,
  null,
  scalar,
  enumerator,
  text,
  items,
  first_item,  ///< The one word of a bitset that has grown.
  fields,
  members,  ///< Through a `serialize` function.
  entries,  ///< The members of an object become a map.
  derived,
  duration,
  pointer,  ///< From a shared object.
  own,      ///< Into a new shared object.
  present,  ///< From an optional to an optional.
  wrap,     ///< Into an optional.
  choose,   ///< From a variant to a variant.
  pick,     ///< Into the one alternative that can take the value.
  unwrap,   ///< Out of an optional or a variant.
};

/// `type` is no stand-in's original: ask for the stand-in.
[[nodiscard]] Route route_of(Form stored, const TypeInfo& type);
[[nodiscard]] Form form_of(const Schema& schema, std::uint32_t index);

/// The type whose layout a value has in a file: the stand-in, at any remove.
[[nodiscard]] const TypeInfo& stored_type(const TypeInfo& type);
[[nodiscard]] bool is_text(const TypeData& data) noexcept;
[[nodiscard]] constexpr bool is_unit(Kind kind) noexcept {
  return kind == Kind::u8 || kind == Kind::u16 || kind == Kind::u32;
}

/// Whether every value of one kind of number, or bool, is a value of the other.
[[nodiscard]] bool widens(Kind from, Kind to) noexcept;
/// Likewise for durations.
[[nodiscard]] bool duration_widens(Kind from, std::string_view from_unit, Kind to, std::string_view to_unit);
/// By its name or a former one. Null if there is none.
[[nodiscard]] const Schema::Enumerator* find_enumerator(const TypeData& data, std::string_view name);
/// Likewise.
[[nodiscard]] const Field* find_field(std::span<const Field> fields, std::string_view name);

/// Sets a value of an enumeration. `number` has the form of an enumerator's `value`.
void assign_enumeration(const TypeInfo& type, void* value, std::uint64_t number) noexcept;

/// Whether the type has a value that stands for nothing: it is an optional or a pointer, or may be a `monostate`.
[[nodiscard]] bool takes_null(const TypeInfo& type);
/// Sets that value, and fails for a type that has none.
bool read_null(const TypeInfo& type, void* value, ValueReader& in);

/// Reads text whose units are `width` bytes wide. Unless it is `surely_text`, units that are no Unicode are numbers.
bool read_text(const TypeInfo& type, void* value, ByteSpan units, std::size_t width, bool surely_text, ValueReader& in);

/// The places of an array, a tuple or the words of a bitset.
class Places {
 public:
  explicit Places(const TypeInfo& type);

  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  [[nodiscard]] const TypeInfo& type(std::size_t index) const { return item_ ? *item_ : fields_[index].type(); }
  [[nodiscard]] std::size_t offset(std::size_t index) const noexcept {
    return item_ ? index * item_->size() : fields_[index].offset;
  }
  /// Reads a keyed item for which there is no place, and fails unless it is zero, empty or the default item.
  bool drop(Kind stored, ValueReader& in);

 private:
  const TypeInfo& whole_;
  const TypeInfo* item_ = nullptr;  // Null for a tuple.
  std::span<const Field> fields_;
  std::size_t count_;
  std::optional<Value> default_item_;
};

}  // namespace ecsnap::detail
