#include "ecsnap/saves/detail/child_index.hpp"

#include <algorithm>

namespace ecsnap::detail {

void ChildIndex::add(std::uint32_t child, Entity parent, std::uint64_t order) {
  places_.emplace(child, Place{parent, order});
  Siblings& siblings = families_[parent];
  siblings.emplace_hint(siblings.end(), order, child);
}

void ChildIndex::remove(std::uint32_t child) {
  const auto place = places_.find(child);
  if (place == places_.end()) return;
  const auto family = families_.find(place->second.parent);
  family->second.erase({place->second.order, child});
  if (family->second.empty()) families_.erase(family);
  places_.erase(place);
}

// The tables go too: clearing one takes as long as the most that it ever held.
void ChildIndex::clear() { *this = ChildIndex(); }

// A reference names its entity exactly, or names only the slot.
template <class Visit>
void ChildIndex::each_family(Entity parent, Visit visit) const {
  for (const Entity reference : {parent, Entity{parent.index, Entity::any_generation}})
    if (const auto family = families_.find(reference); family != families_.end()) visit(family->second);
}

bool ChildIndex::has_children(Entity parent) const {
  bool any = false;
  each_family(parent, [&](const Siblings& /*siblings*/) { any = true; });
  return any;
}

std::vector<std::uint32_t> ChildIndex::children(Entity parent) const {
  std::vector<std::uint32_t> found;
  each_family(parent, [&](const Siblings& siblings) {
    for (const auto& sibling : siblings) found.push_back(sibling.second);
  });
  return found;
}

std::optional<std::uint64_t> ChildIndex::last_order(Entity parent, std::uint32_t but) const {
  std::optional<std::uint64_t> highest;
  each_family(parent, [&](const Siblings& siblings) {
    auto last = siblings.rbegin();
    if (last->second == but) ++last;
    if (last != siblings.rend()) highest = std::max(highest.value_or(0), last->first);
  });
  return highest;
}

}  // namespace ecsnap::detail
