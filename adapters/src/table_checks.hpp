// The rules that the columns and tables of a staged world must keep.
#pragma once

#include "ecsnap/adapters/detail/table_plan.hpp"

namespace ecsnap::tables {

/// The entities that columns are made of: staged ones, and those that the store has. It borrows all that it is given.
class Cast {
 public:
  static constexpr std::uint32_t none = Entity::null_index;

  /// What the plan has learnt of a staged entity.
  struct Staged {
    Entity parent;
    std::uint64_t order = 0;
    std::uint32_t depth = 0;
    bool by_component = false;
    bool prefab = false;
    bool ordered = false;
    bool slot = false;
    bool target = false;
  };

  Cast(const EntityTable& entities, const Commit& how, IStore& store, const Known& known);

  [[nodiscard]] Entity live(std::uint32_t slot) const noexcept { return how_.target(entities_.at(slot)); }
  /// Gives the staged slot of a live handle, or `none`.
  [[nodiscard]] std::uint32_t slot_of(Entity entity) const noexcept;
  /// Gives the handle that a reference means, or null if that is not alive after the commit.
  [[nodiscard]] Entity resolve(Entity reference);
  [[nodiscard]] Facts facts_of(Entity entity);
  [[nodiscard]] std::string label(Entity entity) const;
  [[nodiscard]] std::string label(const Column& column) const;

  /// Gives the entity whose values a column has, or null.
  [[nodiscard]] Entity value_type(const Column& column);
  [[nodiscard]] bool is_loose(const Column& column);
  /// Gives why no table can have a column, or null.
  [[nodiscard]] const char* fault_of(const Column& column);
  /// Fails if one entity cannot have all of these, which are in order.
  [[nodiscard]] Result<void> check_together(std::span<const Column> columns);

  /// Most entities have no entry.
  std::unordered_map<std::uint32_t, Staged> staged;

 private:
  const Facts& outside_facts(Entity entity);

  const EntityTable& entities_;
  const Commit& how_;
  IStore& store_;
  const Known& known_;
  std::unordered_map<Entity, std::uint32_t> merged_slots_;
  std::unordered_map<Entity, Facts> outside_;
};

/// One entity's pair of an acyclic relation.
struct Edge {
  Entity from;
  Entity to;
  auto operator<=>(const Edge&) const = default;
};

/// Fails if the edges go round, or make a chain that is longer than `longest`.
[[nodiscard]] Result<void> check_chains(std::vector<Edge> edges, std::uint32_t longest);

}  // namespace ecsnap::tables
