#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace ecsnap {

/// Names one stored pool of a world. It borrows its text, as a `std::string_view` does.
struct PoolKey {
  std::string_view id;             ///< The stable id, which never holds a '#'.
  std::string_view instance = {};  ///< Empty for a type's default pool.
  bool resource = false;

  /// Splits "id" or "id#instance". It cannot fail.
  [[nodiscard]] static constexpr PoolKey parse(std::string_view text, bool resource = false) noexcept {
    const std::size_t mark = text.find('#');
    if (mark == std::string_view::npos) return {text, {}, resource};
    return {text.substr(0, mark), text.substr(mark + 1), resource};
  }
  /// Gives "id", or "id#instance".
  [[nodiscard]] std::string text() const {
    std::string joined(id);
    if (!instance.empty()) joined.append(1, '#').append(instance);
    return joined;
  }

  friend bool operator==(const PoolKey& a, const PoolKey& b) = default;
  /// Orders as a file does: components before resources, then by id, then by instance.
  friend std::strong_ordering operator<=>(const PoolKey& a, const PoolKey& b) noexcept {
    if (a.resource != b.resource) return a.resource <=> b.resource;
    const int ids = a.id.compare(b.id);
    return (ids != 0 ? ids : a.instance.compare(b.instance)) <=> 0;
  }
};

}  // namespace ecsnap
