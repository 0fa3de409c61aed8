#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "ecsnap/core/entity.hpp"

namespace ecsnap::detail {

/// The children of each entity, by their slots. A child is filed under its reference to its parent as that is stored,
/// alive or not, so the index need not hear of a parent that is destroyed.
class ChildIndex {
 public:
  /// Files a child that is not in the index. If it throws, call `clear`.
  void add(std::uint32_t child, Entity parent, std::uint64_t order);
  /// Does nothing for a slot that is not in the index.
  void remove(std::uint32_t child);
  void clear();

  [[nodiscard]] bool has_children(Entity parent) const;
  /// Gives the slots in no promised order.
  [[nodiscard]] std::vector<std::uint32_t> children(Entity parent) const;
  /// Gives the highest order among the children other than `but`. Empty if there is no other.
  [[nodiscard]] std::optional<std::uint64_t> last_order(Entity parent, std::uint32_t but) const;

 private:
  using Siblings = std::set<std::pair<std::uint64_t, std::uint32_t>>;  // Order and slot.
  struct Place {
    Entity parent;
    std::uint64_t order;
  };

  template <class Visit>
  void each_family(Entity parent, Visit visit) const;

  std::unordered_map<Entity, Siblings> families_;  // None is empty.
  std::unordered_map<std::uint32_t, Place> places_;
};

}  // namespace ecsnap::detail
