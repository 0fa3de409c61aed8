// How the library makes a `ValueView` of bytes that the scanner has checked.
#pragma once

#include "ecsnap/formatters/detail/value_io.hpp"
#include "ecsnap/formatters/value_view.hpp"

namespace ecsnap::detail {

/// What the views of one block share. It must outlive them, and stay where it is.
struct CheckedLanes {
  Schema schema = {};
  std::span<const std::string_view> keys = {};
  const std::byte* shape_end = nullptr;
  const std::byte* side_end = nullptr;
  const Catalog* world = nullptr;  ///< The one whose shared objects its pointers number, if it is known.
};

/// The lanes that `in` has yet to read.
[[nodiscard]] inline CheckedLanes lanes_left(Schema schema, const ValueReader& in) noexcept {
  return {std::move(schema), in.keys, in.shape.next() + in.shape.left(), in.side.next() + in.side.left()};
}

/// Reads the head of a value into a view. It is a pass of walk.hpp that steps into no part.
class ValueOpener {
 public:
  /// The value of a node that starts at these places.
  [[nodiscard]] static ValueView described(const CheckedLanes& lanes, std::uint32_t node, const std::byte* fixed,
                                           const std::byte* shape, const std::byte* side) noexcept;
  /// The keyed value whose tag has just been taken from before `shape`.
  [[nodiscard]] static ValueView after_tag(const CheckedLanes& lanes, Kind stored, const std::byte* shape,
                                           const std::byte* side) noexcept;
  [[nodiscard]] static const CheckedLanes& lanes_of(const ValueView& view) noexcept { return *view.lanes_; }

 private:
  friend class ecsnap::ValueCursor;
  struct Pass;
};

/// The number of this kind whose little-endian bytes are at `stored`.
[[nodiscard]] Number stored_number(Kind kind, const std::byte* stored) noexcept;

}  // namespace ecsnap::detail
