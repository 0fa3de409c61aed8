// Scalars and durations whose stored kind may differ from today's.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "ecsnap/core/detail/parse.hpp"
#include "ecsnap/formatters/describe.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

/// Seconds.
struct Unit {
  std::uint64_t numerator;
  std::uint64_t denominator;
  bool operator==(const Unit&) const = default;
};

constexpr std::pair<std::string_view, Unit> named_units[] = {
    {"ns", {1, 1'000'000'000}}, {"us", {1, 1'000'000}}, {"ms", {1, 1000}}, {"s", {1, 1}},
    {"min", {60, 1}},           {"h", {3600, 1}},
};

std::optional<Unit> parse_unit(std::string_view name) {
  for (const auto& [known, unit] : named_units)
    if (known == name) return unit;
  const std::size_t slash = name.find('/');
  if (slash == std::string_view::npos || !name.ends_with(" s")) return std::nullopt;
  const auto numerator = parse_whole<std::uint64_t>(name.substr(0, slash));
  const auto denominator = parse_whole<std::uint64_t>(name.substr(slash + 1, name.size() - slash - 3));
  if (numerator.value_or(0) == 0 || denominator.value_or(0) == 0) return std::nullopt;
  return Unit{*numerator, *denominator};
}

// `count * factor` with no loss but the fraction, which is cut off. Empty where it overflows.
std::optional<Number> scaled(std::int64_t count, Unit factor, bool& exact) {
  const std::uint64_t size = count < 0 ? 0 - static_cast<std::uint64_t>(count) : static_cast<std::uint64_t>(count);
  const std::uint64_t whole = saturating_product(size / factor.denominator, factor.numerator);
  const std::uint64_t rest = saturating_product(size % factor.denominator, factor.numerator);
  constexpr std::uint64_t most = INT64_MAX;
  if (whole > most || rest > most || whole + rest / factor.denominator > most) return std::nullopt;
  exact = rest % factor.denominator == 0;
  const auto result = static_cast<std::int64_t>(whole + rest / factor.denominator);
  return count < 0 ? -result : result;
}

Fit convert_to_bool(const Number& number, void* value) {
  std::uint8_t byte = 0;
  if (convert_number(number, Kind::u8, &byte) == Fit::no || byte > 1) return Fit::no;
  std::memcpy(value, &byte, 1);
  return Fit::exactly;
}

Unit factor_between(const Unit& from, const Unit& to) {
  const std::uint64_t over = std::gcd(from.numerator, to.numerator);
  const std::uint64_t under = std::gcd(from.denominator, to.denominator);
  return {saturating_product(from.numerator / over, to.denominator / under),
          saturating_product(from.denominator / under, to.numerator / over)};
}

bool store_number(const Number& number, Kind stored, Kind wanted, void* value, ValueReader& in) {
  const Fit fit = wanted == Kind::boolean ? convert_to_bool(number, value) : convert_number(number, wanted, value);
  if (fit == Fit::rounded && !in.note(in.rounded, {})) return false;
  return fit != Fit::no || in.fail(ErrorCode::incompatible,
                                   concat("it is stored as ", stored == tag::decimal ? "the number" : to_string(stored),
                                          " ", number_text(number), ", which does not fit ", to_string(wanted)));
}

}  // namespace

Number decimal_value(std::int64_t digits, std::int64_t exponent, Kind wanted) noexcept {
  if (is_integer(wanted) && exponent >= -18 && exponent <= 18) {
    std::uint64_t power = 1;
    for (std::int64_t i = 0; i < std::abs(exponent); ++i) power *= 10;
    bool exact = false;
    const auto whole = scaled(digits, exponent < 0 ? Unit{1, power} : Unit{power, 1}, exact);
    if (whole && exact) return *whole;
  }
  // Text with no decimal point reads the same in every locale.
  constexpr std::size_t longest_integer = 20;
  std::array<char, 2 * longest_integer + 2> text{};
  char* const mark = std::to_chars(text.data(), text.data() + longest_integer, digits).ptr;
  *mark = 'e';
  std::to_chars(mark + 1, mark + 1 + longest_integer, exponent);
  if (wanted == Kind::f32) {
    const float narrow = std::strtof(text.data(), nullptr);
    if (std::isfinite(narrow) && narrow != 0) return narrow;
  }
  return std::strtod(text.data(), nullptr);
}

std::string unit_name(std::intmax_t numerator, std::intmax_t denominator) {
  const Unit unit{static_cast<std::uint64_t>(numerator), static_cast<std::uint64_t>(denominator)};
  const auto* named = std::ranges::find(named_units, unit, &std::pair<std::string_view, Unit>::second);
  return named != std::end(named_units) ? std::string(named->first) : concat(numerator, "/", denominator, " s");
}

bool is_unit_of_time(std::string_view name) { return parse_unit(name).has_value(); }

bool duration_widens(Kind from, std::string_view from_unit, Kind to, std::string_view to_unit) {
  const auto old_unit = parse_unit(from_unit);
  const auto new_unit = parse_unit(to_unit);
  if (!old_unit || !new_unit) return false;
  if (to == Kind::f64) return true;
  const Unit factor = factor_between(*old_unit, *new_unit);
  if (!is_integer(from) || !is_integer(to) || !widens(from, to) || factor.denominator != 1) return false;
  const unsigned spare_bits = 8 * (scalar_size(to) - scalar_size(from));
  return spare_bits != 0 && factor.numerator >> (spare_bits - 1) == 0;
}

bool take_number(ValueReader& in, Kind stored, Kind wanted, Number& number) {
  if (stored == tag::decimal) {
    const std::int64_t digits = unzigzag(in.side.varint());
    number = decimal_value(digits, unzigzag(in.side.varint(0xFFFF)), wanted);
    return in.intact() && in.charge(Cost::work, work_cost::decimal);
  }
  if (!is_number(stored) && stored != Kind::boolean) return wrong_kind(in, stored, to_string(wanted));
  const ByteSpan bytes = in.side.take(scalar_size(stored));
  if (!in.intact() || (stored == Kind::boolean && !in.check_bool(bytes[0]))) return false;
  std::uint64_t native = 0;
  copy_scalar(&native, bytes.data(), stored);
  number = number_at(stored == Kind::boolean ? Kind::u8 : stored, &native);
  return true;
}

bool read_keyed_scalar(Kind wanted, void* value, Kind stored, ValueReader& in) {
  if (stored == wanted) {
    const ByteSpan bytes = in.side.take(scalar_size(stored));
    if (!in.intact() || (stored == Kind::boolean && !in.check_bool(bytes[0]))) return false;
    copy_scalar(value, bytes.data(), stored);
    return true;
  }
  if (is_imported_scalar(wanted, stored, in)) return read_imported_scalar(wanted, value, stored, in);
  // Outside a load, as in the inspector, a bool for a number is a mistake and not an earlier type.
  const bool mistaken = in.around().entities == nullptr && (wanted == Kind::boolean || stored == Kind::boolean);
  if (wanted > Kind::f64 || mistaken) return wrong_kind(in, stored, to_string(wanted));
  Number number;
  return take_number(in, stored, wanted, number) && store_number(number, stored, wanted, value, in);
}

bool read_duration(const Field& own, std::string_view unit, void* value, Kind stored, ValueReader& in) {
  const Kind wanted = own.type().kind();
  if (unit == own.name) return read_keyed_scalar(wanted, value, stored, in);
  if (!in.charge(Cost::work, work_cost::unit_conversion + unit.size())) return false;
  const auto from = parse_unit(unit);
  const auto to = parse_unit(own.name);
  if (!from || !to) return in.fail(ErrorCode::incompatible, concat(quote(unit), " is not a unit of time"));
  Number number;
  if (!take_number(in, stored, Kind::i64, number)) return false;

  const Unit factor = factor_between(*from, *to);
  std::optional<Number> converted;
  bool exact = true;
  if (std::int64_t count = 0; is_integer(wanted) && convert_number(number, Kind::i64, &count) != Fit::no) {
    converted = scaled(count, factor, exact);
  } else {
    const double real = std::visit([](auto one) { return static_cast<double>(one); }, number);
    converted = real * static_cast<double>(factor.numerator) / static_cast<double>(factor.denominator);
  }
  // Clocks tick in nanoseconds on one platform and in microseconds on another, and must load on both.
  const bool clock_tick = to->denominator / to->numerator >= 1'000'000;
  if (!converted || factor.numerator == UINT64_MAX || factor.denominator == UINT64_MAX || (!exact && !clock_tick)) {
    return in.fail(ErrorCode::incompatible, concat("it is stored as ", number_text(number), " ", printable(unit),
                                                   ", which does not fit ", to_string(wanted), " ", own.name));
  }
  if (!exact && !in.note(in.rounded, {})) return false;
  return store_number(*converted, stored, wanted, value, in);
}

}  // namespace ecsnap::detail
