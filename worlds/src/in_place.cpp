#include "worlds/in_place.hpp"

#include <algorithm>
#include <numeric>

#include "ecsnap/formatters/detail/shared_graph.hpp"
#include "selection.hpp"

namespace ecsnap::detail {
namespace {

/// Sets of shared objects that pointers join.
class ObjectSets {
 public:
  explicit ObjectSets(std::size_t count) : parents_(count), dirty_(count) {
    std::iota(parents_.begin(), parents_.end(), 0U);
  }

  void join(std::uint32_t one, std::uint32_t other) { parents_[root(one)] = root(other); }
  /// Only once all are joined.
  void soil(std::uint32_t object) { dirty_[root(object)] = true; }
  [[nodiscard]] bool is_dirty(std::uint32_t object) { return dirty_[root(object)]; }

 private:
  std::uint32_t root(std::uint32_t object) {
    while (parents_[object] != object) object = parents_[object] = parents_[parents_[object]];
    return object;
  }

  std::vector<std::uint32_t> parents_;
  std::vector<bool> dirty_;
};

std::uint32_t object_of(const SectionRows::Pointer& pointer) { return load<std::uint32_t>(pointer.at) - 1; }
std::uint32_t slot_of(const SectionRows& rows, std::size_t row) {
  return rows.has_owners ? rows.owners.number(row) : 0;
}

template <class Item>
void sort_distinct(std::vector<Item>& items) {
  if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

Buffer<std::uint32_t> changed_or_fresh(const SectionMatch& one) {
  Buffer<std::uint32_t> rows = one.changed();
  one.rows.each([](std::size_t /*first*/, std::size_t /*source*/, std::size_t /*count*/) {},
                [&](std::size_t first, std::size_t count) {
                  for (std::size_t row = first; row < first + count; ++row)
                    rows.push_back(static_cast<std::uint32_t>(row));
                });
  return rows;
}

// Those of the earlier rows that no later one is copied from.
std::vector<std::uint32_t> owners_left_out(const SectionMatch& one) {
  std::vector<Run> runs = one.rows.all;
  runs.push_back({0, 1, one.before->rows});
  std::ranges::sort(runs, {}, &Run::source);
  std::vector<std::uint32_t> slots;
  std::size_t row = 0;
  for (const Run& run : runs) {
    if (run.copied == 0) continue;
    for (; row < run.source; ++row) slots.push_back(slot_of(*one.before, row));
    row = static_cast<std::size_t>(run.source + run.copied);
  }
  return slots;
}

bool was_alive(const SectionRows& slots, std::uint32_t slot) {
  return slot < slots.rows && (slots.side.from(slot / 8)[0] >> slot % 8 & std::byte{1}) != std::byte{0};
}

}  // namespace

Result<const InPlace*> InPlacePlanner::plan(IWorldAdapter& live, World& staged, const SnapshotData* same_as_staged,
                                            const LoadOptions& options, Changes& changes) {
  changes = {};
  options_ = &options;
  WorldAdapter arriving(&staged);
  const bool has_snapshot = same_as_staged != nullptr && is_as_saved_today(*same_as_staged, staged);
  Result<void> captured = capture(live, live_);
  if (captured && !has_snapshot) captured = capture(arriving, staged_);
  if (!captured && captured.error().code == ErrorCode::out_of_memory) return failure(captured.error());
  // A world that cannot be saved can still be replaced.
  if (!captured) return list_all(live, staged, changes).map([]() -> const InPlace* { return nullptr; });

  ECSNAP_TRY_VALUE(before, rows_of(live_));
  ECSNAP_TRY_VALUE(after, rows_of(has_snapshot ? *same_as_staged : staged_));
  WorldMatch match;
  ECSNAP_TRY(match.run(&before[0], after[0], options_->limits.value_or(registries_.limits)));
  find_entities(match, staged.entities(), changes);
  ECSNAP_TRY(find_rows(match, staged));
  list_changed(before[0], match, staged.entities(), changes);
  changes.in_place = can_apply(live, staged);
  if (!changes.in_place) return nullptr;
  fill_plan(staged, changes);
  return &plan_;
}

Result<void> InPlacePlanner::capture(IWorldAdapter& world, SnapshotData& data) {
  const ScopeExit release([&] { source_.release(); });
  const SaveOptions options{.allow_dropped = true, .context = options_->context};
  ECSNAP_TRY(source_.survey_without_hooks(world, options, options_->limits.value_or(registries_.limits)));
  data.lanes.clear();  // The builder then writes through the cache, from which the bytes are about to be read.
  SnapshotBuilder builder(data);
  return source_.send(builder);
}

bool InPlacePlanner::is_as_saved_today(const SnapshotData& data, World& staged) const {
  if (data.catalogs.size() != 1 || !rules_of(options_->subset).whole()) return false;
  if (std::ranges::any_of(state_of(staged).pools.all(), [](const auto& pool) { return pool->kept != nullptr; }))
    return false;
  return data.captured && std::ranges::all_of(data.catalogs[0].pools, [&](const PoolInfo& pool) {
           const Component* component = table_of(registries_.components).find(pool.id);
           return component != nullptr && component->id == pool.id && component->schema == pool.schema &&
                  component->formatter->version() == pool.version;
         });
}

// The rows of a registered type must all be in its own pool, and must have been compared.
bool InPlacePlanner::can_apply(IWorldAdapter& live, World& staged) const {
  const auto is_apart = [&](const std::unique_ptr<Pool>& pool) {
    if (!pool->kept || pool->size() == 0) return false;
    const std::optional<Aside> aside = read_aside(pool->kept->info);
    return table_of(registries_.components).find(aside ? aside->pool.id : pool->kept->info.id) != nullptr;
  };
  const auto& pools = state_of(staged).pools.all();
  const auto typed = std::ranges::count_if(pools, [](const std::unique_ptr<Pool>& pool) {
    return !pool->kept && (pool->size() != 0 || !pool->holes.empty());
  });
  return live.capabilities().applies_in_place && std::ranges::none_of(pools, is_apart) &&
         std::ranges::none_of(state_of(live.annex()).pools.all(), is_apart) &&
         typed == std::ranges::count_if(lists_, [](const PoolLists& one) { return one.staged != nullptr; });
}

void InPlacePlanner::find_entities(const WorldMatch& match, const EntityTable& next, Changes& changes) {
  const SectionMatch& slots = match.sections[section::slot_table];
  const SectionMatch& order = match.sections[section::live];
  std::vector<std::uint32_t> suspects = owners_left_out(order);
  for (const std::uint32_t row : changed_or_fresh(order)) suspects.push_back(slot_of(*order.after, row));
  for (const std::uint32_t slot : slots.changed()) suspects.push_back(slot);
  sort_distinct(suspects);
  gone_.clear();
  for (const std::uint32_t slot : suspects) {
    const Entity earlier = was_alive(*slots.before, slot) ? Entity{slot, slots.before->fixed.number(slot)} : Entity{};
    const Entity later = next.occupied(slot) ? next.at(slot) : Entity{};
    if (later && later != earlier) changes.created.push_back(later);
    if (!earlier || later == earlier) continue;
    changes.destroyed.push_back(earlier);
    gone_.push_back(slot);
  }
}

Result<void> InPlacePlanner::find_rows(WorldMatch& match, World& staged) {
  lists_.clear();
  std::deque<Buffer<std::uint32_t>> rows;
  for (std::size_t number = section::first_pool; number < match.sections.size(); ++number) {
    const SectionMatch& one = match.sections[number];
    const PoolInfo& info = *one.after->pool;
    const Component* stored = table_of(registries_.components).find(info.id);
    lists_.emplace_back().staged =
        stored == nullptr ? nullptr : state_of(staged).pools.find(stored->type->id, info.instance, info.resource);
    rows.push_back(changed_or_fresh(one));
  }
  if (match.sections[section::shared].after->rows != 0) ECSNAP_TRY(add_sharing_rows(match, rows));
  for (std::size_t i = 0; i < lists_.size(); ++i) {
    const SectionMatch& one = match.sections[section::first_pool + i];
    PoolLists& lists = lists_[i];
    for (const std::uint32_t row : rows[i]) lists.differing.push_back(slot_of(*one.after, row));
    lists.removed = owners_left_out(one);
    if (one.after->has_owners) {
      // A row is matched by its slot, which may be another entity's now.
      for (const std::uint32_t slot : gone_)
        if (lists.staged != nullptr && lists.staged->find(slot) != nullptr) lists.differing.push_back(slot);
      std::erase_if(lists.removed, [&](std::uint32_t slot) { return std::ranges::binary_search(gone_, slot); });
    }
    sort_distinct(lists.differing);
  }
  return {};
}

// A row that is replaced brings new objects, so every row that shares one of those has to be replaced with it.
Result<void> InPlacePlanner::add_sharing_rows(WorldMatch& match, std::deque<Buffer<std::uint32_t>>& rows) {
  const SectionMatch& objects = match.sections[section::shared];
  ObjectSets sets(objects.after->rows);
  for (SectionMatch& one : match.sections) {
    if (!one.after->numbered) continue;
    ECSNAP_TRY(match.scan(one));
    const SectionRows::Pointer* last = nullptr;
    for (const SectionRows::Pointer& pointer : one.after->pointers) {
      if (&one == &objects) sets.join(object_of(pointer), pointer.row);
      if (last != nullptr && last->row == pointer.row) sets.join(object_of(pointer), object_of(*last));
      last = &pointer;
    }
  }
  for (const std::uint32_t object : changed_or_fresh(objects)) sets.soil(object);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const SectionRows& pool = *match.sections[section::first_pool + i].after;
    std::ranges::sort(rows[i]);
    for (const SectionRows::Pointer& pointer : pool.pointers) {
      const bool replaced = lists_[i].staged == nullptr || std::ranges::binary_search(rows[i], pointer.row) ||
                            (pool.has_owners && std::ranges::binary_search(gone_, slot_of(pool, pointer.row)));
      if (replaced) sets.soil(object_of(pointer));
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i)
    for (const SectionRows::Pointer& pointer : match.sections[section::first_pool + i].after->pointers)
      if (sets.is_dirty(object_of(pointer))) rows[i].push_back(pointer.row);
  return {};
}

void InPlacePlanner::list_changed(WorldRows& before, const WorldMatch& match, const EntityTable& next,
                                  Changes& changes) {
  const SectionRows& old_slots = before.sections[section::slot_table];
  std::vector<std::uint32_t> slots;
  const auto note = [&](const PoolInfo& pool, std::uint32_t slot) {
    if (pool.resource) {
      changes.resources.push_back(pool.key());
    } else if (was_alive(old_slots, slot) && !std::ranges::binary_search(gone_, slot)) {
      slots.push_back(slot);
    }
  };
  std::vector<bool> matched(before.sections.size());
  for (std::size_t i = 0; i < lists_.size(); ++i) {
    const SectionMatch& one = match.sections[section::first_pool + i];
    if (one.before->rows != 0) matched[one.before->number] = true;
    for (const auto* list : {&lists_[i].differing, &lists_[i].removed})
      for (const std::uint32_t slot : *list) note(*one.after->pool, slot);
  }
  for (const SectionRows& rows : before.sections)
    for (std::size_t row = 0; rows.pool != nullptr && !matched[rows.number] && row < rows.rows; ++row)
      note(*rows.pool, slot_of(rows, row));
  sort_distinct(slots);
  sort_distinct(changes.resources);
  for (const std::uint32_t slot : slots) changes.changed.push_back(next.at(slot));
}

void InPlacePlanner::fill_plan(World& staged, const Changes& changes) {
  pools_.clear();
  const std::shared_ptr<SharedGraph>& graph = state_of(staged).graph;
  const bool has_objects = graph && graph->size() != 0;
  for (PoolLists& lists : lists_) {
    if (lists.staged == nullptr) continue;
    Pool& pool = *lists.staged;
    const Component& stored = *table_of(registries_.components).find(pool.id());
    const bool may_point = has_objects && (stored.schema.contains(Kind::shared) || stored.schema.contains(Kind::keyed));
    const bool loses_rows = stored.stands_for != nullptr || may_point;
    if (loses_rows) lists.owners.assign(pool.owners());
    lists.holes = pool.holes;
    const TypeId type = stored.stands_for != nullptr ? stored.stands_for->type->id : pool.id();
    pools_.push_back({{type, pool.instance(), pool.resource()},
                      loses_rows ? lists.owners : pool.owners(),
                      lists.holes,
                      lists.differing,
                      lists.removed});
    if (loses_rows) pool.filter([&](std::uint32_t slot) { return std::ranges::binary_search(lists.differing, slot); });
  }
  // The live world takes only some of the objects, and the rest may be in cycles.
  if (has_objects) graph->free_unheld();
  plan_ = {changes.created, changes.destroyed, pools_};
}

Result<void> InPlacePlanner::list_all(IWorldAdapter& live, const World& staged, Changes& changes) {
  EntityTable room;
  ECSNAP_TRY_VALUE(table, live.entities(room));
  for (const Entity entity : live_entities(staged.entities()))
    (table->alive(entity) ? changes.changed : changes.created).push_back(entity);
  for (const Entity entity : live_entities(*table))
    if (!staged.alive(entity)) changes.destroyed.push_back(entity);
  for (auto* list : {&changes.created, &changes.changed, &changes.destroyed}) std::ranges::sort(*list);
  return {};
}

}  // namespace ecsnap::detail
