#pragma once

#include "saves/state.hpp"
#include "snapshots/snapshot_data.hpp"
#include "snapshots/writing.hpp"
#include "worlds/load_estimate.hpp"

namespace ecsnap::detail {

[[nodiscard]] Result<WriterSettings> settings_for(const SnapshotterState& state, const SaveOptions& options);

/// A save of a snapshot, once the calling thread has done its part. It needs no registry and runs no user code.
struct SnapshotSave {
  /// Where pools have registered types whose cost no capture has counted, it loads them on trial.
  [[nodiscard]] static Result<SnapshotSave> of(const SnapshotterState& state, const Snapshot& snapshot,
                                               const SaveOptions& options);
  /// Touches no value, and leaves an estimate of their cost to `write`.
  [[nodiscard]] static Result<SnapshotSave> without_trial(const SnapshotterState& state, const Snapshot& snapshot,
                                                          const SaveOptions& options);
  /// Captures the worlds, into the memory of the capture before if that is free.
  [[nodiscard]] static Result<SnapshotSave> of(const SnapshotterState& state, const Worlds& worlds,
                                               const SaveOptions& options);

  /// Has `finish`, which calls `write`, run in the background. It copies the attachments, and so borrows nothing.
  [[nodiscard]] Background<SaveResult> start(const SnapshotterState& state, TaskPlace place,
                                             std::function<Result<SaveResult>(SnapshotSave&, Task*)> finish) &&;
  /// Fails for a file of which the snapshot holds only a part.
  [[nodiscard]] Result<void> check_may_replace(const Location& target) const;
  /// `task` may be null.
  [[nodiscard]] Result<SaveResult> write(const Location& target, Task* task);

  Snapshot snapshot;
  WriterSettings settings;
  std::optional<Format> format = {};  ///< In place of the snapshot's own.
  Budget budget;
  bool overwrite_partial_source = false;
  /// These two are added to the snapshot's own.
  Metadata metadata = {};
  std::vector<Attachment> attachments = {};
  std::vector<std::vector<std::byte>> owned = {};
  std::vector<Entity> entities = {};  ///< As in `SaveResult`.
  /// Set while `budget` lacks the cost of the values.
  std::optional<LoadEstimate> uncounted = {};
};

}  // namespace ecsnap::detail
