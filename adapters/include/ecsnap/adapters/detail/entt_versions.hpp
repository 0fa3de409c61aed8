// All that differs between EnTT 3.12 and 4.0, as far as the adapter goes.
#pragma once

#include <entt/config/version.h>

#include <entt/entity/registry.hpp>
#include <functional>

#include "ecsnap/core/adapter_support.hpp"

/// Such as 316.
#define ECSNAP_DETAIL_ENTT (ENTT_VERSION_MAJOR * 100 + ENTT_VERSION_MINOR)

namespace ecsnap::entt_adapter {

/// Whether an entity storage may lack some indices. Before 3.14 a fresh index is the storage's size.
inline constexpr bool can_skip_indices = ECSNAP_DETAIL_ENTT >= 314;
inline constexpr bool can_drop_pools = ECSNAP_DETAIL_ENTT >= 314;

template <class T, class Id>
#if ECSNAP_DETAIL_ENTT >= 315
using ComponentTraits = entt::component_traits<T, Id>;
#else
using ComponentTraits = entt::component_traits<T>;
#endif
template <class T, class Id>
inline constexpr std::size_t page_size_of = ComponentTraits<T, Id>::page_size;
template <class T, class Id>
inline constexpr bool deletes_in_place = ComponentTraits<T, Id>::in_place_delete;

/// The last members of a pool's base. `set_first_hole` takes a tombstone whose index is the place.
template <class Id>
struct SetTail {
#if ECSNAP_DETAIL_ENTT >= 313
  void set_first_hole(Id hole) noexcept { first_hole = entt::to_entity(hole); }
  entt::deletion_policy policy;
  std::conditional_t<ECSNAP_DETAIL_ENTT >= 314, std::size_t, typename entt::entt_traits<Id>::entity_type> first_hole;
#else
  void set_first_hole(Id hole) noexcept { first_hole = hole; }
  Id first_hole;
  entt::deletion_policy policy;
#endif
};

// Of the tables in a registry.
#if ECSNAP_DETAIL_ENTT >= 400
using TableHash = std::identity;
#else
using TableHash = entt::identity;
#endif
using TableEquality = std::equal_to<std::conditional_t<ECSNAP_DETAIL_ENTT >= 314, void, entt::id_type>>;

template <class Group>
bool owns(const Group& group, entt::id_type type) noexcept {
  if constexpr (ECSNAP_DETAIL_ENTT >= 314) {
    return group.owned(type);
  } else {
    return group.owned(&type, 1) != 0;
  }
}

/// Of a pool or an `entt::any`.
template <class Set>
const entt::type_info& info_of(const Set& pool) noexcept {
  if constexpr (ECSNAP_DETAIL_ENTT >= 316) {
    return pool.info();
  } else {
    return pool.type();
  }
}

inline entt::id_type reactive_hash() noexcept {
#if ECSNAP_DETAIL_ENTT >= 314
  return entt::type_hash<entt::reactive>::value();
#else
  return 0;
#endif
}

/// The place of the hole that an in-place pool fills next, or one past its end if it has none.
template <class Set>
std::size_t first_hole(const Set& pool) noexcept {
  if constexpr (ECSNAP_DETAIL_ENTT >= 313) {
    return pool.free_list();
  } else {
    // Each hole names the next, and the last names null. So one place is left once those have cancelled the rest.
    std::size_t unnamed = entt::to_entity(typename Set::entity_type{entt::null});
    for (std::size_t at = 0; !pool.contiguous() && at < pool.size(); ++at)
      if (pool.data()[at] == entt::tombstone) unnamed ^= at ^ entt::to_entity(pool.data()[at]);
    return unnamed;
  }
}

template <class Set, class Registry>
void bind_pool(Set& pool, Registry& registry) {
  if constexpr (ECSNAP_DETAIL_ENTT >= 314) {
    pool.bind(registry);
  } else {
    pool.bind(entt::forward_as_any(registry));
  }
}

template <class Registry>
void drop_pool([[maybe_unused]] Registry& registry, [[maybe_unused]] entt::id_type id) {
  if constexpr (can_drop_pools) registry.reset(id);
}

// The rest take a storage of entities.

template <class Storage>
std::size_t live_count(const Storage& entities) noexcept {
  if constexpr (ECSNAP_DETAIL_ENTT >= 313) {
    return entities.free_list();
  } else {
    return entities.in_use();
  }
}

template <class Storage>
void set_live_count(Storage& entities, std::size_t count) noexcept {
  if constexpr (ECSNAP_DETAIL_ENTT >= 313) {
    entities.free_list(count);
  } else {
    entities.in_use(count);
  }
}

/// Makes the next entity, or the one that is given.
template <class Storage, class... Hint>
void make_entity(Storage& entities, Hint... hint) {
  if constexpr (ECSNAP_DETAIL_ENTT >= 315) {
    entities.generate(hint...);
  } else {
    entities.emplace(hint...);
  }
}

/// Makes fresh ids start at `first`, which is past where they start now, in a storage that has no listeners.
template <class Storage>
void skip_to([[maybe_unused]] Storage& entities, [[maybe_unused]] typename Storage::entity_type first) {
  if constexpr (ECSNAP_DETAIL_ENTT >= 315) {
    entities.start_from(first);
  } else if constexpr (can_skip_indices) {
    // Only making ids moves the cursor, so they are made while the real ones are set aside.
    typename Storage::base_type aside(info_of(entities), entities.policy(), entities.get_allocator());
    aside.swap(entities);
    const adapter_support::ScopeExit put_back([&] { aside.swap(entities); });
    while (entt::to_entity(entities.emplace()) + 1 < entt::to_entity(first)) {
    }
  }
}

/// Gives `to` the entities and the cursor of `from`, and signals nothing.
template <class Storage>
void move_entities(Storage& to, Storage& from) noexcept {
  if constexpr (ECSNAP_DETAIL_ENTT == 314 || ECSNAP_DETAIL_ENTT == 315) {
    to = std::move(from);  // Their `swap` leaves the cursor behind, and then dead handles revive.
  } else {
    to.swap(from);
  }
}

}  // namespace ecsnap::entt_adapter
