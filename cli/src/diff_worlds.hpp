#pragma once

#include "diff_printer.hpp"
#include "ecsnap/core/world.hpp"

namespace ecsnap::cli {

/// Prints every difference between two worlds whose pools are all kept ones.
[[nodiscard]] Result<void> compare_worlds(const World& a, const World& b, DiffPrinter& out);

}  // namespace ecsnap::cli
