// What a type holds at any depth, short of what its pointers and its `serialize` functions lead to.
#pragma once

#include <cstdint>

#include "ecsnap/core/type_info.hpp"

namespace ecsnap::detail {

namespace fact {
inline constexpr Facts known = 1;
inline constexpr Facts points = 2;       ///< A shared pointer, or something that may hold one.
inline constexpr Facts serializes = 4;   ///< A `serialize` function.
inline constexpr Facts derives = 8;      ///< A `unique_ptr` to a base class.
inline constexpr Facts converts = 16;    ///< A stand-in that points.
inline constexpr Facts orders = 32;      ///< A container whose comparator or hasher gets keys that point.
inline constexpr Facts by_address = 64;  ///< Likewise, where that is the standard library's own.
inline constexpr Facts stateful = 128;   ///< A comparator or a hasher that has state.
inline constexpr Facts weak = 256;       ///< A weak pointer.
inline constexpr Facts lossy = 512;      ///< Two values that differ may be stored alike.
}  // namespace fact

[[nodiscard]] Facts find_facts(const TypeInfo& type);
[[nodiscard]] inline Facts facts_of(const TypeInfo& type) {
  const Facts facts = type.facts({}).load(std::memory_order_relaxed);
  return facts != 0 ? facts : find_facts(type);
}

/// Whether making a value of this very type shows its pointers to a comparator, a hasher or a `SaveAs::load`.
[[nodiscard]] bool looks_through_pointers(const TypeInfo& type);

/// A list's item, or the first of it in a map.
[[nodiscard]] const TypeInfo& key_type_of(const TypeInfo& list);

}  // namespace ecsnap::detail
