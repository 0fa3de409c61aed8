// As in a merge, references are found by schema: the pools that can hold any pass through blocks once more. The other
// pools stay where they are.
#include "renumbering.hpp"

#include <algorithm>
#include <map>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/snapshots/built_ins.hpp"
#include "program_names.hpp"
#include "snapshots/translator.hpp"
#include "worlds/stager.hpp"
#include "worlds/world_source.hpp"

namespace ecsnap::detail {
namespace {

/// Which slot each entity of a staged world gets.
class SlotPlan {
 public:
  SlotPlan(ProgramEntities program, const EntityTable& saved, std::span<const SameEntity> matches)
      : targets(saved.slot_count()),
        takers_(std::move(program.all)),
        first_slot_(program.first_slot),
        saved_count_(saved.slot_count()),
        next_slot_(std::max(saved_count_, first_slot_)) {
    for (const SameEntity& same : matches) {
      targets[same.staged.index] = same.live;
      takers_.push_back(same.live);
      if (same.staged != same.live) moved.push_back({same.staged, same.live});
    }
    std::ranges::sort(takers_);
    for (const std::uint32_t slot : saved.live()) {
      if (targets[slot]) continue;
      targets[slot] = saved.at(slot);
      if (!is_taken(slot)) continue;
      while (is_taken(next_slot_)) ++next_slot_;
      targets[slot] = {next_slot_++, 0};
      moved.push_back({saved.at(slot), targets[slot]});
    }
  }

  /// Gives the first slot after all that the program and the staged entities have.
  [[nodiscard]] std::uint32_t end() const noexcept {
    return takers_.empty() ? next_slot_ : std::max(next_slot_, takers_.back().index + 1);
  }

  /// Says whether a reference that was dead when it was saved might now mean an entity, at once or later.
  [[nodiscard]] bool might_revive(Entity reference) const noexcept {
    if (const Entity* taker = taker_of(reference.index)) return reference.generation >= taker->generation;
    return reference.index < first_slot_ || (reference.index >= saved_count_ && reference.index < next_slot_);
  }

  /// Gives the table that the store is to have. The `retired` slots from `end()` on are those of dead references.
  [[nodiscard]] EntityTable::Parts table(const EntityTable& saved, std::uint32_t retired) const {
    EntityTable::Parts parts;
    parts.generations.append(saved.generations());
    parts.generations.extend_zeroed(end() + retired - saved_count_);
    parts.live.reserve(saved.live().size());
    for (const std::uint32_t slot : saved.live()) parts.live.push_back(targets[slot].index);
    for (const MovedEntity& one : moved) parts.generations[one.loaded.index] = one.loaded.generation;
    // The slots between those of the program come last, in ascending order, as new ones would.
    for (std::uint32_t slot = end(); slot-- > next_slot_;)
      if (!is_taken(slot)) parts.free.push_back(slot);
    parts.unused = static_cast<std::uint32_t>(parts.free.size());
    const std::span<const std::uint32_t> free = saved.free_slots();
    for (std::size_t i = 0; i < free.size(); ++i) {
      if (is_taken(free[i])) continue;
      parts.free.push_back(free[i]);
      if (i < saved.unused()) ++parts.unused;
    }
    return parts;
  }

  std::vector<Entity> targets;  ///< For each live slot.
  std::vector<MovedEntity> moved;

 private:
  [[nodiscard]] const Entity* taker_of(std::uint32_t slot) const noexcept {
    if (takers_.empty() || slot > takers_.back().index) return nullptr;
    const auto found = std::ranges::lower_bound(takers_, slot, {}, &Entity::index);
    return found->index == slot ? &*found : nullptr;
  }
  [[nodiscard]] bool is_taken(std::uint32_t slot) const noexcept {
    return slot < first_slot_ || taker_of(slot) != nullptr;
  }

  std::vector<Entity> takers_;  // Of the program, or matched.
  std::uint32_t first_slot_;
  std::uint32_t saved_count_;
  std::uint32_t next_slot_;
};

bool holds_references(const ComponentRegistry& components, const Pool& pool) {
  if (pool.size() == 0) return false;
  if (pool.kept) return may_refer(pool.kept->info.schema);
  const Component* component = table_of(components).find(pool.id());
  return component != nullptr && component->codec && may_refer(component->schema);
}

/// Replaces the pools that can hold references with copies that have passed a `Translator`. Gives its `retired`.
Result<std::uint32_t> translate_pools(const Registries& registries, World& staged, const SlotPlan& plan,
                                      const Translator::OutsideRule& outside, const SaveOptions& options,
                                      Budget& budget, LoadResult& result) {
  WorldState& state = state_of(staged);
  const auto refers = [&](const auto& pool) { return holds_references(registries.components, *pool); };
  if (std::ranges::none_of(state.pools.all(), refers)) return 0;
  // In the file's order, with a gap for each pool that is copied.
  std::vector<std::unique_ptr<Pool>> pools;
  pools.reserve(state.pools.all().size());
  state.pools.offer([&](std::unique_ptr<Pool>& pool) { pools.push_back(refers(pool) ? nullptr : std::move(pool)); });

  WorldSource encoded(registries);
  ECSNAP_TRY(encoded.survey_without_hooks(staged, options, budget.limits()));
  Translator translator(encoded, state.entities, plan.targets, outside, plan.end(), 0, budget);
  Budget copy_budget(budget.limits());
  Stager stager(registries.components, options.context, copy_budget);
  StagePolicy policy;
  policy.drops_equal_items = true;
  ECSNAP_TRY(stager.stage(translator, policy));
  std::ranges::move(stager.staging().result.warnings, std::back_inserter(result.warnings));
  encoded.release();

  WorldState& copy = state_of(stager.staging().worlds.front().world);
  pools.reserve(pools.size() + copy.pools.all().size());
  auto gap = pools.begin();
  copy.pools.offer([&](std::unique_ptr<Pool>& pool) {
    gap = std::find(gap, pools.end(), nullptr);
    if (gap == pools.end()) gap = pools.emplace(gap);
    *gap = std::move(pool);
  });
  // The first values go with the copy's world, and its shared objects after them.
  std::swap(state.pools, copy.pools);
  std::swap(state.graph, copy.graph);
  std::swap(state.shared, copy.shared);
  state.pins.add(copy.pins);
  for (std::unique_ptr<Pool>& pool : pools)
    if (pool) state.pools.insert(std::move(pool));
  return translator.retired();
}

Result<void> check_matches(std::vector<SameEntity> matches, const EntityTable& staged) {
  const auto is_wrong = [&](const SameEntity& same) { return !staged.alive(same.staged) || !same.live; };
  const auto repeats = [&](auto slot) {
    std::ranges::sort(matches, {}, slot);
    return std::ranges::adjacent_find(matches, {}, slot) != matches.end();
  };
  if (std::ranges::any_of(matches, is_wrong) || repeats([](const SameEntity& same) { return same.staged.index; }) ||
      repeats([](const SameEntity& same) { return same.live.index; }))
    return fail(ErrorCode::invalid_argument, "the adapter has matched an entity twice, or one that is not there");
  return {};
}

/// Drops the staged entities that are now the program's, and takes them out of `matches`.
std::map<Entity, Entity> yield_to_program(std::vector<SameEntity>& matches, std::vector<Entity> program, World& staged,
                                          LoadResult& result) {
  std::map<Entity, Entity> yielded;
  if (!matches.empty()) std::ranges::sort(program);
  for (const SameEntity& same : matches) {
    if (!std::ranges::binary_search(program, same.live)) continue;
    const SceneName* name = staged.get<SceneName>(same.staged);
    result.warnings.push_back(concat("entity ", name == nullptr ? to_string(same.staged) : quote(name->text),
                                     " now belongs to the program, which has replaced what the file held of it"));
    yielded.emplace(same.staged, same.live);
    staged.destroy(same.staged);
  }
  std::erase_if(matches, [&](const SameEntity& same) { return yielded.contains(same.staged); });
  std::erase_if(result.entities, [&](Entity entity) { return yielded.contains(entity); });
  return yielded;
}

}  // namespace

Result<void> make_way_for_program(const Registries& registries, IWorldAdapter& live, World& staged,
                                  const LoadOptions& options, Budget& budget, LoadResult& result) {
  WorldState& state = state_of(staged);
  ECSNAP_TRY_VALUE(program, live.program_entities(registries.components));
  ECSNAP_TRY_VALUE(table, outside_table_of(staged, budget));
  const auto is_named = [](const OutsideEntity& one) { return !one.program.empty(); };
  const auto in_program = [&](Entity reference) {
    const OutsideEntity* known = table.find(reference);
    return known != nullptr && is_named(*known) ? live.find_program_entity(registries.components, known->program)
                                                : Entity();
  };
  ECSNAP_TRY_VALUE(matches, live.match_entities(staged, in_program));
  ECSNAP_TRY(check_matches(matches, state.entities));
  const std::map<Entity, Entity> yielded = yield_to_program(matches, program.all, staged, result);
  SlotPlan plan(std::move(program), state.entities, matches);
  // The next save asks the program for these names again.
  if (!table.only && std::ranges::all_of(table.entities, is_named))
    state.pools.erase_if([](const Pool& pool) { return pool.kept && is_outside_table(pool.kept->info); });
  for (const auto& pool : state.pools.all()) {
    if (!pool->references_unknown || pool->size() == 0 || plan.moved.empty()) continue;
    const std::string_view id = pool->kept ? pool->kept->info.id : registries.components.id_of(pool->id());
    result.warnings.push_back(concat(quote(id), " does not say where its references are, and entities have moved"));
  }

  ProgramNames names(registries.components, live, options);
  const auto outside = [&](Entity reference) -> std::optional<Entity> {
    if (const auto found = yielded.find(reference); found != yielded.end()) return found->second;
    const OutsideEntity* known = table.find(reference);
    if (known != nullptr && is_named(*known)) return names.find(*known);
    return plan.might_revive(reference) ? std::nullopt : std::optional(reference);
  };
  const SaveOptions save_options{.context = ContextAccess::with_world(options.context, live.native())};
  ECSNAP_TRY_VALUE(retired, translate_pools(registries, staged, plan, outside, save_options, budget, result));
  ECSNAP_TRY(names.report(result.warnings));

  ECSNAP_TRY(state.entities.assign(plan.table(state.entities, retired)));
  for (const auto& [saved, loaded] : yielded) plan.moved.push_back({saved, loaded});
  if (plan.moved.empty()) return {};
  std::ranges::sort(plan.moved, {}, &MovedEntity::saved);
  for (const auto& pool : state.pools.all())
    if (!pool->resource()) pool->reown(plan.targets);
  for (Entity& entity : result.entities) entity = plan.targets[entity.index];
  result.moved = std::move(plan.moved);
  return {};
}

}  // namespace ecsnap::detail
