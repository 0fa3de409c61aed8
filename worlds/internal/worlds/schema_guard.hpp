// The registries as text to check in, and that of an earlier release against today's.
#pragma once

#include "worlds/registries.hpp"

namespace ecsnap::detail {

/// As the calls of `Snapshotter` that have these names.
[[nodiscard]] Result<std::string> schema_text(const Registries& registries);
[[nodiscard]] Result<std::vector<std::string>> breaking_changes(const Registries& registries,
                                                                std::string_view earlier_text);

}  // namespace ecsnap::detail
