#pragma once

#include <functional>
#include <optional>

namespace bench {

// How far resident memory rises while `action` runs; empty where the system cannot tell. The action runs in a
// forked child, so that it finds nothing that an earlier one allocated: call this while no other thread runs.
std::optional<double> peak_extra_megabytes(const std::function<void()>& action);

}  // namespace bench
