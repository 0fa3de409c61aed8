#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ecsnap::detail {

/// A JSON number as digits, with no zero at either end, times a power of ten. It borrows the text.
class WrittenNumber {
 public:
  explicit WrittenNumber(std::string_view text) noexcept;

  [[nodiscard]] bool negative() const noexcept { return negative_; }
  [[nodiscard]] bool is_zero() const noexcept { return digits_ == 0U; }
  [[nodiscard]] std::int64_t exponent() const noexcept { return exponent_; }

  // Each is empty where the number does not fit.
  [[nodiscard]] std::optional<std::int64_t> signed_digits() const noexcept { return with_sign(digits_); }
  [[nodiscard]] std::optional<std::int64_t> whole_signed() const noexcept { return with_sign(whole_magnitude()); }
  [[nodiscard]] std::optional<std::uint64_t> whole_unsigned() const noexcept {
    return negative_ ? std::nullopt : whole_magnitude();
  }

  /// The nearest float or double, which may be zero or infinite.
  template <class Real>
  [[nodiscard]] Real as() const;

  /// Numbers whose digits take more than 64 bits are compared as doubles.
  bool operator==(const WrittenNumber& other) const;

 private:
  [[nodiscard]] std::optional<std::uint64_t> whole_magnitude() const noexcept;
  [[nodiscard]] std::optional<std::int64_t> with_sign(std::optional<std::uint64_t> magnitude) const noexcept;
  [[nodiscard]] std::optional<double> quick_double() const noexcept;

  std::string_view mantissa_;           // The text before the exponent.
  std::int64_t mantissa_exponent_ = 0;  // Of its last digit.
  bool negative_;
  std::optional<std::uint64_t> digits_;  // Empty if they take more than 64 bits.
  std::int64_t exponent_ = 0;
};

/// Room for the text of any number.
inline constexpr std::size_t longest_number = 32;

/// Writes the shortest text that gives a finite float back, and gives its end. Most other programs read a double and
/// then narrow it, which misreads a few such texts, so those floats get the text of their double.
char* write_float(float value, char* out);

}  // namespace ecsnap::detail
