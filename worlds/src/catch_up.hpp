#pragma once

#include "worlds/stager.hpp"

namespace ecsnap::detail {

/// Gives each value of a staged world the registered migrations that it lacks, and no others, and adds the runs and
/// their warnings to `result`. With `allow_newer_migrations`, which tools set, a plugin's migration fails if it asks
/// for a type that may be among the unknown pools.
[[nodiscard]] Result<void> catch_up(const Registries& registries, StagedWorld& staged, Budget& budget,
                                    const LoadOptions& options, const Context& context, LoadResult& result);

}  // namespace ecsnap::detail
