// Another ECS's handles, such as `entt::entity`, which every call that takes an `Entity` also takes.
#pragma once

#include <type_traits>

#include "ecsnap/core/entity.hpp"
#include "ecsnap/core/error.hpp"
#include "ecsnap/core/traits.hpp"

namespace ecsnap {

/// A type that `EntityTraits` knows. One that converts to an `Entity` by itself goes on doing so.
template <class T>
concept EntityHandle = requires(const T& handle) {
  EntityTraits<T>::to_entity(handle);
  requires !std::is_convertible_v<const T&, Entity>;
};

/// Gives the `Entity` of a handle.
template <EntityHandle Handle>
[[nodiscard]] Entity as_entity(const Handle& handle) {
  return EntityTraits<Handle>::to_entity(handle);
}

/// Gives the handle of an `Entity`, as in `as_handle<entt::entity>(call.entity)`. It is null if the entity does not
/// fit.
template <EntityHandle Handle>
[[nodiscard]] Handle as_handle(Entity entity) {
  Result<Handle> handle = EntityTraits<Handle>::from_entity(entity);
  if (!handle) handle = EntityTraits<Handle>::from_entity(Entity{});
  return std::move(handle).value();
}

}  // namespace ecsnap
