#pragma once

#include <memory>

#include "ecsnap/archive/snapshot_info.hpp"
#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/migrations/migration_registry.hpp"
#include "ecsnap/plugins/plugin.hpp"
#include "ecsnap/saves/arguments.hpp"
#include "ecsnap/saves/background.hpp"
#include "ecsnap/saves/hooks.hpp"
#include "ecsnap/saves/options.hpp"
#include "ecsnap/saves/salvage.hpp"

namespace ecsnap {

class Snapshotter;

namespace detail {
struct SnapshotterState;
inline const SnapshotterState& state_of(const Snapshotter& snap) noexcept;

}  // namespace detail

/// Saves and loads worlds. It owns its registries and shares nothing with any other. Its const calls are safe from
/// many threads, on different worlds, and never throw; user code runs on the thread that called.
class Snapshotter {
 public:
  Snapshotter();
  /// The one moved from may only be assigned to or destroyed.
  Snapshotter(Snapshotter&& other) noexcept;
  Snapshotter& operator=(Snapshotter&& other) noexcept;
  /// Finishes its background work.
  ~Snapshotter();

  [[nodiscard]] ComponentRegistry& components() noexcept;
  [[nodiscard]] const ComponentRegistry& components() const noexcept;
  [[nodiscard]] MigrationRegistry& migrations() noexcept;
  [[nodiscard]] const MigrationRegistry& migrations() const noexcept;
  [[nodiscard]] Hooks& hooks() noexcept;
  /// What a load may use, and so what a save may write.
  [[nodiscard]] Limits& limits() noexcept;
  [[nodiscard]] const Limits& limits() const noexcept;
  /// For each call whose options do not say.
  [[nodiscard]] Threads& threads() noexcept;

  /// To a path: makes missing folders, and replaces the file atomically and durably; any error but `not_durable`
  /// leaves the earlier file whole. To a backend: writes from its position on and flushes it; a failure after the
  /// first byte latches in the backend.
  [[nodiscard]] Result<SaveResult> save(const Worlds& worlds, const Location& target,
                                        const SaveOptions& options = {}) const noexcept;
  [[nodiscard]] Result<SaveResult> save(const Snapshot& snapshot, const Location& target,
                                        const SaveOptions& options = {}) const noexcept;

  /// Replaces the world, after migrations, and clears its transient pools. Any error but `changed` leaves the world
  /// exactly as it was. A backend is read from its position to the snapshot's end; a path must hold nothing more.
  [[nodiscard]] Result<LoadResult> load(const WorldRef& world, const LoadSource& source,
                                        const LoadOptions& options = {}) const noexcept;

  /// Loads every world of the file, into the one of its name or a new one, and drops the model's others. With
  /// `LoadOptions::world` it loads that one and leaves the others.
  [[nodiscard]] Result<LoadResult> load(Model& model, const LoadSource& source,
                                        const LoadOptions& options = {}) const noexcept;
  /// Migrates the source and adds a copy of its entities under new ids, with every reference translated. Any error but
  /// `changed` leaves the world as it was.
  [[nodiscard]] Result<MergeResult> merge(const WorldRef& world, const LoadSource& source,
                                          const LoadOptions& options = {}) const noexcept;

  /// Captures the worlds, and does the rest of a `save` on other threads. Work on one path or backend is done in the
  /// order of the calls, and any other call on it waits its turn. With one thread, all is done before this returns.
  [[nodiscard]] Result<Background<SaveResult>> save_in_background(const Worlds& worlds, const LastingLocation& target,
                                                                  const SaveOptions& options = {}) const noexcept;
  /// Copies nothing and runs no formatter. The work counts the snapshot against the limits, by its schemas and the
  /// sizes of the registered types where no capture has counted it.
  [[nodiscard]] Result<Background<SaveResult>> save_in_background(const Snapshot& snapshot,
                                                                  const LastingLocation& target,
                                                                  const SaveOptions& options = {}) const noexcept;
  /// A `read` on other threads. No world is touched until the caller gives the snapshot to `load`.
  [[nodiscard]] Result<Background<Snapshot>> read_in_background(const LastingLocation& source,
                                                                const LoadOptions& options = {}) const noexcept;
  /// Waits for all background work, and fails if a save has failed and no handle's `wait` has said so. The error counts
  /// such saves, and is that of the first. Call it before the game quits.
  [[nodiscard]] Result<void> finish_background() const noexcept;
  /// Frees what is kept warm for the next save: the capture of the last background save, a few megabytes, and for
  /// another ECS its table of entities.
  void release_memory() const noexcept;

  /// A save to memory, with no compression and no checksums. The codec, level and threads are not used.
  [[nodiscard]] Result<Snapshot> capture(const Worlds& worlds, const SaveOptions& options = {}) const noexcept;
  /// Checks and decompresses a whole file; its values are checked when it is loaded. Of the options it uses `limits`
  /// and `threads`, and leaves the choice of a world, a subset or attachments to `load`.
  [[nodiscard]] Result<Snapshot> read(const LoadSource& source, const LoadOptions& options = {}) const noexcept;
  /// Like `load`, but entities that are alive on both sides keep their transient components.
  [[nodiscard]] Result<LoadResult> restore(const WorldRef& world, const Snapshot& snapshot,
                                           const LoadOptions& options = {}) const noexcept;

  /// The hash of the logical state, which docs/format.md specifies for good. A world and its save have the same.
  [[nodiscard]] Result<std::uint64_t> hash(const Worlds& worlds, const SaveOptions& options = {}) const noexcept;
  /// Needs no registration, and runs no migration.
  [[nodiscard]] Result<std::uint64_t> hash(const LoadSource& source, const LoadOptions& options = {}) const noexcept;

  /// Decompresses nothing else. Where the source can seek, it reads no other block, and so sees no damage in one.
  [[nodiscard]] Result<std::vector<std::byte>> read_attachment(const LoadSource& source, std::string_view name,
                                                               const LoadOptions& options = {}) const noexcept;
  /// Reads only the start of a file, and decompresses nothing.
  [[nodiscard]] Result<Manifest> read_manifest(const LoadSource& source,
                                               const LoadOptions& options = {}) const noexcept;
  /// Says what a file holds. It checks every checksum, and decodes no values.
  [[nodiscard]] Result<SnapshotInfo> inspect(const Location& file, const LoadOptions& options = {}) const noexcept;
  /// Like `inspect`, and also checks every entity and value against the file's own schemas. It needs no registration.
  [[nodiscard]] Result<SnapshotInfo> verify(const Location& file, const LoadOptions& options = {}) const noexcept;
  /// Writes all that is whole in a cut or damaged file to a new, valid one, as `save` would, and says what was lost. It
  /// needs no registration, and reads a backend to its end. It fails with `corrupt` if nothing can be recovered, and
  /// refuses an `out` that is its input.
  [[nodiscard]] Result<SalvageResult> salvage(const Location& damaged, const Location& out,
                                              const SalvageOptions& options = {}) const noexcept;

  /// Adds all that a plugin registers, or nothing. Its code is trusted. No file ever causes a library to be loaded.
  /// No other thread may use the `Snapshotter` during this call, or one below that changes plugins.
  [[nodiscard]] Result<PluginInfo> load_plugin(const std::filesystem::path& library) noexcept;
  /// One that is linked in; see `ECSNAP_IMPORT_PLUGIN`.
  [[nodiscard]] Result<PluginInfo> load_plugin(const EcsnapPlugin& linked) noexcept;
  /// Removes its registrations. Its code stays mapped while a world holds its types, and saving such a world fails and
  /// names them.
  [[nodiscard]] Result<void> unload_plugin(std::string_view id) noexcept;
  /// Also turns the world's data of that plugin into unknown pools, which are saved and return with the plugin. Any
  /// error but `changed` leaves both the world and the plugin as they were.
  [[nodiscard]] Result<LoadResult> unload_plugin(std::string_view id, const WorldRef& world,
                                                 const LoadOptions& options = {}) noexcept;
  /// Replaces a loaded plugin with a new build, and restores the world into its types, with field evolution and its new
  /// migrations. It fails as the call above does.
  [[nodiscard]] Result<LoadResult> reload_plugin(const std::filesystem::path& library, const WorldRef& world,
                                                 const LoadOptions& options = {}) noexcept;
  [[nodiscard]] std::vector<PluginInfo> plugins() const;

  /// Every schema and migration as stable text, to check in with a release.
  [[nodiscard]] Result<std::string> schema_text() const noexcept;
  /// A sentence for each change since that text that would break a save of its release. Empty when there is none.
  [[nodiscard]] Result<std::vector<std::string>> breaking_changes(std::string_view earlier_text) const noexcept;

 private:
  friend const detail::SnapshotterState& detail::state_of(const Snapshotter& snap) noexcept;

  std::unique_ptr<detail::SnapshotterState> state_;
};

inline const detail::SnapshotterState& detail::state_of(const Snapshotter& snap) noexcept { return *snap.state_; }

}  // namespace ecsnap
