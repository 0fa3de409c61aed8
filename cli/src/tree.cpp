#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "ecsnap/snapshots/outline.hpp"
#include "lookup.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

class TreePrinter {
 public:
  TreePrinter(const EntityTable& entities, const Outline& outline)
      : entities_(entities), outline_(outline), shown_(entities.slot_count()) {
    for (const std::uint32_t slot : entities.live())
      if (const Entity parent = entities.resolve(outline.node(slot).parent)) children_[parent.index].push_back(slot);
    for (auto& [parent, children] : children_)
      std::ranges::stable_sort(children, {}, [&](std::uint32_t slot) { return outline.node(slot).order; });
  }

  void print_all() {
    for (const std::uint32_t slot : entities_.live())
      if (!entities_.resolve(outline_.node(slot).parent)) print_below(slot);
    // What is left is on a cycle of parents, or below one.
    for (const std::uint32_t slot : entities_.live()) print_below(slot);
  }

  void print_below(std::uint32_t root) {
    std::vector<std::pair<std::uint32_t, std::size_t>> waiting = {{root, 0}};
    while (!waiting.empty() && std::cout) {
      const auto [slot, depth] = waiting.back();
      waiting.pop_back();
      if (shown_[slot]) continue;
      shown_[slot] = true;
      print_line(slot, depth);
      const auto children = children_.find(slot);
      if (children == children_.end()) continue;
      for (auto child = children->second.rbegin(); child != children->second.rend(); ++child)
        waiting.emplace_back(*child, depth + 1);
    }
  }

 private:
  [[nodiscard]] std::string label(Entity reference) const {
    if (const Entity live = entities_.resolve(reference)) {
      const std::optional<std::string>& name = outline_.node(live.index).name;
      return concat("#", to_string(live), name ? " " + quote(*name) : "");
    }
    const auto outsider = outline_.outsiders().find(reference);
    if (outsider == outline_.outsiders().end()) return reference ? concat("#", to_string(reference), " dead") : "null";
    return outsider->second.name.empty() ? "key " + quote(outsider->second.key) : quote(outsider->second.name);
  }

  void print_line(std::uint32_t slot, std::size_t depth) const {
    constexpr std::size_t deepest_indent = 32;
    const Outline::Node& node = outline_.node(slot);
    std::cout << std::string(2 * std::min(depth, deepest_indent), ' ') << label(entities_.at(slot));
    if (depth > deepest_indent) std::cout << "  depth " << depth;
    if (depth == 0 && node.parent) std::cout << "  child of " << label(node.parent);
    if (node.inactive) std::cout << "  inactive";
    for (const std::string_view tag : node.tags) std::cout << "  [" << printable(tag) << ']';
    for (const Outline::Pair& pair : node.pairs)
      std::cout << "  (" << (pair.relation.empty() ? label(pair.first) : printable(pair.relation)) << ", "
                << label(pair.target) << ')';
    std::cout << '\n';
  }

  const EntityTable& entities_;
  const Outline& outline_;
  std::vector<bool> shown_;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> children_;
};

}  // namespace

Result<void> tree(Input file, const OptionalText& world_name, const OptionalText& root) {
  if (root) ECSNAP_TRY(parse_entity_id(*root));
  ECSNAP_TRY_VALUE(save, file.view());
  ECSNAP_TRY_VALUE(number, file.named(find_world(save.manifest(), world_name)));
  ECSNAP_TRY_VALUE(entities, file.named(save.world(number).entities()));
  ECSNAP_TRY_VALUE(outline, file.named(while_showing("reading", [&] { return Outline::of(save.world(number)); })));
  TreePrinter printer(*entities, outline);
  if (root)
    return file.named(find_entity(*entities, *root)).map([&](Entity entity) { printer.print_below(entity.index); });
  printer.print_all();
  return {};
}

}  // namespace ecsnap::cli
