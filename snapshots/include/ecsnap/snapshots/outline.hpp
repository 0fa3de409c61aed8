// How the entities of a save hang together, for a tool that has none of the game's types.
#pragma once

#include <map>
#include <unordered_map>

#include "ecsnap/snapshots/snapshot_view.hpp"

namespace ecsnap {

/// The names, parents, tags and pairs of one world. Its texts last as long as it does.
class Outline {
 public:
  struct Pair {
    std::string_view relation;  ///< The name or the stable id of the relation; empty if `first` is the relation.
    Entity first;
    Entity target;
  };
  /// The game's own parent or name component counts before the built-in one.
  struct Node {
    Entity parent;
    std::uint64_t order = 0;  ///< Among its siblings.
    std::optional<std::string> name;
    std::vector<std::string_view> tags;
    std::vector<Pair> pairs;
    bool inactive = false;
  };
  /// An entity that the save refers to and does not hold.
  struct Outsider {
    std::string name;  ///< If it is the program's.
    std::string key;   ///< As text, if it has one.
  };

  /// Reads the pools that say these things. Fails as any reading of a view does.
  [[nodiscard]] static Result<Outline> of(const WorldView& world) noexcept;

  /// Gives an empty node for a slot that has none of them.
  [[nodiscard]] const Node& node(std::uint32_t slot) const noexcept;
  /// By the reference that the save's values have.
  [[nodiscard]] const std::map<Entity, Outsider>& outsiders() const noexcept { return outsiders_; }

 private:
  explicit Outline(WorldView world) noexcept : world_(std::move(world)) {}
  void take(const PoolInfo& pool, const ValueView& row, std::uint32_t owner);
  void take_outsiders(const ValueView& table);

  WorldView world_;
  std::vector<IndexedPool> pools_;
  std::unordered_map<std::uint32_t, Node> nodes_;
  std::map<Entity, Outsider> outsiders_;
};

}  // namespace ecsnap
