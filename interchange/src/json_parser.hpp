#pragma once

#include <functional>

#include "ecsnap/core/detail/budget.hpp"
#include "json_tree.hpp"
#include "progress.hpp"

namespace ecsnap::detail {

/// How deeply JSON may nest. Structs and wrappers are levels of it, and not of `Limits::depth`.
[[nodiscard]] constexpr std::uint64_t deepest_json(const Limits& limits) noexcept {
  return 4 * std::min<std::uint64_t>(limits.depth, UINT32_MAX) + 64;
}

/// Takes one entity. `world` numbers the objects of the root's "worlds", or is 0 for the root itself. `root` and
/// `holder`, the world's object, have the members that came before.
using EntityHandler =
    std::function<Result<void>(const Json& root, const Json& holder, std::size_t world, Json& entity)>;

/// Parses all of `in`, and refuses a repeated key. With a handler, each item of a world's "entities" goes to that and
/// is left out of the tree.
[[nodiscard]] Result<Json> parse_json(ISnapshotBackend& in, Budget& budget, const Progress& progress,
                                      const EntityHandler& handler);

/// The first member whose key an earlier one has too, or null.
[[nodiscard]] const Json* repeated_member(const Json& object);

}  // namespace ecsnap::detail
