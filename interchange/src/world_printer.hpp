#pragma once

#include "ecsnap/interchange/detail/formats.hpp"
#include "json_output.hpp"

namespace ecsnap::detail {

/// Writes a world's members into the object that is open. `step` is called for each entity.
[[nodiscard]] Result<void> print_world(const Document::Part& part, const JsonSelection& selection, JsonOutput& out,
                                       const std::function<void()>& step);

}  // namespace ecsnap::detail
