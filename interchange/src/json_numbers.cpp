#include "json_numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "ecsnap/core/detail/parse.hpp"
#include "ecsnap/core/detail/tags.hpp"
#include "ecsnap/core/detail/written_number.hpp"
#include "json_fields.hpp"
#include "text_output.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view json_kind_names[] = {
    "",         "bool",  "i8",   "u8",       "i16",     "u16",    "i32",         "u32",       "i64",
    "u64",      "f32",   "f64",  "entity",   "shared",  "string", "enumeration", "structure", "tuple",
    "duration", "array", "list", "optional", "variant", "keyed",  "opaque"};

template <class Real>
constexpr auto usual_nan = static_cast<UnsignedOfSize<sizeof(Real)>>(sizeof(Real) == 4 ? 0x7FC0'0000 : 0x7FF8ULL << 48);
template <class Real>
constexpr auto infinite_bits = std::bit_cast<UnsignedOfSize<sizeof(Real)>>(std::numeric_limits<Real>::infinity());

char* write_text(std::string_view text, char* out) noexcept { return std::ranges::copy(text, out).out; }

template <class T>
char* write_shortest(T value, char* out) noexcept {
  return std::to_chars(out, out + longest_number, value).ptr;
}

template <class Real>
UnsignedOfSize<sizeof(Real)> without_sign(const std::byte* stored) noexcept {
  using Bits = UnsignedOfSize<sizeof(Real)>;
  return load<Bits>(stored) & ~Bits{0} >> 1;
}

// A NaN stays an integer throughout, since some processors change one that passes through a float register.
template <class Real>
char* write_real(const std::byte* stored, char* out) {
  const auto bits = load<UnsignedOfSize<sizeof(Real)>>(stored);
  const auto size = without_sign<Real>(stored);
  if (bits == usual_nan<Real>) return write_text("\"NaN\"", out);
  if (size > infinite_bits<Real>) {
    out = write_text("\"NaN:", out);
    for (int shift = 8 * sizeof(Real) - 4; shift >= 0; shift -= 4) *out++ = hex_digits[bits >> shift & 15];
    return write_text("\"", out);
  }
  if (size == infinite_bits<Real>) return write_text(size == bits ? "\"Infinity\"" : "\"-Infinity\"", out);
  if (size == 0 && bits != 0) return write_text("-0.0", out);
  if constexpr (sizeof(Real) == sizeof(float)) {
    return write_float(std::bit_cast<float>(bits), out);
  } else {
    return write_shortest(std::bit_cast<double>(bits), out);
  }
}

template <class Real>
bool real_from_json(const Json& value, std::byte* stored) {
  using Bits = UnsignedOfSize<sizeof(Real)>;
  if (value.type == Json::Type::number) {
    const WrittenNumber written(value.text);
    const Real real = written.as<Real>();
    store(stored, real);
    return std::isfinite(real) && (real != 0 || written.is_zero());
  }
  const std::string_view text = value.text;
  constexpr Bits sign = ~(~Bits{0} >> 1);
  for (const auto& [name, bits] : {std::pair<std::string_view, Bits>{"NaN", usual_nan<Real>},
                                   {"Infinity", infinite_bits<Real>},
                                   {"-Infinity", infinite_bits<Real> | sign}}) {
    if (!same_letters(text, name)) continue;
    store(stored, bits);
    return true;
  }
  const auto high_first = text.starts_with("NaN:") ? from_hex(text.substr(4)) : std::nullopt;
  if (!high_first || high_first->size() != sizeof(Real)) return false;
  std::ranges::reverse_copy(bytes_of(*high_first), stored);
  return (load<Bits>(stored) & ~sign) > infinite_bits<Real>;
}

}  // namespace

char* write_number(Kind kind, const std::byte* stored, char* out) {
  switch (kind) {
    case Kind::f32: return write_real<float>(stored, out);
    case Kind::f64: return write_real<double>(stored, out);
    case Kind::i8: return write_shortest(load<std::int8_t>(stored), out);
    case Kind::u8: return write_shortest(load<std::uint8_t>(stored), out);
    case Kind::i16: return write_shortest(load<std::int16_t>(stored), out);
    case Kind::u16: return write_shortest(load<std::uint16_t>(stored), out);
    case Kind::i32: return write_shortest(load<std::int32_t>(stored), out);
    case Kind::u32: return write_shortest(load<std::uint32_t>(stored), out);
    case Kind::i64: return write_shortest(load<std::int64_t>(stored), out);
    default: return write_shortest(load<std::uint64_t>(stored), out);
  }
}

bool is_finite(Kind kind, const std::byte* stored) noexcept {
  if (kind == Kind::f32) return without_sign<float>(stored) < infinite_bits<float>;
  return kind != Kind::f64 || without_sign<double>(stored) < infinite_bits<double>;
}

bool fits_double(std::string_view number) { return std::isfinite(WrittenNumber(number).as<double>()); }

bool number_from_json(const Json& value, Kind kind, std::byte* stored) {
  if (kind == Kind::f32) return real_from_json<float>(value, stored);
  if (kind == Kind::f64) return real_from_json<double>(value, stored);
  if (value.type != Json::Type::number) return false;
  const WrittenNumber written(value.text);
  std::optional<Number> number;
  if (written.negative()) {
    number = written.whole_signed();
  } else {
    number = written.whole_unsigned();
  }
  std::array<std::byte, 8> native{};
  if (!number || convert_number(*number, kind, native.data()) == Fit::no) return false;
  copy_numbers(stored, native.data(), scalar_size(kind), scalar_size(kind));
  return true;
}

Kind natural_kind(std::string_view number, Decimal& decimal) {
  const WrittenNumber written(number);
  if (written.negative() && written.is_zero()) return Kind::f64;
  if (const auto whole = written.whole_signed()) {
    decimal = {*whole, 0};
    return tag::decimal;
  }
  if (written.whole_unsigned()) return Kind::u64;
  if (const auto digits = written.signed_digits(); digits && std::in_range<std::int16_t>(written.exponent())) {
    decimal = {*digits, written.exponent()};
    return tag::decimal;
  }
  return number.find_first_of(".eE") == std::string_view::npos ? tag::null : Kind::f64;
}

std::optional<std::string> decimal_text(const Decimal& decimal) {
  std::string text = std::to_string(decimal.digits);
  const std::size_t sign = decimal.digits < 0 ? 1 : 0;
  const auto length = static_cast<std::int64_t>(text.size() - sign);
  if (decimal.exponent > 0 || decimal.exponent < -length - 5) {
    text += concat("e", decimal.exponent);
  } else if (decimal.exponent != 0) {
    text.insert(sign, static_cast<std::size_t>(std::max<std::int64_t>(1 - decimal.exponent - length, 0)), '0');
    text.insert(text.size() - static_cast<std::size_t>(-decimal.exponent), ".");
  }
  // JSON parsers refuse what a double cannot hold.
  const bool readable = decimal.exponent + length < 300 || fits_double(text);
  if (Decimal back; readable && natural_kind(text, back) == tag::decimal && back == decimal) return text;
  return std::nullopt;
}

void print_decimal(const Decimal& decimal, TextOutput& out) {
  const std::optional<std::string> text = decimal_text(decimal);
  out.put(text ? *text : concat("{\"$decimal\": [", decimal.digits, ", ", decimal.exponent, "]}"));
}

Kind kind_named(std::string_view name) noexcept {
  const auto* const found = std::ranges::find_if(json_kind_names, [&](auto own) { return same_letters(own, name); });
  return found == std::end(json_kind_names) ? tag::null : static_cast<Kind>(found - json_kind_names);
}

std::string_view name_in_json(Kind kind) noexcept { return json_kind_names[static_cast<std::size_t>(kind)]; }

Kind wrapped_kind(std::string_view key) noexcept {
  const Kind kind = key.starts_with('$') ? kind_named(key.substr(1)) : tag::null;
  return scalar_size(kind) != 0 ? kind : tag::null;
}

std::string entity_text(Entity entity) { return concat(entity.index, "v", entity.generation); }

std::optional<std::uint32_t> parse_u32(std::string_view text) noexcept {
  const auto number = parse_whole<std::size_t>(text);
  return number && *number <= UINT32_MAX ? std::optional(static_cast<std::uint32_t>(*number)) : std::nullopt;
}

std::optional<Entity> parse_entity(std::string_view text) noexcept {
  const std::size_t mark = text.find_first_of("vV");
  if (mark == std::string_view::npos) return std::nullopt;
  const auto index = parse_u32(text.substr(0, mark));
  const auto generation = parse_u32(text.substr(mark + 1));
  return index && generation ? std::optional(Entity{*index, *generation}) : std::nullopt;
}

}  // namespace ecsnap::detail
