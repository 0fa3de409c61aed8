// What an adapter does unless it knows better.
#include "ecsnap/core/adapter.hpp"

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap {
namespace detail {
namespace {

// A type that is registered and has no formatter is a gap of the registrations, and not of the world.
void add_gap(const PoolView& view, const ComponentRegistry& components, std::vector<Error>& gaps) {
  if (view.kept != nullptr) return;
  if (view.type && (table_of(components).is_transient(*view.type) || !components.id_of(*view.type).empty())) return;
  gaps.emplace_back(ErrorCode::no_formatter,
                    concat("nothing can save ", dropped_name(view), ": ", advice_for(view, components)));
}

}  // namespace

std::string dropped_name(const PoolView& view) {
  const std::string name = view.type ? view.type->name() : std::string(view.name);
  return view.instance.empty() ? name : concat(name, "#", view.instance);
}

std::string advice_for_undescribed(const Component& component) {
  return concat(component.type->id.name(), " is registered as ", quote(component.id.value_or("")),
                " but has no formatter and no description; ECSNAP_FIELDS goes in the type's own namespace, or in the "
                "class after 'friend'");
}

std::string advice_for(const PoolView& view, const ComponentRegistry& components) {
  if (!view.advice.empty()) return std::string(view.advice);
  const Component* known = view.type ? table_of(components).find(*view.type) : nullptr;
  if (known != nullptr && known->stored().id) return advice_for_undescribed(known->stored());
  const std::string name = view.type ? view.type->name() : std::string(view.name);
  return concat("describe and register it with add<", name, ">(id), or call transient(\"", name, "\")");
}

Result<void> WorldAdapter::find_gaps(const ComponentRegistry& components, std::vector<Error>& gaps) {
  for (const auto& pool : state_of(*world_).pools.all()) add_gap(view_of(*pool), components, gaps);
  return {};
}

}  // namespace detail

const PoolChange* InPlace::find(const PoolRef& pool) const noexcept {
  for (const PoolChange& one : pools)
    if (one.pool.type == pool.type && one.pool.instance == pool.instance && one.pool.resource == pool.resource)
      return &one;
  return nullptr;
}

Result<void> Commit::charge(std::uint64_t bytes) const {
  return budget == nullptr ? Result<void>() : budget->charge(detail::Cost::memory_bytes, bytes);
}

void Commit::warn(std::string text) const {
  if (warnings != nullptr) warnings->push_back(std::move(text));
}

AdapterCapabilities IWorldAdapter::capabilities() {
  // An adapter of release 1.0 that wraps a `World` showed it in this way, and was taken to be as good as a `World`.
  const bool wraps_world = native().get<World>() == &annex();
  return {.commits_atomically = wraps_world, .is_own_annex = wraps_world};
}

Result<NextIds> IWorldAdapter::next_ids(std::size_t count, EntityTable& room) {
  ECSNAP_TRY_VALUE(table, entities(room));
  NextIds next{std::vector<Entity>(count), table->slot_count(), table->live().empty()};
  for (std::size_t i = 0; i < count; ++i) next.ids[i] = table->upcoming(i);
  next.slot_count += count - std::min(count, table->free_slots().size());
  return next;
}

Result<void> IWorldAdapter::find_gaps(const ComponentRegistry& components, std::vector<Error>& gaps) {
  std::vector<PoolView> views;
  ECSNAP_TRY(pools(components, views));
  for (const PoolView& view : views) detail::add_gap(view, components, gaps);
  return {};
}

}  // namespace ecsnap
