#pragma once

#include <vector>

#include "ecsnap/saves/snapshotter.hpp"

namespace ecsnap {

/// Lists all that a save of the world would refuse or miss, each with the call that mends it: registrations, pools,
/// empty ones too, and state beside the pools. Empty if there is nothing. Call it in a test, or once the game has
/// started.
///
/// It also hashes the world with `context`, to find the values that a save would refuse, and so runs the `before_save`
/// hooks. Running out of memory throws.
[[nodiscard]] std::vector<Error> audit(const Snapshotter& snap, const ConstWorldRef& world,
                                       const Context& context = {});

}  // namespace ecsnap
