#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/type_info.hpp"

namespace ecsnap {

struct Vector2 {
  float x = 0, y = 0;
  bool operator==(const Vector2&) const = default;
};
struct Vector3 {
  float x = 0, y = 0, z = 0;
  bool operator==(const Vector3&) const = default;
};
struct Vector4 {
  float x = 0, y = 0, z = 0, w = 0;
  bool operator==(const Vector4&) const = default;
};
struct Color {
  float r = 0, g = 0, b = 0, a = 1;
  bool operator==(const Color&) const = default;
};

/// The types that every `TypeRegistry` has. Each one's value is its id there.
enum class BuiltinType : std::uint8_t {
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f32,
  f64,
  entity,
  string,
  vector2,
  vector3,
  vector4,
  color,
};

/// A field of a type that is built at run time.
struct FieldLayout {
  std::string name;
  const TypeInfo& type;  ///< From the same registry.
  std::size_t offset = 0;
  bool read_only = false;
  std::vector<std::string> formerly = {};
};

template <class T>
const TypeInfo& type_info();

/// Types by number and by name, and the maker of types that have no C++ description, such as a script's. A type that
/// it built stays valid while the registry, or any pool or formatter of that type, is left. A type that is refused is
/// not listed. Const calls are safe from many threads.
class TypeRegistry {
 public:
  /// Defined in formatters/, which describes the built-in types.
  TypeRegistry();

  /// Lists a described C++ type, under its own name unless one is given. Listing it again is harmless.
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
  /// Likewise, as the description of the C++ struct `T`, whose own constructor gives the defaults. Nothing can check
  /// that a member at each offset has the type that its field says.
  template <class T>
  [[nodiscard]] Result<const TypeInfo*> add_struct(std::string_view name, const std::vector<FieldLayout>& fields) {
    return build(name, sizeof(T), alignof(T), &detail::value_type<T>(), &detail::construct_defaults<T>, fields);
  }

  [[nodiscard]] const TypeInfo& get(BuiltinType type) const noexcept { return *find(static_cast<std::size_t>(type)); }
  /// Ids count up from 0 in the order of adding, after the built-in types. They are not stored in files, and may differ
  /// in a later release. Null if there is no such type.
  [[nodiscard]] const TypeInfo* find(std::size_t id) const noexcept;
  [[nodiscard]] const TypeInfo* find(std::string_view name) const noexcept;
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
  Result<const TypeInfo*> build(std::string_view name, std::size_t size, std::size_t alignment,
                                const detail::ValueType* native, detail::Construct construct,
                                const std::vector<FieldLayout>& fields);

  std::vector<Entry> entries_;
};

}  // namespace ecsnap
