#include "hierarchy.hpp"

namespace siege {
namespace {

// On a loaded node, whose links are there already, this would make the list of children a loop.
void link(entt::registry& registry, entt::entity child) {
  Node& node = registry.get<Node>(child);
  if (node.parent != entt::null) node.next_sibling = std::exchange(registry.get<Node>(node.parent).first_child, child);
}

void unlink(entt::registry& registry, entt::entity child) {
  const Node& node = registry.get<Node>(child);
  if (node.parent == entt::null) return;
  entt::entity* link_to_child = &registry.get<Node>(node.parent).first_child;
  while (*link_to_child != child) link_to_child = &registry.get<Node>(*link_to_child).next_sibling;
  *link_to_child = node.next_sibling;
}

}  // namespace

void keep_hierarchy(entt::registry& registry) {
  registry.on_construct<Node>().connect<&link>();
  registry.on_destroy<Node>().connect<&unlink>();
}

void destroy_with_children(entt::registry& registry, entt::entity root) {
  while (registry.get<Node>(root).first_child != entt::null)
    destroy_with_children(registry, registry.get<Node>(root).first_child);
  registry.destroy(root);
}

}  // namespace siege
