#pragma once

#include "ecsnap/core/detail/buffer.hpp"

namespace ecsnap {

/// A vector of trivially copyable values that is made to be filled in bulk. It does not initialise what it grows by,
/// and a large one takes huge pages where the system has them. Running out of memory throws.
///
/// These members work as in `std::vector`: `size`, `empty`, `data`, `begin`, `end`, `[]`, `reserve`, `push_back`,
/// `pop_back` and `clear`. It also has:
///
///     resize(count)         sets the size, and leaves new items uninitialised
///     extend(count)         adds uninitialised items, and gives a pointer to the first
///     extend_zeroed(count)  adds zeros
///     append(span)          adds copies
///     assign(span)          replaces the items with copies
template <class T>
using BulkVector = detail::Buffer<T>;

}  // namespace ecsnap
