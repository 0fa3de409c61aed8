#pragma once

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/plugins/detail/plugin_library.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "ecsnap/saves/snapshotter.hpp"
#include "spare.hpp"
#include "task_queue.hpp"

namespace ecsnap::detail {

class Save;

/// One build of a plugin, as it was mapped.
struct PluginBuild {
  PluginInfo info;
  std::uint64_t file_stamp = 0;  ///< 0 for one that is linked in.
  std::int64_t module_serial = 0;
  // For the worlds that were made while it was loaded.
  std::int64_t loaded_at = 0;  ///< A `moment`, as is the next.
  std::int64_t unloaded_at = 0;
  std::vector<MigrationInfo> migrations = {};  ///< Set when it is unloaded.
  bool left_worlds = false;                    ///< The call that unloaded it was given no world.
};

struct LoadedPlugin {
  PluginLibrary library;
  PluginBuild build;
};

/// Names the world in an error, where there are several.
[[nodiscard]] Result<void> in_world(Result<void> result, std::string_view name, std::size_t worlds);

struct SnapshotterState {
  SnapshotterState();
  SnapshotterState(const SnapshotterState&) = delete;
  SnapshotterState& operator=(const SnapshotterState&) = delete;
  ~SnapshotterState();

  /// Changes with every registration, and with every plugin that comes or goes.
  [[nodiscard]] std::uint64_t revision() const noexcept {
    return table_of(components).revision + MigrationAccess::revision(migrations);
  }
  /// Fails with every conflict that stands.
  [[nodiscard]] Result<void> check() const;
  [[nodiscard]] Budget budget_for(const LoadOptions& options) const { return Budget(options.limits.value_or(limits)); }
  [[nodiscard]] Threads threads_for(const Threads& given) const noexcept;
  /// A `public_call` that first waits for the background work on its file or backend.
  template <class Body>
  auto call_on(const Location& target, Body body) const noexcept {
    return public_call(target.path(), [&] { return tasks.wait_for(target), body(); });
  }
  [[nodiscard]] const LoadedPlugin* plugin(std::string_view id) const noexcept;
  /// Whether `type` comes from another build of the plugin that registers `component`, and so may be laid out
  /// otherwise.
  [[nodiscard]] bool is_stale(TypeId type, const Component& component) const noexcept;

  std::vector<LoadedPlugin> plugins;  ///< First, so that their code outlasts what they registered.
  std::vector<PluginBuild> unloaded;
  ComponentRegistry components;
  MigrationRegistry migrations{components};
  Hooks hooks;
  Limits limits;
  Threads threads;

  mutable std::atomic<std::uint64_t> checked_revision = 0;
  mutable Spare<Save> warm_save;
  mutable Spare<SnapshotData> warm_capture;
  mutable TaskQueue tasks;  ///< Last, so that its work ends before anything else does.
};

}  // namespace ecsnap::detail
