#include "entt_in_place.hpp"

#include <algorithm>
#include <memory>

#include "ecsnap/core/adapter_support.hpp"
#include "entt_rows.hpp"

namespace ecsnap::entt_adapter {
namespace {

constexpr std::uint64_t no_row = UINT64_MAX;

void* value_at(const Place& place, const void* set, std::size_t position) {
  return const_cast<void*>(values_at(place.binding->ops, place.type.id(), set, position).first);
}

}  // namespace

template <class Visit>
void PoolEditor::each_misplaced(const void* set, std::span<const std::uint32_t> owners, Visit visit) {
  const IdSpan present = registry_.owners(set);
  constexpr std::size_t together = 256;
  std::array<std::uint32_t, together> indices{};
  for (std::size_t first = 0; first < owners.size(); first += together) {
    const std::size_t end = std::min(first + together, owners.size());
    const std::size_t known = std::clamp(present.size, first, end) - first;
    if (known != 0) take_indices(store_.ids, part_of(store_.ids, present, first, known), indices.data());
    if (known == end - first && std::memcmp(indices.data(), &owners[first], 4 * known) == 0) continue;
    for (std::size_t position = first; position < end; ++position)
      if (position - first >= known || indices[position - first] != owners[position]) visit(position);
  }
}

void PoolEditor::add_row(const Place& place, std::uint64_t id, void* value) {
  void* const set = store_.set_of(place);
  if (value == nullptr || !registry_.alive(id) || registry_.place_of(set, id) != SIZE_MAX) return;
  one_.clear();
  one_.add(id);
  place.binding->ops.fill(set, one_.span(), value, true);
}

bool PoolEditor::replace_row(const Place& place, std::uint64_t id, void* value) {
  void* const set = store_.set_of(place);
  const TypeOps& ops = place.binding->ops;
  const std::size_t position = registry_.place_of(set, id);
  if (position == SIZE_MAX) return false;
  if (ops.page_size != 0) place.type.move_over(value_at(place, set, position), value);
  publish(registry_, ops.signals_of(set), &Signals::update, id);
  return true;
}

void PoolEditor::put_rows(const Place& place, const PoolRows& rows, std::span<const Entity> targets) {
  for (std::size_t row = 0; row < rows.owners.size(); ++row) {
    const std::uint64_t id = store_.ids.from_entity(targets[rows.owners[row]]);
    if (!replace_row(place, id, rows.value(row))) add_row(place, id, rows.value(row));
  }
}

void PoolEditor::set_rows(const Place& place, const PoolChange& change, World& staged, bool is_heard) {
  void* const set = store_.set_of(place);
  const EntityTable& entities = staged.entities();
  const auto id_of = [&](std::uint32_t slot) { return store_.ids.from_entity(entities.at(slot)); };
  const auto staged_value = [&](std::uint32_t slot) {
    return staged.get(entities.at(slot), place.type.id(), place.name);
  };
  for (const std::uint32_t slot : change.differing) (void)replace_row(place, id_of(slot), staged_value(slot));
  if (registry_.deletes_in_place(set)) return lay_out(place, change, staged);
  for (const std::uint32_t slot : change.differing) add_row(place, id_of(slot), staged_value(slot));
  if (!is_heard && registry_.owners(set).size == change.owners.size()) return;
  // A listener may have removed a row that is to stay.
  arriving_.clear();
  each_misplaced(set, change.owners, [&](std::size_t position) { arriving_.push_back(change.owners[position]); });
  for (const std::uint32_t slot : arriving_) add_row(place, id_of(slot), staged_value(slot));
}

bool PoolEditor::has_layout(const void* set, std::span<const std::uint32_t> holes) const {
  const IdSpan present = registry_.owners(set);
  if (present.size != wanted_.size()) return false;
  for (std::size_t position = 0; position < present.size; ++position)
    if (wanted_[position] != no_row && wanted_[position] != id_at(store_.ids, present, position)) return false;
  std::size_t next = registry_.first_hole(set);
  return std::ranges::all_of(holes, [&](std::uint32_t hole) {
    return hole == std::exchange(next, store_.ids.index(id_at(store_.ids, present, hole)));
  });
}

// Rows that are in their places stay. The rest are lifted out with no signal, and then the holes are chained so that
// each row which is added falls into its place.
void PoolEditor::lay_out(const Place& place, const PoolChange& change, World& staged) {
  void* const set = store_.set_of(place);
  const IdLayout& ids = store_.ids;
  wanted_.assign(change.owners.size() + change.holes.size(), 0);
  for (const std::uint32_t hole : change.holes) wanted_[hole] = no_row;
  auto next_owner = change.owners.begin();
  for (std::uint64_t& id : wanted_)
    if (id != no_row) id = ids.from_entity(staged.entities().at(*next_owner++));
  if (has_layout(set, change.holes)) return;

  std::vector<Lifted> lifted;
  for (std::size_t position = 0; position < registry_.owners(set).size; ++position) {
    const std::uint64_t id = id_at(ids, registry_.owners(set), position);
    if (ids.version(id) != ids.version_mask && (position >= wanted_.size() || wanted_[position] != id))
      lifted.push_back({id, nullptr});
  }
  std::ranges::sort(lifted, {}, &Lifted::id);
  const TypeId type = place.type.id();
  std::size_t room_size = lifted.size() * type.size() + type.alignment();
  std::vector<std::byte> room(room_size);
  void* start = room.data();
  auto* next_value =
      static_cast<std::byte*>(std::align(type.alignment(), lifted.size() * type.size(), start, room_size));
  const adapter_support::ScopeExit end([&] {
    muted_.unmute();
    for (const Lifted& one : lifted)
      if (one.value != nullptr) place.type.destroy(one.value);
  });
  muted_.mute(registry_, place.binding->ops.signals_of(set), MutedListeners::Whose::all);
  for (Lifted& one : lifted) {
    place.type.move_to(next_value, value_at(place, set, registry_.place_of(set, one.id)));
    one.value = std::exchange(next_value, next_value + type.size());
    one_.clear();
    one_.add(one.id);
    registry_.remove(set, one_.span());
  }

  std::vector<std::uint32_t> chain;
  std::vector<Lifted*> returning;
  arriving_.clear();
  for (std::uint32_t position = 0; position < wanted_.size(); ++position) {
    const std::uint64_t id = wanted_[position];
    if (id == no_row || registry_.place_of(set, id) != SIZE_MAX) continue;
    const auto found = std::ranges::lower_bound(lifted, id, {}, &Lifted::id);
    const bool returns = found != lifted.end() && found->id == id;
    (returns ? chain : arriving_).push_back(position);
    if (returns) returning.push_back(&*found);
  }
  chain.insert(chain.end(), arriving_.begin(), arriving_.end());
  chain.insert(chain.end(), change.holes.begin(), change.holes.end());
  registry_.chain_holes(set, wanted_.size(), chain);
  for (const Lifted* one : returning) add_row(place, one->id, one->value);
  muted_.unmute();
  for (const std::uint32_t position : arriving_)
    add_row(place, wanted_[position], staged.get(ids.to_entity(wanted_[position]), type, place.name));
  // What is left was added by a listener.
  muted_.mute(registry_, place.binding->ops.signals_of(set), MutedListeners::Whose::all);
  for (const Lifted& one : lifted) add_row(place, one.id, one.value);
}

std::size_t PoolEditor::first_misplaced(const Place& place, const PoolChange& change) {
  const void* const set = store_.set_of(place);
  std::size_t first = SIZE_MAX;
  if (!registry_.deletes_in_place(set))
    each_misplaced(set, change.owners, [&](std::size_t position) { first = std::min(first, position); });
  return first;
}

void PoolEditor::set_order(const Place& place, const PoolChange& change, const EntityTable& entities) {
  void* const set = store_.set_of(place);
  const IdSpan present = registry_.owners(set);
  // A swap disturbs only a place that was wrong already, since the row that it takes from there belongs elsewhere.
  each_misplaced(set, change.owners, [&](std::size_t position) {
    const std::uint64_t id = store_.ids.from_entity(entities.at(change.owners[position]));
    const std::size_t found = registry_.place_of(set, id);
    if (found != SIZE_MAX && found != position && position < present.size)
      registry_.swap_rows(set, id_at(store_.ids, present, position), id);
  });
}

std::optional<Listener> PoolEditor::owner_listener(const Place& place, void* Signals::*signal) const {
  const Signals signals = place.binding->ops.signals_of(store_.set_of(place));
  for (std::size_t group = 0; place.name.empty() && signals.ops != nullptr && group < registry_.group_count();
       ++group) {
    if (!registry_.group_owns(group, place.binding->ops.hash)) continue;
    for (std::size_t i = 0; i < signals.ops->size(signals.*signal); ++i)
      if (const Listener one = signals.ops->at(signals.*signal, i); one.instance == registry_.group_handler(group))
        return one;
  }
  return std::nullopt;
}

// From the back, so that each is the group's last member, and no row moves.
void PoolEditor::leave_group(const Place& place, std::size_t first) {
  const std::optional<Listener> remove = owner_listener(place, &Signals::destruction);
  const SignalOps* const ops = place.binding->ops.signals_of(store_.set_of(place)).ops;
  const IdSpan rows = registry_.owners(store_.set_of(place));
  for (std::size_t position = rows.size; remove && position-- > first;)
    ops->call(*remove, registry_.registry, id_at(store_.ids, rows, position));
}

// No row moves unless the save was made without the group.
void PoolEditor::rejoin_group(const Place& place, std::size_t first) {
  const std::optional<Listener> add = owner_listener(place, &Signals::construction);
  const SignalOps* const ops = place.binding->ops.signals_of(store_.set_of(place)).ops;
  const IdSpan rows = registry_.owners(store_.set_of(place));
  for (std::size_t position = first; add && position < rows.size; ++position)
    ops->call(*add, registry_.registry, id_at(store_.ids, rows, position));
}

}  // namespace ecsnap::entt_adapter
