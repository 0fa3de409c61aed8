// The types that a `TypeRegistry` puts together. Each owns its key, and keeps the types of its parts. The registry has
// checked what these functions are given.
#pragma once

#include "ecsnap/core/type_registry.hpp"
#include "ecsnap/core/value_list.hpp"

namespace ecsnap::detail {

using Built = std::shared_ptr<const TypeInfo>;

struct BuiltField {
  const FieldLayout* layout;
  const ValueType* value;
};

/// The fields are in the order of their offsets. `native` and `construct` are those of a C++ struct, or null.
[[nodiscard]] Built build_struct(std::string_view name, std::size_t size, std::size_t alignment,
                                 std::span<const BuiltField> fields, const ValueType* native, Construct construct);
[[nodiscard]] Built build_enum(std::string_view name, const TypeInfo& integer,
                               std::span<const EnumeratorLayout> values);
[[nodiscard]] Built build_array(std::string_view name, const ItemType& item, std::size_t count);
[[nodiscard]] Built build_list(std::string_view name, const ItemType& item);
[[nodiscard]] Built build_optional(std::string_view name, const ItemType& item);

}  // namespace ecsnap::detail
