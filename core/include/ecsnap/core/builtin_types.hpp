// The types that every `TypeRegistry` has, and the fields that it builds others from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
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

/// A named value of an enumeration that is built at run time.
struct EnumeratorLayout {
  std::string name;
  std::int64_t value = 0;  ///< For `u64`, its bits.
  std::vector<std::string> formerly = {};
};

}  // namespace ecsnap
