#pragma once

#include <atomic>

#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/migrations/migration_registry.hpp"
#include "ecsnap/saves/arguments.hpp"
#include "ecsnap/saves/hooks.hpp"
#include "ecsnap/saves/options.hpp"

namespace ecsnap::detail {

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

/// All that a program has registered, which is all that saving and loading a world need of a `Snapshotter`.
struct Registries {
  /// Has the built-in components.
  Registries();
  Registries(const Registries&) = delete;
  Registries& operator=(const Registries&) = delete;

  /// Changes with every registration, and with every plugin that comes or goes.
  [[nodiscard]] std::uint64_t revision() const noexcept {
    return table_of(components).revision + MigrationAccess::revision(migrations);
  }
  /// Fails with every conflict that stands.
  [[nodiscard]] Result<void> check() const;
  [[nodiscard]] Budget budget_for(const LoadOptions& options) const { return Budget(options.limits.value_or(limits)); }
  /// Null unless the plugin is loaded.
  [[nodiscard]] const PluginBuild* plugin(std::string_view id) const noexcept;
  /// Whether `type` comes from another build of the plugin that registers `component`, and so may be laid out
  /// otherwise.
  [[nodiscard]] bool is_stale(TypeId type, const Component& component) const noexcept;

  std::vector<PluginBuild> plugins;
  std::vector<PluginBuild> unloaded;
  ComponentRegistry components;
  MigrationRegistry migrations{components};
  Hooks hooks;
  Limits limits;

 private:
  mutable std::atomic<std::uint64_t> checked_revision_ = 0;
};

/// Runs hooks until one fails, and gives its error with the hooks' name.
[[nodiscard]] Result<void> run_hooks(std::span<const Hook> hooks, const HookCall& call, std::string_view name);

}  // namespace ecsnap::detail
