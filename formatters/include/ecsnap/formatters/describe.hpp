// From a C++ type to its TypeInfo.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "ecsnap/core/entity.hpp"
#include "ecsnap/core/type_info.hpp"
#include "ecsnap/formatters/traits.hpp"

namespace ecsnap {

/// The description of any type that ecsnap can save without a hand-written formatter. Any other is a compile error.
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
  void add_enumerator(const char* name, std::uint64_t value);

 private:
  TypeData& data_;
};

/// Carries `T`, so that look-up finds the `ecsnap_describe` of exactly that type, in its namespace or its class.
template <class T>
struct Describing : FieldList {
  using FieldList::FieldList;
};

/// Specialised for each standard type, with a `describe(TypeData&)`.
template <class T>
struct Standard;

template <class T>
concept HasFactory = requires {
  Factory<T>::make();
};
template <class T>
concept Makeable = HasFactory<T> || std::is_default_constructible_v<T>;
template <class T>
concept HasFields = requires(Describing<T>& fields) {
  ecsnap_describe(fields);
};
template <class T>
concept IsStandard = requires(TypeData& data) {
  Standard<T>::describe(data);
};

template <class T>
T make_default() {
  if constexpr (HasFactory<T>) {
    return Factory<T>::make();
  } else {
    return T();
  }
}

template <class T>
void construct_defaults(const TypeInfo& type, void* first, std::size_t count) {
  struct Made {
    const TypeInfo& type;
    void* first;
    std::size_t count;
    ~Made() { type.data().value.destroy(first, count); }
  } made{type, first, 0};
  for (; made.count < count; ++made.count) {
    void* place = static_cast<T*>(first) + made.count;
    if constexpr (HasFactory<T>) {
      ::new (place) T(Factory<T>::make());
    } else {
      ::new (place) T();
    }
  }
  made.count = 0;
}

/// `type_info` of a type that a load has to make by itself: a component, an item, an alternative or a pointee.
template <class T>
const TypeInfo& made_type_info() {
  static_assert(Makeable<T>, "ecsnap: this type has no default constructor; specialise ecsnap::Factory for it");
  return type_info<T>();
}

/// `char` is unsigned in the file, whatever it is on the platform.
template <class T>
constexpr Kind scalar_kind() noexcept {
  if constexpr (std::is_same_v<T, bool>) {
    return Kind::boolean;
  } else if constexpr (std::is_same_v<T, Entity>) {
    return Kind::entity;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Kind::f32 : Kind::f64;
  } else {
    constexpr bool is_signed = std::is_signed_v<T> && !std::is_same_v<T, char> && !std::is_same_v<T, wchar_t>;
    constexpr int size_rank = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    return static_cast<Kind>(static_cast<int>(Kind::i8) + 2 * size_rank + (is_signed ? 0 : 1));
  }
}

template <class T>
concept Scalar = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> || std::is_same_v<T, double> ||
                 std::is_same_v<T, Entity>;

template <class T>
constexpr bool has_description() noexcept {
  return HasFields<T> || Scalar<T> || std::is_enum_v<T> || IsStandard<T> || std::is_empty_v<T>;
}

template <class T>
void describe_fields(TypeData& data) {
  data.name = short_name(data.value.id);
  if constexpr (HasFields<T>) {
    Describing<T> fields(data);
    ecsnap_describe(fields);
  }
}

template <class T>
void describe_kind(TypeData& data) {
  if constexpr (Scalar<T>) {
    data.kind = scalar_kind<T>();
  } else if constexpr (std::is_enum_v<T>) {
    data.kind = scalar_kind<std::underlying_type_t<T>>();
    data.name = short_name(data.value.id);
  } else if constexpr (HasFields<T> || (std::is_empty_v<T> && !IsStandard<T>)) {
    describe_fields<T>(data);
  } else {
    Standard<T>::describe(data);
  }
}

template <class T>
TypeData describe() {
  TypeData data{make_unmoved_type<T>()};
  data.trivial = std::is_trivially_copyable_v<T>;
  if constexpr (Makeable<T> && !std::is_array_v<T>) data.construct = &construct_defaults<T>;
  if constexpr (std::is_pointer_v<T>) {
    static_assert(!std::is_pointer_v<T>,
                  "ecsnap: a raw pointer cannot be saved; use an Entity or a smart pointer, or list it in ECSNAP_SKIP");
  } else if constexpr (!has_description<T>()) {
    static_assert(has_description<T>(),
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

}  // namespace detail

template <class T>
const TypeInfo& type_info() {
  static_assert(!std::is_const_v<T> && !std::is_reference_v<T>,
                "ecsnap: a const or reference member cannot be loaded; list it in ECSNAP_SKIP, or use ecsnap::SaveAs");
  static const detail::StaticTypeInfo held(&detail::describe<std::remove_cvref_t<T>>);
  return *held.info;
}

}  // namespace ecsnap
