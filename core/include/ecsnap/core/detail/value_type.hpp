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

template <class T>
void move_into(T& to, T& from) {
  if constexpr (std::is_move_assignable_v<T>) {
    to = std::move(from);
  } else {
    // The old value is gone before the new one exists, so there is no state to unwind to.
    [&]() noexcept {
      to.~T();
      ::new (static_cast<void*>(std::addressof(to))) T(std::move(from));
    }();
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
ValueType make_value_type() noexcept {
  static_assert(std::is_move_constructible_v<T>, "ecsnap: a component must be movable");
  ValueType type = make_unmoved_type<T>();
  if constexpr (!std::is_trivially_copyable_v<T>) {
    type.move_function = [](const ValueType&, void* to, void* from) {
      ::new (to) T(std::move(*static_cast<T*>(from)));
    };
    type.assign_function = [](const ValueType&, void* to, void* from) {
      move_into(*static_cast<T*>(to), *static_cast<T*>(from));
    };
    type.nothrow_assign = std::is_nothrow_move_assignable_v<T> || !std::is_move_assignable_v<T>;
  }
  return type;
}

template <class T>
const ValueType& value_type() noexcept {
  static const ValueType type = make_value_type<T>();
  return type;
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
