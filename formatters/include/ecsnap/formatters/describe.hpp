// From a C++ type to its TypeInfo.
#pragma once

#include <string>
#include <type_traits>

#include "ecsnap/core/detail/scope_exit.hpp"
#include "ecsnap/formatters/detail/abi.hpp"
#include "ecsnap/formatters/detail/completeness.hpp"
#include "ecsnap/formatters/detail/inheritance.hpp"
#include "ecsnap/formatters/detail/proxies.hpp"

// Boost 1.84 and later can name the members of a plain aggregate.
#if __has_include(<boost/pfr/core_name.hpp>) && !defined(ECSNAP_NO_PFR)
#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>
#endif

namespace ecsnap {

namespace detail {

/// Specialised for each standard type, with a `describe(TypeData&)`.
template <class T>
struct Standard;

template <class T>
concept IsStandard = requires(TypeData& data) {
  Standard<T>::describe(data);
};

template <class T>
concept Scalar = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> || std::is_same_v<T, double> ||
                 std::is_same_v<T, Entity>;

// The braces keep a template, such as one written for cereal, from matching.
template <class T>
concept SerializesItself = requires(T& value, Serializer& serializer) {
  value.serialize({serializer});
};
template <class T>
concept SerializedFreely = requires(T& value, Serializer& serializer) {
  serialize({serializer}, value);
};
template <class T>
concept SerializedFreelyLast = requires(T& value, Serializer& serializer) {
  serialize(value, {serializer});
};

template <class Class, class Returned>
Class* class_of_serialize(Returned (Class::*member)(Serializer&));
/// A `serialize` that is only inherited does not know the members that `T` adds, so it loses to `T`'s own list.
template <class T>
concept OwnsSerialize = requires {
  requires std::is_same_v<decltype(class_of_serialize(&T::serialize)), T*>;
};
/// Converts to a reference to `T` alone, or to any of its bases alone. Declared only.
template <class T, bool Exact>
struct ReferenceTo {
  template <class To>
  requires(std::is_base_of_v<To, T>&& std::is_same_v<To, T> == Exact) operator To&() const;
};
template <class T>
concept HasFreeSerialize = SerializedFreely<T> || SerializedFreelyLast<T>;
/// Likewise a free one that was written for a base.
template <class T>
concept FreeOnlyForBase = HasFreeSerialize<ReferenceTo<T, false>> && !HasFreeSerialize<ReferenceTo<T, true>>;
template <class T>
concept Keyed = std::is_class_v<T> &&((SerializesItself<T> && (OwnsSerialize<T> || !HasFields<T>)) ||
                                      (HasFreeSerialize<T> && !(HasFields<T> && FreeOnlyForBase<T>)));

/// Specialised in containers.hpp: `type` is the container that `T` derives from and adds nothing to.
template <class T>
struct ContainerBase;
template <class T>
concept DerivesContainer = std::is_class_v<T> && requires {
  typename ContainerBase<T>::type;
};

#if defined(BOOST_PFR_CORE_NAME_ENABLED) && BOOST_PFR_CORE_NAME_ENABLED
template <class T>
concept Reflected = std::is_class_v<T> && std::is_aggregate_v<T> && leading<T, AnyBase<T>>()
== 0;

template <class T>
void reflect(TypeData& data) {
  const abi::Unmade<T> room;
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (FieldList(data).add(std::string(boost::pfr::get_name<Index, T>()).c_str(),
                         room.offset_of(std::addressof(boost::pfr::get<Index>(room.object()))),
                         &type_info<boost::pfr::tuple_element_t<Index, T>>),
     ...);
  }
  (std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
}
#else
template <class T>
concept Reflected = false;
template <class T>
void reflect(TypeData& data);
#endif

template <class T>
concept HasOwnDescription = Scalar<T> || HasFields<T> || HasSaveAs<T> || HasEntityTraits<T> || Keyed<T> ||
    std::is_enum_v<T> || IsStandard<T> || HasDefaultSaveAs<T> || std::is_empty_v<T> || DerivesContainer<T>;

template <class T>
constexpr bool inherits_description() {
  if constexpr (std::is_void_v<WholeBase<T>>) {
    return false;
  } else if constexpr (HasOwnDescription<WholeBase<T>>) {
    return true;
  } else {
    return Reflected<WholeBase<T>> || inherits_description<WholeBase<T>>();
  }
}
template <class T>
concept Inherits = std::is_class_v<T> && inherits_description<T>();

template <class T>
concept HasDescription = HasOwnDescription<T> || Inherits<T> || Reflected<T>;

/// Such as "ms" or "1/60 s".
[[nodiscard]] std::string unit_name(std::intmax_t numerator, std::intmax_t denominator);

template <class Derived, class Base>
std::size_t base_offset() {
  static_assert(std::is_base_of_v<Base, Derived>, "ecsnap: ECSNAP_BASE names a class that is not a base");
  static_assert(
      requires(Base * base) { (Derived*)base; }, "ecsnap: a virtual base needs a serialize function");
  const abi::Unmade<Derived> room;
  return room.offset_of((Base*)std::addressof(room.object()));  // Only this kind of cast reaches a private base.
}

template <class T>
void call_serialize(void* value, Serializer& serializer) {
  T& typed = *static_cast<T*>(value);
  if constexpr (OwnsSerialize<T> || !HasFreeSerialize<T>) {
    typed.serialize(serializer);
  } else if constexpr (SerializedFreely<T>) {
    serialize({serializer}, typed);
  } else {
    serialize(typed, {serializer});
  }
}

template <class T>
void describe_kind(TypeData& data) {
  if constexpr (Scalar<T>) {
    data.kind = scalar_kind<T>();
    return;
  } else if constexpr (HasSaveAs<T>) {
    describe_proxy<T, SaveAs<T>>(data);
  } else if constexpr (HasEntityTraits<T>) {
    return describe_proxy<T, AsEntity<T>>(data);
  } else if constexpr (Keyed<T>) {
    data.kind = Kind::keyed;
    data.serialize = &call_serialize<T>;
  } else if constexpr (HasFields<T>) {
    if constexpr (std::is_enum_v<T>) {
      data.kind = Kind::enumeration;
      data.item = {&type_info<std::underlying_type_t<T>>};
    }
    data.all_listed = std::is_aggregate_v<T> && !std::is_union_v<T>;
    Description fields(data);
    ecsnap_describe(static_cast<const T*>(nullptr), fields);
  } else if constexpr (std::is_enum_v<T>) {
    static_assert(!spelling_of<T>().ends_with("entt::entity"),
                  "ecsnap: an entt::entity is a reference and not a number; include <ecsnap/entt.hpp>");
    data.kind = scalar_kind<std::underlying_type_t<T>>();
  } else if constexpr (IsStandard<T>) {
    return Standard<T>::describe(data);
  } else if constexpr (HasDefaultSaveAs<T>) {
    return describe_proxy<T, DefaultSaveAs<T>>(data);
  } else if constexpr (DerivesContainer<T>) {
    Standard<typename ContainerBase<T>::type>::describe(data);
  } else if constexpr (!std::is_empty_v<T> && Inherits<T>) {
    describe_kind<WholeBase<T>>(data);
    data.all_listed &= std::is_aggregate_v<T>;
  } else if constexpr (!std::is_empty_v<T>) {
    reflect<T>(data);
  }
  data.name = short_name(data.value.id);
}

template <class T>
TypeData describe() {
  TypeData data{make_unmoved_type<T>()};
  // A compiler may call a type trivially copyable that cannot be copied at all, such as an atomic.
  data.trivial = std::is_trivially_copyable_v<T> && std::is_move_constructible_v<std::remove_all_extents_t<T>>;
  if constexpr (requires(T * value) { abi::owner_link_of(value); })
    data.owner_link = [](void* value) { return abi::owner_link_of(static_cast<T*>(value)); };
  if constexpr (Makeable<T> && !std::is_array_v<T>) data.construct = &construct_defaults<T>;
  if constexpr (requires(Renaming<T> & names) { ecsnap_rename(names); }) {
    Renaming<T> names(data);
    ecsnap_rename(names);
  }
  if constexpr (std::is_pointer_v<T>) {
    static_assert(!std::is_pointer_v<T>,
                  "ecsnap: a raw pointer cannot be saved; use an Entity or a smart pointer, or list it in ECSNAP_SKIP");
  } else if constexpr (!HasDescription<T>) {
    static_assert(HasDescription<T>,
                  "ecsnap: this type is not described; give it ECSNAP_FIELDS, a serialize function or an "
                  "ecsnap::SaveAs, or list the member in ECSNAP_SKIP; glm needs <ecsnap/glm.hpp>");
  } else {
    describe_kind<T>(data);
  }
  return data;
}

/// Moves the listed members of an immovable type.
void move_members(const TypeInfo& type, void* to, void* from);

template <class T>
concept MovedByMembers = HasFields<T> && !HasSaveAs<T> && !HasEntityTraits<T> && !Keyed<T>;

template <class T>
requires MovedByMembers<T> ||(!HasOwnDescription<T> && Inherits<T>)struct Immovable<T> {
  static void assign(T& to, T& from) {
    if constexpr (MovedByMembers<T>) {
      move_members(type_info<T>(), std::addressof(to), std::addressof(from));
    } else {
      move_into((WholeBase<T>&)to, (WholeBase<T>&)from);  // Only this kind of cast reaches a private base.
    }
  }
  static void construct(void* place, T& from) requires Makeable<T> {
    T* const made = ::new (place) T(make_default<T>());
    ScopeExit undo([&] { made->~T(); });
    assign(*made, from);
    undo.dismiss();
  }
};

template <class T>
const TypeInfo& handle_info() {
  static const StaticTypeInfo held([] {
    TypeData data = describe<T>();
    describe_proxy<T, AsHandle<T>>(data);
    return data;
  });
  return *held.info;
}

}  // namespace detail

template <class T>
const TypeInfo& type_info() {
  static_assert(!std::is_const_v<T> && !std::is_reference_v<T>,
                "ecsnap: a const or reference member cannot be loaded; list it in ECSNAP_SKIP, or use ecsnap::SaveAs");
  static const detail::StaticTypeInfo held(&detail::describe<std::remove_cvref_t<T>>);
  return *held.info;
}

}  // namespace ecsnap
