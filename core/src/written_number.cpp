#include "ecsnap/core/detail/written_number.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cstdlib>
#include <string>

namespace ecsnap::detail {
namespace {

/// Appends a digit, unless the number would then take more than 64 bits.
bool append_digit(std::uint64_t& number, unsigned digit) noexcept {
  if (number >= UINT64_MAX / 10 && (number > UINT64_MAX / 10 || digit > UINT64_MAX % 10)) return false;
  number = number * 10 + digit;
  return true;
}

/// Any power beyond this one gives zero or infinity, and fits no decimal.
constexpr std::int64_t largest_power = std::int64_t{1} << 40;

std::int64_t power_in(std::string_view exponent) noexcept {
  std::int64_t power = 0;
  for (const char letter : exponent)
    if (letter >= '0' && letter <= '9') power = std::min(power * 10 + (letter - '0'), largest_power);
  return exponent.find('-') == std::string_view::npos ? power : -power;
}

/// Whether a double lies just between two normal floats, so that narrowing it would round a second time.
bool is_between_floats(double value) noexcept {
  constexpr int dropped_bits = DBL_MANT_DIG - FLT_MANT_DIG;
  constexpr std::uint64_t half = std::uint64_t{1} << (dropped_bits - 1);
  return (std::bit_cast<std::uint64_t>(value) & (2 * half - 1)) == half;
}

}  // namespace

WrittenNumber::WrittenNumber(std::string_view text) noexcept : negative_(text.starts_with('-')) {
  std::uint64_t digits = 0;
  std::int64_t zeros = 0;  // They wait for a digit that is not zero.
  bool fits = true;
  std::size_t point = std::string_view::npos;
  std::size_t end = negative_ ? 1 : 0;
  for (; end < text.size() && text[end] <= '9'; ++end) {
    if (text[end] == '0') {
      ++zeros;
    } else if (text[end] == '.') {
      point = end;
    } else {
      for (; zeros != 0; --zeros) fits = fits && append_digit(digits, 0);
      fits = fits && append_digit(digits, static_cast<unsigned>(text[end] - '0'));
    }
  }
  mantissa_ = text.substr(0, end);
  if (end != text.size()) mantissa_exponent_ = power_in(text.substr(end));
  if (point != std::string_view::npos) mantissa_exponent_ -= static_cast<std::int64_t>(end - point - 1);
  if (fits) digits_ = digits;
  if (digits != 0) exponent_ = mantissa_exponent_ + zeros;
}

std::optional<std::uint64_t> WrittenNumber::whole_magnitude() const noexcept {
  if (!digits_ || exponent_ < 0) return std::nullopt;
  std::uint64_t value = *digits_;
  for (std::int64_t i = 0; i < exponent_; ++i)
    if (!append_digit(value, 0)) return std::nullopt;
  return value;
}

std::optional<std::int64_t> WrittenNumber::with_sign(std::optional<std::uint64_t> magnitude) const noexcept {
  if (!magnitude || *magnitude > std::uint64_t{INT64_MAX} + (negative_ ? 1 : 0)) return std::nullopt;
  return static_cast<std::int64_t>(negative_ ? 0 - *magnitude : *magnitude);
}

// Where the digits and the power are both exact as doubles, one operation gives the nearest double. That does not hold
// on a processor that computes with more bits and then rounds again.
std::optional<double> WrittenNumber::quick_double() const noexcept {
  static constexpr std::array exact_powers = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                              1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  constexpr bool rounds_once = FLT_EVAL_METHOD == 0;
  const auto power = static_cast<std::uint64_t>(std::abs(exponent_));
  if (!rounds_once || !digits_ || *digits_ >> DBL_MANT_DIG != 0 || power >= exact_powers.size()) return std::nullopt;
  const auto digits = static_cast<double>(*digits_);
  const double factor = exact_powers[static_cast<std::size_t>(power)];
  const double size = exponent_ < 0 ? digits / factor : digits * factor;
  return negative_ ? -size : size;
}

template <class Real>
Real WrittenNumber::as() const {
  const std::optional<double> quick = quick_double();
  if (quick && (sizeof(Real) == sizeof(double) || !is_between_floats(*quick))) return static_cast<Real>(*quick);
  // Text with no decimal point reads the same in every locale.
  std::string text(mantissa_);
  std::erase(text, '.');
  text.append("e").append(std::to_string(mantissa_exponent_));
  if constexpr (sizeof(Real) == sizeof(float)) {
    return std::strtof(text.c_str(), nullptr);
  } else {
    return std::strtod(text.c_str(), nullptr);
  }
}

template float WrittenNumber::as<float>() const;
template double WrittenNumber::as<double>() const;

bool WrittenNumber::operator==(const WrittenNumber& other) const {
  return negative_ == other.negative_ && digits_ == other.digits_ && exponent_ == other.exponent_ &&
         (digits_ || as<double>() == other.as<double>());
}

char* write_float(float value, char* out) {
  char* const end = std::to_chars(out, out + longest_number, value).ptr;
  constexpr std::size_t always_safe = 7;
  const std::string_view text(out, end);
  if (text.size() <= always_safe || static_cast<float>(WrittenNumber(text).as<double>()) == value) return end;
  return std::to_chars(out, out + longest_number, double{value}).ptr;
}

}  // namespace ecsnap::detail
