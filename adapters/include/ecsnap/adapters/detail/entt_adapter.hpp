#pragma once

#include <deque>

#include "ecsnap/adapters/detail/entt_binding.hpp"

namespace ecsnap::detail {

template <class Registry>
class EnttAdapter final : public IWorldAdapter {
  using Id = typename Registry::entity_type;
  using Ids = EnttEntityTraits<Id>;
  using Set = typename Registry::common_type;
  using Binding = EnttBinding<Registry>;
  using Staged = StagedEntities<Id, typename Registry::allocator_type>;

 public:
  /// Only `prepare` and `commit` change it, and ecsnap calls neither on a registry that it was given as const.
  explicit EnttAdapter(const Registry& registry) : registry_(const_cast<Registry&>(registry)), reading_(registry) {}

  template <class T>
  static void bind(Component& component, EnttOptions options = {}) {
    static_assert(HasEntityTraits<Id>, "ecsnap: specialise EntityTraits for the identifier, from EnttEntityTraits");
    // A pool that a plugin makes has its virtual functions there, and nothing says when the last such pool has gone.
    alignas(ModulePin) static std::byte for_good[sizeof(ModulePin)];
    [[maybe_unused]] static const ModulePin* const pin = ::new (for_good) ModulePin(this_module());
    if (const Binding* earlier = binding_of(component)) {
      options.names.insert(options.names.end(), earlier->options.names.begin(), earlier->options.names.end());
      options.early |= earlier->options.early;
      options.late |= earlier->options.late;
    }
    std::shared_ptr<const Binding> binding = std::make_shared<TypedEnttBinding<Registry, T>>(std::move(options));
    component.bindings.insert(component.bindings.begin(), {TypeId::of<Registry>(), std::move(binding)});
  }

  Result<const EntityTable*> entities() override {
    ECSNAP_TRY(read_entities(*reading_.template storage<Id>(), state(), table_));
    tags_.clear();
    checked_ = checked_before_ = {};
    return &table_;
  }

  Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) override {
    std::set<const Set*> bound;
    for (const auto& component : table_of(components).all()) {
      const Binding* binding = binding_of(*component);
      for (std::size_t i = 0; binding != nullptr && i < binding->places.size(); ++i) {
        const auto& [name, id] = binding->places[i];
        if (const void* value = binding->variable(reading_, id)) {
          const auto one_row = [value](std::size_t) { return RowSpan{slot_zero, value, true}; };
          out.push_back({.type = component->type->id, .size = 1, .rows = one_row, .instance = name, .resource = true});
        }
        const Set* pool = pool_of(*binding, id);
        if (pool != nullptr && bound.insert(pool).second) out.push_back(view(*component, *binding, *pool, name));
      }
    }
    for (const auto& [id, pool] : reading_.storage()) {
      const auto rows = bound.contains(&pool)
                            ? 0
                            : std::count_if(pool.begin(), pool.end(), [](Id one) { return one != entt::tombstone; });
      if (rows == 0 || is_transient(components, pool)) continue;
      const bool registered = component_named(components, pool) != nullptr;
      names_.push_back(normalised_name(pool.info().name()) + (id != pool.info().hash()
                                                                  ? " (a named pool that is not bound)"
                                                              : registered ? " (registered, but not bound)"
                                                                           : ""));
      out.push_back({.type = std::nullopt,
                     .size = static_cast<std::size_t>(rows),
                     .rows = [this, set = &pool](std::size_t first) { return owners_only(*set, first); },
                     .name = names_.back()});
    }
    return {};
  }

  void* find(const ComponentRegistry& components, const PoolKey& key, Entity entity) override {
    const auto [binding, id] = place_of(components, key);
    if (binding == nullptr) return nullptr;
    if (key.resource) return const_cast<void*>(binding->variable(reading_, id));
    const Set* pool = pool_of(*binding, id);
    const Id owner = Ids::from_entity(entity).value_or(Id{entt::null});
    if (pool == nullptr || owner == entt::null || owner == entt::tombstone || !pool->contains(owner)) return nullptr;
    return const_cast<void*>(binding->page(*pool, pool->index(owner)).first);
  }

  bool holds(const ComponentRegistry& components, const PoolKey& key) override {
    const auto [binding, id] = place_of(components, key);
    // A release build of EnTT would cast a pool of another type without a word.
    return binding != nullptr && (key.resource || reading_.storage(id) == pool_of(*binding, id));
  }

  // One row can ask for a page of the sparse array. Holes are made through ids of their own, which have pages too.
  std::uint64_t memory_for(std::uint64_t places, std::uint64_t value_size, std::uint64_t slots) const override {
    constexpr std::uint64_t page = entt::entt_traits<Id>::page_size;
    const std::uint64_t table = std::max(places, slots) / page + 1;
    const std::uint64_t sparse = table * sizeof(void*) + std::min(places, table) * page * sizeof(Id);
    return sparse + 2 * places * sizeof(Id) + (places + ENTT_PACKED_PAGE) * value_size;
  }

  Result<void> prepare(World& staged, const Commit& how) override {
    ECSNAP_TRY(check_places(staged, how));
    if (how.unloaded != nullptr) ECSNAP_TRY(check_can_leave(*how.unloaded));
    registry_.ctx().template emplace<EnttState>();
    if (how.operation != Operation::merge) return next_.emplace(reading_.get_allocator()).build(staged.entities());
    const std::size_t fresh = staged.size() - std::min(staged.size(), table_.free().size());
    return Ids::check_slots(std::uint64_t{table_.slots()} + fresh + how.retired);
  }

  Result<void> commit(World& staged, const Commit& how) override {
    if (how.operation == Operation::merge) {
      // Only now, since hooks may have changed the registry.
      ECSNAP_TRY(entities());
      for (std::size_t i = 0; i < staged.size(); ++i) table_.create();
      table_.add_retired(how.retired);
      ECSNAP_TRY(next_.emplace(reading_.get_allocator()).build(table_));
    }
    auto& own = registry_.ctx().template emplace<EnttState>();
    own.loading = true;
    const Rollback done([&] { own.loading = false; });
    if (how.operation != Operation::merge) empty_registry(staged.entities(), how);

    auto& storage = registry_.template storage<Id>();
    const std::size_t known = how.operation == Operation::merge ? storage.free_list() : 0;
    static_cast<decltype(next_->storage)&>(storage).swap(next_->storage);
    own.first_fresh = next_->first_fresh;
    own.retired.swap(next_->retired);
    next_.reset();
    if constexpr (requires { storage.on_construct(); }) {
      // Making the new entities dead and then alive again, in order, signals each of them once.
      const std::size_t live = storage.free_list();
      if (!storage.on_construct().empty()) storage.free_list(known);
      while (storage.free_list() < live) storage.generate();
      if (!staged.unknown_pools().empty()) storage.on_destroy().template connect<&forget_kept_rows>();
    }
    fill_registry(staged, how);
    return {};
  }

  World& annex() override { return const_cast<World&>(state().annex); }
  Context native() override { return &registry_; }

 private:
  static constexpr std::array<std::uint32_t, 1> slot_zero{};

  static const Binding* binding_of(const Component& component) {
    for (const Component::Binding& one : component.bindings)
      if (one.store == TypeId::of<Registry>()) return static_cast<const Binding*>(one.data.get());
    return component.built_in ? built_in_binding<SceneParent, SceneName, SceneTags, SceneInactive>(component.type->id)
                              : nullptr;
  }
  template <class T, class... Rest>
  static const Binding* built_in_binding(TypeId type) {
    static const TypedEnttBinding<Registry, T> binding;
    if constexpr (sizeof...(Rest) != 0) {
      if (type != TypeId::of<T>()) return built_in_binding<Rest...>(type);
    }
    return &binding;
  }

  static std::pair<const Binding*, entt::id_type> place_of(const ComponentRegistry& components, const PoolKey& key) {
    const Component* component = table_of(components).find(key.type);
    const Binding* binding = component == nullptr ? nullptr : binding_of(*component);
    const auto id = binding == nullptr ? std::nullopt : binding->id_of(key.instance);
    return {id ? binding : nullptr, id.value_or(0)};
  }

  // A transient type needs no binding, so it is known only by its name.
  static const Component* component_named(const ComponentRegistry& components, const Set& pool) {
    const std::string name = normalised_name(pool.info().name());
    for (const auto& component : table_of(components).all())
      if (component->type->id.name() == name) return component.get();
    return nullptr;
  }
  static bool is_transient(const ComponentRegistry& components, const Set& pool) {
    const Component* component = component_named(components, pool);
    return component != nullptr ? component->transient : pool.info() == entt::type_id<entt::reactive>();
  }

  static Result<void> check_places(World& staged, const Commit& how) {
    std::set<std::pair<bool, entt::id_type>> taken;
    for (const auto& pool : state_of(staged).pools.all()) {
      if (pool->size() + pool->holes.size() > Ids::index_mask) {
        return fail(ErrorCode::incompatible, "a pool has more rows and holes than the identifier type can number");
      }
      const auto [binding, id] = place_of(how.components, {pool->id(), pool->instance()});
      if (binding != nullptr && !taken.emplace(pool->resource(), id).second) {
        return fail(ErrorCode::conflict, "two types are bound to the name ", quote(pool->instance()),
                    ", and a registry has one place for it");
      }
    }
    return {};
  }

  // A group or a reactive storage points to the pools that it watches, and cannot be told to let go of them.
  Result<void> check_can_leave(const ComponentRegistry& leaving) const {
    for (const auto& [id, pool] : reading_.storage()) {
      const Component* component = component_named(leaving, pool);
      const Binding* binding = component == nullptr ? nullptr : binding_of(*component);
      if (component == nullptr || (binding != nullptr && !binding->watched(registry_, id))) continue;
      return fail(ErrorCode::plugin, "the pool of ", component->type->id.name(),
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
    for (const auto& pool : state_of(own->annex).pools.all())
      if (!pool->resource()) pool->erase(Ids::to_entity(entity).index);
  }

  const EnttState& state() const {
    const auto* found = reading_.ctx().template find<EnttState>();
    return found != nullptr ? *found : no_state_;
  }

  const Set* pool_of(const Binding& binding, entt::id_type id) const {
    const Set* pool = reading_.storage(id);
    return pool != nullptr && pool->info() == binding.info ? pool : nullptr;
  }

  // A live slot's version plus one, or 0 where that does not fit or the slot is dead. A table of these bytes stays in
  // the cache, where one of generations does not.
  static std::uint8_t tag_of(std::uint32_t version) noexcept {
    return static_cast<std::uint8_t>(version < 255 ? version + 1 : 0);
  }

  void make_tags() {
    tags_.resize(table_.slots());
    std::transform(table_.generations().begin(), table_.generations().end(), tags_.begin(),
                   [](std::uint32_t version) { return tag_of(version); });
    for (std::uint32_t slot = 0; table_.live().size() != table_.slots() && slot < table_.slots(); ++slot)
      if (!table_.occupied(slot)) tags_[slot] = 0;
  }

  // Components that go together tend to have the same owners in the same order, and then a comparison checks them.
  RowSpan span_at(const Set& pool, std::size_t position, std::size_t count, const void* values) {
    const std::span<const Id> ids(pool.data() + position, count);
    for (std::size_t next = position + count; next < std::min(position + 2 * count, pool.size()); next += 16)
      prefetch(pool.data() + next);
    const auto same_in = [&](const Set& other, std::size_t good) {
      return position + count <= good && std::memcmp(ids.data(), other.data() + position, ids.size_bytes()) == 0;
    };
    if (same_in(*reading_.template storage<Id>(), table_.live().size()))
      return {table_.live().subspan(position, count), values, true, true};
    if (checked_.pool != &pool) checked_before_ = std::exchange(checked_, {&pool, 0});
    const bool known = checked_before_.pool != nullptr && same_in(*checked_before_.pool, checked_before_.positions);
    const RowSpan span = span_of(ids, values, known);
    if (span.owners_checked && position == checked_.positions) checked_.positions += count;
    return span;
  }

  // A row under an old version of its entity gets no slot at all, which fails the save.
  RowSpan span_of(std::span<const Id> ids, const void* values, bool known = false) {
    if (tags_.empty()) make_tags();
    owners_.resize(ids.size());
    found_tags_.resize(ids.size());
    std::uint32_t* const slots = owners_.data();
    std::uint8_t* const found = found_tags_.data();
    const std::uint32_t count = table_.slots();
    std::uint32_t doubt = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      slots[i] = static_cast<std::uint32_t>(entt::to_entity(ids[i]));
      doubt |= slots[i] >= count ? 1U : 0U;
    }
    if (doubt != 0 || known) return {owners_, values, false, known};
    // The look-ups have a loop of their own, so that many cache misses overlap and the other loops are vectorised.
    gather(tags_, owners_, found);
    for (std::size_t i = 0; i < ids.size(); ++i) doubt |= found[i] ^ (entt::to_version(ids[i]) + 1U);
    for (std::size_t i = 0; doubt != 0 && i < ids.size(); ++i)
      if (table_.at(slots[i]).generation != entt::to_version(ids[i])) slots[i] = Entity::null_index;
    return {owners_, values, false, doubt == 0};
  }

  RowSpan owners_only(const Set& pool, std::size_t first) {
    std::vector<Id> ids;
    std::copy_if(pool.rbegin(), pool.rend(), std::back_inserter(ids), [](Id one) { return one != entt::tombstone; });
    return span_of(std::span(ids).subspan(first), nullptr);
  }

  PoolView view(const Component& component, const Binding& binding, const Set& pool, std::string_view name) {
    std::vector<std::uint32_t>& holes = holes_.emplace_back();
    if (pool.policy() == entt::deletion_policy::in_place) {
      for (std::size_t at = pool.free_list(); at < pool.size(); at = entt::to_entity(pool.data()[at]))
        holes.push_back(static_cast<std::uint32_t>(at));
    }
    std::vector<std::uint32_t> rows_before = holes;  // Each hole, in the order of their places.
    std::sort(rows_before.begin(), rows_before.end());
    for (std::uint32_t i = 0; i < rows_before.size(); ++i) rows_before[i] -= i;
    const std::size_t size = pool.size() - holes.size();
    const auto rows = [this, &binding, &pool, size, rows_before = std::move(rows_before)](std::size_t first) {
      const auto next_hole = std::upper_bound(rows_before.begin(), rows_before.end(), first);
      const std::size_t position = first + static_cast<std::size_t>(next_hole - rows_before.begin());
      const auto [values, count] = binding.page(pool, position);
      const std::size_t end = next_hole == rows_before.end() ? size : *next_hole;
      return span_at(pool, position, std::min(count, end - first), values);
    };
    return {.type = component.type->id, .size = size, .rows = rows, .instance = name, .holes = holes};
  }

  void empty_registry(const EntityTable& next, const Commit& how) {
    // Twice, since a listener may add to a pool that is empty already. Last made first, as EnTT itself does.
    for (int pass = 0; pass < 2; ++pass) {
      std::vector<std::pair<entt::id_type, Set*>> all;
      for (auto&& [id, pool] : registry_.storage()) all.emplace_back(id, &pool);
      std::reverse(all.begin(), all.end());
      for (const auto& [id, pool] : all) {
        const bool leaving = how.unloaded != nullptr && component_named(*how.unloaded, *pool) != nullptr;
        if (leaving || how.operation == Operation::load || pool->empty() || !is_transient(how.components, *pool)) {
          pool->clear();
          if (leaving && pass == 1) registry_.reset(id);
          continue;
        }
        for (const Id owner : std::vector<Id>(pool->begin(), pool->end()))
          if (owner != entt::tombstone && !next.alive(Ids::to_entity(owner))) pool->remove(owner);
      }
      if (pass == 0) registry_.template storage<Id>().clear();
    }
    for (const auto& component : how.unloaded != nullptr ? table_of(*how.unloaded).all() : no_components_) {
      if (const Binding* binding = binding_of(*component))
        for (const auto& place : binding->places) binding->set_variable(registry_, place.second, nullptr);
    }
  }

  struct Arriving {
    int turn;
    const Binding* binding;
    entt::id_type id;
    const Pool* pool;
  };

  void fill_registry(World& staged, const Commit& how) {
    const PoolSet& staged_pools = state_of(staged).pools;
    std::vector<Arriving> arriving;
    bool listeners = false;
    for (const auto& component : table_of(how.components).all()) {
      const Binding* binding = binding_of(*component);
      for (std::size_t i = 0; binding != nullptr && i < binding->places.size(); ++i) {
        const auto& [name, id] = binding->places[i];
        if (how.operation != Operation::merge && !component->transient) {
          const Pool* variable = staged_pools.find(component->type->id, name, true);
          binding->set_variable(registry_, id, variable == nullptr ? nullptr : variable->find(0));
        }
        const Pool* pool = staged_pools.find(component->type->id, name, false);
        if (pool == nullptr || reading_.storage(id) != pool_of(*binding, id)) continue;
        // What a listener adds to a pool is replaced by the saved row, so pools with listeners go first. A group keeps
        // its order only if the pools that it owns go last.
        const bool listened_to = binding->has_listeners(registry_, id);
        const int usual = name.empty() && binding->owned(reading_) ? 3 : listened_to ? 1 : 2;
        const int turn = binding->options.early ? 0 : binding->options.late ? 4 : usual;
        listeners |= listened_to;
        arriving.push_back({turn, binding, id, pool});
      }
    }
    std::stable_sort(arriving.begin(), arriving.end(),
                     [](const Arriving& a, const Arriving& b) { return a.turn < b.turn; });
    const bool merging = how.operation == Operation::merge;
    Buffer<Id> owners;
    std::span<const std::uint32_t> slots;
    for (const Arriving& one : arriving) {
      // Components that go together often have the same owners.
      if (!std::ranges::equal(std::exchange(slots, one.pool->owners()), one.pool->owners()))
        identify(slots, staged.entities(), how, owners);
      Set& pool = *registry_.storage(one.id);
      if (!pool.empty()) pool.remove(owners.begin(), owners.end());
      const bool in_place = pool.policy() == entt::deletion_policy::in_place;
      if (in_place && !merging) pool.compact();
      const bool with_holes = in_place && !merging && pool.empty() && !one.pool->holes.empty();
      if (with_holes) make_holes(pool, one.pool->size(), one.pool->holes);
      one.binding->fill(registry_, one.id, owners, one.pool->at(0), with_holes || (in_place && merging));
      // A listener may have destroyed an entity whose rows were still to come.
      for (std::size_t row = 0; listeners && row < owners.size(); ++row)
        if (!reading_.valid(owners[row])) pool.remove(owners[row]);
    }
  }

  static void identify(std::span<const std::uint32_t> slots, const EntityTable& table, const Commit& how,
                       Buffer<Id>& ids) {
    ids.resize(slots.size());
    if (how.operation == Operation::merge) {
      std::ranges::transform(slots, ids.begin(), [&](std::uint32_t slot) {
        return Ids::join(how.targets[slot].index, how.targets[slot].generation);
      });
      return;
    }
    join_all<Id>(slots, table, ids.data());
  }

  // Makes every place a hole, chained so that the rows fill theirs in order and leave the saved holes as they were.
  // This happens in a bare set, which has no values to make and no listeners to tell.
  void make_holes(Set& pool, std::size_t rows, std::span<const std::uint32_t> holes) const {
    const auto places = static_cast<std::uint32_t>(rows + holes.size());
    Set bare(pool.info(), entt::deletion_policy::in_place, reading_.get_allocator());
    for (std::uint32_t place = 0; place < places; ++place) bare.push(Ids::join(place, 0));
    for (std::size_t i = holes.size(); i-- != 0;) bare.erase(Ids::join(holes[i], 0));
    for (std::uint32_t place = places; place-- != 0;) bare.remove(Ids::join(place, 0));
    pool.swap(bare);
  }

  /// A pool whose owners are known to be alive, up to a position.
  struct Checked {
    const Set* pool = nullptr;
    std::size_t positions = 0;
  };

  Registry& registry_;
  const Registry& reading_;
  const EnttState no_state_{};
  const std::vector<std::unique_ptr<Component>> no_components_;
  EntityTable table_;
  std::optional<Staged> next_;
  Checked checked_;
  Checked checked_before_;
  Buffer<std::uint8_t> tags_;
  Buffer<std::uint8_t> found_tags_;
  Buffer<std::uint32_t> owners_;
  std::deque<std::vector<std::uint32_t>> holes_;
  std::deque<std::string> names_;
};

}  // namespace ecsnap::detail
