#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ecsnap/core/detail/access.hpp"
#include "ecsnap/core/detail/world_state.hpp"
#include "ecsnap/core/entity_handle.hpp"
#include "ecsnap/core/pool_rows.hpp"

namespace ecsnap {

/// A small sparse-set store of entities, components and resources. Order is state: entities and each pool's rows keep
/// the order in which they were added, and removing one moves the last into its place.
///
/// A type has a default pool, and any number of others named by `instance`. Pointers to values last until their pool
/// gains or loses a row, or the world is loaded. It owns its values, but for bound resources. Const calls are safe from
/// many threads. Running out of memory throws, and so does a removal if the assignment of the last row throws.
class World {
  // In `each<T, Visit>(visit)` the second type is that of the function, and not of a component.
  template <class First, class Second, class Visit>
  static constexpr bool names_visit =
      std::conjunction_v<std::is_convertible<Visit, Second>, std::is_invocable<Second&, Entity, First&>>;

 public:
  /// Makes an entity with no components. Gives null when all 2^32 - 1 slots are taken.
  Entity create() { return state_.entities.create(); }
  /// Removes the entity and its components. Gives false if it was not alive.
  bool destroy(Entity entity);
  /// Says whether the handle is that of an entity that exists.
  [[nodiscard]] bool alive(Entity entity) const noexcept { return state_.entities.alive(entity); }
  /// Gives the number of live entities.
  [[nodiscard]] std::size_t size() const noexcept { return state_.entities.live().size(); }
  /// Makes the world as new: the next entity is the first again, and no resource is bound.
  void clear() noexcept { state_ = {}; }
  /// Gives the table of slots, with their order and the next ids.
  [[nodiscard]] const EntityTable& entities() const noexcept { return state_.entities; }

  /// Adds or replaces a component. Gives null, and adds nothing, if the entity is not alive.
  template <class T>
  T* add(Entity entity, T value = T(), std::string_view instance = {}) {
    return static_cast<T*>(put(entity, detail::value_type<T>(), instance, std::addressof(value)));
  }
  /// Removes a component. Gives false if there was none.
  template <class T>
  bool remove(Entity entity, std::string_view instance = {}) noexcept(std::is_nothrow_move_assignable_v<T> ||
                                                                      !std::is_move_assignable_v<T>) {
    return remove(entity, TypeId::of<T>(), instance);
  }
  /// Removes every component of an entity, those of unknown pools too. Gives false if it was not alive.
  bool remove_all(Entity entity);
  /// Gives a component, or null if the entity has none.
  template <class T>
  [[nodiscard]] T* get(Entity entity, std::string_view instance = {}) noexcept {
    const detail::Pool* pool = find<T>(instance);
    return pool != nullptr && alive(entity) ? static_cast<T*>(pool->find(entity.index)) : nullptr;
  }
  template <class T>
  [[nodiscard]] const T* get(Entity entity, std::string_view instance = {}) const noexcept {
    return const_cast<World*>(this)->get<T>(entity, instance);
  }
  /// Says whether the entity has the component.
  template <class T>
  [[nodiscard]] bool has(Entity entity, std::string_view instance = {}) const noexcept {
    return get<T>(entity, instance) != nullptr;
  }
  /// Gives the number of rows in a pool.
  template <class T>
  [[nodiscard]] std::size_t count(std::string_view instance = {}) const noexcept {
    const detail::Pool* pool = find<T>(instance);
    return pool == nullptr ? 0 : pool->size();
  }

  /// Do the same for a handle that `EntityTraits` knows, as a migration finds it in a component.
  template <EntityHandle Handle>
  bool destroy(const Handle& entity) {
    return destroy(ecsnap::as_entity(entity));
  }
  template <EntityHandle Handle>
  [[nodiscard]] bool alive(const Handle& entity) const {
    return alive(ecsnap::as_entity(entity));
  }
  template <class T, EntityHandle Handle>
  T* add(const Handle& entity, T value = T(), std::string_view instance = {}) {
    return static_cast<T*>(put(ecsnap::as_entity(entity), detail::value_type<T>(), instance, std::addressof(value)));
  }
  template <class T, EntityHandle Handle>
  bool remove(const Handle& entity, std::string_view instance = {}) {
    return remove<T>(ecsnap::as_entity(entity), instance);
  }
  template <EntityHandle Handle>
  bool remove_all(const Handle& entity) {
    return remove_all(ecsnap::as_entity(entity));
  }
  template <class T, EntityHandle Handle>
  [[nodiscard]] T* get(const Handle& entity, std::string_view instance = {}) {
    return get<T>(ecsnap::as_entity(entity), instance);
  }
  template <class T, EntityHandle Handle>
  [[nodiscard]] const T* get(const Handle& entity, std::string_view instance = {}) const {
    return get<T>(ecsnap::as_entity(entity), instance);
  }
  template <class T, EntityHandle Handle>
  [[nodiscard]] bool has(const Handle& entity, std::string_view instance = {}) const {
    return has<T>(ecsnap::as_entity(entity), instance);
  }

  /// Adds or replaces a default component of a type that a `TypeRegistry` built. Gives null for any other type, and
  /// if the entity is not alive.
  void* add(Entity entity, const TypeInfo& type, std::string_view instance = {});
  /// Give and remove a component as above, for code that does not know its C++ type.
  [[nodiscard]] void* get(Entity entity, TypeId type, std::string_view instance = {}) noexcept;
  bool remove(Entity entity, TypeId type, std::string_view instance = {});

  /// Calls `visit(Entity, T&)` for each row, in order. It may create entities and add components, which are not
  /// visited, and may remove the row or destroy the entity that it was given.
  template <class T, class Visit>
  void each(Visit&& visit, std::string_view instance = {}) {
    const detail::Pool* pool = find<T>(instance);
    if (pool == nullptr) return;
    walk([&] { return pool->owners(); },
         [&](Entity entity, std::size_t row) { visit(entity, static_cast<T*>(pool->at(0))[row]); });
  }
  template <class T, class Visit>
  void each(Visit&& visit, std::string_view instance = {}) const {
    const_cast<World*>(this)->each<const T>(visit, instance);
  }
  /// Calls `visit(Entity, First&, Second&, Rest&...)` for each entity that has all of those, in the order that the rows
  /// of `First` have when the call begins. `instances` names a pool for each type. `visit` has the same freedoms: an
  /// entity that comes to have all the components is not visited, and nor is one that has lost any before its turn.
  template <class First, class Second, class... Rest, class Visit>
  requires(!names_visit<First, Second, Visit>)  //
      void each(Visit&& visit, const std::array<std::string_view, 2 + sizeof...(Rest)>& instances = {}) {
    join<First, Second, Rest...>(visit, instances, std::index_sequence_for<First, Second, Rest...>());
  }
  template <class First, class Second, class... Rest, class Visit>
  requires(!names_visit<First, Second, Visit>)  //
      void each(Visit&& visit, const std::array<std::string_view, 2 + sizeof...(Rest)>& instances = {}) const {
    join<const First, const Second, const Rest...>(visit, instances, std::index_sequence_for<First, Second, Rest...>());
  }
  /// Calls `visit(Entity)` for each live entity, in order, with the same freedoms as in `each`.
  template <class Visit>
  void each_entity(Visit&& visit) const {
    walk([&] { return state_.entities.live(); }, [&](Entity entity, std::size_t) { visit(entity); });
  }

  /// Calls `visit(const PoolRows&)` for each pool and resource that has rows or holes, in the order in which they were
  /// made, which after a load is the file's. `visit` may change the values or move from them. Unknown pools are left
  /// out.
  template <class Visit>
  void each_pool(Visit&& visit) {
    for (std::size_t i = 0; i < state_.pools.all().size(); ++i)
      if (const std::optional<PoolRows> rows = rows_of(state_.pools.all()[i].get())) visit(*rows);
  }
  /// Gives one of those pools. Empty if it has neither rows nor holes.
  [[nodiscard]] std::optional<PoolRows> find_pool(const PoolRef& pool) noexcept;

  /// Adds or replaces the one `T` that belongs to the world.
  template <class T>
  T& set_resource(T value) {
    return *static_cast<T*>(state_.pools.assure(detail::value_type<T>(), {}, true).put(0, std::addressof(value)));
  }
  /// Makes the caller's object the resource: a save reads it, and a load assigns to it at commit. It must outlive the
  /// world, or be removed first.
  template <class T>
  void bind_resource(T& object) {
    state_.pools.assure(detail::value_type<T>(), {}, true).borrow(std::addressof(object));
  }
  /// Gives a resource, or null if the world has none.
  template <class T>
  [[nodiscard]] T* resource() noexcept {
    const detail::Pool* pool = state_.pools.find(TypeId::of<T>(), {}, true);
    return pool == nullptr ? nullptr : static_cast<T*>(pool->find(0));
  }
  template <class T>
  [[nodiscard]] const T* resource() const noexcept {
    return const_cast<World*>(this)->resource<T>();
  }
  /// Removes a resource, or lets go of a bound one. Gives false if there was none.
  template <class T>
  bool remove_resource() noexcept {
    detail::Pool* pool = state_.pools.find(TypeId::of<T>(), {}, true);
    return pool != nullptr && pool->erase(0);
  }

  /// Lists the pools that a load kept because nothing registers their ids, or a class that each of their rows points
  /// to. Their rows follow their entities, and the next save writes them.
  [[nodiscard]] std::vector<PoolInfo> unknown_pools() const;
  /// Gives `visit` each row of an unknown pool, in order, by field name; the entity is null for a resource. `key` is
  /// the id, or "id#instance". `visit` has the same freedoms as in `each`. It fails at a row that passes the limits of
  /// its load, and the earlier rows have then been visited.
  [[nodiscard]] Result<void> each_unknown(std::string_view key,
                                          const std::function<void(Entity, const Value&)>& visit) const;
  /// Discards an unknown pool, and gives the number of rows that it had.
  std::size_t remove_unknown(std::string_view key);

 private:
  friend detail::WorldAccess;

  template <class T>
  [[nodiscard]] detail::Pool* find(std::string_view instance) const noexcept {
    return state_.pools.find(TypeId::of<T>(), instance, false);
  }
  void* put(Entity entity, const detail::ValueType& type, std::string_view instance, void* value);
  [[nodiscard]] static std::optional<PoolRows> rows_of(const detail::Pool* pool) noexcept;
  // The entities that have a row in every pool, in the order of the first. A pool may be null.
  [[nodiscard]] std::vector<Entity> owners_of_all(std::span<const detail::Pool* const> pools) const;

  template <class... Types, class Visit, std::size_t... Index>
  void join(Visit& visit, std::span<const std::string_view> instances, std::index_sequence<Index...> /*all*/) const {
    const std::array<const detail::Pool*, sizeof...(Types)> pools = {find<Types>(instances[Index])...};
    for (const Entity entity : owners_of_all(pools)) {
      const std::array<void*, sizeof...(Types)> values = {pools[Index]->find(entity.index)...};
      if (alive(entity) && ((values[Index] != nullptr) && ...)) visit(entity, *static_cast<Types*>(values[Index])...);
    }
  }

  // Removing the present row moves the last one into its place, and that one is next unless it is new.
  template <class Owners, class Visit>
  void walk(Owners owners, Visit visit) const {
    std::size_t end = owners().size();
    for (std::size_t row = 0; row < end && row < owners().size();) {
      const std::uint32_t index = owners()[row];
      const std::uint32_t last = owners()[end - 1 < owners().size() ? end - 1 : row];
      visit(state_.entities.at(index), row);
      const bool pulled_in = row < owners().size() && owners()[row] != index && owners()[row] == last;
      if (pulled_in) {
        --end;
      } else {
        ++row;
      }
    }
  }

  detail::WorldState state_;
};

namespace detail {

struct WorldAccess {
  static WorldState& state(World& world) noexcept { return world.state_; }
  static const WorldState& state(const World& world) noexcept { return world.state_; }
};
inline WorldState& state_of(World& world) noexcept { return WorldAccess::state(world); }
inline const WorldState& state_of(const World& world) noexcept { return WorldAccess::state(world); }

}  // namespace detail
}  // namespace ecsnap
