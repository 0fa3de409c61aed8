#pragma once

#include "ecsnap/saves/options.hpp"
#include "worlds/registries.hpp"

namespace ecsnap::detail {

/// Fits a staged world around the entities of the live store's program. An entity keeps its handle where the slot is
/// free, and otherwise gets a new slot, which `result` lists. References follow, and those that name one of the
/// program's entities get its live handle. Afterwards the staged table has every slot of the program as retired.
[[nodiscard]] Result<void> make_way_for_program(const Registries& registries, IWorldAdapter& live, World& staged,
                                                const LoadOptions& options, Budget& budget, LoadResult& result);

}  // namespace ecsnap::detail
