#include "strong_components.hpp"

#include <algorithm>

namespace ecsnap::detail {

void StrongComponents::add(std::uint32_t root, const Targets& targets) {
  if (nodes_[root].visit != 0) return;
  struct Frame {
    std::uint32_t node;
    std::uint32_t lowest;  // The earliest visit that it is known to lead back to.
    std::size_t followed;
  };
  std::vector<Frame> path;
  std::vector<std::uint32_t> open;
  const auto enter = [&](std::uint32_t number) {
    Node& node = nodes_[number];
    node.visit = ++visits_;
    node.first_target = targets_.size();
    targets(number, targets_);
    node.target_count = targets_.size() - node.first_target;
    path.push_back({number, node.visit, 0});
    open.push_back(number);
  };
  enter(root);
  while (!path.empty()) {
    Frame& top = path.back();
    const Node& node = nodes_[top.node];
    if (top.followed < node.target_count) {
      const std::uint32_t next = targets_[node.first_target + top.followed++];
      const Node& target = nodes_[next];
      if (target.visit == 0) {
        enter(next);
      } else if (target.component == 0) {
        top.lowest = std::min(top.lowest, target.visit);
      }
      continue;
    }
    const Frame left = top;
    path.pop_back();
    if (left.lowest != node.visit) {
      path.back().lowest = std::min(path.back().lowest, left.lowest);
      continue;
    }
    do {
      members_.push_back(open.back());
      open.pop_back();
      nodes_[members_.back()].component = count() + 1;
    } while (members_.back() != left.node);
    ends_.push_back(static_cast<std::uint32_t>(members_.size()));
  }
}

bool StrongComponents::is_cycle(std::uint32_t component) {
  const std::span<const std::uint32_t> members = members_of(component);
  return members.size() > 1 || std::ranges::count(targets_of(members[0]), members[0]) != 0;
}

}  // namespace ecsnap::detail
