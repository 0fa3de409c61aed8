// From a C++ type to its TypeInfo.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/type_info.hpp"
#include "ecsnap/formatters/detail/abi.hpp"
#include "ecsnap/formatters/detail/completeness.hpp"

// Boost 1.84 and later can name the members of a plain aggregate.
#if __has_include(<boost/pfr/core_name.hpp>) && !defined(ECSNAP_NO_PFR)
#include <boost/pfr/core.hpp>
#include <boost/pfr/core_name.hpp>
#endif

namespace ecsnap {

/// Gives the description of a type that ecsnap can save without a hand-written formatter. Any other is a compile error.
template <class T>
const TypeInfo& type_info();

namespace detail {

/// What ECSNAP_FIELD can say about a member.
struct FieldOptions {
  std::string_view name = {};  ///< The name in the file, if that is not the member's own.
  bool read_only = false;
  std::initializer_list<std::string_view> formerly = {};
};

class FieldList {
 public:
  explicit FieldList(TypeData& data) noexcept : data_(data) {}
  void add(const char* name, std::size_t offset, const TypeInfo& (*type)());
  void add(const char* name, std::size_t offset, const TypeInfo& (*type)(), const FieldOptions& options);
  /// The fields of a described base become the type's own. Any other base is one field, named "base".
  void add_base(std::size_t offset, const TypeInfo& base);
  void leave_out() noexcept { data_.all_listed = false; }
  void add_enumerator(const char* name, std::uint64_t value, const FieldOptions& options = {});
  void add_former_names(std::initializer_list<std::string_view> names);

 private:
  TypeData& data_;
};

/// Carries `T`, so that look-up finds the `ecsnap_describe` of exactly that type, in its namespace or its class.
/// The second argument adds namespace `ecsnap` to the search, for types that are not the user's.
template <class T, class = Entity>
struct Describing : FieldList {
  using FieldList::FieldList;
};

/// Likewise for the `ecsnap_rename` of `T`.
template <class T, class = Entity>
struct Renaming : FieldList {
  using FieldList::FieldList;
};

/// Specialised for each standard type, with a `describe(TypeData&)`.
template <class T>
struct Standard;

template <class T>
concept HasFields = requires(Describing<T>& fields) {
  ecsnap_describe(fields);
};
template <class T>
concept IsStandard = requires(TypeData& data) {
  Standard<T>::describe(data);
};

/// `type_info` of a type that a load has to make by itself: a component, an item, an alternative or a pointee.
template <class T>
const TypeInfo& made_type_info() {
  static_assert(Makeable<T>, "ecsnap: this type has no default constructor; specialise ecsnap::Factory for it");
  return type_info<T>();
}

template <class T>
concept Scalar = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> || std::is_same_v<T, double> ||
                 std::is_same_v<T, Entity>;

template <class T>
concept HasSaveAs = requires(const T& value) {
  SaveAs<T>::save(value);
};
template <class T>
concept HasEntityTraits = requires(const T& value) {
  EntityTraits<T>::to_entity(value);
};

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
concept HasDescription = Scalar<T> || HasFields<T> || HasSaveAs<T> || HasEntityTraits<T> || Keyed<T> ||
    std::is_enum_v<T> || IsStandard<T> || std::is_empty_v<T> || DerivesContainer<T> || Reflected<T>;

/// Describes `T` as what `How::save` gives and `How::load` takes.
template <class T, class How>
void describe_proxy(TypeData& data) {
  using StandIn = std::remove_cvref_t<decltype(How::save(std::declval<const T&>()))>;
  data.item = {&made_type_info<StandIn>};
  data.proxy.save = [](const void* value, Visitor visit) {
    const StandIn& stand_in = How::save(*static_cast<const T*>(value));
    return visit(const_cast<StandIn*>(std::addressof(stand_in)));
  };
  if constexpr (std::is_same_v<StandIn, Entity>&& noexcept(How::save(std::declval<const T&>()))) {
    data.proxy.save_entities = [](const std::byte* values, std::size_t stride, std::size_t count, std::byte* to,
                                  std::size_t to_stride) {
      for (; count != 0; --count, values += stride, to += to_stride) {
        const Entity entity = How::save(*reinterpret_cast<const T*>(values));
        store(to, entity.index);
        store(to + 4, entity.generation);
      }
    };
  }
  data.proxy.load = [](void* value, void* stand_in) -> Result<void> {
    Result<T> loaded = How::load(std::move(*static_cast<StandIn*>(stand_in)));
    if (!loaded) return failure(std::move(loaded).error());
    move_into(*static_cast<T*>(value), *loaded);
    return {};
  };
}

template <class T>
struct AsEntity {
  static Entity save(const T& value) noexcept(noexcept(EntityTraits<T>::to_entity(value))) {
    return EntityTraits<T>::to_entity(value);
  }
  static Result<T> load(Entity entity) { return EntityTraits<T>::from_entity(entity); }
};

[[nodiscard]] Entity entity_of_integer(std::uint64_t bits, std::size_t size) noexcept;
[[nodiscard]] Result<std::uint64_t> integer_of_entity(Entity entity, std::size_t size);
/// Such as "ms" or "1/60 s".
[[nodiscard]] std::string unit_name(std::intmax_t numerator, std::intmax_t denominator);

/// An integer that ECSNAP_ENTITY has marked.
template <class T>
struct AsHandle {
  static_assert(std::is_integral_v<T>,
                "ecsnap: ECSNAP_ENTITY marks an integer; teach any other type with EntityTraits");
  static Entity save(T value) noexcept {
    return entity_of_integer(static_cast<std::make_unsigned_t<T>>(value), sizeof(T));
  }
  static Result<T> load(Entity entity) {
    return integer_of_entity(entity, sizeof(T)).map([](std::uint64_t bits) { return static_cast<T>(bits); });
  }
};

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
    Describing<T> fields(data);
    ecsnap_describe(fields);
  } else if constexpr (std::is_enum_v<T>) {
    static_assert(!spelling_of<T>().ends_with("entt::entity"),
                  "ecsnap: an entt::entity is a reference and not a number; include <ecsnap/entt.hpp>");
    data.kind = scalar_kind<std::underlying_type_t<T>>();
  } else if constexpr (IsStandard<T>) {
    return Standard<T>::describe(data);
  } else if constexpr (DerivesContainer<T>) {
    Standard<typename ContainerBase<T>::type>::describe(data);
  } else if constexpr (!std::is_empty_v<T>) {
    reflect<T>(data);
  }
  data.name = short_name(data.value.id);
}

template <class T>
TypeData describe() {
  TypeData data{make_unmoved_type<T>()};
  data.trivial = std::is_trivially_copyable_v<T>;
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
                  "ecsnap::SaveAs, or list the member in ECSNAP_SKIP");
  } else {
    describe_kind<T>(data);
  }
  return data;
}

/// Holds a description for as long as its module is loaded. In the program itself it is never destroyed, so that a
/// save can run from the destructor of a global.
class StaticTypeInfo {
 public:
  explicit StaticTypeInfo(TypeData (*describe)());
  StaticTypeInfo(const StaticTypeInfo&) = delete;
  StaticTypeInfo& operator=(const StaticTypeInfo&) = delete;
  ~StaticTypeInfo();

  const TypeInfo* info;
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
