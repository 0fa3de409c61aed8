#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <variant>

#include "ecsnap/formatters/standard_types.hpp"

namespace ecsnap {
namespace detail::stored {

/// The form of a `Link` in a file. An integer is signed only if it is negative, so that equal numbers are equal keys.
struct Link {
  std::variant<std::monostate, std::uint64_t, std::int64_t, std::string, std::array<std::uint8_t, 16>> key;
};
ECSNAP_FIELDS(Link, key);

}  // namespace detail::stored

/// A reference to an entity by its key, which stays good while that entity is out of the world. `Keys` finds the
/// entity. `Link{}` is null.
class Link {
 public:
  using Key = decltype(detail::stored::Link::key);

  Link() = default;
  /// Each of these makes the link to a key that is known.
  template <class Integer>
  requires std::is_integral_v<Integer>
  explicit Link(Integer number) noexcept : stored_{static_cast<std::uint64_t>(number)} {
    if constexpr (std::is_signed_v<Integer>)
      if (number < 0) stored_.key = static_cast<std::int64_t>(number);
  }
  explicit Link(std::string text) noexcept : stored_{std::move(text)} {}
  explicit Link(const std::array<std::uint8_t, 16>& bytes) noexcept : stored_{bytes} {}

  /// Gives false for null. Only `Keys` knows whether the entity is there.
  explicit operator bool() const noexcept { return stored_.key.index() != 0; }
  /// Gives the key. It is a `std::int64_t` only if it is negative.
  [[nodiscard]] const Key& key() const noexcept { return stored_.key; }

  friend bool operator==(const Link& a, const Link& b) { return a.key() == b.key(); }
  friend bool operator<(const Link& a, const Link& b) { return a.key() < b.key(); }

 private:
  friend SaveAs<Link>;

  detail::stored::Link stored_;
};

/// Gives a number, a text in quotes, 32 hexadecimal digits, or "null".
[[nodiscard]] std::string to_string(const Link& link);

template <>
struct SaveAs<Link> {
  static const detail::stored::Link& save(const Link& link) noexcept { return link.stored_; }
  static Link load(detail::stored::Link stored, const Context& context);
};

namespace detail {

[[nodiscard]] std::uint64_t hash_of(const Link& link, std::uint64_t seed) noexcept;

}  // namespace detail
}  // namespace ecsnap

template <>
struct std::hash<ecsnap::Link> {
  std::size_t operator()(const ecsnap::Link& link) const noexcept {
    return static_cast<std::size_t>(ecsnap::detail::hash_of(link, 0));
  }
};
