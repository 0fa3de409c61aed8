// It belongs to formatters/, which describes the built-in types. It includes only headers of core/, as its path
// promises.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/builtin_types.hpp"
#include "ecsnap/core/value_list.hpp"

namespace ecsnap {

template <class T>
const TypeInfo& type_info();

/// Types by number and by name, and the maker of types that have no C++ description, such as a script's. A type that
/// it built stays valid while the registry, or any pool or formatter of that type, is left. A type that is refused is
/// not listed. Const calls are safe from many threads.
class TypeRegistry {
 public:
  /// Starts with the built-in types.
  TypeRegistry();

  /// Lists a described C++ type, under its own name unless one is given. Listing it again is harmless. Fails if
  /// another type has the name.
  template <class T>
  [[nodiscard]] Result<const TypeInfo*> add(std::string_view name = {}) {
    return list_type(type_info<T>(), detail::value_type<T>(), name);
  }
  /// Builds a struct of this size and alignment. A field that is out of bounds, misaligned, overlaps another or
  /// repeats a name is refused. The bytes between fields start as zeros, and are not saved.
  [[nodiscard]] Result<const TypeInfo*> add_struct(std::string_view name, std::size_t size, std::size_t alignment,
                                                   const std::vector<FieldLayout>& fields) {
    return build(name, size, alignment, nullptr, nullptr, fields);
  }
  /// Does the same, as the description of the C++ struct `T`, whose own constructor gives the defaults. Nothing can
  /// check that a member at each offset has the type that its field says.
  template <class T>
  [[nodiscard]] Result<const TypeInfo*> add_struct(std::string_view name, const std::vector<FieldLayout>& fields) {
    return build(name, sizeof(T), alignof(T), &detail::value_type<T>(), &detail::construct_defaults<T>, fields);
  }
  /// Builds an enumeration, whose values are of a built-in integer type and load by name. A value that does not fit
  /// that type is refused, as is a repeated name.
  [[nodiscard]] Result<const TypeInfo*> add_enum(std::string_view name, BuiltinType integer,
                                                 const std::vector<EnumeratorLayout>& values);
  /// Build an array, whose items lie in place; a list, whose value is a `ValueList`; and an optional, whose value is an
  /// `OptionalValue`. They refuse an item type that is not in this registry, or has no default value.
  [[nodiscard]] Result<const TypeInfo*> add_array(std::string_view name, const TypeInfo& item, std::size_t count);
  [[nodiscard]] Result<const TypeInfo*> add_list(std::string_view name, const TypeInfo& item);
  [[nodiscard]] Result<const TypeInfo*> add_optional(std::string_view name, const TypeInfo& item);

  /// Gives a built-in type.
  [[nodiscard]] const TypeInfo& get(BuiltinType type) const noexcept { return *find(static_cast<std::size_t>(type)); }
  /// Give the type with this id or name, or null. Ids count up from 0 in the order of adding, after the built-in types.
  /// They are not stored in files, and may differ in a later release.
  [[nodiscard]] const TypeInfo* find(std::size_t id) const noexcept;
  [[nodiscard]] const TypeInfo* find(std::string_view name) const noexcept;
  /// Gives the id of a type. Empty if it is not listed.
  [[nodiscard]] std::optional<std::size_t> id_of(const TypeInfo& type) const noexcept;
  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }

 private:
  struct Entry {
    detail::TypePin pin;
    std::string name;
    const TypeInfo* type;
    const detail::ValueType* value;
  };

  Result<const TypeInfo*> list_type(const TypeInfo& type, const detail::ValueType& value, std::string_view name);
  Result<const TypeInfo*> list_built(const TypeInfo& built);
  Result<detail::ItemType> item_for(std::string_view name, const TypeInfo& item) const;
  Result<const TypeInfo*> build(std::string_view name, std::size_t size, std::size_t alignment,
                                const detail::ValueType* native, detail::Construct construct,
                                const std::vector<FieldLayout>& fields);

  std::vector<Entry> entries_;
};

}  // namespace ecsnap
