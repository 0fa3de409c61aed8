#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/detail/layout.hpp"
#include "ecsnap/core/entity.hpp"
#include "ecsnap/core/error.hpp"

namespace ecsnap {

/// What a value is. The numbers are those of the file.
enum class Kind : std::uint8_t {
  boolean = 1,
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
  shared,  ///< A pointer to an object that several values may point to.
  string,
  enumeration,  ///< An integer, some of whose values have names.
  structure,
  tuple,
  duration,  ///< One number, whose name is its unit.
  array,     ///< A fixed number of items.
  list,      ///< Any number of items: a sequence, a set, or a map as a list of pairs.
  optional,
  variant,
  keyed,   ///< A value that describes itself.
  opaque,  ///< The bytes of a hand-written formatter.
};

/// Gives the name of a kind, for people.
[[nodiscard]] std::string_view to_string(Kind kind) noexcept;

/// A type as it is stored: a table of nodes, the first of which is the whole value. Immutable and cheap to copy.
class Schema {
 public:
  /// A field, an alternative, or the one unnamed item type of a container or an enumeration.
  struct Member {
    std::string name;
    std::uint32_t node = 0;
    bool read_only = false;
    std::string hint = {};  ///< For an alternative, a name that tells it from any other.
    bool operator==(const Member&) const = default;
  };
  struct Enumerator {
    std::string name;
    std::uint64_t value = 0;  ///< The stored bits, extended with zeros.
    bool operator==(const Enumerator&) const = default;
  };
  struct Node {
    Kind kind = Kind::structure;
    std::vector<Member> members = {};
    std::vector<Enumerator> enumerators = {};
    std::uint32_t count = 0;  ///< The length of an array.
    std::string hint = {};    ///< What the kind does not say, such as "text", "set" or "map" for a list.
    bool operator==(const Node&) const = default;
  };

  /// Makes the schema of an empty type.
  Schema();
  /// Makes a schema of these nodes. Fails unless they keep the rules of docs/format.md.
  [[nodiscard]] static Result<Schema> make(std::vector<Node> nodes);

  /// Give all the nodes, or one of them.
  [[nodiscard]] std::span<const Node> nodes() const noexcept { return data_->nodes; }
  [[nodiscard]] const Node& node(std::uint32_t index = 0) const noexcept { return data_->nodes[index]; }
  [[nodiscard]] const detail::Layout& layout(std::uint32_t index = 0) const noexcept { return data_->layouts[index]; }
  /// Says whether any node is of this kind.
  [[nodiscard]] bool contains(Kind kind) const noexcept;
  /// Gives the same type as format 1.0 stores it. Its values have the same bytes.
  [[nodiscard]] Schema without_hints() const;
  /// Gives a node as text, such as "{x: f32, path: list<entity>}". Very large types are cut short.
  [[nodiscard]] std::string text(std::uint32_t index = 0) const;

  friend bool operator==(const Schema& a, const Schema& b) {
    return a.data_ == b.data_ || a.data_->nodes == b.data_->nodes;
  }

 private:
  struct Data {
    std::vector<Node> nodes;
    std::vector<detail::Layout> layouts;
  };
  explicit Schema(std::shared_ptr<const Data> data) noexcept : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

namespace detail {

/// Gives the schema of a keyed pool, and of the shared objects.
[[nodiscard]] Schema keyed_schema();

/// The longest name of a field, an alternative, an enumerator or a key.
inline constexpr std::size_t longest_key = 1024;

[[nodiscard]] constexpr bool is_integer(Kind kind) noexcept { return kind >= Kind::i8 && kind <= Kind::u64; }
[[nodiscard]] constexpr bool is_number(Kind kind) noexcept { return kind >= Kind::i8 && kind <= Kind::f64; }

/// The stored size of a scalar, and 0 for any other kind.
[[nodiscard]] constexpr std::uint32_t scalar_size(Kind kind) noexcept {
  switch (kind) {
    case Kind::boolean:
    case Kind::i8:
    case Kind::u8: return 1;
    case Kind::i16:
    case Kind::u16: return 2;
    case Kind::i32:
    case Kind::u32:
    case Kind::f32:
    case Kind::shared: return 4;
    case Kind::i64:
    case Kind::u64:
    case Kind::f64:
    case Kind::entity: return 8;
    default: return 0;
  }
}

/// The kind of a C++ scalar. `char` is unsigned in the file, whatever it is on the platform.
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
    if (sizeof(T) == 1) return is_signed ? Kind::i8 : Kind::u8;
    if (sizeof(T) == 2) return is_signed ? Kind::i16 : Kind::u16;
    if (sizeof(T) == 4) return is_signed ? Kind::i32 : Kind::u32;
    return is_signed ? Kind::i64 : Kind::u64;
  }
}

/// The size of each number in a scalar: an entity is two.
[[nodiscard]] constexpr std::uint32_t number_width(Kind kind) noexcept {
  return kind == Kind::entity ? 4 : scalar_size(kind);
}

}  // namespace detail
}  // namespace ecsnap
