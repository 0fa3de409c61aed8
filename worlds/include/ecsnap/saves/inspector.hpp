#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/type_info.hpp"
#include "ecsnap/core/value.hpp"
#include "ecsnap/saves/arguments.hpp"

namespace ecsnap {

/// Reads and sets the described and keyed components of a live world by stable id and field path, with no knowledge
/// of their C++ types. It borrows the registry and the world. One thread uses it at a time, although its calls are
/// const.
///
/// A `key` is a stable id, or "id#instance"; a null entity asks for the resource. A path follows the shape of the
/// component as a `Value`, as in "items[2].count"; an empty one is the whole component.
class Inspector {
 public:
  /// A place in a component that has no parts of its own.
  struct Leaf {
    std::string path;
    const TypeInfo* type = nullptr;  ///< Null inside a keyed value.
    bool read_only = false;
    Value value;
  };

  /// `context` is for `serialize` functions and `SaveAs`.
  Inspector(const ComponentRegistry& components, WorldRef world, const Context& context = {}) noexcept
      : components_(components), world_(std::move(world)), context_(context) {}
  [[deprecated("an Inspector borrows its adapter, and this temporary ends first; keep the adapter in a variable")]]  //
  Inspector(const ComponentRegistry& components, IWorldAdapter&& temporary, const Context& context = {}) noexcept
      : components_(components), world_(temporary), context_(context) {}

  /// The keys of all that the entity has and the registry has an id for, in order.
  [[nodiscard]] Result<std::vector<std::string>> components(Entity entity) const noexcept;
  /// What else it has, which cannot be looked into: the keys of unknown pools, and the C++ names of types with no id.
  [[nodiscard]] Result<std::vector<std::string>> other_components(Entity entity) const noexcept;
  [[nodiscard]] Result<std::vector<Leaf>> leaves(Entity entity, std::string_view key) const noexcept;
  [[nodiscard]] Result<Value> get(Entity entity, std::string_view key, std::string_view path = {}) const noexcept;
  /// Refuses a read-only field and a value that does not fit, and then changes nothing. An object sets only the fields
  /// that it names.
  [[nodiscard]] Result<void> set(Entity entity, std::string_view key, std::string_view path,
                                 const Value& value) const noexcept;

  /// Do the same for a handle that `EntityTraits` knows.
  template <EntityHandle Handle>
  [[nodiscard]] Result<std::vector<std::string>> components(const Handle& entity) const {
    return components(ecsnap::as_entity(entity));
  }
  template <EntityHandle Handle>
  [[nodiscard]] Result<std::vector<std::string>> other_components(const Handle& entity) const {
    return other_components(ecsnap::as_entity(entity));
  }
  template <EntityHandle Handle>
  [[nodiscard]] Result<std::vector<Leaf>> leaves(const Handle& entity, std::string_view key) const {
    return leaves(ecsnap::as_entity(entity), key);
  }
  template <EntityHandle Handle>
  [[nodiscard]] Result<Value> get(const Handle& entity, std::string_view key, std::string_view path = {}) const {
    return get(ecsnap::as_entity(entity), key, path);
  }
  template <EntityHandle Handle>
  [[nodiscard]] Result<void> set(const Handle& entity, std::string_view key, std::string_view path,
                                 const Value& value) const {
    return set(ecsnap::as_entity(entity), key, path, value);
  }

 private:
  [[nodiscard]] Context context() const;
  template <class Use>
  auto with_component(Entity entity, std::string_view key, std::string_view path, Use use) const noexcept;

  const ComponentRegistry& components_;
  WorldRef world_;
  Context context_;
};

}  // namespace ecsnap
