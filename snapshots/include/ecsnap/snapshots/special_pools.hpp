// The pools to which the file format gives a meaning of their own.
#pragma once

#include <string_view>

#include "ecsnap/core/manifest.hpp"

namespace ecsnap {

/// Gives the name of the relation whose rows are lists of `{target}` or `{target, value}`: the instance name of
/// "ecsnap.relation", or else the stable id. Empty for any other pool. It borrows from `pool`.
[[nodiscard]] std::string_view relation_of(const PoolInfo& pool);

/// The key of the pool that a load puts these rows in. That is the pool's own key, unless the save has set the rows
/// aside because their schema or their migrations differ from the others'. The key borrows from `pool`.
[[nodiscard]] PoolKey key_of_rows(const PoolInfo& pool);

}  // namespace ecsnap
