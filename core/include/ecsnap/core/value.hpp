#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "ecsnap/core/detail/number.hpp"
#include "ecsnap/core/entity_handle.hpp"
#include "ecsnap/core/schema.hpp"

namespace ecsnap {

/// Data without its C++ type, shaped like JSON: what an inspector shows, and what a migration sees of a deleted type.
///
/// A struct is an object. A container, an array or a tuple is a list, and a map is a list of pairs. A declared
/// enumerator is its name. A variant, a pointer to a base class or a duration is an object of one member, named for
/// the alternative, the derived type or the unit. An empty optional is null. A hand-written record is a string.
class Value {
 public:
  using List = std::vector<Value>;
  using Object = std::vector<std::pair<std::string, Value>>;
  /// A shared pointer. Two with one number point to one object; 0 is null.
  struct Shared {
    std::uint32_t number = 0;
    bool operator==(const Shared&) const = default;
  };
  using Data = std::variant<std::monostate, bool, detail::Number, std::string, Entity, Shared, List, Object>;

  Value() = default;
  template <class T>
  requires std::is_arithmetic_v<T> Value(T value) {
    if constexpr (std::is_same_v<T, bool>) {
      data_ = value;
    } else if constexpr (std::is_floating_point_v<T>) {
      data_ = detail::Number(value);
    } else {
      data_ = detail::Number(std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{value});
    }
  }
  Value(const char* text) : data_(std::string(text)) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(Entity entity) : data_(entity) {}
  template <EntityHandle Handle>
  requires(!std::is_convertible_v<Handle, double>) Value(const Handle& entity) : Value(ecsnap::as_entity(entity)) {}
  Value(Shared shared) : data_(shared) {}
  Value(List items) : data_(std::move(items)) {}
  Value(Object members) : data_(std::move(members)) {}
  explicit Value(detail::Number number) : data_(number) {}

  [[nodiscard]] bool is_null() const noexcept { return data_.index() == 0; }
  /// Gives a bool, a string, an entity, or any number that fits `T`. Empty for anything else.
  template <class T>
  [[nodiscard]] std::optional<T> as() const {
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      T result{};
      const auto* number = std::get_if<detail::Number>(&data_);
      if (number != nullptr && detail::convert_number(*number, detail::scalar_kind<T>(), &result) != detail::Fit::no) {
        return result;
      }
    } else if (const T* held = std::get_if<T>(&data_)) {
      return *held;
    }
    return std::nullopt;
  }
  /// Give the items or the members. Null for any other value.
  [[nodiscard]] const List* list() const noexcept { return std::get_if<List>(&data_); }
  [[nodiscard]] const Object* object() const noexcept { return std::get_if<Object>(&data_); }

  /// Give a member or an item. Where there is none they give a null value, so that look-ups can be chained.
  [[nodiscard]] const Value& operator[](std::string_view key) const noexcept;
  [[nodiscard]] const Value& operator[](std::size_t index) const noexcept;
  /// Gives the member of an object, or the item of a list whose index `step` spells. Null if there is none.
  [[nodiscard]] const Value* find(std::string_view step) const noexcept;

  /// Gives text for people, such as `{x: 1.5, path: [@7, null]}`.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] const Data& data() const noexcept { return data_; }
  /// Compares numbers by value, whatever their kinds. NaN equals NaN.
  friend bool operator==(const Value& a, const Value& b) { return a.equals(b); }

 private:
  [[nodiscard]] bool equals(const Value& other) const;

  Data data_;
};

}  // namespace ecsnap
