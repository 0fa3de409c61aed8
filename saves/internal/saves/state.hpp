#pragma once

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/plugins/detail/plugin_library.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "ecsnap/saves/snapshotter.hpp"
#include "saves/reusable.hpp"
#include "saves/task_queue.hpp"
#include "worlds/in_place.hpp"
#include "worlds/world_source.hpp"

namespace ecsnap::detail {

/// What a `Snapshotter` owns. Nothing below the facade sees more of it than its registries.
struct SnapshotterState {
  [[nodiscard]] Threads threads_for(const Threads& given) const noexcept;
  /// A `public_call` that first waits for the background work on its file or backend.
  template <class Body>
  auto call_on(const Location& target, Body body) const noexcept {
    return public_call(target.path(), [&] {
      tasks.wait_for(target);
      return body();
    });
  }

  /// One for each of `registries.plugins`. First, so that their code outlasts what they registered.
  std::vector<PluginLibrary> libraries;
  Registries registries;
  Threads threads;

  mutable Reusable<WorldSource> warm_source;
  mutable Reusable<SnapshotData> warm_capture;
  mutable Reusable<WriterMemory> warm_writer;
  mutable Reusable<InPlacePlanner> warm_planner;
  mutable TaskQueue tasks;  ///< Last, so that its work ends before anything else does.
};

/// Stages one world and commits it. `unloaded` is as in `Commit`.
[[nodiscard]] Result<LoadResult> replace_world(const SnapshotterState& state, const WorldRef& world,
                                               IBlockSource& blocks, const LoadOptions& options, Budget& budget,
                                               Operation operation, const ComponentRegistry* unloaded = nullptr);

/// Lends the `Snapshotter`'s warm `WorldSource`, or a new one while that is in use.
class SourceLoan {
 public:
  explicit SourceLoan(const SnapshotterState& state);
  SourceLoan(const SourceLoan&) = delete;
  SourceLoan& operator=(const SourceLoan&) = delete;
  ~SourceLoan();

  WorldSource* operator->() const noexcept { return source_.get(); }
  WorldSource& operator*() const noexcept { return *source_; }

 private:
  const SnapshotterState& state_;
  std::unique_ptr<WorldSource> source_;
};

}  // namespace ecsnap::detail
