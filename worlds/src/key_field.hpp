// The field that `as_key` names, whichever type the game uses.
#pragma once

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/snapshots/link.hpp"

namespace ecsnap::detail {

/// It lasts until the registry changes.
class KeyField {
 public:
  /// Empty if no type is registered as the key.
  [[nodiscard]] static std::optional<KeyField> of(const ComponentRegistry& components);

  [[nodiscard]] const Component& component() const noexcept { return *component_; }
  [[nodiscard]] PoolRef pool() const noexcept { return {component_->type->id}; }
  /// Null for a null value, and where a `SaveAs` refuses it.
  [[nodiscard]] Link read(const void* value) const;
  [[nodiscard]] Link read(IWorldAdapter& world, const ComponentRegistry& components, Entity entity) const {
    return entity ? read(world.find(components, pool(), entity)) : Link();
  }
  /// Fails for a key of another kind, or one that does not fit.
  [[nodiscard]] Result<void> write(void* value, const Link& key) const;
  /// Makes a random key. Fails for an integer that is too narrow for chance to keep keys apart.
  [[nodiscard]] Result<Link> random_like(const Link& old, const std::function<std::uint64_t()>& random) const;

 private:
  KeyField(const Component& component, const Field& field) noexcept : component_(&component), field_(&field) {}

  const Component* component_;
  const Field* field_;
};

/// Fails if two rows of the key's pool have one key. `entity_of` gives an owner's handle, or null to pass over its row.
[[nodiscard]] Result<void> check_keys_distinct(const KeyField& field, const PoolView& view,
                                               const std::function<Entity(std::uint32_t)>& entity_of,
                                               Buffer<std::uint64_t>& room);

}  // namespace ecsnap::detail
