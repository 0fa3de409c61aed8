#pragma once

#include <deque>
#include <functional>

#include "ecsnap/core/entity_table.hpp"
#include "snapshots/outside_table.hpp"
#include "snapshots/snapshot_data.hpp"

namespace ecsnap::detail {

/// What a capture of a subset does not say of the world that it came from.
struct PartOrigin {
  /// For a compact subset, in order: the entity that has each slot. References still have the world's own handles.
  std::optional<std::span<const Entity>> members;
  /// Says whether a reference stays within the subset. Only for one that is not compact.
  std::function<bool(Entity)> holds;
  /// Gives the key of the entity that a reference means, or null.
  std::function<Link(Entity)> link_to;
  /// As `IWorldAdapter::program_name`. Null for a store that has no such entities.
  std::function<Result<std::string>(Entity)> program_name;
  std::optional<std::vector<std::string>> only;  ///< As in `OutsideTable`.
};

/// Gives a captured subset as a file holds it: with the table of what it refers to outside, and if it is compact, with
/// its references renumbered. It changes the lanes of `data`, so it is sent once.
class PartSource final : public IBlockSource {
 public:
  /// There is an origin for each world. The budget pays for the tables.
  PartSource(SnapshotData& data, std::span<const PartOrigin> origins, Budget& budget) noexcept
      : data_(data), origins_(origins), budget_(budget) {}

  Result<void> send(IBlockSink& sink) override;

 private:
  struct PlacedBlock {
    const SnapshotData::Entry* entry;
    Cursor bytes;
  };
  using Blocks = std::span<const PlacedBlock>;

  Result<OutsideTable> earlier_table(const Catalog& catalog, Blocks blocks);
  Result<OutsideTable> find_outside(const Catalog& catalog, Blocks blocks);
  Result<void> check_parents(const Catalog& catalog, Blocks blocks) const;
  Result<void> send_world(const Catalog& captured, Blocks blocks, const OutsideTable& table, IBlockSink& sink);

  SnapshotData& data_;
  std::span<const PartOrigin> origins_;
  Budget& budget_;
  // A sink may borrow from these until it is finished.
  std::deque<Catalog> catalogs_;
  std::deque<EntityTable> entities_;
  std::deque<ValueWriter> tables_;
};

}  // namespace ecsnap::detail
