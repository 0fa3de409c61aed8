// The one reading of a stored value by its schema. docs/format.md gives the bytes.
//
// A step reads the head of one value, which is its count, length or choice, and calls the one function of a `Pass`
// that suits it. The pass decides what follows: the scanner checks the parts and steps into them, the transcoder writes
// them as keyed values, and a view only notes where they start. A pass has:
//
//     shape_number()   the next varint of the shape lane
//     malformed()      for a head that breaks the rules
//     on_...           as called below; only a pass that takes keyed steps needs those of `step_keyed`
#pragma once

#include <algorithm>

#include "ecsnap/core/detail/attributes.hpp"
#include "ecsnap/core/detail/tags.hpp"
#include "ecsnap/core/schema.hpp"

namespace ecsnap::detail {

/// A number that is too large for a tag becomes one that is no tag.
[[nodiscard]] constexpr Kind tag_of(std::uint64_t number) noexcept {
  return static_cast<Kind>(std::min<std::uint64_t>(number, 0xFF));
}

/// Steps into a value of a node, whose fixed part has been taken.
template <class Pass>
ECSNAP_DETAIL_ALWAYS_INLINE inline bool step(const Schema& schema, std::uint32_t index, const std::byte* fixed,
                                             Pass& pass) {
  const Schema::Node& node = schema.node(index);
  switch (node.kind) {
    case Kind::string: return pass.on_string(pass.shape_number());
    case Kind::enumeration:
    case Kind::structure:
    case Kind::tuple:
    case Kind::duration:
    case Kind::array: return pass.on_members(index, fixed);
    case Kind::list: return pass.on_list(node, pass.shape_number());
    case Kind::optional: {
      const std::uint64_t present = pass.shape_number();
      return present <= 1 ? pass.on_optional(node, present == 1) : pass.malformed();
    }
    case Kind::variant: {
      const std::uint64_t chosen = pass.shape_number();
      return chosen < node.members.size() ? pass.on_variant(node, static_cast<std::size_t>(chosen)) : pass.malformed();
    }
    case Kind::keyed: return pass.on_keyed();
    case Kind::opaque: return pass.on_opaque(pass.shape_number());
    default: return pass.on_scalar(node.kind, fixed);
  }
}

/// Steps into a keyed value, whose tag has been taken.
template <class Pass>
ECSNAP_DETAIL_ALWAYS_INLINE inline bool step_keyed(Kind stored, Pass& pass) {
  if (scalar_size(stored) != 0) return pass.on_keyed_scalar(stored);
  if (stored == tag::object) return pass.on_object();
  if (stored == Kind::string) return pass.on_string(pass.shape_number());
  if (stored == tag::list) return pass.on_keyed_list(pass.shape_number());
  if (stored == tag::packed) {
    const std::uint64_t count = pass.shape_number();
    const Kind item = tag_of(pass.shape_number());
    return scalar_size(item) != 0 ? pass.on_packed(item, count) : pass.malformed();
  }
  if (stored == tag::decimal) return pass.on_decimal();
  return stored == tag::null ? pass.on_null() : pass.malformed();
}

}  // namespace ecsnap::detail
