#include "ecsnap/core/value.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/parse.hpp"

namespace ecsnap {
namespace detail {
namespace {

template <class Visit>
auto with_number_type(Kind kind, Visit visit) {
  switch (kind) {
    case Kind::i8: return visit(std::int8_t{});
    case Kind::u8: return visit(std::uint8_t{});
    case Kind::i16: return visit(std::int16_t{});
    case Kind::u16: return visit(std::uint16_t{});
    case Kind::i32: return visit(std::int32_t{});
    case Kind::u32: return visit(std::uint32_t{});
    case Kind::i64: return visit(std::int64_t{});
    case Kind::u64: return visit(std::uint64_t{});
    case Kind::f32: return visit(float{});
    default: return visit(double{});
  }
}

// 32-bit x86 keeps more precision than a type has, until a value is stored.
template <class To, class From>
To rounded_to(From from) noexcept {
  const volatile auto stored = static_cast<To>(from);
  return stored;
}

template <class To, class From>
Fit convert(From from, To& to) noexcept {
  if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
    if (!std::in_range<To>(from)) return Fit::no;
  } else if constexpr (std::is_integral_v<To>) {
    // Both bounds are powers of two, so a float holds them exactly.
    const From end = std::ldexp(From{1}, std::numeric_limits<To>::digits);
    if (!(from >= (std::is_signed_v<To> ? -end : 0) && from < end) || std::trunc(from) != from) return Fit::no;
  } else if constexpr (std::is_integral_v<From>) {
    From back{};
    if (convert(rounded_to<To>(from), back) == Fit::no || back != from) return Fit::no;
  } else if (std::isfinite(from)) {
    to = rounded_to<To>(from);
    if (std::isinf(to) || (to == 0 && from != 0)) return Fit::no;
    return to == from ? Fit::exactly : Fit::rounded;
  }
  to = static_cast<To>(from);
  return Fit::exactly;
}

}  // namespace

Fit convert_number(const Number& number, Kind kind, void* to) noexcept {
  return with_number_type(kind, [&](auto result) {
    const Fit fit = std::visit([&](auto from) { return convert(from, result); }, number);
    if (fit != Fit::no) std::memcpy(to, &result, sizeof result);
    return fit;
  });
}

Number number_at(Kind kind, const void* from) noexcept {
  return with_number_type(kind, [&]<class T>(T value) -> Number {
    std::memcpy(&value, from, sizeof value);
    if constexpr (std::is_floating_point_v<T>) {
      return value;
    } else {
      return std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{value};
    }
  });
}

std::string number_text(const Number& number) {
  std::array<char, 32> text{};
  char* const first = text.data();
  return {first, std::visit([&](auto value) { return std::to_chars(first, first + text.size(), value).ptr; }, number)};
}

}  // namespace detail

namespace {

const Value& or_null(const Value* value) noexcept {
  static const Value null;
  return value != nullptr ? *value : null;
}

}  // namespace

const Value* Value::find(std::string_view step) const noexcept {
  if (const Object* members = object()) {
    const auto found = std::ranges::find(*members, step, &Object::value_type::first);
    return found == members->end() ? nullptr : &found->second;
  }
  const auto index = detail::parse_whole<std::size_t>(step);
  return list() != nullptr && index && *index < list()->size() ? &(*list())[*index] : nullptr;
}

const Value& Value::operator[](std::string_view key) const noexcept { return or_null(find(key)); }

const Value& Value::operator[](std::size_t index) const noexcept {
  return or_null(list() != nullptr && index < list()->size() ? &(*list())[index] : nullptr);
}

std::string Value::text() const {
  if (const auto* flag = std::get_if<bool>(&data_)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<detail::Number>(&data_)) return detail::number_text(*number);
  if (const auto* string = std::get_if<std::string>(&data_))
    return detail::concat("\"", detail::printable(*string), "\"");
  if (const auto* entity = std::get_if<Entity>(&data_)) return detail::concat("@", to_string(*entity));
  if (const auto* shared = std::get_if<Shared>(&data_)) return detail::concat("shared ", shared->number);
  std::string parts;
  if (const List* items = list()) {
    for (const Value& item : *items) parts += detail::concat(parts.empty() ? "" : ", ", item.text());
    return detail::concat("[", parts, "]");
  }
  if (const Object* members = object()) {
    for (const auto& [key, member] : *members) {
      parts += detail::concat(parts.empty() ? "" : ", ", detail::printable(key), ": ", member.text());
    }
    return detail::concat("{", parts, "}");
  }
  return "null";
}

bool Value::equals(const Value& other) const {
  if (!std::holds_alternative<detail::Number>(data_)) return data_ == other.data_;
  const auto real = as<double>();
  const auto other_real = other.as<double>();
  if (real && other_real) return *real == *other_real || (std::isnan(*real) && std::isnan(*other_real));
  return !real && as<std::int64_t>() == other.as<std::int64_t>() && as<std::uint64_t>() == other.as<std::uint64_t>();
}

}  // namespace ecsnap
