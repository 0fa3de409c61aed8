// Hints that only the guard's text has. There, a node with no hint is one that release 1.0 wrote.
#pragma once

#include <string_view>

namespace ecsnap::detail::guard_hint {

inline constexpr std::string_view sequence = "sequence";  ///< A list that may hold an item twice.
inline constexpr std::string_view number = "number";      ///< A u64 that is no bitset.
/// An optional that stands for a shared pointer, so that the type of the object can be its item.
inline constexpr std::string_view pointee = "pointee";

}  // namespace ecsnap::detail::guard_hint
