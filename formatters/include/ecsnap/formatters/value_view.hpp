#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "ecsnap/core/detail/access.hpp"
#include "ecsnap/core/field_path.hpp"
#include "ecsnap/core/limits.hpp"
#include "ecsnap/core/schema.hpp"
#include "ecsnap/core/value.hpp"

namespace ecsnap {

class ValueCursor;
namespace detail {
struct CheckedLanes;
class ValueOpener;
}  // namespace detail

/// One stored value, or a part of one, read where it lies. The value has been checked against its schema.
///
/// A view is cheap to copy and safe to read from many threads. It borrows from the `BatchView`, `IndexedPool`,
/// `RowView` or `StoredValue` that gave it, and lasts as long as any copy of that. A call that does not suit the
/// value's kind gives an empty result.
class ValueView {
 public:
  /// A number as it was written in text: `digits` times ten to the power of `exponent`.
  struct Decimal {
    std::int64_t digits = 0;
    std::int32_t exponent = 0;
    bool operator==(const Decimal&) const = default;
  };

  /// A keyed null.
  ValueView() noexcept;

  /// What the value is. A keyed value has the kind that it was stored as: a scalar, `string`, `structure` for an
  /// object, `list`, or `array` for a packed list. Only a null and a decimal have the kind `keyed`.
  [[nodiscard]] Kind kind() const noexcept { return kind_; }
  /// Whether the value describes itself, or is part of a value that does.
  [[nodiscard]] bool is_keyed() const noexcept { return storage_ != Storage::described; }
  /// Whether it is a keyed null or an empty optional.
  [[nodiscard]] bool is_null() const noexcept {
    return (kind_ == Kind::keyed && data_ == nullptr) || (kind_ == Kind::optional && count_ == 0);
  }

  /// The schema of the whole row.
  [[nodiscard]] const Schema& schema() const noexcept;
  /// The value's node in `schema()`. All that is inside a keyed value has the node of that value.
  [[nodiscard]] std::uint32_t node_index() const noexcept { return node_; }
  [[nodiscard]] const Schema::Node& node() const noexcept { return schema().node(node_); }
  /// What the kind does not say, such as "text" or "set": a keyed value's own hint, or else its node's.
  [[nodiscard]] std::string_view hint() const noexcept;

  /// A bool, an `Entity`, a `Value::Shared`, a `std::string_view` of a string, or any number that fits `T`. An
  /// enumeration, a duration and a decimal count as numbers.
  template <class T>
  [[nodiscard]] std::optional<T> as() const noexcept {
    if constexpr (std::is_same_v<T, std::string_view>) {
      if (kind_ == Kind::string) return T(reinterpret_cast<const char*>(data_), count_);
    } else if constexpr (std::is_same_v<T, Value::Shared>) {
      if (T shared; read_scalar(Kind::shared, &shared.number)) return shared;
    } else {
      static_assert(std::is_same_v<T, Entity> || (std::is_arithmetic_v<T> && sizeof(T) <= 8));
      if (T scalar{}; read_scalar(detail::scalar_kind<T>(), &scalar)) return scalar;
    }
    return std::nullopt;
  }
  /// The digits and the exponent of a decimal.
  [[nodiscard]] std::optional<Decimal> decimal() const noexcept;
  /// The first enumerator that has this enumeration's value, or null. It searches the node's enumerators in order.
  [[nodiscard]] const Schema::Enumerator* enumerator() const noexcept;
  /// The alternative that a variant holds, or null. Its value is the variant's one part.
  [[nodiscard]] const Schema::Member* alternative() const noexcept;

  /// The kind of the scalars in `bytes()`: that of a scalar, of the number in an enumeration or a duration, or of the
  /// items of a list, an array or a packed list of scalars.
  [[nodiscard]] std::optional<Kind> scalar_kind() const noexcept;
  /// The little-endian bytes of those scalars, with no alignment; or the bytes of a string or of an opaque record.
  [[nodiscard]] std::span<const std::byte> bytes() const noexcept;

  /// The number of parts. Only a keyed object has to be passed over to count them.
  [[nodiscard]] std::size_t size() const noexcept;
  /// A cursor before the first part. The parts are the fields of a structure, the members of a keyed object, the items
  /// of a tuple, an array or a list, what an optional or a variant holds, the number of a duration, and the entities in
  /// an opaque record.
  [[nodiscard]] ValueCursor parts() const noexcept;
  /// The part at a position. It takes constant time in a list or an array whose items all have one size, and otherwise
  /// passes over the earlier parts.
  [[nodiscard]] std::optional<ValueView> part(std::size_t position) const noexcept;
  /// The first part of this name.
  [[nodiscard]] std::optional<ValueView> part(std::string_view name) const noexcept;
  /// Follows a path. A step passes through an optional that holds a value. Fails with `invalid_argument`, and names the
  /// step that leads nowhere.
  [[nodiscard]] Result<ValueView> at(const FieldPath& path) const noexcept;
  /// Parses a path and follows it.
  [[nodiscard]] Result<ValueView> at(std::string_view path) const noexcept;

  /// Copies the value into a tree. Fails with `limit` if the tree would be larger or deeper than `limits` allow.
  [[nodiscard]] Result<Value> to_value(const Limits& limits = {}) const noexcept;

 private:
  friend class ValueCursor;
  friend class detail::ValueOpener;
  friend detail::ValueAccess;
  enum class Storage : std::uint8_t { described, keyed, packed_item };

  explicit ValueView(const detail::CheckedLanes& lanes) noexcept : lanes_(&lanes) {}
  bool read_scalar(Kind wanted, void* out) const noexcept;

  const detail::CheckedLanes* lanes_;
  const std::byte* fixed_ = nullptr;  // Where the value starts in each lane.
  const std::byte* shape_ = nullptr;
  const std::byte* side_ = nullptr;
  const std::byte* body_ = nullptr;  // In the shape lane, after the value's own tag, count or length.
  const std::byte* data_ = nullptr;  // Its scalars, characters or digits.
  std::size_t count_ = 0;            // Of its items or bytes; for a variant, the number of the alternative.
  std::uint32_t node_ = 0;
  std::uint32_t hint_ = 0;  // The key number of a keyed value's hint.
  Kind kind_ = Kind::keyed;
  Kind scalars_{};  // The kind of what is at `data_`, or 0.
  Storage storage_ = Storage::keyed;
};

/// Goes through the parts of a value in order, and allocates nothing.
///
///     void visit(ValueCursor& at) {
///       use(at.name(), at.value());
///       for (ValueCursor part = at.parts(); part.next();) visit(part);
///     }
///     ValueCursor whole(value);
///     visit(whole);
///
/// An inner cursor that reaches its end tells the outer one where that is, so such a visit reads each byte once. A
/// schema can give a value of few bytes any number of empty parts: count the visits if the save is from a stranger.
class ValueCursor {
 public:
  /// A cursor at `whole`, which has no name and nothing after it.
  explicit ValueCursor(const ValueView& whole) noexcept;

  /// Moves to the next part, or to the first. False at the end.
  [[nodiscard]] bool next() noexcept;
  /// Passes over `count` parts, as that many calls of `next` would, but at once where items all have one size.
  [[nodiscard]] bool advance(std::size_t count) noexcept;

  /// The part that the cursor is at.
  [[nodiscard]] const ValueView& value() const noexcept { return value_; }
  /// Its position, from 0.
  [[nodiscard]] std::size_t index() const noexcept { return taken_ - 1; }
  /// The name of a field, a key, an alternative or a duration's unit. Empty for an item.
  [[nodiscard]] std::string_view name() const noexcept { return name_; }
  /// What the schema says of the part, such as that it is read-only. Null inside a keyed value or an opaque record.
  [[nodiscard]] const Schema::Member* member() const noexcept { return member_; }
  /// For an entity in an opaque record, the offset of its 8 bytes in the record.
  [[nodiscard]] std::size_t offset() const noexcept { return static_cast<std::size_t>(value_.data_ - whole_.data_); }

  /// A cursor before the first part of `value()`. While it is in use, this cursor must stay where it is.
  [[nodiscard]] ValueCursor parts() noexcept { return {value_, this}; }

 private:
  friend class ValueView;
  friend detail::ValueAccess;

  ValueCursor(const ValueView& whole, ValueCursor* outer) noexcept;
  void pass_value() noexcept;
  bool open_next() noexcept;

  ValueView whole_;
  ValueView value_;
  ValueCursor* outer_ = nullptr;
  const std::byte* fixed_ = nullptr;  // Where the next part starts, once `passed_` is set.
  const std::byte* shape_ = nullptr;
  const std::byte* side_ = nullptr;
  const Schema::Member* member_ = nullptr;
  std::string_view name_;
  std::size_t taken_ = 0;
  std::size_t count_ = 0;
  bool passed_ = true;
  bool ended_ = false;
};

/// The bytes of one value, or of a run of rows, in the lanes that docs/format.md specifies. Two values of one type are
/// stored alike if their `fixed`, `shape` and `side` are equal, and the keys that `shape` numbers are.
struct ValueBytes {
  /// The fixed part. That of an item of a list, an optional, a variant or a packed list lies in the row's side lane.
  std::span<const std::byte> fixed = {};
  /// Lengths, counts, choices and tags. A keyed value starts here, with its hint or its tag, and has no fixed part.
  std::span<const std::byte> shape = {};
  std::span<const std::byte> side = {};
  /// All the keys of the value's block. Key number 1 is the first.
  std::span<const std::string_view> keys = {};
};

/// A value in its stored form that belongs to no save. Immutable, cheap to copy, and safe to share between threads.
class StoredValue {
 public:
  [[nodiscard]] const ValueView& view() const noexcept { return *view_; }

 private:
  friend detail::ValueAccess;
  explicit StoredValue(std::shared_ptr<const ValueView> view) noexcept : view_(std::move(view)) {}

  std::shared_ptr<const ValueView> view_;  // It shares the ownership of the bytes.
};

namespace detail {

struct ValueAccess {
  /// Whether it is an item of a keyed packed list, and so has no tag of its own.
  static bool is_packed_item(const ValueView& value) noexcept {
    return value.storage_ == ValueView::Storage::packed_item;
  }
  /// Whether there is a hint. A keyed value may have one whose text is empty.
  static bool has_hint(const ValueView& value) noexcept { return value.hint_ != 0 || !value.hint().empty(); }
  /// The bytes that the value is stored in. It passes over the value, unless the start tells where the value ends.
  static ValueBytes extent(const ValueView& value) noexcept;
  /// The same for the cursor's value, which `next` then need not pass over again.
  static ValueBytes extent(ValueCursor& at) noexcept;
  /// Copies `bytes`, and checks that they are exactly one value of this node of `schema`. Fails with `corrupt` if they
  /// are not, with `limit`, or with `invalid_argument` if there is no such node.
  static Result<StoredValue> store(const Schema& schema, std::uint32_t node, const ValueBytes& bytes,
                                   const Limits& limits = {}) noexcept;
};

}  // namespace detail
}  // namespace ecsnap
