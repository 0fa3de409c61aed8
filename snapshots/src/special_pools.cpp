#include "ecsnap/snapshots/special_pools.hpp"

#include <tuple>

#include "ecsnap/core/detail/past_pools.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"

namespace ecsnap {

bool detail::is_built_in(const PoolInfo& pool, BuiltIn which) {
  const auto traits = [](const PoolInfo& info) {
    return std::tie(info.schema, info.owner, info.version, info.role, info.role_field, info.references_unknown);
  };
  const PoolInfo& usual = detail::built_in_pool(which);
  return pool.pool_key() == usual.pool_key() && traits(pool) == traits(usual);
}

std::string_view relation_of(const PoolInfo& pool) {
  const Schema::Node& root = pool.schema.node();
  if (root.kind != Kind::list) return {};
  const Schema::Node& item = pool.schema.node(root.members[0].node);
  const auto& fields = item.members;
  if (item.kind != Kind::structure || fields.empty() || fields[0].name != "target") return {};
  if (pool.schema.node(fields[0].node).kind != Kind::entity || fields.size() > 2) return {};
  if (fields.size() == 2 && fields[1].name != "value") return {};
  return pool.id == "ecsnap.relation" && !pool.instance.empty() ? pool.instance : pool.id;
}

std::string_view detail::named_tag_of(const PoolInfo& pool) noexcept {
  return pool.id == "ecsnap.tag" ? pool.instance : std::string_view();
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
