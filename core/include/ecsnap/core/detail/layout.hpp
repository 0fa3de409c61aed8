#pragma once

#include <cstdint>
#include <vector>

namespace ecsnap::detail {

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

}  // namespace ecsnap::detail
