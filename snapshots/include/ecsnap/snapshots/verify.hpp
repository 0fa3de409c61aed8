#pragma once

#include "ecsnap/core/limits.hpp"
#include "ecsnap/snapshots/location.hpp"

namespace ecsnap {

/// A load refuses a world in which an entity is its own ancestor. A tool may open such a save, to show or to mend it.
enum class ParentCycles : std::uint8_t { refuse, allow };

/// Checks a whole save against its own schemas: every checksum, entity, owner, value, shared object and parent. It
/// needs no C++ types, and holds only an entity table and a few blocks at a time. It fails as a load with no registered
/// types would, under the same limits. So it passes two entities that have one key, of which a load only warns.
[[nodiscard]] Result<void> verify(const LoadSource& source, const Limits& limits = {},
                                  ParentCycles cycles = ParentCycles::refuse) noexcept;

}  // namespace ecsnap
