#include "selection.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "scene_fields.hpp"

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

TypeId stored_type(const ComponentRegistry& components, TypeId type) {
  const Component* component = table_of(components).find(type);
  return component == nullptr ? type : component->stored().type->id;
}

enum class Mark : std::uint8_t { unknown, outside, inside };

// Each walk up stops at the first slot that is settled, and settles those that it passed.
void mark_descendants(std::vector<Mark>& marks, const std::vector<std::uint32_t>& parents) {
  std::vector<std::uint32_t> passed;
  for (std::uint32_t start = 0; start < marks.size(); ++start) {
    std::uint32_t at = start;
    for (; at != Entity::null_index && marks[at] == Mark::unknown; at = parents[at]) {
      marks[at] = Mark::outside;
      passed.push_back(at);
    }
    if (at != Entity::null_index && marks[at] == Mark::inside)
      for (const std::uint32_t below : passed) marks[below] = Mark::inside;
    passed.clear();
  }
}

}  // namespace

bool passes(const SubsetRules& rules, IWorldAdapter& world, const ComponentRegistry& components, Entity entity,
            bool staged) {
  const Candidate candidate(world, components, entity);
  const auto has = [&](TypeId marker) {
    return world.find(components, {staged ? stored_type(components, marker) : marker}, entity) != nullptr;
  };
  return std::ranges::none_of(rules.markers, has) &&
         std::ranges::all_of(rules.conditions, [&](const auto& condition) { return condition(candidate); });
}

Result<EntityTable> select_entities(const SubsetRules& rules, IWorldAdapter& world, const EntityTable& entities,
                                    const ComponentRegistry& components, bool staged) {
  if (std::ranges::any_of(rules.roots, [](Entity root) { return !root; }))
    return fail(ErrorCode::invalid_argument, "the root of a subtree is the null entity");
  std::vector<Mark> marks(entities.slot_count(), rules.entities ? Mark::unknown : Mark::inside);
  const auto mark = [&](const std::vector<Entity>& listed) {
    for (const Entity entity : listed)
      if (entities.alive(entity)) marks[entity.index] = Mark::inside;
  };
  if (const Component* parent = rules.roots.empty() ? nullptr : table_of(components).find(SceneRole::parent)) {
    mark(rules.roots);
    mark_descendants(marks, parent_slots(*parent, world, components, entities));
  }
  if (rules.entities) mark(*rules.entities);

  EntityTable::Parts parts;
  parts.generations.assign(entities.generations());
  parts.free.assign(entities.free_slots());
  parts.unused = entities.unused();
  for (const std::uint32_t index : entities.live())
    if (marks[index] == Mark::inside && passes(rules, world, components, entities.at(index), staged))
      parts.live.push_back(index);
  EntityTable chosen;
  ECSNAP_TRY(chosen.assign(std::move(parts)));
  return chosen;
}

bool selects_pool(const SubsetRules& rules, const ComponentRegistry& components, std::optional<TypeId> type,
                  std::string_view id, bool resource) {
  if (resource && !rules.resources) return false;
  if (!rules.limits_types) return true;
  const auto is_it = [&](TypeId one) { return type && stored_type(components, one) == stored_type(components, *type); };
  return std::ranges::any_of(rules.types, is_it) ||
         std::ranges::count(rules.ids, type ? components.id_of(*type) : id) != 0;
}

bool selects_stored(const SubsetRules& rules, const ComponentRegistry& components, const PoolInfo& pool) {
  if (is_bookkeeping(pool)) return true;
  const Component* component = rules.limits_types ? table_of(components).find(pool.id) : nullptr;
  const auto type = component == nullptr ? std::nullopt : std::optional(component->type->id);
  return selects_pool(rules, components, type, pool.id, pool.resource);
}

bool selection_reads(const SubsetRules& rules, const ComponentRegistry& components, const Component& component) {
  const auto is_it = [&](TypeId marker) { return stored_type(components, marker) == component.type->id; };
  return std::ranges::any_of(rules.markers, is_it) || (!rules.roots.empty() && component.role == SceneRole::parent);
}

std::vector<Entity> live_entities(const EntityTable& entities) {
  std::vector<Entity> all;
  all.reserve(entities.live().size());
  for (const std::uint32_t index : entities.live()) all.push_back(entities.at(index));
  return all;
}

}  // namespace ecsnap::detail
