// The tokens of a keyed value. docs/format.md gives the bytes.
#pragma once

#include <cstdint>

#include "ecsnap/core/schema.hpp"

namespace ecsnap::detail {

/// A scalar or a string has the number of its `Kind`. These are the others.
namespace tag {
inline constexpr auto null = Kind{0};
inline constexpr auto object = Kind::structure;
inline constexpr auto packed = Kind::array;  ///< A list of scalars of one kind, which is named once.
inline constexpr auto list = Kind::list;
inline constexpr auto decimal = Kind{32};  ///< A number as it was written in text: digits times a power of ten.
inline constexpr auto hint = Kind{33};     ///< The key number of a hint, and then the value that it is about.
}  // namespace tag

}  // namespace ecsnap::detail
