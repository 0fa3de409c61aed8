#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/world.hpp"
#include "ecsnap/formatters/standard_types.hpp"
#include "ecsnap/saves/detail/child_index.hpp"
#include "ecsnap/snapshots/built_ins.hpp"

namespace ecsnap {

/// The hierarchy, names, tags and active flags of a borrowed world. It holds no state of its own but an index of
/// children, which follows the rows that the parent pool gains and loses; keep one `Scene` for many calls.
/// The setters give `invalid_argument` for an entity that is not alive. Because of the index, one thread uses it at a
/// time. Running out of memory throws.
class Scene {
 public:
  /// Uses the built-in components.
  explicit Scene(World& world) noexcept : world_(world) {}
  /// Uses the game's own parent and name components where the registry names them. Children are then in pool order.
  /// It borrows the registry.
  Scene(World& world, const ComponentRegistry& components) noexcept;

  /// Makes `child` the last child of `parent`, or a root if that is null. A cycle is refused.
  [[nodiscard]] Result<void> set_parent(Entity child, Entity parent);
  /// Gives the parent. Null for a root, and where the parent is no longer alive.
  [[nodiscard]] Entity parent(Entity child) const;
  /// Gives the children in order. Empty for an entity that is not alive.
  [[nodiscard]] std::vector<Entity> children(Entity above);
  /// Gives the live entities that have no parent, in the world's order.
  [[nodiscard]] std::vector<Entity> roots() const;

  /// Gives the entity a name, which need not be its alone.
  [[nodiscard]] Result<void> set_name(Entity entity, std::string name);
  /// Gives the name. Empty if it has none.
  [[nodiscard]] std::string name(Entity entity) const;
  /// Gives the first entity with this name, or null.
  [[nodiscard]] Entity find(std::string_view wanted) const;

  /// Add, remove and look for a tag. `remove_tag` gives false if the entity lacked it.
  [[nodiscard]] Result<void> add_tag(Entity entity, std::string_view tag);
  bool remove_tag(Entity entity, std::string_view tag);
  [[nodiscard]] bool has_tag(Entity entity, std::string_view tag) const;
  [[nodiscard]] std::vector<Entity> find_tagged(std::string_view tag) const;

  /// Set and give the active flag. An entity starts active, and children do not inherit the flag.
  [[nodiscard]] Result<void> set_active(Entity entity, bool active);
  [[nodiscard]] bool active(Entity entity) const { return world_.alive(entity) && !world_.has<SceneInactive>(entity); }

  /// Do the same for a handle that `EntityTraits` knows.
  template <EntityHandle Handle>
  [[nodiscard]] Result<void> set_parent(const Handle& child, const Handle& parent) {
    return set_parent(ecsnap::as_entity(child), ecsnap::as_entity(parent));
  }
  template <EntityHandle Handle>
  [[nodiscard]] Entity parent(const Handle& child) const {
    return parent(ecsnap::as_entity(child));
  }
  template <EntityHandle Handle>
  [[nodiscard]] std::vector<Entity> children(const Handle& above) {
    return children(ecsnap::as_entity(above));
  }
  template <EntityHandle Handle>
  [[nodiscard]] Result<void> set_name(const Handle& entity, std::string name) {
    return set_name(ecsnap::as_entity(entity), std::move(name));
  }
  template <EntityHandle Handle>
  [[nodiscard]] std::string name(const Handle& entity) const {
    return name(ecsnap::as_entity(entity));
  }
  template <EntityHandle Handle>
  [[nodiscard]] Result<void> add_tag(const Handle& entity, std::string_view tag) {
    return add_tag(ecsnap::as_entity(entity), tag);
  }
  template <EntityHandle Handle>
  bool remove_tag(const Handle& entity, std::string_view tag) {
    return remove_tag(ecsnap::as_entity(entity), tag);
  }
  template <EntityHandle Handle>
  [[nodiscard]] bool has_tag(const Handle& entity, std::string_view tag) const {
    return has_tag(ecsnap::as_entity(entity), tag);
  }
  template <EntityHandle Handle>
  [[nodiscard]] Result<void> set_active(const Handle& entity, bool active) {
    return set_active(ecsnap::as_entity(entity), active);
  }
  template <EntityHandle Handle>
  [[nodiscard]] bool active(const Handle& entity) const {
    return active(ecsnap::as_entity(entity));
  }

 private:
  [[nodiscard]] const detail::Pool* parent_pool() const noexcept;
  [[nodiscard]] std::uint64_t order_in(const void* link) const noexcept;
  void refresh();
  void index_row(std::uint32_t child, const void* link);

  World& world_;
  const detail::Component* own_parent_ = nullptr;
  const detail::Component* own_name_ = nullptr;
  detail::ChildIndex index_;
  std::optional<std::uint64_t> indexed_revision_;
};

}  // namespace ecsnap
