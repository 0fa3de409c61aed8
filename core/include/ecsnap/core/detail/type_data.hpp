// What a `TypeInfo` holds.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "ecsnap/core/detail/type_ops.hpp"
#include "ecsnap/core/detail/value_type.hpp"
#include "ecsnap/core/field.hpp"
#include "ecsnap/core/schema.hpp"

namespace ecsnap {
class IBoxedFormatter;
}

namespace ecsnap::detail {

/// Makes `count` default values, or none if it throws.
using Construct = void (*)(const TypeInfo&, void* first, std::size_t count);

struct FactsKey {};

/// Moves one listed member of an immovable type over the same member of another value.
struct MemberMove {
  std::size_t offset;
  void (*move)(void* to, void* from);
};

struct TypeData {
  ValueType value;                ///< It can move only a type that was built at run time.
  Kind kind = Kind::structure;    ///< Unused where there is a `proxy`.
  std::string name = {};          ///< Empty where it follows from the parts.
  std::string hint = {};          ///< See hints.hpp.
  bool trivial = false;           ///< Any copy of its bytes is a value.
  bool all_listed = false;        ///< An aggregate that has no base, and no member but its `fields`.
  Construct construct = nullptr;  ///< Null where the type has no default and no factory.
  std::vector<Field> fields = {};
  std::vector<Schema::Enumerator> enumerators = {};
  std::vector<Schema::Enumerator> former_enumerators = {};
  std::vector<std::string> formerly = {};  ///< The names that the type had as an alternative.
  TypeRef item = {};          ///< Of a container, an optional, an enumeration or a pointer; a proxy's stand-in.
  std::size_t count = 0;      ///< The length of an array.
  std::size_t heap_size = 0;  ///< What even an empty value allocates.
  std::vector<MemberMove> moves = {};  ///< Only for an immovable type.
  ListOps list = {};
  ChoiceOps choice = {};
  ProxyOps proxy = {};
  PointerOps pointer = {};
  void (*serialize)(void* value, Serializer&) = nullptr;
  void* (*owner_link)(void* value) = nullptr;  ///< Finds the base `enable_shared_from_this`, where there is one.
  /// Set for a type that was built at run time, which has no C++ type to get a formatter from.
  std::unique_ptr<IBoxedFormatter> (*make_formatter)(const TypeInfo&) = nullptr;
};

}  // namespace ecsnap::detail
