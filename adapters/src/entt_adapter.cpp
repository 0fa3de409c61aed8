#include <algorithm>
#include <list>

#include "ecsnap/core/errors.hpp"
#include "entt_audit.hpp"
#include "entt_commit.hpp"
#include "entt_rows.hpp"

namespace ecsnap::entt_adapter {
namespace {

PoolView resource_view(TypeId type, std::string_view name, const void* value) {
  static constexpr std::array<std::uint32_t, 1> slot_zero{};
  const auto one_row = [value](std::size_t) { return RowSpan{slot_zero, value, true}; };
  return {.type = type, .size = 1, .rows = one_row, .instance = name, .resource = true};
}

}  // namespace

struct Adapter::Parts {
  Parts(std::unique_ptr<IRegistry> owned, const Derived& whole)
      : registry(std::move(owned)), derived(whole), store(*registry), rows(store), committer(store) {}

  Result<void> add_outside_resources(const ComponentRegistry& components, std::vector<PoolView>& out) {
    texts.clear();
    ECSNAP_TRY(store.check_outside(components));
    for (const EnttState::Outside& one : store.state().outside)
      out.push_back(resource_view(one.type, one.name, one.object));
    return {};
  }

  void add_variable(const Place& place, std::vector<PoolView>& out) const {
    const void* value = store.variable_of(place);
    if (value != nullptr && store.outside_object(place.type.id(), place.name) == nullptr)
      out.push_back(resource_view(place.type.id(), place.name, value));
  }

  /// `SIZE_MAX` if the set lacks it.
  [[nodiscard]] std::size_t place_in(const void* set, Entity entity) const {
    if (!entity || !store.ids.fits(entity) || entity.generation == IdLayout::buried) return SIZE_MAX;
    return store.registry.place_of(set, store.ids.from_entity(entity));
  }

  PoolView unbound_view(const ComponentRegistry& components, const Entry& pool, std::size_t size) {
    std::string& name = texts.emplace_back(TypeId::normalised_name(pool.type_name));
    const std::optional<RegisteredType> type = components.find_type_named(name);
    if (pool.id != pool.type) {
      name += " (a named pool that is not bound)";
    } else if (type && store.binding_of(type) == nullptr) {
      name += " (registered, but not bound)";
    }
    return {.type = std::nullopt,
            .size = size,
            .rows = [this, set = pool.object](std::size_t first) { return rows.owners_only(set, first); },
            .name = name,
            .advice = texts.emplace_back(store.advice_for(components, pool))};
  }

  std::unique_ptr<IRegistry> registry;
  Derived derived;
  Store store;
  Rows rows;
  Committer committer;
  std::list<std::string> texts;  ///< Those that views point to.
};

Adapter::Adapter(IRegistry* registry, const Derived& derived) {
  std::unique_ptr<IRegistry> owned(registry);
  parts_ = std::make_unique<Parts>(std::move(owned), derived);
}
Adapter::Adapter(Adapter&& other) noexcept = default;
Adapter::~Adapter() = default;

Result<const EntityTable*> Adapter::entities(EntityTable& room) {
  ECSNAP_TRY(read_entities(parts_->store, room));
  parts_->rows.begin(room);
  return &room;
}

Result<void> Adapter::pools(const ComponentRegistry& components, std::vector<PoolView>& out) {
  Store& store = parts_->store;
  Rows& rows = parts_->rows;
  rows.forget_views();
  ECSNAP_TRY(parts_->add_outside_resources(components, out));
  store.each_place(components, [&](const Place& place) {
    parts_->add_variable(place, out);
    const void* set = store.set_of(place);
    if (set != nullptr && store.takes_rows(place) && !rows.has_view(set)) out.push_back(rows.view(place, set));
  });
  for (std::size_t number = 0; number < store.registry.pool_count(); ++number) {
    const Entry pool = store.registry.pool_at(number);
    if (store.registry.owners(pool.object).size == 0 || rows.has_view(pool.object) ||
        store.is_transient(components, pool))
      continue;
    if (const std::size_t size = rows.count_rows(pool.object); size != 0)
      out.push_back(parts_->unbound_view(components, pool, size));
  }
  return {};
}

Result<void> Adapter::pools_by_entity(const ComponentRegistry& components, std::vector<PoolView>& out) {
  Parts& parts = *parts_;
  Store& store = parts.store;
  ECSNAP_TRY(parts.add_outside_resources(components, out));
  std::vector<const void*> viewed;
  store.each_place(components, [&](const Place& place) {
    parts.add_variable(place, out);
    const void* set = store.set_of(place);
    if (set == nullptr || !store.takes_rows(place) || std::ranges::count(viewed, set) != 0) return;
    viewed.push_back(set);
    const auto find = [&parts, set, place](Entity entity) -> std::optional<FoundRow> {
      const std::size_t position = parts.place_in(set, entity);
      if (position == SIZE_MAX) return std::nullopt;
      return FoundRow{position, values_at(place.binding->ops, place.type.id(), set, position).first};
    };
    out.push_back({.type = place.type.id(), .instance = place.name, .find = find});
  });
  for (std::size_t number = 0; number < store.registry.pool_count(); ++number) {
    const Entry pool = store.registry.pool_at(number);
    if (store.registry.owners(pool.object).size == 0 || std::ranges::count(viewed, pool.object) != 0 ||
        store.is_transient(components, pool))
      continue;
    out.emplace_back(parts.unbound_view(components, pool, 0)).find = [&parts, set = pool.object](Entity entity) {
      const std::size_t position = parts.place_in(set, entity);
      return position == SIZE_MAX ? std::nullopt : std::optional(FoundRow{position});
    };
  }
  return {};
}

Entity Adapter::resolve(Entity reference) {
  const Store& store = parts_->store;
  if (!reference || reference.index >= store.ids.index_mask) return {};
  const Entity found{reference.index, store.registry.version_of(reference.index)};
  const bool is_meant = reference == found || reference.generation == Entity::any_generation;
  const bool alive = found.generation != store.ids.version_mask && store.registry.alive(store.ids.from_entity(found));
  return is_meant && alive ? found : Entity{};
}

// The list may grow as long as the pool, so that reading the whole pool again is paid for by the changes.
PoolNews Adapter::news_of(const ComponentRegistry& components, TypeId type, std::vector<Entity>& changed) {
  const Store& store = parts_->store;
  EnttState& state = store.registry.make_state();
  const std::optional<Place> place = store.place_of(components, {type});
  if (!place || !store.takes_rows(*place)) return PoolNews::unknown;
  void* const set = place->binding->ops.assure(store.registry.registry, place->id);
  const Signals signals = place->binding->ops.signals_of(set);
  if (signals.ops == nullptr) return PoolNews::unknown;
  const bool whole = listen_for_news(signals) && state.news.size() < state.most_news;
  if (whole) changed.insert(changed.end(), state.news.begin(), state.news.end());
  state.news.clear();
  state.most_news = 64 + store.registry.owners(set).size;
  return whole ? PoolNews::listed : PoolNews::any;
}

void* Adapter::find(const ComponentRegistry& components, const PoolRef& key, Entity entity) {
  const Store& store = parts_->store;
  if (void* object = key.resource ? store.outside_object(key.type, key.instance) : nullptr) return object;
  const std::optional<Place> place = store.place_of(components, key);
  if (!place) return nullptr;
  if (key.resource) return store.variable_of(*place);
  const void* set = store.set_of(*place);
  const std::size_t position = set == nullptr ? SIZE_MAX : parts_->place_in(set, entity);
  return position == SIZE_MAX ? nullptr
                              : const_cast<void*>(values_at(place->binding->ops, key.type, set, position).first);
}

bool Adapter::holds(const ComponentRegistry& components, const PoolRef& key) {
  const Store& store = parts_->store;
  if (key.resource && store.outside_object(key.type, key.instance) != nullptr) return true;
  const std::optional<Place> place = store.place_of(components, key);
  return place && (key.resource ? place->binding->ops.group == nullptr : store.takes_rows(*place));
}

// One row can ask for a page of the sparse array. Holes are made through ids of their own, which have pages too.
std::uint64_t Adapter::memory_for(const PoolSize& size) const {
  const RegistryFacts& facts = parts_->registry->facts;
  const std::uint64_t table = std::max(size.places, size.slot_count) / facts.sparse_page + 1;
  const std::uint64_t sparse =
      table * sizeof(void*) + std::min(size.places, table) * facts.sparse_page * facts.ids.size;
  return sparse + 2 * size.places * facts.ids.size + (size.places + facts.packed_page) * size.value_size;
}

Result<void> Adapter::prepare(World& staged, const Commit& how) { return parts_->committer.prepare(staged, how); }

Result<void> Adapter::commit(World& staged, const Commit& how) {
  parts_->committer.commit(staged, how);
  return {};
}

World& Adapter::annex() { return const_cast<World&>(parts_->store.state().annex); }
Context Adapter::native() { return parts_->registry->native(); }

Result<NextIds> Adapter::next_ids(std::size_t count, EntityTable& /*room*/) {
  return next_ids_of(parts_->store, count);
}

Result<void> Adapter::find_gaps(const ComponentRegistry& components, std::vector<Error>& gaps) {
  find_registry_gaps(parts_->store, parts_->derived, components, gaps);
  return {};
}

AdapterCapabilities Adapter::capabilities() {
  return {.applies_in_place = true, .finds_by_entity = true, .merges_edits = true};
}
void Adapter::use_threads(const Threads& threads) noexcept { parts_->store.threads = threads; }

}  // namespace ecsnap::entt_adapter
