// Long lists of ids as lines of text, such as "0-17 99 20-24v1": numbers and rising runs, each with its generation.
#pragma once

#include <vector>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/entity.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {

/// `generations` is by slot, or empty to leave them out.
[[nodiscard]] Json ids_to_json(std::span<const std::uint32_t> ids, std::span<const std::uint32_t> generations = {});
/// It takes plain numbers too. Null gives none.
[[nodiscard]] Result<std::vector<Entity>> ids_from_json(const Json* lines, Budget& budget);

}  // namespace ecsnap::detail
