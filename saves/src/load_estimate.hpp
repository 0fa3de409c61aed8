// What loading a snapshot would take of the limits, worked out without building a value.
#pragma once

#include <vector>

#include "ecsnap/core/detail/component.hpp"
#include "snapshot_data.hpp"

namespace ecsnap::detail {

/// The sizes of the types that a snapshot's pools would load as. It borrows nothing, so any thread may use it.
class LoadEstimate {
 public:
  /// Of one pool.
  struct Sizes {
    std::uint64_t row = 0;
    std::uint64_t item = 0;  ///< The least that an item of any of a row's containers takes.
  };

  /// Reads only the catalogs.
  LoadEstimate(const SnapshotData& data, const ComponentTable& components);

  /// Whether `charge` counts just what a load does, as it can where no pool has a registered type.
  [[nodiscard]] bool exact() const noexcept { return exact_; }
  /// Passes over every value of the same snapshot by its schema, holding one row at a time and running no user code. It
  /// fails with `limit`, or with `corrupt` at a value that does not fit its schema.
  [[nodiscard]] Result<void> charge(const SnapshotData& data, Budget& budget) const;

 private:
  std::vector<std::vector<Sizes>> sizes_;  // By world and pool.
  bool exact_ = true;
};

}  // namespace ecsnap::detail
