#include "ecsnap/snapshots/detail/built_in_pools.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/described_formatter.hpp"
#include "ecsnap/snapshots/built_ins.hpp"
#include "ecsnap/snapshots/relations.hpp"

namespace ecsnap::detail {

void register_built_ins(ComponentRegistry& components) {
  components.add<SceneParent>("ecsnap.parent").as_parent("entity");
  components.add<SceneName>("ecsnap.name").as_name("text");
  components.add<SceneTags, SceneInactive>("ecsnap.tags", "ecsnap.inactive");
  components.add<Terms, Relation<void>, NamedTag, TableOrder>("ecsnap.terms", "ecsnap.relation", "ecsnap.tag",
                                                              "ecsnap.tables");
  for (const auto& component : table_of(components).all()) component->built_in = true;
}

namespace {

const std::vector<PoolInfo>& built_in_pools() {
  static const std::vector<PoolInfo> pools = [] {
    ComponentRegistry components;
    register_built_ins(components);
    std::vector<PoolInfo> all;
    for (const auto& one : table_of(components).all())
      all.push_back(
          {.id = one->id.value_or(""), .schema = one->schema, .role = one->role, .role_field = one->role_field});
    return all;
  }();
  return pools;
}

}  // namespace

const PoolInfo& built_in_pool(BuiltIn which) { return built_in_pools()[static_cast<std::size_t>(which)]; }

std::optional<PoolInfo> built_in_pool(const PoolKey& key) {
  const auto found = std::ranges::find(built_in_pools(), key.id, &PoolInfo::id);
  if (found == built_in_pools().end() || key.resource) return std::nullopt;
  PoolInfo pool = *found;
  pool.instance = key.instance;
  return pool;
}

// Each walk stops at a slot that any walk has passed. If that walk is this one, it has gone round.
Result<void> check_no_cycle(std::span<const std::uint32_t> parents, std::span<std::uint32_t> passed_by,
                            const std::function<Entity(std::uint32_t)>& entity_at, ErrorCode code) {
  for (std::uint32_t start = 0; start < parents.size(); ++start) {
    std::uint32_t at = start;
    for (; at != Entity::null_index && passed_by[at] == Entity::null_index; at = parents[at]) passed_by[at] = start;
    if (at != Entity::null_index && passed_by[at] == start)
      return fail(code, "entity ", to_string(entity_at(at)), " is its own ancestor");
  }
  return {};
}

}  // namespace ecsnap::detail
