#pragma once

#include <utility>

#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/detail/value_type.hpp"

namespace ecsnap {

/// Owns one value of any movable type, or nothing.
class Box {
 public:
  Box() = default;
  template <class T>
  requires(!std::is_same_v<T, Box>) explicit Box(T value)
      : Box(detail::value_type<T>(), [&](void* at) { ::new (at) T(std::move(value)); }) {}

  /// Has `construct` make the value in place. If that returns false, the box is empty.
  template <class Construct>
  Box(const detail::ValueType& type, Construct construct) : pin_(type), memory_(type.size(), type.id.alignment()) {
    void* const place = memory_.data();
    if constexpr (std::is_same_v<decltype(construct(place)), bool>) {
      if (!construct(place)) return;
    } else {
      construct(place);
    }
    type_ = &type;
  }

  Box(Box&& other) noexcept { swap(other); }
  Box& operator=(Box&& other) noexcept;
  ~Box();

  explicit operator bool() const noexcept { return type_ != nullptr; }
  /// Says whether there is a value, and of this type.
  [[nodiscard]] bool holds(TypeId type) const noexcept { return type_ != nullptr && type_->id == type; }
  [[nodiscard]] void* data() noexcept { return memory_.data(); }
  [[nodiscard]] const void* data() const noexcept { return memory_.data(); }

  /// Gives the value, or null if it is not a `T`.
  template <class T>
  [[nodiscard]] T* get() noexcept {
    return holds(TypeId::of<T>()) ? static_cast<T*>(data()) : nullptr;
  }
  template <class T>
  [[nodiscard]] const T* get() const noexcept {
    return const_cast<Box*>(this)->get<T>();
  }

 private:
  void swap(Box& other) noexcept;

  detail::TypePin pin_;
  detail::Allocation memory_;
  const detail::ValueType* type_ = nullptr;
};

}  // namespace ecsnap
