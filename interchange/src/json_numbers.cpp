#include "json_numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "ecsnap/core/detail/parse.hpp"
#include "ecsnap/core/detail/tags.hpp"
#include "json_fields.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view json_kind_names[] = {
    "",         "bool",  "i8",   "u8",       "i16",     "u16",    "i32",         "u32",       "i64",
    "u64",      "f32",   "f64",  "entity",   "shared",  "string", "enumeration", "structure", "tuple",
    "duration", "array", "list", "optional", "variant", "keyed",  "opaque"};

/// A JSON number, with no zero at either end of its digits.
struct Written {
  explicit Written(std::string_view text) : negative(text.starts_with('-')) {
    const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
    bool fraction = false;
    for (const char letter : text.substr(negative ? 1 : 0, mark - (negative ? 1 : 0))) {
      exponent -= fraction ? 1 : 0;
      fraction |= letter == '.';
      if (letter != '.' && (letter != '0' || !digits.empty())) digits += letter;
    }
    std::int64_t power = 0;
    for (const char letter : text.substr(mark))
      if (letter >= '0' && letter <= '9') power = std::min<std::int64_t>(power * 10 + (letter - '0'), 1'000'000);
    exponent += text.find('-', mark) == std::string_view::npos ? power : -power;
    for (; digits.ends_with('0'); digits.pop_back()) ++exponent;
    if (digits.empty()) exponent = 0;
    plain_integer = !fraction && mark == text.size();
  }

  /// The digits with this many zeros after them.
  [[nodiscard]] std::optional<std::uint64_t> magnitude(std::int64_t zeros) const {
    std::uint64_t value = 0;
    if (digits.empty()) return value;
    if (zeros < 0 || std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc())
      return std::nullopt;
    for (; zeros != 0; --zeros, value *= 10)
      if (value > UINT64_MAX / 10) return std::nullopt;
    return value;
  }

  [[nodiscard]] std::optional<std::int64_t> signed_value(std::int64_t zeros) const {
    const auto size = magnitude(zeros);
    if (!size || *size > std::uint64_t{INT64_MAX} + (negative ? 1 : 0)) return std::nullopt;
    return static_cast<std::int64_t>(negative ? 0 - *size : *size);
  }

  // Text with no decimal point reads the same in every locale.
  template <class Real>
  [[nodiscard]] Real real() const {
    const std::string text = concat(negative ? "-0" : "0", digits, "e", exponent);
    if constexpr (sizeof(Real) == 4) {
      return std::strtof(text.c_str(), nullptr);
    } else {
      return std::strtod(text.c_str(), nullptr);
    }
  }

  bool negative;
  bool plain_integer = true;
  std::string digits;
  std::int64_t exponent = 0;
};

template <class Real>
constexpr auto usual_nan = static_cast<UnsignedOfSize<sizeof(Real)>>(sizeof(Real) == 4 ? 0x7FC0'0000 : 0x7FF8ULL << 48);
template <class Real>
constexpr auto infinite_bits = std::bit_cast<UnsignedOfSize<sizeof(Real)>>(std::numeric_limits<Real>::infinity());

// A NaN stays an integer throughout, since some processors change one that passes through a float register.
template <class Real>
Json real_to_json(const std::byte* stored) {
  using Bits = UnsignedOfSize<sizeof(Real)>;
  const auto bits = load<Bits>(stored);
  const Bits size = bits & ~Bits{0} >> 1;
  if (bits == usual_nan<Real>) return Json::string("NaN");
  if (size > infinite_bits<Real>) {
    std::string high_first(text_of({stored, sizeof(Real)}));
    std::reverse(high_first.begin(), high_first.end());
    return Json::string("NaN:" + to_hex(high_first));
  }
  if (size == infinite_bits<Real>) return Json::string(size == bits ? "Infinity" : "-Infinity");
  if (size == 0 && bits != 0) return {Json::Type::number, "-0.0"};
  const auto value = std::bit_cast<Real>(bits);
  std::string text = number_text(value);
  // Most other programs read a double and then narrow it, which misreads a few of the shortest texts.
  if (sizeof(Real) == 4 && text.size() > 7 && static_cast<Real>(Written(text).real<double>()) != value)
    text = number_text(double{value});
  return {Json::Type::number, std::move(text)};
}

template <class Real>
bool real_from_json(const Json& value, std::byte* stored) {
  using Bits = UnsignedOfSize<sizeof(Real)>;
  if (value.type == Json::Type::number) {
    const Written written(value.text);
    const Real real = written.real<Real>();
    store(stored, real);
    return std::isfinite(real) && (real != 0 || written.digits.empty());
  }
  const std::string_view text = value.text;
  constexpr Bits sign = ~(~Bits{0} >> 1);
  for (const auto& [name, bits] : {std::pair<std::string_view, Bits>{"NaN", usual_nan<Real>},
                                   {"Infinity", infinite_bits<Real>},
                                   {"-Infinity", infinite_bits<Real> | sign}}) {
    if (same_letters(text, name)) return store(stored, bits), true;
  }
  const auto high_first = text.starts_with("NaN:") ? from_hex(text.substr(4)) : std::nullopt;
  if (!high_first || high_first->size() != sizeof(Real)) return false;
  std::ranges::reverse_copy(bytes_of(*high_first), stored);
  return (load<Bits>(stored) & ~sign) > infinite_bits<Real>;
}

}  // namespace

Json number_to_json(Kind kind, const std::byte* stored) {
  if (kind == Kind::f32) return real_to_json<float>(stored);
  if (kind == Kind::f64) return real_to_json<double>(stored);
  std::array<std::byte, 8> native{};
  copy_numbers(native.data(), stored, scalar_size(kind), scalar_size(kind));
  return {Json::Type::number, number_text(number_at(kind, native.data()))};
}

bool number_from_json(const Json& value, Kind kind, std::byte* stored) {
  if (kind == Kind::f32) return real_from_json<float>(value, stored);
  if (kind == Kind::f64) return real_from_json<double>(value, stored);
  if (value.type != Json::Type::number) return false;
  const Written written(value.text);
  std::optional<Number> number;
  if (written.negative) {
    number = written.signed_value(written.exponent);
  } else {
    number = written.magnitude(written.exponent);
  }
  std::array<std::byte, 8> native{};
  if (!number || convert_number(*number, kind, native.data()) == Fit::no) return false;
  copy_numbers(stored, native.data(), scalar_size(kind), scalar_size(kind));
  return true;
}

Kind natural_kind(std::string_view number, Decimal& decimal) {
  const Written written(number);
  if (written.negative && written.digits.empty()) return Kind::f64;
  if (const auto whole = written.signed_value(written.exponent)) return decimal = {*whole, 0}, tag::decimal;
  if (!written.negative && written.magnitude(written.exponent)) return Kind::u64;
  const auto digits = written.signed_value(0);
  if (digits && std::in_range<std::int16_t>(written.exponent))
    return decimal = {*digits, written.exponent}, tag::decimal;
  return written.plain_integer ? tag::null : Kind::f64;
}

Json decimal_to_json(const Decimal& decimal) {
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
  const bool readable = decimal.exponent + length < 300 || std::isfinite(Written(text).real<double>());
  if (Decimal back; readable && natural_kind(text, back) == tag::decimal && back == decimal)
    return {Json::Type::number, std::move(text)};
  Json wrapped = Json::object();
  wrapped.add("$decimal", Json::array()).items = {Json::number(decimal.digits), Json::number(decimal.exponent)};
  return wrapped;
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
