#pragma once

#include <memory>

#include "ecsnap/archive/snapshot_info.hpp"
#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/migrations/migration_registry.hpp"
#include "ecsnap/saves/arguments.hpp"
#include "ecsnap/saves/options.hpp"

namespace ecsnap {
namespace detail {
struct SnapshotterState;
}

/// Saves and loads worlds. It owns its registries and shares nothing with any other. Its const calls are safe from
/// many threads, on different worlds, and never throw; user code runs on the thread that called.
class Snapshotter {
 public:
  Snapshotter();
  /// The one moved from may only be assigned to or destroyed.
  Snapshotter(Snapshotter&& other) noexcept;
  Snapshotter& operator=(Snapshotter&& other) noexcept;
  ~Snapshotter();

  [[nodiscard]] ComponentRegistry& components() noexcept;
  [[nodiscard]] const ComponentRegistry& components() const noexcept;
  [[nodiscard]] MigrationRegistry& migrations() noexcept;
  [[nodiscard]] const MigrationRegistry& migrations() const noexcept;
  /// What a load may use, and so what a save may write.
  [[nodiscard]] Limits& limits() noexcept;
  [[nodiscard]] const Limits& limits() const noexcept;

  /// To a path: makes missing folders, and replaces the file atomically and durably; any error but `not_durable`
  /// leaves the earlier file whole. To a backend: writes from its position on and flushes it; a failure after the
  /// first byte latches in the backend.
  [[nodiscard]] Result<SaveResult> save(const ConstWorldRef& world, const Target& target,
                                        const SaveOptions& options = {}) const noexcept;
  [[nodiscard]] Result<SaveResult> save(const Snapshot& snapshot, const Target& target,
                                        const SaveOptions& options = {}) const noexcept;

  /// Replaces the world, after migrations, and clears its transient pools. Any error but `changed` leaves the world
  /// exactly as it was. A backend is read from its position to the snapshot's end; a path must hold nothing more.
  [[nodiscard]] Result<LoadResult> load(const WorldRef& world, const Source& source,
                                        const LoadOptions& options = {}) const noexcept;

  /// A save to memory, with no compression and no checksums. The codec, level and threads are not used.
  [[nodiscard]] Result<Snapshot> capture(const ConstWorldRef& world, const SaveOptions& options = {}) const noexcept;
  /// Checks and decompresses a file. Its values are checked when it is loaded.
  [[nodiscard]] Result<Snapshot> read(const Source& source, const LoadOptions& options = {}) const noexcept;
  /// Like `load`, but entities that are alive on both sides keep their transient components.
  [[nodiscard]] Result<LoadResult> restore(const WorldRef& world, const Snapshot& snapshot,
                                           const LoadOptions& options = {}) const noexcept;

  /// Reads only the start of a file, and decompresses nothing.
  [[nodiscard]] Result<Manifest> read_manifest(const Source& source, const LoadOptions& options = {}) const noexcept;
  /// Says what a file holds. It checks every checksum, and decodes no values.
  [[nodiscard]] Result<SnapshotInfo> inspect(const Target& file, const LoadOptions& options = {}) const noexcept;
  /// Like `inspect`, and also checks every entity and value against the file's own schemas. It needs no registration.
  [[nodiscard]] Result<SnapshotInfo> verify(const Target& file, const LoadOptions& options = {}) const noexcept;

 private:
  std::unique_ptr<detail::SnapshotterState> state_;
};

}  // namespace ecsnap
