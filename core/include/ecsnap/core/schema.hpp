#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

[[nodiscard]] std::string_view to_string(Kind kind) noexcept;

namespace detail {

/// A member that needs more than a copy of its bytes, and where it starts in its parent's fixed part.
struct LayoutPart {
  std::uint32_t member = 0;
  std::uint32_t offset = 0;
};

/// What follows from a node of a schema.
struct Layout {
  std::uint32_t fixed_size = 0;  ///< The bytes that every value has.
  bool variable = false;         ///< Values have more than those bytes.
  bool plain = true;             ///< Any fixed bytes are a whole, valid value that refers to nothing.
  std::vector<LayoutPart> parts = {};
  /// The first node on the way down that is more than a wrapper of one part, which may be this one, and its offset.
  std::uint32_t inner = 0;
  std::uint32_t inner_offset = 0;
};

}  // namespace detail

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

  /// The schema of an empty type.
  Schema();
  /// Fails unless the nodes keep the rules of docs/format.md.
  [[nodiscard]] static Result<Schema> make(std::vector<Node> nodes);

  [[nodiscard]] std::span<const Node> nodes() const noexcept { return data_->nodes; }
  [[nodiscard]] const Node& node(std::uint32_t index = 0) const noexcept { return data_->nodes[index]; }
  [[nodiscard]] const detail::Layout& layout(std::uint32_t index = 0) const noexcept { return data_->layouts[index]; }
  /// Whether any node is of this kind.
  [[nodiscard]] bool contains(Kind kind) const noexcept;
  /// The same type as format 1.0 stores it. Its values have the same bytes.
  [[nodiscard]] Schema without_hints() const;
  /// A node as text, such as "{x: f32, path: list<entity>}". Very large types are cut short.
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

/// That of a keyed pool, and of the shared objects.
[[nodiscard]] Schema keyed_schema();

/// The longest name of a field, an alternative, an enumerator or a key.
inline constexpr std::size_t longest_key = 1024;

[[nodiscard]] constexpr bool is_integer(Kind kind) noexcept { return kind >= Kind::i8 && kind <= Kind::u64; }
[[nodiscard]] constexpr bool is_number(Kind kind) noexcept { return kind >= Kind::i8 && kind <= Kind::f64; }

/// The stored size of a scalar, and 0 for any other kind.
[[nodiscard]] constexpr std::uint32_t scalar_size(Kind kind) noexcept {
  constexpr std::uint64_t sizes = 0x48'8488'4422'1110;  // A digit for each kind, from the right.
  return kind <= Kind::shared ? sizes >> 4 * static_cast<unsigned>(kind) & 15 : 0;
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

/// The size of each number in a scalar: an entity is two.
[[nodiscard]] constexpr std::uint32_t number_width(Kind kind) noexcept {
  return kind == Kind::entity ? 4 : scalar_size(kind);
}

}  // namespace detail
}  // namespace ecsnap
