#pragma once

#include "stager.hpp"

namespace ecsnap::detail {

/// Gives each value of a staged world the registered migrations that it lacks, and no others, and appends each run to
/// `ran`. In a `tool`, a plugin's migration fails if it asks for a type that may be among the unknown pools.
[[nodiscard]] Result<void> catch_up(const SnapshotterState& state, Stager::Staged& staged, Budget& budget, bool tool,
                                    std::vector<MigrationInfo>& ran);

}  // namespace ecsnap::detail
