#pragma once

#include <entt/entity/registry.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "workload/history.hpp"
#include "workload/store.hpp"

namespace workload {

template <>
struct Access<entt::registry> {
  using Handle = entt::entity;

  template <class T>
  static void add(entt::registry& registry, Handle entity, const T& value) {
    if constexpr (std::is_empty_v<T>) {
      registry.emplace<T>(entity);
    } else {
      registry.emplace<T>(entity, value);
    }
  }

  template <class T>
  static T* find(entt::registry& registry, Handle entity) {
    return registry.try_get<T>(entity);
  }

  template <class T>
  static bool holds(const entt::registry& registry, Handle entity, const T& value) {
    if constexpr (std::is_empty_v<T>) {
      return registry.all_of<T>(entity);
    } else {
      const T* held = registry.try_get<T>(entity);
      return held != nullptr && *held == value;
    }
  }

  template <class T, class Fn>
  static void each(const entt::registry& registry, Fn fn) {
    if constexpr (std::is_empty_v<T>) {
      for (const Handle entity : registry.view<T>()) fn(entity, T{});
    } else {
      registry.view<T>().each(fn);
    }
  }

  template <class Fn>
  static void each_entity(const entt::registry& registry, Fn fn) {
    for (const Handle entity : registry.view<Handle>()) fn(entity);
  }
};

}  // namespace workload

namespace bench {

inline void check_registry_holds(std::size_t entities) {
  constexpr std::size_t limit = entt::entt_traits<entt::entity>::entity_mask;
  if (entities > limit) {
    throw std::runtime_error("an entt::registry holds " + std::to_string(limit) + " entities; use --side ours");
  }
}

inline void populate_registry(entt::registry& registry, std::size_t entities) {
  check_registry_holds(entities);
  workload::populate(registry, entities);
}

}  // namespace bench
