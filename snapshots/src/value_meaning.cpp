#include "value_meaning.hpp"

#include <algorithm>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/core/detail/message.hpp"
#include "ecsnap/core/detail/written_number.hpp"
#include "ecsnap/formatters/detail/checked_lanes.hpp"
#include "ecsnap/formatters/detail/text.hpp"

namespace ecsnap::detail {
namespace {

bool is_float(const ValueView& value) noexcept { return value.kind() == Kind::f32 || value.kind() == Kind::f64; }

/// A float as bits, since some processors change a NaN that passes through a float register.
struct FloatBits {
  explicit FloatBits(const ValueView& value) noexcept
      : wide(value.kind() == Kind::f64),
        all(wide ? load<std::uint64_t>(value.bytes().data()) : load<std::uint32_t>(value.bytes().data())) {}

  [[nodiscard]] std::uint64_t magnitude() const noexcept { return all & (wide ? INT64_MAX : INT32_MAX); }
  [[nodiscard]] std::uint64_t infinity() const noexcept { return wide ? 0x7FF0ULL << 48 : 0x7F80'0000; }
  [[nodiscard]] std::uint64_t usual_nan() const noexcept { return wide ? 0x7FF8ULL << 48 : 0x7FC0'0000; }

  bool wide;
  std::uint64_t all;
};

std::string float_name(const FloatBits& bits) {
  if (bits.magnitude() == bits.infinity()) return bits.all == bits.infinity() ? "Infinity" : "-Infinity";
  if (bits.all == bits.usual_nan()) return "NaN";
  std::array<char, 16> digits{};
  return "NaN:" + std::string(digits.data(), std::to_chars(digits.data(), digits.data() + 16, bits.all, 16).ptr);
}

/// The text that a value means. `room` holds it if the save does not.
std::string_view meant_text(const ValueView& value, std::string& room) {
  if (value.kind() == Kind::enumeration) return value.enumerator()->name;
  if (value.kind() == Kind::string || value.scalar_kind() == Kind::u8) return text_of(value.bytes());
  if (is_float(value)) {
    room = float_name(FloatBits(value));
  } else {
    room = utf8_of(value.bytes(), scalar_size(*value.scalar_kind())).value_or("");
  }
  return room;
}

/// A finite number as JSON has it.
std::string text_of_number(const ValueView& value) {
  if (const auto decimal = value.decimal()) return concat(decimal->digits, "e", decimal->exponent);
  if (value.kind() == Kind::f32) {
    std::array<char, longest_number> room{};
    return {room.data(), write_float(load<float>(value.bytes().data()), room.data())};
  }
  return number_text(stored_number(value.scalar_kind().value_or(Kind::u8), value.bytes().data()));
}

/// The value of an integer, or of a decimal that is written as one.
std::optional<std::int64_t> plain_integer(const ValueView& value) noexcept {
  if (const auto decimal = value.decimal())
    return decimal->exponent == 0 ? std::optional(decimal->digits) : std::nullopt;
  return is_float(value) ? std::nullopt : value.as<std::int64_t>();
}

bool same_number(const ValueView& a, const ValueView& b) {
  if (a.scalar_kind() && a.scalar_kind() == b.scalar_kind()) return std::ranges::equal(a.bytes(), b.bytes());
  if (a.decimal() && a.decimal() == b.decimal()) return true;
  const auto first = plain_integer(a);
  const auto second = plain_integer(b);
  return first && second ? first == second : WrittenNumber(text_of_number(a)) == WrittenNumber(text_of_number(b));
}

bool is_number_of(const Meant& value, std::uint32_t number) {
  return value.meaning == Meaning::number && value.value.as<std::uint32_t>() == number;
}

bool lists_units(const ValueView& list, std::string_view text, std::size_t width) {
  const std::optional<Bytes> units = units_of_utf8(text, width);
  if (!units || units->size() != list.size() * width) return false;
  for (ValueCursor item = list.parts(); item.next();) {
    std::array<std::byte, 4> wide{};
    std::copy_n(units->data() + item.index() * width, width, wide.data());
    if (!is_number_of(Meant(item.value()), load<std::uint32_t>(wide.data()))) return false;
  }
  return true;
}

bool lists_text(const Meant& list, const Meant& text) {
  if (list.meaning != Meaning::list || text.meaning != Meaning::text) return false;
  std::string room;
  const std::string_view letters = meant_text(text.value, room);
  return lists_units(list.value, letters, 1) || lists_units(list.value, letters, 2) ||
         lists_units(list.value, letters, 4);
}

bool node_hints_agree(const Schema::Node& a, const Schema::Node& b) {
  return hints_agree(a.hint, b.hint) &&
         std::ranges::equal(a.members, b.members, hints_agree, &Schema::Member::hint, &Schema::Member::hint);
}

}  // namespace

ValueView without_optionals(ValueView value) noexcept {
  while (value.kind() == Kind::optional && !value.is_null()) value = *value.part(std::size_t{0});
  return value;
}

std::optional<Kind> text_unit_of(const ValueView& value) noexcept {
  if (value.kind() != (value.is_keyed() ? Kind::array : Kind::list) || value.hint() != hint::text) return std::nullopt;
  const std::optional<Kind> unit = value.scalar_kind();
  return unit == Kind::u8 || unit == Kind::u16 || unit == Kind::u32 ? unit : std::nullopt;
}

Meaning meaning_of(const ValueView& value) {
  if (value.is_null()) return Meaning::null;
  switch (value.kind()) {
    case Kind::boolean: return Meaning::boolean;
    case Kind::f32:
    case Kind::f64: {
      const FloatBits bits(value);
      return bits.magnitude() < bits.infinity() ? Meaning::number : Meaning::text;
    }
    case Kind::entity: return value.as<Entity>() == Entity{} ? Meaning::null : Meaning::entity;
    case Kind::shared: return Meaning::shared;
    case Kind::string: return Meaning::text;
    case Kind::enumeration: return value.enumerator() != nullptr ? Meaning::text : Meaning::number;
    case Kind::structure:
    case Kind::duration:
    case Kind::variant: return Meaning::object;
    case Kind::tuple:
    case Kind::array:
    case Kind::list: {
      const std::optional<Kind> unit = text_unit_of(value);
      return unit && utf8_of(value.bytes(), scalar_size(*unit)) ? Meaning::text : Meaning::list;
    }
    case Kind::opaque: return Meaning::record;
    default: return Meaning::number;
  }
}

bool has_no_bytes(const ValueView& value) noexcept {
  if (value.is_keyed()) return false;
  const Layout& layout = value.schema().layout(value.node_index());
  return layout.fixed_size == 0 && !layout.variable;
}

bool same_single(const Meant& a, const Meant& b) {
  if (a.meaning != b.meaning) return lists_text(a, b) || lists_text(b, a);
  if (a.meaning == Meaning::null) return true;
  if (a.meaning == Meaning::number) return same_number(a.value, b.value);
  if (a.meaning != Meaning::text) return std::ranges::equal(a.value.bytes(), b.value.bytes());
  std::string room_a;
  std::string room_b;
  return meant_text(a.value, room_a) == meant_text(b.value, room_b);
}

bool spells_reference(const Meant& plain, const Meant& reference, const EntityTable& entities) {
  if (reference.meaning == Meaning::shared) return is_number_of(plain, reference.value.as<Value::Shared>()->number);
  if (reference.meaning != Meaning::entity) return false;
  const Entity entity = *reference.value.as<Entity>();
  if (entities.alive(entity)) return is_number_of(plain, entity.index);
  std::string room;
  return plain.meaning == Meaning::text &&
         meant_text(plain.value, room) == concat(entity.index, "v", entity.generation);
}

bool same_type(const Schema& a, const Schema& b) {
  return a == b ||
         (a.without_hints() == b.without_hints() && std::ranges::equal(a.nodes(), b.nodes(), node_hints_agree));
}

}  // namespace ecsnap::detail
