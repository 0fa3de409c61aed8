#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/detail/pool_set.hpp"
#include "ecsnap/core/entity_table.hpp"
#include "ecsnap/core/manifest.hpp"

namespace ecsnap {

class World;

namespace detail {

class SharedGraph;
class SharedStore;

/// What a world remembers of the files that it came from.
struct Provenance {
  /// Those whose migrations are recorded here: "" for the game, and plugins. The world's data counts as having had
  /// every migration of any other owner, since only today's code can have made it.
  std::vector<std::string> owners;
  std::vector<MigrationInfo> migrations;
  std::vector<PluginInfo> plugins;
  std::string partial_source;  ///< The path, in UTF-8, if only a part of it was loaded.
  /// The plugins that were there when the record was made. Any other's typed values were made after it.
  std::vector<std::string> present = {};
  std::string slot_record = {};  ///< Places the save that it was loaded from among its folder's slots.
  bool operator==(const Provenance&) const = default;
};

struct WorldState {
  WorldState() = default;
  WorldState(WorldState&& other) noexcept { swap(other); }
  /// Not member by member, which would release the pins first.
  WorldState& operator=(WorldState&& other) noexcept {
    WorldState(std::move(other)).swap(*this);
    return *this;
  }
  ~WorldState() = default;
  void swap(WorldState& other) noexcept;
  /// Removes the components in a slot, and lets go of the shared objects once no kept row is left.
  void erase_rows(std::uint32_t index);

  ModulePins pins;  ///< For the objects of a plugin's classes that a load put behind pointers.
  std::shared_ptr<SharedGraph>
      graph;  ///< Of a staged world. It outlasts the pools, to free the cycles that they leave.
  EntityTable entities;
  PoolSet pools;
  std::shared_ptr<SharedStore> shared;  ///< The objects that kept rows point to.
  Provenance provenance;
};

inline WorldState& state_of(World& world) noexcept;
inline const WorldState& state_of(const World& world) noexcept;

}  // namespace detail

/// A small sparse-set store of entities, components and resources. Order is state: entities and each pool's rows keep
/// the order in which they were added, and removing one moves the last into its place.
///
/// A type has a default pool, and any number of others named by `instance`. Pointers to values last until their pool
/// gains or loses a row, or the world is loaded. It owns its values, but for bound resources. Const calls are safe from
/// many threads. Running out of memory throws, and so does a removal if the assignment of the last row throws.
class World {
 public:
  Entity create() { return state_.entities.create(); }
  /// Removes the entity and its components. False if it was not alive.
  bool destroy(Entity entity);
  [[nodiscard]] bool alive(Entity entity) const noexcept { return state_.entities.alive(entity); }
  /// The number of live entities.
  [[nodiscard]] std::size_t size() const noexcept { return state_.entities.live().size(); }
  /// Makes the world as new: the next entity is the first again, and no resource is bound.
  void clear() noexcept { state_ = {}; }
  [[nodiscard]] const EntityTable& entities() const noexcept { return state_.entities; }

  /// Adds or replaces a component. Null, with nothing added, if the entity is not alive.
  template <class T>
  T* add(Entity entity, T value = T(), std::string_view instance = {}) {
    return static_cast<T*>(put(entity, detail::value_type<T>(), instance, std::addressof(value)));
  }
  /// False if there was none.
  template <class T>
  bool remove(Entity entity, std::string_view instance = {}) noexcept(std::is_nothrow_move_assignable_v<T> ||
                                                                      !std::is_move_assignable_v<T>) {
    return remove(entity, TypeId::of<T>(), instance);
  }
  /// Null when absent.
  template <class T>
  [[nodiscard]] T* get(Entity entity, std::string_view instance = {}) noexcept {
    const detail::Pool* pool = find<T>(instance);
    return pool != nullptr && alive(entity) ? static_cast<T*>(pool->find(entity.index)) : nullptr;
  }
  template <class T>
  [[nodiscard]] const T* get(Entity entity, std::string_view instance = {}) const noexcept {
    return const_cast<World*>(this)->get<T>(entity, instance);
  }
  template <class T>
  [[nodiscard]] bool has(Entity entity, std::string_view instance = {}) const noexcept {
    return get<T>(entity, instance) != nullptr;
  }
  template <class T>
  [[nodiscard]] std::size_t count(std::string_view instance = {}) const noexcept {
    const detail::Pool* pool = find<T>(instance);
    return pool == nullptr ? 0 : pool->size();
  }

  /// Adds or replaces a default component of a type that a `TypeRegistry` built. Null for any other type, and
  /// if the entity is not alive.
  void* add(Entity entity, const TypeInfo& type, std::string_view instance = {});
  /// For code that does not know the C++ type.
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
  /// Calls `visit(Entity)` for each live entity, in order, with the same freedoms.
  template <class Visit>
  void each_entity(Visit&& visit) const {
    walk([&] { return state_.entities.live(); }, [&](Entity entity, std::size_t) { visit(entity); });
  }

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
  /// Null when absent.
  template <class T>
  [[nodiscard]] T* resource() noexcept {
    const detail::Pool* pool = state_.pools.find(TypeId::of<T>(), {}, true);
    return pool == nullptr ? nullptr : static_cast<T*>(pool->find(0));
  }
  template <class T>
  [[nodiscard]] const T* resource() const noexcept {
    return const_cast<World*>(this)->resource<T>();
  }
  template <class T>
  bool remove_resource() noexcept {
    detail::Pool* pool = state_.pools.find(TypeId::of<T>(), {}, true);
    return pool != nullptr && pool->erase(0);
  }

  /// The pools that a load kept because nothing registers their ids, or a class that each of their rows points to.
  /// Their rows follow their entities, and the next save writes them.
  [[nodiscard]] std::vector<PoolInfo> unknown_pools() const;
  /// Gives `visit` each row of one, in order, by field name; the entity is null for a resource. `key` is the id, or
  /// "id#instance". `visit` has the same freedoms as in `each`. After a failure, the earlier rows have been visited.
  [[nodiscard]] Result<void> each_unknown(std::string_view key,
                                          const std::function<void(Entity, const Value&)>& visit) const;
  /// Discards one, and gives the number of rows that it had.
  std::size_t remove_unknown(std::string_view key);

 private:
  friend detail::WorldState& detail::state_of(World& world) noexcept;
  friend const detail::WorldState& detail::state_of(const World& world) noexcept;

  template <class T>
  [[nodiscard]] detail::Pool* find(std::string_view instance) const noexcept {
    return state_.pools.find(TypeId::of<T>(), instance, false);
  }
  void* put(Entity entity, const detail::ValueType& type, std::string_view instance, void* value);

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

inline detail::WorldState& detail::state_of(World& world) noexcept { return world.state_; }
inline const detail::WorldState& detail::state_of(const World& world) noexcept { return world.state_; }

}  // namespace ecsnap
