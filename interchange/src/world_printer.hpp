#pragma once

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/interchange.hpp"
#include "json_output.hpp"

namespace ecsnap::detail {

/// Writes a world's members into the object that is open. `step` is called for each entity.
[[nodiscard]] Result<void> print_world(const WorldView& world, const interchange::Selection& selection, Format format,
                                       Budget& budget, JsonOutput& out, const std::function<void()>& step);

}  // namespace ecsnap::detail
