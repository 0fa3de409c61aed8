#pragma once

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/saves/snapshotter.hpp"

namespace ecsnap::detail {

struct SnapshotterState {
  SnapshotterState();
  SnapshotterState(const SnapshotterState&) = delete;
  SnapshotterState& operator=(const SnapshotterState&) = delete;

  /// Fails with every conflict that stands.
  [[nodiscard]] Result<void> check() const;
  [[nodiscard]] Budget budget_for(const LoadOptions& options) const { return Budget(options.limits.value_or(limits)); }

  ComponentRegistry components;
  MigrationRegistry migrations{components};
  Limits limits;
};

}  // namespace ecsnap::detail
