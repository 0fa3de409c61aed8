// The pools to which the file format gives a meaning of their own.
#pragma once

#include <cstdint>

#include "ecsnap/core/manifest.hpp"

namespace ecsnap {

/// The components that every `Snapshotter` registers: `SceneParent`, `SceneName`, `SceneTags` and `SceneInactive`.
enum class BuiltIn : std::uint8_t { parent, name, tags, inactive };

/// Whether a pool is the default one of a built-in component, and is stored as every `Snapshotter` stores that.
[[nodiscard]] bool is_built_in(const PoolInfo& pool, BuiltIn which);

/// The key of the pool that a load puts these rows in. That is the pool's own key, unless the save has set the rows
/// aside because their schema or their migrations differ from the others'. The key borrows from `pool`.
[[nodiscard]] PoolKey key_of_rows(const PoolInfo& pool);

}  // namespace ecsnap
