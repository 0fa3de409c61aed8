// Descriptions of smart pointers.
#pragma once

#include <memory>

#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/formatters/detail/late_values.hpp"
#include "ecsnap/formatters/detail/shared_deleter.hpp"

namespace ecsnap::detail {

template <class T>
T* new_default() {
  if constexpr (HasFactory<T>) {
    return new T(Factory<T>::make());
  } else if constexpr (Makeable<T>) {
    return new T();
  } else {
    return nullptr;  // It is made late, or made_type_info has refused it already.
  }
}

template <class T>
std::shared_ptr<void> adopt_shared(void* object, SharedDeleter deleter) {
  return std::shared_ptr<T>(static_cast<T*>(object), deleter);
}

/// Fills in what tells the class of a pointee.
template <class T>
void describe_pointee(PointerOps& ops) {
  ops.pointee = &TypeId::of<T>;
#if defined(__cpp_rtti) || defined(_CPPRTTI)
  if constexpr (std::is_polymorphic_v<T>)
    ops.class_of = [](const void* pointee) -> const std::type_info& { return typeid(*static_cast<const T*>(pointee)); };
#endif
}

template <class Derived>
struct DerivedEntry {
  template <class Base>
  static DerivedType make() {
    static_assert(std::is_polymorphic_v<Base>, "ecsnap: a base class needs a virtual function, such as its destructor");
    const TypeInfo& type = made_type_info<Derived>();
    const std::unique_ptr<Derived> model(new_default<Derived>());
    const void* base = static_cast<const Base*>(model.get());
    DerivedType entry{TypePin(type.data().value), {}, {}, &type, TypeId::of<Base>()};
    entry.base_offset = static_cast<const std::byte*>(base) - reinterpret_cast<const std::byte*>(model.get());
    entry.vtable = abi::vtable_of(base);
    entry.make = []() -> void* { return new_default<Derived>(); };
    entry.adopt = &adopt_shared<Derived>;
#if defined(__cpp_rtti) || defined(_CPPRTTI)
    entry.rtti = &typeid(Derived);
#endif
    return entry;
  }
};

template <class Target>
struct Standard<std::unique_ptr<Target>> {
  using Pointer = std::unique_ptr<Target>;
  using Plain = std::remove_const_t<Target>;

  static void* get(const void* pointer) { return const_cast<Plain*>(static_cast<const Pointer*>(pointer)->get()); }

  static void* held(void* pointer) { return MadeLate<Plain> ? pointer : get(pointer); }

  struct Place {
    static const Plain& get(const void* address) { return **static_cast<const Pointer*>(address); }
    static Result<void> put(void* address, Plain& value) {
      *static_cast<Pointer*>(address) = std::make_unique<Plain>(std::move(value));
      return {};
    }
  };

  static void describe(TypeData& data) {
    static_assert(!std::is_array_v<Target>, "ecsnap: a pointer to an array has no length; use a vector");
    if constexpr (std::is_polymorphic_v<Plain>) {
      data.kind = Kind::keyed;
      data.name = short_name(TypeId::of<Plain>());
      data.pointer.get = &get;
      data.pointer.own = [](void* pointer, void* pointee) {
        static_cast<Pointer*>(pointer)->reset(static_cast<Plain*>(pointee));
      };
      describe_pointee<Plain>(data.pointer);
    } else {
      data.kind = Kind::optional;
      data.item = {held_type_info<Plain, Place>()};
      data.choice.boxed = true;
      data.choice.index = [](const void* pointer) -> std::size_t { return get(pointer) != nullptr; };
      data.choice.get = &held;
      data.choice.emplace = [](void* pointer, std::size_t index) {
        static_cast<Pointer*>(pointer)->reset(index == 0 ? nullptr : new_default<Plain>());
        return held(pointer);
      };
    }
  }
};

template <class Pointer, class Plain = std::remove_const_t<typename Pointer::element_type>>
struct SharedOf {
  static std::shared_ptr<void> lock(const void* pointer) {
    const Pointer& held = *static_cast<const Pointer*>(pointer);
    if constexpr (requires { held.lock(); }) {
      return std::const_pointer_cast<Plain>(held.lock());
    } else {
      return std::const_pointer_cast<Plain>(held);
    }
  }

  static void describe(TypeData& data) {
    data.kind = Kind::shared;
    data.name = "shared<" + short_name(TypeId::of<Plain>()) + ">";
    data.pointer.get = [](const void* pointer) { return lock(pointer).get(); };
    data.pointer.lock = &lock;
    data.pointer.weak = !std::is_same_v<Pointer, std::shared_ptr<typename Pointer::element_type>>;
    data.pointer.share = [](void* pointer, const std::shared_ptr<void>& owner, void* pointee) {
      *static_cast<Pointer*>(pointer) = std::shared_ptr<Plain>(owner, static_cast<Plain*>(pointee));
    };
    describe_pointee<Plain>(data.pointer);
    if constexpr (!std::is_polymorphic_v<Plain>) {
      data.item = {&made_type_info<Plain>};
      data.pointer.adopt = &adopt_shared<Plain>;
    }
  }
};
template <class Target>
requires(!std::is_array_v<Target> && !std::is_void_v<Target>) struct Standard<std::shared_ptr<Target>>
    : SharedOf<std::shared_ptr<Target>> {
};
template <class Target>
requires(!std::is_array_v<Target> && !std::is_void_v<Target>) struct Standard<std::weak_ptr<Target>>
    : SharedOf<std::weak_ptr<Target>> {
};

}  // namespace ecsnap::detail
