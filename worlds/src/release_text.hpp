// The registry as text to check in. docs/migrations.md shows the text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worlds/registries.hpp"

namespace ecsnap::detail {

/// What the text of a release says. In its schemas, a shared pointer is an optional of its object: see guard_hints.hpp.
struct Release {
  std::vector<PoolInfo> components;
  std::vector<PoolInfo> classes;
  WorldInfo history;
};

[[nodiscard]] Result<std::string> release_text(const Registries& registries);
/// Fails with `invalid_argument` for a line that `release_text` does not write.
[[nodiscard]] Result<Release> parse_release(std::string_view text);

}  // namespace ecsnap::detail
