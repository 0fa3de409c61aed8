// The adapter of an EnTT registry.
//
// A save reads each bound pool page by page. A load has two halves. `prepare` builds an entity storage that no registry
// knows, and refuses whatever will not fit. `commit` empties the registry, swaps that storage in, and fills the pools
// through EnTT's own calls, so that groups and listeners hear of every row. A listener may throw, so it is not atomic.
#pragma once

#include <list>

#include "ecsnap/adapters/detail/entt_rows.hpp"

namespace ecsnap::entt_adapter {

template <class Registry>
class EnttAdapter final : public IWorldAdapter {
  using Id = typename Registry::entity_type;
  using Ids = EnttIds<Id>;
  using Set = typename Registry::common_type;
  using Binding = EnttBinding<Registry>;
  using Staged = StagedEntities<Id, typename Registry::allocator_type>;

 public:
  /// Only `prepare` and `commit` change it, and ecsnap calls neither on a registry that it was given as const.
  explicit EnttAdapter(const Registry& registry)
      : registry_(const_cast<Registry&>(registry)), reading_(registry), next_(registry.get_allocator()) {}

  template <class T>
  static void bind(BindingSlot slot, EnttOptions options = {}) {
    static_assert(
        requires(Id id) { EntityTraits<Id>::to_entity(id); },
        "ecsnap: specialise EntityTraits for the identifier, from EnttEntityTraits");
    // A pool that a plugin makes has its virtual functions there, and nothing says when the last such pool has gone.
    BindingSlot::keep_code_loaded();
    if (const Binding* earlier = slot.get<Binding>()) {
      options.names.insert(options.names.end(), earlier->options.names.begin(), earlier->options.names.end());
      if (options.fill == FillOrder::normal) options.fill = earlier->options.fill;
    }
    slot.set<Binding>(std::make_shared<TypedEnttBinding<Registry, T>>(std::move(options)));
  }

  Result<const EntityTable*> entities(EntityTable& room) override {
    if (auto done = read_entities(*reading_.template storage<Id>(), state(), room); !done) return failure(done.error());
    slots_ = room.slot_count();
    free_slots_ = room.free_slots().size();
    rows_.begin(*reading_.template storage<Id>(), room);
    return &room;
  }

  Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) override {
    names_.clear();
    rows_.forget_views();
    each_place(components, [&](RegisteredType type, const Binding& binding, std::string_view name, entt::id_type id) {
      if (const void* value = binding.variable(reading_, id)) {
        const auto one_row = [value](std::size_t) { return RowSpan{slot_zero, value, true}; };
        out.push_back({.type = type.id(), .size = 1, .rows = one_row, .instance = name, .resource = true});
      }
      const Set* pool = pool_of(binding, id);
      if (pool != nullptr && !rows_.has_view(*pool)) out.push_back(rows_.view(type.id(), binding, *pool, name));
    });
    for (const auto& [id, pool] : reading_.storage()) {
      if (pool.empty() || rows_.has_view(pool) || is_transient(components, pool)) continue;
      const auto rows = std::count_if(pool.begin(), pool.end(), [](Id one) { return one != entt::tombstone; });
      if (rows == 0) continue;
      std::string& name = names_.emplace_back(TypeId::normalised_name(info_of(pool).name()));
      if (id != info_of(pool).hash()) {
        name += " (a named pool that is not bound)";
      } else if (type_of(components, pool)) {
        name += " (registered, but not bound)";
      }
      out.push_back({.type = std::nullopt,
                     .size = static_cast<std::size_t>(rows),
                     .rows = [this, set = &pool](std::size_t first) { return rows_.owners_only(*set, first); },
                     .name = name});
    }
    return {};
  }

  void* find(const ComponentRegistry& components, const PoolRef& key, Entity entity) override {
    const auto [binding, id] = place_of(components, key);
    if (binding == nullptr) return nullptr;
    if (key.resource) return const_cast<void*>(binding->variable(reading_, id));
    const Set* pool = pool_of(*binding, id);
    const Id owner = Ids::from_entity(entity).value_or(Id{entt::null});
    if (pool == nullptr || owner == entt::null || owner == entt::tombstone || !pool->contains(owner)) return nullptr;
    return const_cast<void*>(binding->page(*pool, pool->index(owner)).first);
  }

  bool holds(const ComponentRegistry& components, const PoolRef& key) override {
    const auto [binding, id] = place_of(components, key);
    // A release build of EnTT would cast a pool of another type without a word.
    return binding != nullptr && (key.resource || reading_.storage(id) == pool_of(*binding, id));
  }

  // One row can ask for a page of the sparse array. Holes are made through ids of their own, which have pages too.
  std::uint64_t memory_for(const PoolSize& size) const override {
    constexpr std::uint64_t page = entt::entt_traits<Id>::page_size;
    const std::uint64_t table = (std::max)(size.places, size.slot_count) / page + 1;
    const std::uint64_t sparse = table * sizeof(void*) + (std::min)(size.places, table) * page * sizeof(Id);
    return sparse + 2 * size.places * sizeof(Id) + (size.places + ENTT_PACKED_PAGE) * size.value_size;
  }

  Result<void> prepare(World& staged, const Commit& how) override {
    if (auto done = check_places(staged, how); !done) return done;
    if (auto done = how.unloaded == nullptr ? Result<void>() : check_can_leave(*how.unloaded); !done) return done;
    registry_.ctx().template emplace<EnttState>();
    if (how.operation != Operation::merge) return next_.build(staged.entities());
    const std::size_t fresh = staged.size() - (std::min)(staged.size(), free_slots_);
    return Ids::check_slots(std::uint64_t{slots_} + fresh + how.retired);
  }

  Result<void> commit(World& staged, const Commit& how) override {
    if (how.operation == Operation::merge) {
      // Only now, since hooks may have changed the registry.
      EntityTable table;
      if (auto done = entities(table); !done) return failure(done.error());
      for (std::size_t i = 0; i < staged.size(); ++i) table.create();
      table.add_retired(how.retired);
      if (auto done = next_.build(table); !done) return done;
    }
    auto& own = registry_.ctx().template emplace<EnttState>();
    own.loading = true;
    const ScopeExit done([&] { own.loading = false; });
    if (how.operation != Operation::merge) empty_registry(staged.entities(), how);

    auto& storage = registry_.template storage<Id>();
    const std::size_t known = how.operation == Operation::merge ? live_count(storage) : 0;
    move_entities<decltype(next_.storage)>(storage, next_.storage);
    own.first_fresh = next_.first_fresh;
    own.retired.swap(next_.retired);
    if constexpr (requires { storage.on_construct(); }) {
      // Making the new entities dead and then alive again, in order, signals each of them once.
      const std::size_t live = live_count(storage);
      if (!storage.on_construct().empty()) set_live_count(storage, known);
      while (live_count(storage) < live) make_entity(storage);
      if (how.annex_gains_rows) storage.on_destroy().template connect<&forget_kept_rows>();
    }
    fill_registry(staged, how);
    return {};
  }

  World& annex() override { return const_cast<World&>(state().annex); }
  Context native() override { return &registry_; }

 private:
  static constexpr std::array<std::uint32_t, 1> slot_zero{};

  static const Binding* binding_of(std::optional<RegisteredType> type) {
    if (!type) return nullptr;
    if (const auto* bound = type->binding<Binding>()) return bound;
    return built_in_binding<SceneParent, SceneName, SceneTags, SceneInactive>(type->id());
  }
  template <class T, class... Rest>
  static const Binding* built_in_binding(TypeId type) {
    if (type == TypeId::of<T>()) {
      static const TypedEnttBinding<Registry, T> binding;
      return &binding;
    }
    if constexpr (sizeof...(Rest) != 0) {
      return built_in_binding<Rest...>(type);
    } else {
      return nullptr;
    }
  }

  // Calls `visit(type, binding, name, id)` for each name of each bound type.
  template <class Visit>
  static void each_place(const ComponentRegistry& components, Visit visit) {
    components.each_type([&](RegisteredType type) {
      if (const Binding* binding = binding_of(type))
        for (const auto& [name, id] : binding->places) visit(type, *binding, name, id);
    });
  }

  static std::pair<const Binding*, entt::id_type> place_of(const ComponentRegistry& components, const PoolRef& key) {
    const Binding* binding = binding_of(components.find_type(key.type));
    const auto id = binding == nullptr ? std::nullopt : binding->id_of(key.instance);
    return {id ? binding : nullptr, id.value_or(0)};
  }

  // A transient type needs no binding, so it is known only by its name.
  static std::optional<RegisteredType> type_of(const ComponentRegistry& components, const Set& pool) {
    return components.find_type_named(info_of(pool).name());
  }
  bool is_transient(const ComponentRegistry& components, const Set& pool) {
    if (transients_revision_ != components.revision()) transients_.clear();
    transients_revision_ = components.revision();
    for (const auto& [hash, transient] : transients_)
      if (hash == info_of(pool).hash()) return transient;
    const std::optional<RegisteredType> type = type_of(components, pool);
    const bool transient = type ? type->transient() : is_reactive(info_of(pool));
    return transients_.emplace_back(info_of(pool).hash(), transient).second;
  }

  Result<void> check_places(World& staged, const Commit& how) {
    taken_.clear();
    Result<void> outcome;
    staged.each_pool([&](const PoolRows& rows) {
      if (outcome) outcome = take_place(rows, how.components);
    });
    return outcome;
  }

  Result<void> take_place(const PoolRows& rows, const ComponentRegistry& components) {
    if (rows.owners.size() + rows.holes.size() > Ids::index_mask)
      return fail(ErrorCode::incompatible, "a pool has more rows and holes than the identifier type can number");
    const auto [binding, id] = place_of(components, rows.pool);
    if (binding == nullptr) return {};
    const std::pair place(rows.pool.resource, id);
    if (std::ranges::find(taken_, place) != taken_.end()) {
      return fail(ErrorCode::conflict, "two types are bound to the name ", quote(rows.pool.instance),
                  ", and a registry has one place for it");
    }
    taken_.push_back(place);
    return {};
  }

  // A group or a reactive storage points to the pools that it watches, and cannot be told to let go of them.
  Result<void> check_can_leave(const ComponentRegistry& leaving) const {
    for (const auto& [id, pool] : reading_.storage()) {
      const std::optional<RegisteredType> type = type_of(leaving, pool);
      const Binding* binding = binding_of(type);
      if (type && !can_drop_pools) {
        return fail(ErrorCode::plugin, "EnTT before 3.14 cannot drop the pool of ", type->id().name(),
                    ", so its plugin has to stay");
      }
      if (!type || (binding != nullptr && !binding->watched(registry_, id))) continue;
      return fail(ErrorCode::plugin, "the pool of ", type->id().name(),
                  binding == nullptr ? " is not bound" : " is watched by a group or by listeners",
                  ", so it cannot be dropped and its plugin has to stay");
    }
    return {};
  }

  // Versions wrap, so the generation alone would let a kept row pass to a later entity.
  static void forget_kept_rows(Registry& registry, Id entity) {
    auto* own = registry.ctx().template find<EnttState>();
    // A load drops all kept rows at once, where this would take entities times pools.
    if (own == nullptr || own->loading) return;
    own->annex.remove_all(Ids::to_entity(entity));
  }

  const EnttState& state() const {
    const auto* found = reading_.ctx().template find<EnttState>();
    return found != nullptr ? *found : no_state_;
  }

  const Set* pool_of(const Binding& binding, entt::id_type id) const {
    const Set* pool = reading_.storage(id);
    return pool != nullptr && info_of(*pool) == binding.info ? pool : nullptr;
  }

  void empty_registry(const EntityTable& next, const Commit& how) {
    // Twice, since a listener may add to a pool that is empty already. Last made first, as EnTT itself does.
    for (int pass = 0; pass < 2; ++pass) {
      emptying_.clear();
      for (auto&& [id, pool] : registry_.storage()) emptying_.emplace_back(id, &pool);
      std::reverse(emptying_.begin(), emptying_.end());
      for (const auto& [id, pool] : emptying_) {
        const bool leaving = how.unloaded != nullptr && type_of(*how.unloaded, *pool);
        if (leaving || how.operation == Operation::load || pool->empty() || !is_transient(how.components, *pool)) {
          pool->clear();
          if (leaving && pass == 1) drop_pool(registry_, id);
          continue;
        }
        owners_before_.resize(pool->size());
        std::copy(pool->begin(), pool->end(), owners_before_.begin());
        for (const Id owner : owners_before_)
          if (owner != entt::tombstone && !next.alive(Ids::to_entity(owner))) pool->remove(owner);
      }
      if (pass == 0) registry_.template storage<Id>().clear();
    }
    if (how.unloaded == nullptr) return;
    each_place(*how.unloaded, [&](RegisteredType, const Binding& binding, std::string_view, entt::id_type id) {
      binding.set_variable(registry_, id, nullptr);
    });
  }

  // What a listener adds to a pool is replaced by the saved row, so pools with listeners go first. A group keeps its
  // order only if the pools that it owns go last.
  enum class Turn : std::uint8_t { early, listened_to, plain, owned, late };

  struct Arriving {
    std::pair<Turn, std::size_t> turn;
    const Binding* binding;
    entt::id_type id;
    PoolRows rows;
  };

  Turn turn_of(const Binding& binding, std::string_view name, bool listened_to) const {
    if (binding.options.fill == FillOrder::early) return Turn::early;
    if (binding.options.fill == FillOrder::late) return Turn::late;
    if (name.empty() && binding.owned(reading_)) return Turn::owned;
    return listened_to ? Turn::listened_to : Turn::plain;
  }

  void fill_registry(World& staged, const Commit& how) {
    arriving_.clear();
    bool listeners = false;
    each_place(
        how.components, [&](RegisteredType type, const Binding& binding, std::string_view name, entt::id_type id) {
          if (how.operation != Operation::merge && !type.transient()) {
            const std::optional<PoolRows> variable = staged.find_pool({type.id(), name, true});
            binding.set_variable(registry_, id, variable && !variable->owners.empty() ? variable->values : nullptr);
          }
          const std::optional<PoolRows> rows = staged.find_pool({type.id(), name});
          if (!rows || reading_.storage(id) != pool_of(binding, id)) return;
          const bool listened_to = binding.has_listeners(registry_, id);
          listeners |= listened_to;
          arriving_.push_back({{turn_of(binding, name, listened_to), arriving_.size()}, &binding, id, *rows});
        });
    std::ranges::sort(arriving_, {}, &Arriving::turn);
    const bool merging = how.operation == Operation::merge;
    BulkVector<Id>& owners = next_.ids;
    owners.clear();
    std::span<const std::uint32_t> indices;
    for (const Arriving& one : arriving_) {
      // Components that go together often have the same owners.
      if (!std::ranges::equal(std::exchange(indices, one.rows.owners), one.rows.owners))
        identify(indices, staged.entities(), how, owners);
      Set& pool = *registry_.storage(one.id);
      if (!pool.empty()) pool.remove(owners.begin(), owners.end());
      const bool in_place = pool.policy() == entt::deletion_policy::in_place;
      if (in_place && !merging) pool.compact();
      const bool with_holes = in_place && !merging && pool.empty() && !one.rows.holes.empty();
      if (with_holes) make_holes(pool, one.rows.owners.size(), one.rows.holes);
      one.binding->fill(registry_, one.id, owners, one.rows.values, with_holes || (in_place && merging));
      // A listener may have destroyed an entity whose rows were still to come.
      for (std::size_t row = 0; listeners && row < owners.size(); ++row)
        if (!reading_.valid(owners[row])) pool.remove(owners[row]);
    }
  }

  static void identify(std::span<const std::uint32_t> indices, const EntityTable& table, const Commit& how,
                       BulkVector<Id>& ids) {
    ids.resize(indices.size());
    if (how.operation == Operation::merge) {
      std::ranges::transform(indices, ids.begin(), [&](std::uint32_t slot) {
        return Ids::join(how.targets[slot].index, how.targets[slot].generation);
      });
      return;
    }
    join_all<Id>(indices, table, ids.data());
  }

  // Makes every place a hole, chained so that the rows fill theirs in order and leave the saved holes as they were.
  // This happens in a bare set, which has no values to make and no listeners to tell.
  void make_holes(Set& pool, std::size_t rows, std::span<const std::uint32_t> holes) {
    const auto places = static_cast<std::uint32_t>(rows + holes.size());
    const auto used = std::ranges::find_if(bare_sets_, [&](const Set& one) { return &info_of(one) == &info_of(pool); });
    Set& bare = used != bare_sets_.end()
                    ? *used
                    : bare_sets_.emplace_back(info_of(pool), entt::deletion_policy::in_place, reading_.get_allocator());
    bare.clear();
    for (std::uint32_t place = 0; place < places; ++place) bare.push(Ids::join(place, 0));
    for (std::size_t i = holes.size(); i-- != 0;) bare.erase(Ids::join(holes[i], 0));
    for (std::uint32_t place = places; place-- != 0;) bare.remove(Ids::join(place, 0));
    pool.swap(bare);
  }

  Registry& registry_;
  const Registry& reading_;
  const EnttState no_state_{};
  EnttRows<Registry> rows_;
  std::uint32_t slots_ = 0;
  std::size_t free_slots_ = 0;
  Staged next_;
  // The rest is kept from call to call, so that a history allocates nothing.
  std::uint64_t transients_revision_ = 0;
  std::vector<std::pair<entt::id_type, bool>> transients_;
  std::vector<std::pair<bool, entt::id_type>> taken_;
  std::vector<std::pair<entt::id_type, Set*>> emptying_;
  std::vector<Arriving> arriving_;
  std::vector<Set> bare_sets_;
  BulkVector<Id> owners_before_;
  std::list<std::string> names_;
};

}  // namespace ecsnap::entt_adapter
