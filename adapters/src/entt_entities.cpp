#include "entt_entities.hpp"

#include <algorithm>
#include <atomic>

#include "ecsnap/core/adapter_support.hpp"
#include "ecsnap/core/errors.hpp"
#include "ecsnap/core/workers.hpp"
#include "entt_listeners.hpp"

namespace ecsnap::entt_adapter {
namespace {

Result<void> check_slots(const IdLayout& ids, std::uint64_t slot_count) {
  if (slot_count <= ids.index_mask) return {};
  return errors::fail(ErrorCode::incompatible, "it needs ", slot_count, " entities, and the identifier type holds ",
                      ids.index_mask);
}

// Every index below the highest takes a slot, so one far-off id could ask for gigabytes before any limit is charged.
Result<void> check_gaps(std::uint64_t gaps) {
  if (gaps <= Limits{}.entities) return {};
  return errors::fail(ErrorCode::limit, "the registry's ids leave ", gaps, " unused indices, and at most ",
                      Limits{}.entities, " can be saved");
}

// Says whether an entry is null.
template <class Word>
bool take_versions(const IdLayout ids, IdSpan page, std::uint32_t* __restrict versions) {
  std::uint32_t highest = 0;
  for (std::size_t i = 0; i < page.size; ++i) {
    versions[i] = static_cast<std::uint32_t>(word_at<Word>(page.data, i) >> ids.index_bits) & ids.version_mask;
    highest = std::max(highest, versions[i]);
  }
  return highest == ids.version_mask;
}

// Fills `order` with every index in the storage, and `versions` by index. False if the indices have gaps, and then
// `versions` is of no use.
bool split_entities(const Store& store, std::uint32_t* order, std::uint32_t* versions) {
  const IdSpan all = store.registry.entities();
  const std::size_t page_size = store.registry.facts.sparse_page;
  std::atomic<bool> whole = true;
  const auto split_page = [&](std::size_t number) {
    const std::size_t first = number * page_size;
    const IdSpan page{store.registry.sparse_page(store.registry.entity_set(), number),
                      std::min(page_size, all.size - first)};
    const auto take = [&]<class Word>(Word) {
      return adapter_support::vectorised<&take_versions<Word>>(store.ids, page, versions + first);
    };
    take_indices(store.ids, part_of(store.ids, all, first, page.size), order + first);
    if (page.data == nullptr || with_word(store.ids, take)) whole = false;
  };
  share_out(store.threads, (all.size + page_size - 1) / page_size, 4 * all.size * store.ids.size,
            std::cref(split_page));
  return whole;
}

// The storage only grows, unless the game has cleared it.
std::uint32_t lowest_gap(const Store& store) {
  const EnttState& state = store.state();
  const std::uint32_t known = store.registry.entities().size >= state.slots_then ? state.no_gap_below : 0;
  return store.registry.next_unused(std::max(state.first_fresh, known));
}

std::uint32_t slot_count_of(const Store& store, std::uint32_t gap) {
  const std::uint32_t first_fresh = store.state().first_fresh;
  if (first_fresh == 0 && gap == store.registry.entities().size) return gap;
  return std::max(first_fresh, store.registry.index_end());
}

}  // namespace

tl::unexpected<Error> IdLayout::too_wide(Entity entity) const {
  return errors::fail(ErrorCode::incompatible, "entity ", entity.index, " with version ", entity.generation,
                      " does not fit the identifier type, which holds ", index_mask, " entities and versions up to ",
                      version_mask - 1);
}

Result<void> read_entities(const Store& store, EntityTable& table) {
  const IdLayout& ids = store.ids;
  const EnttState& state = store.state();
  const IdSpan all = store.registry.entities();
  const std::size_t live = store.registry.live_count();
  EntityTable::Parts parts = table.recycle();
  std::uint32_t* const order = parts.live.extend(all.size);
  const bool has_gaps = !split_entities(store, order, parts.generations.extend(all.size));
  const std::uint32_t slot_count =
      std::max(state.first_fresh, has_gaps ? store.registry.index_end() : static_cast<std::uint32_t>(all.size));
  ECSNAP_TRY(check_gaps(slot_count - all.size));

  if (has_gaps || slot_count != all.size) {
    parts.generations.clear();
    parts.generations.extend_zeroed(slot_count);
    for (const Entity retired : state.retired)
      if (retired.index < slot_count) parts.generations[retired.index] = retired.generation;
    for (std::size_t i = 0; i < all.size; ++i) parts.generations[order[i]] = ids.version(id_at(ids, all, i));
    // Dead slots are reused first, and then the gaps from the lowest up.
    for (std::uint32_t gap = store.registry.next_unused(state.first_fresh); gap < slot_count;
         gap = store.registry.next_unused(gap + 1))
      parts.free.push_back(gap);
    std::ranges::reverse(parts.free);
  }
  parts.unused = static_cast<std::uint32_t>(parts.free.size());
  for (std::size_t i = all.size; i-- > live;) parts.free.push_back(order[i]);
  parts.live.resize(live);
  parts.checked = true;
  return table.assign(std::move(parts));
}

NextIds next_ids_of(const Store& store, std::size_t count) {
  const IdSpan all = store.registry.entities();
  const std::size_t live = store.registry.live_count();
  std::uint32_t gap = lowest_gap(store);
  NextIds next{{}, slot_count_of(store, gap), live == 0};
  next.ids.reserve(count);
  for (std::size_t dead = live; dead < all.size && next.ids.size() < count; ++dead)
    next.ids.push_back(store.ids.to_entity(id_at(store.ids, all, dead)));
  for (; next.ids.size() < count; gap = store.registry.next_unused(gap + 1)) {
    next.ids.push_back({gap, 0});
    next.slot_count = std::max(next.slot_count, std::uint64_t{gap} + 1);
    if (gap == Entity::null_index) break;  // The merge fails for want of slots.
  }
  return next;
}

Result<void> ArrivingEntities::stage(const EntityTable& table) {
  const IdLayout& layout = store_.ids;
  const RegistryFacts& facts = store_.registry.facts;
  ECSNAP_TRY(check_slots(layout, table.slot_count()));
  first_fresh_ = 0;
  retired_.clear();
  const std::span<const std::uint32_t> free = table.free_slots();
  if (table.live().size() + free.size() != table.slot_count()) find_retired(table);
  std::uint32_t newest = 0;
  for (const std::uint32_t generation : table.generations()) newest = std::max(newest, generation);
  for (std::size_t i = 0; newest >= layout.version_mask && i < table.live().size(); ++i)
    if (const Entity entity = table.at(table.live()[i]); entity.generation >= layout.version_mask)
      return layout.too_wide(entity);

  ids.clear();
  std::uint32_t cursor = table.slot_count();
  for (std::size_t i = free.size(); i-- != 0;) {
    const Entity next = table.at(free[i]);
    if (next.generation >= layout.version_mask) return layout.too_wide(next);
    // The cursor has to start past every retired slot, so a gap below one becomes a dead slot.
    if (facts.can_skip_indices && i < table.unused() && next.index >= first_fresh_ && next.generation == 0) {
      cursor = std::min(cursor, next.index);
    } else {
      ids.add(layout.join(next.index, next.generation));
    }
  }
  if (!facts.can_skip_indices) add_retired_as_dead(table);

  const std::size_t live = table.live().size();
  const IdSpan dead = ids.span();
  void* const set = store_.registry.begin_staged_entities();
  auto* const all = static_cast<std::byte*>(store_.registry.make_owners(set, live + dead.size));
  join_ids(layout, table.live(), table, all);
  std::copy_n(static_cast<const std::byte*>(dead.data), dead.size * layout.size, all + live * layout.size);
  store_.registry.enter_owners(set);
  // Before 3.15 setting the cursor is costly. It stays at 0 unless a slot is retired, and EnTT passes over those in
  // use.
  store_.registry.end_staged_entities(live, first_fresh_ != 0 || facts.version >= 315 ? cursor : 0);
  return {};
}

void ArrivingEntities::commit(EnttState& state, const InPlace* in_place) {
  store_.registry.take_staged_entities();
  state.first_fresh = first_fresh_;
  state.retired.swap(retired_);
  state.no_gap_below = 0;
  if (in_place == nullptr) return announce_from(0);
  const Signals signals = store_.registry.entity_signals();
  for (const Entity entity : in_place->created)
    publish(store_.registry, signals, &Signals::construction, store_.ids.from_entity(entity));
}

// The ids are copied first, since a listener may create or destroy entities.
void ArrivingEntities::announce_from(std::size_t first) {
  const IRegistry& registry = store_.registry;
  const Signals signals = registry.entity_signals();
  if (signals.ops == nullptr || signals.ops->size(signals.construction) == 0) return;
  ids.clear();
  for (std::size_t place = first; place < registry.live_count(); ++place)
    ids.add(id_at(store_.ids, registry.entities(), place));
  for (std::size_t i = 0; i < ids.span().size; ++i)
    if (const std::uint64_t id = id_at(store_.ids, ids.span(), i); registry.alive(id))
      publish(registry, signals, &Signals::construction, id);
}

Result<void> ArrivingEntities::check_merge(const EntityTable& added, const Commit& how) const {
  const std::size_t created = how.edits != nullptr ? how.edits->created.size() : added.live().size();
  const std::uint64_t slot_count = next_ids_of(store_, created).slot_count;
  ECSNAP_TRY(check_slots(store_.ids, slot_count + how.retired));
  const std::uint64_t used = store_.registry.entities().size + created;
  return check_gaps(how.retired != 0 && slot_count > used ? slot_count - used : 0);
}

void ArrivingEntities::commit_merge(const EntityTable& added, const Commit& how, EnttState& state) {
  IRegistry& registry = store_.registry;
  const std::size_t known = registry.live_count();
  ids.clear();
  if (how.edits != nullptr) {
    for (const Entity entity : how.edits->created) ids.add(store_.ids.from_entity(entity));
  } else {
    for (const std::uint32_t slot : added.live()) ids.add(store_.ids.from_entity(how.targets[slot]));
  }
  registry.add_live(ids.span());
  if (how.retired != 0) retire_after(slot_count_of(store_, lowest_gap(store_)), how.retired, state);
  state.no_gap_below = lowest_gap(store_);
  state.slots_then = registry.entities().size;
  announce_from(known);
}

// As in `stage`, the gaps below become dead slots, and so do the retired ones where the storage cannot skip them.
void ArrivingEntities::retire_after(std::uint32_t slot_count, std::uint32_t count, EnttState& state) {
  IRegistry& registry = store_.registry;
  ids.clear();
  for (std::uint32_t gap = lowest_gap(store_); gap < slot_count; gap = registry.next_unused(gap + 1)) ids.add(gap);
  for (std::uint32_t i = 0; i < count && !registry.facts.can_skip_indices; ++i)
    ids.add(store_.ids.join(slot_count + i, 1));
  registry.add_dead(ids.span());
  if (!registry.facts.can_skip_indices) return;
  registry.skip_to(slot_count + count);
  state.first_fresh = slot_count + count;
}

// They are the last to be used again, and then at the next version, so no saved handle revives until that wraps.
void ArrivingEntities::add_retired_as_dead(const EntityTable& table) {
  for (std::uint32_t index = 0; index < first_fresh_; ++index) {
    if (is_free_[index] || table.occupied(index)) continue;
    const std::uint32_t version = table.at(index).generation;
    ids.add(store_.ids.join(index, version < store_.ids.version_mask - 1 ? version + 1 : 0));
  }
  first_fresh_ = 0;
  retired_.clear();
}

void ArrivingEntities::find_retired(const EntityTable& table) {
  is_free_.assign(table.slot_count(), false);
  for (const std::uint32_t index : table.free_slots()) is_free_[index] = true;
  for (std::uint32_t index = 0; index < table.slot_count(); ++index) {
    if (is_free_[index] || table.occupied(index)) continue;
    first_fresh_ = index + 1;
    if (table.at(index).generation != 0) retired_.push_back(table.at(index));
  }
}

}  // namespace ecsnap::entt_adapter
