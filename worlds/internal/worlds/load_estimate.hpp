// What loading a snapshot would take of the limits, worked out without building a value.
#pragma once

#include "ecsnap/core/detail/component.hpp"
#include "snapshots/checker.hpp"
#include "snapshots/snapshot_data.hpp"

namespace ecsnap::detail {

/// The sizes of the types that a snapshot's pools would load as. It borrows nothing, so any thread may use it.
class LoadEstimate {
 public:
  /// Reads only the catalogs.
  LoadEstimate(const SnapshotData& data, const ComponentTable& components);

  /// Whether `charge` counts just what a load does, as it can where no pool has a registered type.
  [[nodiscard]] bool exact() const noexcept { return exact_; }
  /// Passes over every value of the same snapshot by its schema, holding one row at a time and running no user code. It
  /// fails with `limit`, or with `corrupt` at a value that does not fit its schema.
  [[nodiscard]] Result<void> charge(const SnapshotData& data, Budget& budget) const;

 private:
  LoadedSizeTable sizes_;
  bool exact_ = true;
};

}  // namespace ecsnap::detail
