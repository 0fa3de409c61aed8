// The pools to which the file format gives a meaning of their own.
#pragma once

#include <cstdint>

#include "ecsnap/core/manifest.hpp"

namespace ecsnap {

/// The components that every `Snapshotter` registers: `SceneParent`, `SceneName`, `SceneTags`, `SceneInactive` and
/// `Terms`.
enum class BuiltIn : std::uint8_t { parent, name, tags, inactive, terms };

/// Whether a pool is the default one of a built-in component, and is stored as every `Snapshotter` stores that.
[[nodiscard]] bool is_built_in(const PoolInfo& pool, BuiltIn which);

/// Gives the name of the relation whose rows are lists of `{target}` or `{target, value}`: the instance name of
/// "ecsnap.relation", or else the stable id. Empty for any other pool. It borrows from `pool`.
[[nodiscard]] std::string_view relation_of(const PoolInfo& pool);
/// Likewise gives the name of a `NamedTag`.
[[nodiscard]] std::string_view tag_of(const PoolInfo& pool) noexcept;

/// The key of the pool that a load puts these rows in. That is the pool's own key, unless the save has set the rows
/// aside because their schema or their migrations differ from the others'. The key borrows from `pool`.
[[nodiscard]] PoolKey key_of_rows(const PoolInfo& pool);

}  // namespace ecsnap
