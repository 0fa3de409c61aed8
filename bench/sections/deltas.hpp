// The rows of deltas, for any world that changes.
#pragma once

#include <ecsnap/ecsnap.hpp>

#include "suite.hpp"

namespace bench {

// Upper bounds on the ratios.
struct DeltaTargets {
  std::optional<double> size{};
  std::optional<double> size_to_patch_from{};
  std::optional<double> between{};
  std::optional<double> patch{};
};

// Calls `step` before each round, and compares the delta of that step with a whole save. `snap` has one thread.
void run_delta_row(Suite& suite, const std::string& row, const ecsnap::Snapshotter& snap, const ecsnap::World& world,
                   const std::function<void()>& step, const DeltaTargets& targets = {});

}  // namespace bench
