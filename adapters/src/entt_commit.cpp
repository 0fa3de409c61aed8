#include "entt_commit.hpp"

#include <algorithm>
#include <numeric>

#include "ecsnap/core/adapter_support.hpp"
#include "ecsnap/core/errors.hpp"
#include "ecsnap/core/workers.hpp"
#include "entt_rows.hpp"

namespace ecsnap::entt_adapter {

using adapter_support::ScopeExit;

Result<void> Committer::prepare(World& staged, const Commit& how) {
  ECSNAP_TRY(check_places(staged, how.components));
  if (how.unloaded != nullptr) ECSNAP_TRY(check_can_leave(*how.unloaded));
  registry_.make_state();
  if (how.operation != Operation::merge || how.edits != nullptr) ECSNAP_TRY(store_.check_outside(how.components));
  if (how.operation == Operation::merge) return entities_.check_merge(staged.entities(), how);
  return entities_.stage(staged.entities());
}

void Committer::commit(World& staged, const Commit& how) {
  EnttState& state = registry_.make_state();
  const bool was_loading = std::exchange(state.loading, true);
  const ScopeExit end([&] {
    muted_.unmute();
    state.loading = was_loading;
  });
  if (how.unloaded != nullptr) mute(*how.unloaded, how.operation);
  mute(how.components, how.operation, how.unloaded);
  if (how.operation == Operation::merge) {
    entities_.commit_merge(staged.entities(), how, state);
    if (how.edits != nullptr) {
      remove_edited(how);
      set_resources(staged, how, state);
    }
  } else {
    empty_registry(staged.entities(), how);
    if (how.unloaded != nullptr) {
      muted_.unmute();
      drop_unloaded(*how.unloaded, state);
      mute(how.components, how.operation);
    }
    entities_.commit(state, how.in_place);
    set_resources(staged, how, state);
  }
  if (how.annex_gains_rows) registry_.watch_destruction();
  if (how.in_place != nullptr) return edit_pools(staged, how);
  fill_pools(staged, how);
}

Result<void> Committer::check_places(World& staged, const ComponentRegistry& components) {
  const auto take_place = [&](const PoolRows& rows) -> Result<void> {
    if (rows.owners.size() + rows.holes.size() > store_.ids.index_mask) {
      return errors::fail(ErrorCode::incompatible,
                          "a pool has more rows and holes than the identifier type can number");
    }
    const std::optional<Place> place = store_.place_of(components, rows.pool);
    if (!place || (rows.pool.resource && store_.outside_object(rows.pool.type, rows.pool.instance) != nullptr))
      return {};
    const std::pair wanted(rows.pool.resource, place->id);
    if (std::ranges::find(taken_, wanted) != taken_.end()) {
      return errors::fail(ErrorCode::conflict, "two types are bound to the name ", errors::quote(rows.pool.instance),
                          ", and a registry has one place for it");
    }
    taken_.push_back(wanted);
    return {};
  };
  taken_.clear();
  Result<void> outcome;
  staged.each_pool([&](const PoolRows& rows) {
    if (outcome) outcome = take_place(rows);
  });
  return outcome;
}

// A group or a reactive storage points to the pools that it watches, and cannot be told to let go of them.
Result<void> Committer::check_can_leave(const ComponentRegistry& leaving) const {
  for (std::size_t number = 0; number < registry_.pool_count(); ++number) {
    const Entry pool = registry_.pool_at(number);
    const std::optional<RegisteredType> type = leaving.find_type_named(pool.type_name);
    if (!type) continue;
    if (!registry_.facts.can_drop_pools) {
      return errors::fail(ErrorCode::plugin, "EnTT before 3.14 cannot drop the pool of ", type->id().name(),
                          ", so its plugin has to stay");
    }
    const Binding* binding = store_.binding_of(type);
    if (binding != nullptr) {
      const Signals signals = binding->ops.signals_of(pool.object);
      const SignalOps* ops = signals.ops;
      if (ops == nullptr || ops->size(signals.construction) == 0 || ops->size(signals.destruction) == 0) continue;
    }
    return errors::fail(ErrorCode::plugin, "the pool of ", type->id().name(),
                        binding == nullptr ? " is not bound" : " is watched by a group or by listeners",
                        ", so it cannot be dropped and its plugin has to stay");
  }
  return {};
}

// A missing pool is made, since EnTT then connects the type's own static listeners.
void Committer::mute(const ComponentRegistry& components, Operation operation, const ComponentRegistry* but) {
  store_.each_place(components, [&](const Place& place) {
    const TypeOps& ops = place.binding->ops;
    const Listeners wanted = place.binding->options.listeners.value_or(Listeners::run);
    if (wanted == Listeners::run || (wanted == Listeners::mute && operation == Operation::merge)) return;
    if (ops.group != nullptr || (but != nullptr && but->find_type_named(place.type.id().name()))) return;
    if (registry_.pool(place.id).object == store_.set_of(place))
      muted_.mute(registry_, ops.signals_of(ops.assure(registry_.registry, place.id)));
  });
}

// Twice, since a listener may add to a pool that is empty already.
void Committer::empty_registry(const EntityTable& next, const Commit& how) {
  for (const bool first : {true, false}) {
    list_emptying(how);
    for (const Emptying& one : emptying_) empty_pool(one, next, how);
    if (first && how.in_place == nullptr) registry_.clear_entities();
    if (!first || how.in_place == nullptr) continue;
    for (const Entity entity : how.in_place->destroyed) {
      leaving_.clear();
      leaving_.add(store_.ids.from_entity(entity));
      if (registry_.alive(store_.ids.from_entity(entity))) registry_.remove(registry_.entity_set(), leaving_.span());
    }
  }
}

// Within a turn the last made goes first, as in EnTT's own `destroy`. A pool that is not bound may have listeners.
void Committer::list_emptying(const Commit& how) {
  emptying_.clear();
  for (std::size_t number = registry_.pool_count(); number-- != 0;) {
    const Entry pool = registry_.pool_at(number);
    if (registry_.owners(pool.object).size != 0)
      emptying_.push_back({{EmptyTurn::listened_to, emptying_.size()}, pool});
  }
  store_.each_place(how.components, [&](const Place& place) {
    void* const set = place.binding->ops.group == nullptr ? store_.set_of(place) : nullptr;
    const auto one = std::ranges::find_if(emptying_, [&](const Emptying& other) { return other.pool.object == set; });
    // The pool of a plugin that is being replaced is of another build.
    if (one == emptying_.end() || (how.unloaded != nullptr && how.unloaded->find_type_named(one->pool.type_name)))
      return;
    if (how.in_place != nullptr) one->change = how.in_place->find({place.type.id(), place.name});
    const Signals signals = place.binding->ops.signals_of(set);
    if (signals.ops == nullptr || !is_heard_by_game(registry_, *signals.ops, signals.destruction)) {
      one->turn.first = EmptyTurn::plain;
    } else if (place.binding->options.fill == FillOrder::early) {
      one->turn.first = EmptyTurn::early;
    }
  });
  std::ranges::sort(emptying_, {}, &Emptying::turn);
}

void Committer::empty_pool(const Emptying& one, const EntityTable& next, const Commit& how) {
  const Entry& pool = one.pool;
  leaving_.clear();
  if (one.change != nullptr) {
    for (const Entity entity : how.in_place->destroyed) leaving_.add(store_.ids.from_entity(entity));
    for (const std::uint32_t slot : one.change->removed) leaving_.add(store_.ids.from_entity(next.at(slot)));
    return registry_.remove(pool.object, leaving_.span());
  }
  const bool leaves = how.unloaded != nullptr && how.unloaded->find_type_named(pool.type_name);
  if (leaves || !how.keeps_transients() || !store_.is_transient(how.components, pool))
    return registry_.clear(pool.object);
  const IdSpan owners = registry_.owners(pool.object);
  for (std::size_t place = owners.size; place-- != 0;) {
    const std::uint64_t owner = id_at(store_.ids, owners, place);
    if (store_.ids.version(owner) != store_.ids.version_mask && !next.alive(store_.ids.to_entity(owner)))
      leaving_.add(owner);
  }
  registry_.remove(pool.object, leaving_.span());
}

void Committer::remove_edited(const Commit& how) {
  for (const auto& [pool, entity] : how.edits->removed) {
    const std::optional<Place> place = store_.place_of(how.components, pool);
    if (!place || place->binding->ops.group != nullptr) continue;
    if (pool.resource && store_.variable_of(*place) != nullptr) registry_.erase_variable(place->id);
    void* const set = pool.resource ? nullptr : store_.set_of(*place);
    leaving_.clear();
    leaving_.add(store_.ids.from_entity(entity));
    if (set != nullptr) registry_.remove(set, leaving_.span());
  }
  for (const Entity entity : how.edits->destroyed)
    if (const std::uint64_t id = store_.ids.from_entity(entity); registry_.alive(id)) registry_.destroy(id);
}

void Committer::drop_unloaded(const ComponentRegistry& unloaded, EnttState& state) {
  for (std::size_t number = registry_.pool_count(); number-- != 0;)
    if (const Entry pool = registry_.pool_at(number); unloaded.find_type_named(pool.type_name))
      registry_.drop_pool(pool.id);
  store_.each_place(unloaded, [&](const Place& place) {
    if (store_.variable_of(place) != nullptr) registry_.erase_variable(place.id);
  });
  std::erase_if(state.outside, [&](const EnttState::Outside& one) { return unloaded.find_type(one.type).has_value(); });
}

// An object that is there is assigned, so that pointers to it stay good. A reference to a const one is replaced.
void Committer::set_resources(World& staged, const Commit& how, const EnttState& state) {
  const ComponentRegistry& components = how.components;
  const auto is_unchanged = [&](TypeId type, std::string_view name) {
    const PoolChange* change = how.in_place == nullptr ? nullptr : how.in_place->find({type, name, true});
    return change != nullptr && change->differing.empty();
  };
  const auto saved = [&](TypeId type, std::string_view name) -> void* {
    const std::optional<PoolRows> rows = staged.find_pool({type, name, true});
    return rows && !rows->owners.empty() ? rows->values : nullptr;
  };
  for (const EnttState::Outside& one : state.outside) {
    const std::optional<RegisteredType> type = components.find_type(one.type);
    if (void* value = saved(one.type, one.name); value != nullptr && type && !is_unchanged(one.type, one.name))
      type->move_over(one.object, value);
  }
  store_.each_place(components, [&](const Place& place) {
    const TypeOps& ops = place.binding->ops;
    if (ops.group != nullptr || place.type.transient() || store_.outside_object(place.type.id(), place.name) != nullptr)
      return;
    if (is_unchanged(place.type.id(), place.name)) return;
    void* const value = saved(place.type.id(), place.name);
    void* const present = store_.variable_of(place);
    if (value != nullptr && present != nullptr && !registry_.variable(place.id).is_const) {
      place.type.move_over(present, value);
    } else if (value != nullptr) {
      registry_.put_variable(place.id, ops, place.type, value);
    } else if (present != nullptr && how.operation != Operation::merge) {
      registry_.erase_variable(place.id);
    }
  });
}

// Says whether the game will hear of any row.
bool Committer::list_arriving(World& staged, const Commit& how) {
  arriving_.clear();
  bool heard = false;
  store_.each_place(how.components, [&](const Place& place) {
    const PoolChange* change = how.in_place == nullptr ? nullptr : how.in_place->find({place.type.id(), place.name});
    const std::optional<PoolRows> rows = change != nullptr
                                             ? PoolRows{change->pool, change->owners, nullptr, change->holes}
                                             : staged.find_pool({place.type.id(), place.name});
    if (how.in_place != nullptr && change == nullptr) return;
    const TypeOps& ops = place.binding->ops;
    if (!rows || !store_.takes_rows(place) || (ops.group != nullptr && how.operation == Operation::merge)) return;
    FillTurn turn = FillTurn::group_order;
    if (ops.group == nullptr) {
      const Signals signals = ops.signals_of(ops.assure(registry_.registry, place.id));
      const bool listened_to = signals.ops != nullptr && signals.ops->size(signals.construction) != 0;
      heard = heard || (listened_to && is_heard_by_game(registry_, *signals.ops, signals.construction));
      turn = listened_to ? FillTurn::listened_to : FillTurn::plain;
      if (place.name.empty() && store_.is_owned(ops.hash)) turn = FillTurn::owned;
      if (place.binding->options.fill == FillOrder::early) turn = FillTurn::early;
      if (place.binding->options.fill == FillOrder::late) turn = FillTurn::late;
    }
    arriving_.push_back({{turn, arriving_.size()}, place, *rows, change});
  });
  order_owned_pools();
  std::ranges::sort(arriving_, {}, &Arriving::turn);
  return heard;
}

// A group may observe a pool that another group owns, which then has to be filled first. No chain is longer than the
// number of groups.
void Committer::order_owned_pools() {
  const std::size_t groups = registry_.group_count();
  for (std::size_t round = 0; groups > 1 && round < groups * (groups - 1); ++round) {
    const std::size_t group = round % groups;
    const auto is_own = [&](const Arriving& one) { return registry_.group_owns(group, one.place.binding->ops.hash); };
    std::size_t after = 0;
    for (const Arriving& one : arriving_) {
      if (one.turn.first != FillTurn::owned || is_own(one)) continue;
      const Signals signals = one.place.binding->ops.signals_of(store_.set_of(one.place));
      if (signals.ops != nullptr && is_heard_by(*signals.ops, signals.construction, registry_.group_handler(group)))
        after = std::max(after, one.turn.second + 1);
    }
    for (Arriving& one : arriving_) {
      while (one.turn.first == FillTurn::owned && one.turn.second < after && is_own(one))
        one.turn.second += arriving_.size();
    }
  }
}

void Committer::fill_pools(World& staged, const Commit& how) {
  const bool heard = list_arriving(staged, how);
  const bool merging = how.operation == Operation::merge;
  IdList& owners = entities_.ids;
  owners.clear();
  std::span<const std::uint32_t> slots;
  for (const Arriving& one : arriving_) {
    if (how.edits != nullptr) {
      editor_.put_rows(one.place, one.rows, how.targets);
      continue;
    }
    const bool copied = !merging && can_copy(one);
    if (copied) copy_pool(one, staged.entities());
    if (copied && !heard) continue;
    if (merging) {
      owners.clear();
      for (const std::uint32_t slot : one.rows.owners) owners.add(store_.ids.from_entity(how.targets[slot]));
    } else if (!std::ranges::equal(std::exchange(slots, one.rows.owners), one.rows.owners)) {
      owners.assign(slots, staged.entities());  // Components that go together often have the same owners.
    }
    if (one.turn.first == FillTurn::group_order) {
      put_in_order(one.place);
      continue;
    }
    if (!copied) fill_pool(one, merging);
    // A listener may have destroyed an entity whose rows were still to come.
    for (std::size_t row = 0; heard && row < owners.span().size; ++row) {
      if (!registry_.alive(id_at(store_.ids, owners.span(), row)))
        registry_.remove(store_.set_of(one.place), part_of(store_.ids, owners.span(), row, 1));
    }
  }
}

// The order comes last, since a group moves rows whenever one of its pools gains one.
void Committer::edit_pools(World& staged, const Commit& how) {
  const bool heard = list_arriving(staged, how);
  const auto orders =
      std::ranges::find(arriving_, FillTurn::group_order, [](const Arriving& one) { return one.turn.first; });
  const std::span<const Arriving> pools(arriving_.begin(), orders);
  for (const Arriving& one : pools) editor_.set_rows(one.place, *one.change, staged, heard);
  std::size_t first = SIZE_MAX;
  for (const Arriving& one : pools)
    if (store_.is_owned(one.place.binding->ops.hash))
      first = std::min(first, editor_.first_misplaced(one.place, *one.change));
  for (const Arriving& one : pools) editor_.leave_group(one.place, first);
  for (const Arriving& one : pools)
    if (!registry_.deletes_in_place(store_.set_of(one.place)))
      editor_.set_order(one.place, *one.change, staged.entities());
  for (const Arriving& one : pools) editor_.rejoin_group(one.place, first);
  for (const Arriving& one : std::span(orders, arriving_.end())) {
    entities_.ids.assign(one.rows.owners, staged.entities());
    put_in_order(one.place);
  }
}

// It looks at the pool as it is now, since an earlier pool's listener may have added rows, a group or a listener.
bool Committer::can_copy(const Arriving& one) const {
  const TypeOps& ops = one.place.binding->ops;
  if (!ops.takes_bytes || !one.rows.holes.empty()) return false;
  void* const set = store_.set_of(one.place);
  const Signals signals = ops.signals_of(set);
  return registry_.owners(set).size == 0 && (signals.ops == nullptr || signals.ops->size(signals.construction) == 0);
}

// Only the copying is shared out, so that all of the pool's memory comes from the calling thread.
void Committer::copy_pool(const Arriving& one, const EntityTable& entities) {
  constexpr std::size_t rows_in_job = 16'384;
  void* const set = store_.set_of(one.place);
  const TypeOps& ops = one.place.binding->ops;
  const TypeId type = one.rows.pool.type;
  const std::size_t rows = one.rows.owners.size();
  registry_.reserve(set, rows);
  auto* const ids = static_cast<std::byte*>(registry_.make_owners(set, rows));
  ScopeExit empty_again([&] { (void)registry_.make_owners(set, 0); });
  const auto copy = [&](std::size_t job) {
    const std::size_t first = job * rows_in_job;
    const std::size_t end = std::min(first + rows_in_job, rows);
    join_ids(store_.ids, one.rows.owners.subspan(first, end - first), entities, ids + first * store_.ids.size);
    for (std::size_t row = first; ops.page_size != 0 && row < end;) {
      const auto [values, in_page] = values_at(ops, type, set, row);
      const std::size_t count = std::min(in_page, end - row);
      std::memcpy(const_cast<void*>(values), one.rows.value(row), count * type.size());
      row += count;
    }
  };
  share_out(store_.threads, (rows + rows_in_job - 1) / rows_in_job, 2 * rows * (type.size() + store_.ids.size),
            std::cref(copy));
  empty_again.dismiss();
  registry_.enter_owners(set);
}

void Committer::fill_pool(const Arriving& one, bool merging) {
  void* const set = store_.set_of(one.place);
  const IdSpan owners = entities_.ids.span();
  if (registry_.owners(set).size != 0) registry_.remove(set, owners);
  const bool in_place = registry_.deletes_in_place(set);
  if (in_place && !merging) registry_.compact(set);
  const std::size_t present = registry_.owners(set).size;
  const bool with_holes = in_place && !merging && present == 0 && !one.rows.holes.empty();
  if (with_holes) {
    // The rows fill their own places in order, and leave the holes.
    const std::size_t places = owners.size + one.rows.holes.size();
    hole_chain_.resize(places);
    std::iota(hole_chain_.begin(), hole_chain_.end(), 0U);
    for (const std::uint32_t hole : one.rows.holes) hole_chain_[hole] = UINT32_MAX;
    std::ranges::copy(one.rows.holes, std::remove(hole_chain_.begin(), hole_chain_.end(), UINT32_MAX));
    registry_.chain_holes(set, places, hole_chain_);
  }
  // EnTT reserves exactly, so doing that at each merge would copy the pool each time.
  if (!merging) registry_.reserve(set, with_holes ? owners.size + one.rows.holes.size() : present + owners.size);
  one.place.binding->ops.fill(set, owners, one.rows.values, with_holes || (in_place && merging));
}

// The group has its members already. Any that the save does not list follow those that it does.
void Committer::put_in_order(const Place& group) {
  void* const members = group.binding->ops.group(registry_.registry, true).members;
  const IdSpan wanted = entities_.ids.span();
  const IdSpan present = registry_.owners(members);
  std::size_t next = 0;
  for (std::size_t i = 0; i < wanted.size; ++i) {
    const std::uint64_t member = id_at(store_.ids, wanted, i);
    if (registry_.place_of(members, member) != SIZE_MAX)
      registry_.swap_rows(members, id_at(store_.ids, present, next++), member);
  }
}

}  // namespace ecsnap::entt_adapter
