#include "ecsnap/snapshots/special_pools.hpp"

#include <tuple>

#include "ecsnap/core/detail/past_pools.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"

namespace ecsnap {

bool is_built_in(const PoolInfo& pool, BuiltIn which) {
  const auto traits = [](const PoolInfo& info) {
    return std::tie(info.schema, info.owner, info.version, info.role, info.role_field, info.references_unknown);
  };
  const PoolInfo& usual = detail::built_in_pool(which);
  return pool.pool_key() == usual.pool_key() && traits(pool) == traits(usual);
}

PoolKey key_of_rows(const PoolInfo& pool) {
  const std::optional<detail::Aside> aside = detail::read_aside(pool);
  if (!aside) return pool.pool_key();
  // The instance name of such a pool spells out both parts of the key.
  const std::string_view name = pool.instance;
  const auto within_name = [name](std::string_view part) { return name.substr(name.find(part), part.size()); };
  return {within_name(aside->pool.id), within_name(aside->pool.instance), pool.resource};
}

}  // namespace ecsnap
