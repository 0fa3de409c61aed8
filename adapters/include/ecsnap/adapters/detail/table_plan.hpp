// Turns a staged world into the tables that a store such as flecs is to have, and refuses what the store would assert
// on. Nothing here knows the store, or changes it.
#pragma once

#include "ecsnap/adapters/detail/table_rows.hpp"

namespace ecsnap::tables {

/// What the store says of an entity that a commit leaves alone.
struct Facts {
  bool alive = false;
  bool reserved = false;  ///< No saved entity may have it as a component, a tag or a relation.
  bool wildcard = false;
  bool has_values = false;
  bool pair_is_tag = false;
  bool loose = false;  ///< It is kept outside tables.
  bool exclusive = false;
  bool acyclic = false;
  bool can_switch = false;
  bool only_relation = false;
  bool only_target = false;
  bool trait = false;  ///< Its targets may be `only_relation`.
  bool final = false;
  bool singleton = false;
  Entity one_of = {};  ///< The parent that its targets must have.
  Entity parent = {};
  std::uint32_t depth = 0;  ///< The number of its ancestors.
};

/// The store's entities that have a meaning of their own.
struct Known {
  Column name;
  Entity child_of;
  Entity parent;  ///< The component that has the parent, in place of a pair.
  Entity parent_depth;
  Entity ordered;
  Entity disabled;
  Entity prefab;
  Entity is_a;
  Entity slot_of;             ///< An entity that has this relation is itself an exclusive and loose one.
  std::uint32_t deepest = 0;  ///< The longest chain of an acyclic relation.
};

/// Where the rows of a pool go.
struct Place {
  Entity type;
  const PairAccess* pairs = nullptr;  ///< Set for a relation.
  bool has_values = false;
};

class IStore {
 public:
  virtual ~IStore() = default;
  /// Fails for a name that the program lacks. It is not asked about the scene's pools, terms and the order of tables.
  virtual Result<Place> place_of(const PoolRef& pool) = 0;
  virtual Facts facts_of(Entity entity) = 0;
  /// Gives the program's entity of that name, or null.
  virtual Entity named(std::string_view name) = 0;
  /// Says whether an entity that the commit leaves alone has this name and parent, which may be null.
  virtual bool has_child(Entity parent, const std::string& name) = 0;
  /// Names such an entity, for a message.
  virtual std::string label(Entity entity) = 0;
};

/// Gives the column of one pair in a row of a relation.
[[nodiscard]] Column pair_column(const Place& place, const PoolRef& pool, const void* row, std::size_t index);

/// Every handle is a live one, and columns are places in `columns`.
struct TablePlan {
  struct Table {
    std::vector<std::uint32_t> columns;
    std::vector<Entity> entities;
  };
  /// An entity that others depend on, or that the store has to link to its parent.
  struct Link {
    Entity entity;
    Entity parent;
    std::uint32_t table = 0;
    bool by_component = false;
    bool prefab = false;
    bool ordered = false;
    bool slot = false;
    bool target = false;  ///< Queries look through some other entity at its components.
  };
  struct Switch {
    Entity entity;
    std::uint32_t column = 0;
    bool on = false;
  };

  std::vector<Column> columns;
  std::vector<Table> tables;
  std::vector<std::vector<std::uint32_t>> first_tables;  ///< To be made in this order, before the others.
  std::vector<Link> links;                               ///< Parents first, and siblings in order.
  std::vector<TableOrder::Set> sets;                     ///< The loose columns.
  std::vector<Entity> parents;  ///< Those among `links` whose lists of children are to be made first, in this order.
  std::vector<Switch> switches;
  std::vector<std::pair<Entity, std::uint32_t>> singletons;  ///< Each is on the entity of its own type.
};

/// Fails with `incompatible` for what the store could not hold. A pair whose target is not alive is left out, with a
/// warning.
[[nodiscard]] Result<TablePlan> plan_tables(World& staged, const Commit& how, IStore& store, const Known& known);

}  // namespace ecsnap::tables
