#pragma once

#include "ecsnap/core/limits.hpp"
#include "ecsnap/snapshots/location.hpp"

namespace ecsnap {

/// Checks a whole save against its own schemas: every checksum, entity, owner, value, shared object and parent. It
/// needs no C++ types, and holds only an entity table and a few blocks at a time. It fails as a load with no registered
/// types would, under the same limits.
[[nodiscard]] Result<void> verify(const LoadSource& source, const Limits& limits = {}) noexcept;

}  // namespace ecsnap
