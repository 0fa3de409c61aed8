#pragma once

#include <entt/entity/fwd.hpp>

namespace ecsnap {
namespace entt_adapter {

template <class Get, class Exclude>
inline constexpr bool names_a_group = false;
template <class... Get, class... Exclude>
inline constexpr bool names_a_group<entt::get_t<Get...>, entt::exclude_t<Exclude...>> = true;

}  // namespace entt_adapter

/// Stands for the order of a non-owning group, which is saved once this is registered and bound like a component:
/// `add<GroupOrder<entt::get_t<Position, Sprite>>>(id).bind<entt::registry>()`. The types are in the group's own order.
template <class Get, class Exclude = entt::exclude_t<>>
struct GroupOrder {
  static_assert(entt_adapter::names_a_group<Get, Exclude>,
                "ecsnap: write GroupOrder<entt::get_t<A, B>>, or GroupOrder<entt::get_t<A, B>, entt::exclude_t<C>>");
};

}  // namespace ecsnap
