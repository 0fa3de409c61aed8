#include "object_digests.hpp"

#include <algorithm>

#include "mixing.hpp"

namespace ecsnap::detail {

std::uint64_t ObjectDigests::of(const std::shared_ptr<void>& owner, const Pointee& pointee) {
  const std::uint32_t root = node_of(owner, pointee);
  const std::uint32_t before = components_.count();
  components_.add(root, [this](std::uint32_t number, std::vector<std::uint32_t>& out) { open(number, out); });
  for (std::uint32_t component = before + 1; component <= components_.count(); ++component) finish(component);
  return nodes_[root].digest;
}

std::uint32_t ObjectDigests::node_of(const std::shared_ptr<void>& owner, const Pointee& pointee) {
  const auto [entry, added] = numbers_.try_emplace(pointee.object, static_cast<std::uint32_t>(nodes_.size()));
  if (added) nodes_.push_back({owner, pointee});
  return entry->second;
}

// Gives the node the digest of its own bytes.
void ObjectDigests::open(std::uint32_t number, std::vector<std::uint32_t>& targets) {
  const Pointee pointee = nodes_[number].pointee;
  if (!scratch_.bytes.charge(Cost::memory_bytes, memory_cost::shared_object) ||
      !scratch_.write(*pointee.type, pointee.object)) {
    (void)scratch_.bytes.take_error();
    return;
  }
  nodes_[number].digest = mixed(mixed(0, pointee.id), scratch_.text());
  nodes_[number].first_place = places_.size();
  for (const ScratchWriter::Pointer& pointer : scratch_.pointers) {
    targets.push_back(node_of(pointer.owner, pointer.pointee));
    places_.push_back(pointer.place);
  }
}

// A sum, since pointers in one place come in any order.
std::uint64_t ObjectDigests::with_targets(std::uint32_t number) {
  std::uint64_t sum = 0;
  std::size_t place = nodes_[number].first_place;
  for (const std::uint32_t target : components_.targets_of(number))
    sum += mixed(places_[place++], nodes_[target].digest);
  return mixed(nodes_[number].digest, sum);
}

// In a cycle, each round lets a digest see one pointer further, until that tells no more objects apart.
void ObjectDigests::finish(std::uint32_t component) {
  const std::span<const std::uint32_t> members = components_.members_of(component);
  if (members.size() == 1) {
    nodes_[members[0]].digest = with_targets(members[0]);
    return;
  }
  constexpr std::size_t most_steps = std::size_t{1} << 22;
  const std::size_t most_rounds = std::max<std::size_t>(16, most_steps / members.size());
  std::vector<std::uint64_t> next(members.size());
  std::size_t distinct = 0;
  for (std::size_t round = 0; round < most_rounds && distinct != members.size(); ++round) {
    for (std::size_t i = 0; i < members.size(); ++i) next[i] = with_targets(members[i]);
    for (std::size_t i = 0; i < members.size(); ++i) nodes_[members[i]].digest = next[i];
    std::ranges::sort(next);
    const auto now = static_cast<std::size_t>(std::unique(next.begin(), next.end()) - next.begin());
    if (std::exchange(distinct, now) == now) break;
  }
  // Two cycles may be alike near one object, and differ further on.
  std::uint64_t whole = 0;
  for (const std::uint32_t member : members) whole += nodes_[member].digest;
  for (const std::uint32_t member : members) nodes_[member].digest = mixed(nodes_[member].digest, whole);
}

}  // namespace ecsnap::detail
