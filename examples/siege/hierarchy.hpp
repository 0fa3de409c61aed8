// A hierarchy that listeners keep, as an engine's would be. It knows nothing of saving.
#pragma once

#include <entt/entity/registry.hpp>

namespace siege {

/// Give a new one its parent, which has a `Node` already, and the listeners do the rest.
struct Node {
  entt::entity parent = entt::null;
  entt::entity first_child = entt::null;
  entt::entity next_sibling = entt::null;
};

void keep_hierarchy(entt::registry& registry);
void destroy_with_children(entt::registry& registry, entt::entity root);

}  // namespace siege
