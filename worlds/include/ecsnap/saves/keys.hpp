#pragma once

#include <memory>

#include "ecsnap/saves/arguments.hpp"
#include "ecsnap/snapshots/link.hpp"

namespace ecsnap {

/// Finds the entities of a borrowed world by the field that `as_key` names, in constant time. On a `World` and on EnTT
/// it follows adds, replacements, destroys, merges and loads. One thread uses a world's keys at a time. Running out of
/// memory throws.
class Keys {
 public:
  /// Borrows both. The index is the world's, so a second `Keys` of one world costs little.
  Keys(const WorldRef& world, const ComponentRegistry& components);
  /// The one moved from may only be assigned to or destroyed.
  Keys(Keys&& other) noexcept;
  Keys& operator=(Keys&& other) noexcept;
  ~Keys();

  /// Gives the link to an entity. Null if the entity has no key, or is not alive.
  [[nodiscard]] Link link(Entity entity) const;
  template <EntityHandle Handle>
  [[nodiscard]] Link link(const Handle& entity) const {
    return link(ecsnap::as_entity(entity));
  }

  /// Gives the entity that has the key. Null while the world has none.
  [[nodiscard]] Entity find(const Link& wanted) const;
  /// Gives it as another ECS's handle: `find<entt::entity>(link)`.
  template <EntityHandle Handle>
  [[nodiscard]] Handle find(const Link& wanted) const {
    return as_handle<Handle>(find(wanted));
  }

  /// Reads every key again. Call it after changing a key through a pointer, and with any other adapter after an entity
  /// has gained a key. Fails with `not_found` if no type is registered `as_key`, or as the adapter does.
  [[nodiscard]] Result<void> refresh() noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ecsnap
