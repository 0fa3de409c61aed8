// What keys decide in a merge: which entities the world has already, and where references that leave the copy lead.
#pragma once

#include <random>

#include "key_index.hpp"
#include "program_names.hpp"
#include "snapshots/outside_table.hpp"
#include "snapshots/renewed_keys.hpp"
#include "worlds/registries.hpp"

namespace ecsnap::detail {

/// It borrows all that it is given, and changes only the source.
class MergeKeyRules {
 public:
  MergeKeyRules(const ComponentRegistry& components, IWorldAdapter& world, const LoadOptions& options)
      : program(components, world, options),
        components_(components),
        world_(world),
        options_(options),
        field_(KeyField::of(components)) {}

  /// Reads the source's table of outside entities. `left_out` has those that the merge's own subset has dropped.
  [[nodiscard]] Result<void> read_tables(World& source, OutsideTable left_out, Budget& budget);
  /// Follows `LoadOptions::keys`. `targets` has an item for each slot of the source, and gets the entities to replace.
  [[nodiscard]] Result<void> match(World& source, std::span<Entity> targets);
  /// Gives what a reference that leaves the copy becomes. Nothing means a dead handle.
  [[nodiscard]] std::optional<Entity> outside(Entity reference);

  /// Says whether the source would hold the rows of this id, had its entities had any.
  [[nodiscard]] bool covers(std::string_view id) const;

  ProgramNames program;
  RenewedKeys renewed;
  std::set<Link> missing;
  Result<void> outcome;  ///< Of every call of `outside`.

 private:
  Result<Entity> find(const Link& key);
  Result<void> renew(void* value, const Link& old, std::set<Link>& given);

  const ComponentRegistry& components_;
  IWorldAdapter& world_;
  const LoadOptions& options_;
  std::optional<KeyField> field_;
  std::optional<KeySearch> search_;
  OutsideTable saved_;
  OutsideTable left_out_;
  std::optional<std::random_device> random_;
};

}  // namespace ecsnap::detail
