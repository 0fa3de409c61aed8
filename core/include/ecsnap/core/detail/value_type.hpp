#pragma once

#include <cstring>
#include <memory>
#include <new>
#include <type_traits>

#include "ecsnap/core/type_id.hpp"

namespace ecsnap {
class TypeInfo;
}

namespace ecsnap::detail {

/// How to hold values of a type without knowing it. A null function means that the operation is trivial.
struct ValueType {
  TypeId id;
  const Module* module = nullptr;  ///< Where the functions live.
  void (*move_function)(const ValueType&, void* to, void* from) = nullptr;
  void (*assign_function)(const ValueType&, void* to, void* from) = nullptr;
  void (*destroy_function)(const ValueType&, void* first, std::size_t count) = nullptr;
  const TypeInfo* built = nullptr;  ///< Owns this struct, for a type that was built at run time.
  bool nothrow_assign = false;

  [[nodiscard]] std::size_t size() const noexcept { return id.size(); }
  [[nodiscard]] bool trivial() const noexcept { return move_function == nullptr; }
  [[nodiscard]] bool assign_can_throw() const noexcept { return !trivial() && !nothrow_assign; }

  /// Constructs at `to`. The value at `from` still has to be destroyed.
  void move(void* to, void* from) const {
    if (trivial()) {
      std::memcpy(to, from, size());
    } else {
      move_function(*this, to, from);
    }
  }
  void assign(void* to, void* from) const {
    if (trivial()) {
      std::memcpy(to, from, size());
    } else {
      assign_function(*this, to, from);
    }
  }
  void destroy(void* first, std::size_t count = 1) const noexcept {
    if (destroy_function != nullptr) destroy_function(*this, first, count);
  }
};

/// A point of customisation, for a type that has no move constructor. Its `assign(to, from)` moves what is saved of a
/// value, and its `construct(place, from)` does so into a new default value.
template <class T>
struct Immovable {};

template <class T>
void move_into(T& to, T& from) {
  if constexpr (std::is_array_v<T>) {
    for (std::size_t i = 0; i < std::extent_v<T>; ++i) move_into(to[i], from[i]);
  } else if constexpr (std::is_move_assignable_v<T>) {
    to = std::move(from);
  } else if constexpr (std::is_move_constructible_v<T>) {
    // The old value is gone before the new one exists, so there is no state to unwind to.
    [&]() noexcept {
      to.~T();
      ::new (static_cast<void*>(std::addressof(to))) T(std::move(from));
    }();
  } else if constexpr (requires { Immovable<T>::assign(to, from); }) {
    Immovable<T>::assign(to, from);
  } else {
    static_assert(sizeof(T) == 0, "ecsnap: this type is not movable; give it ECSNAP_FIELDS, or list it in ECSNAP_SKIP");
  }
}

/// Enough to own a `T` that is never moved. A class can claim a copy constructor that does not compile, so moving is
/// asked only of the types that pools hold.
template <class T>
ValueType make_unmoved_type() noexcept {
  ValueType type{TypeId::of<T>(), &this_module()};
  if constexpr (std::is_destructible_v<T> && !std::is_trivially_destructible_v<T> && !std::is_abstract_v<T>) {
    type.destroy_function = [](const ValueType&, void* first, std::size_t count) {
      std::destroy_n(static_cast<T*>(first), count);
    };
  }
  return type;
}

template <class T>
concept Holdable = std::is_move_constructible_v<T> || requires(void* place, T& from) {
  Immovable<T>::construct(place, from);
};

template <class T>
ValueType make_value_type() noexcept {
  static_assert(Holdable<T>, "ecsnap: a component must be movable, or have ECSNAP_FIELDS and a default constructor");
  constexpr bool movable = std::is_move_constructible_v<T>;
  ValueType type = make_unmoved_type<T>();
  if constexpr (Holdable<T> && !(movable && std::is_trivially_copyable_v<T>)) {
    type.move_function = [](const ValueType&, void* to, void* from) {
      if constexpr (movable) {
        ::new (to) T(std::move(*static_cast<T*>(from)));
      } else {
        Immovable<T>::construct(to, *static_cast<T*>(from));
      }
    };
    type.assign_function = [](const ValueType&, void* to, void* from) {
      move_into(*static_cast<T*>(to), *static_cast<T*>(from));
    };
    type.nothrow_assign = std::is_nothrow_move_assignable_v<T> || (movable && !std::is_move_assignable_v<T>);
  }
  return type;
}

template <class T>
const ValueType& value_type() noexcept {
  static const ValueType type = make_value_type<T>();
  return type;
}

/// For a type that is only named, as a transient one is. No pool of ecsnap's holds it unless it is `Holdable`.
template <class T>
const ValueType& named_value_type() noexcept {
  if constexpr (Holdable<T>) {
    return value_type<T>();
  } else {
    static const ValueType type = make_unmoved_type<T>();
    return type;
  }
}

/// Keeps a `ValueType` usable, whether it lives in a plugin or was built at run time.
class TypePin {
 public:
  TypePin() = default;
  explicit TypePin(const ValueType& type);

 private:
  ModulePin module_;
  std::shared_ptr<const TypeInfo> built_;
};

}  // namespace ecsnap::detail
