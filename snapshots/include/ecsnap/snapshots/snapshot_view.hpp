#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ecsnap/archive/snapshot_info.hpp"
#include "ecsnap/core/entity_table.hpp"
#include "ecsnap/core/limits.hpp"
#include "ecsnap/core/manifest.hpp"
#include "ecsnap/snapshots/location.hpp"
#include "ecsnap/snapshots/stored_pool.hpp"
#include "ecsnap/snapshots/verify.hpp"

namespace ecsnap {

class WorldView;

struct ViewOptions {
  /// The whole save must be within `decoded_bytes`, `entities` and `pools`, as for a load. The others bound each call.
  Limits limits = {};
  /// How many bytes of decoded blocks the view keeps for later calls. What the caller still holds does not count.
  std::size_t cache_bytes = std::size_t{32} << 20;
  /// Whether an uncompressed file is mapped, so that its columns need no copy. If another program shortens a mapped
  /// file in place, reading it raises SIGBUS. Without a mapping, that is an error like any other.
  bool map = false;
};

/// Read-only access to a save, with no knowledge of its C++ types. It reads, checks and decodes a block only when a
/// call needs that block, so it finds no damage in the others.
///
/// A view and all that it gives are cheap to copy and safe to use from many threads. Each keeps alive what it needs,
/// but for a `ValueView`, which borrows. A call that reads fails as a load would, with `corrupt`, `truncated`, `newer`,
/// `limit` or `io`.
class SnapshotView {
 public:
  /// Opens a path, a `Snapshot` or a backend, and checks its tables. A file stays open and a `Snapshot` is shared. A
  /// backend or a pipe is read to the end of the save, whose blocks are kept in memory as they are stored.
  [[nodiscard]] static Result<SnapshotView> open(const LoadSource& source, const ViewOptions& options = {}) noexcept;
  /// Opens the save at a backend's position, and keeps the backend to read blocks from as they are needed. Nothing else
  /// may use the backend afterwards. A backend that cannot seek is read as above.
  [[nodiscard]] static Result<SnapshotView> open(std::shared_ptr<ISnapshotBackend> backend,
                                                 const ViewOptions& options = {}) noexcept;

  /// The save's metadata, plugins, worlds and attachments.
  [[nodiscard]] const Manifest& manifest() const noexcept;
  /// The file's codec, and where its bytes go. Null for a view of a `Snapshot`.
  [[nodiscard]] const SnapshotInfo* file_info() const noexcept;
  /// The limits that the view was opened with.
  [[nodiscard]] const Limits& limits() const noexcept;

  [[nodiscard]] std::size_t world_count() const noexcept { return manifest().worlds.size(); }
  /// The world at a position below `world_count()`, in the manifest's order.
  [[nodiscard]] WorldView world(std::size_t position = 0) const noexcept;
  /// The world of this name, or nothing.
  [[nodiscard]] std::optional<WorldView> find_world(std::string_view name) const noexcept;

  /// Reads the bytes of an attachment. Fails with `not_found` if the save has none of this name.
  [[nodiscard]] Result<std::vector<std::byte>> attachment(std::string_view name) const noexcept;
  /// Reads every block, and checks all that `ecsnap::verify` does of the worlds and the attachments.
  [[nodiscard]] Result<void> verify(ParentCycles cycles = ParentCycles::refuse) const noexcept;
  /// Gives what `Snapshotter::hash` does, of the whole save or of one world. Fails with `not_found` if there is no
  /// such world.
  [[nodiscard]] Result<std::uint64_t> hash(const std::optional<std::string>& world = {}) const noexcept;

 private:
  friend struct detail::ViewAccess;
  explicit SnapshotView(std::shared_ptr<const detail::ViewState> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<const detail::ViewState> state_;
};

/// One world of a `SnapshotView`.
class WorldView {
 public:
  /// One component of an entity.
  struct Component {
    StoredPool pool;
    RowView row;
  };

  /// The world's name, its counts and its migrations.
  [[nodiscard]] const WorldInfo& info() const noexcept;

  /// The pools, and then the resources, each in the order of their ids and instance names.
  [[nodiscard]] std::span<const PoolInfo> pools() const noexcept;
  /// The pool at a position in `pools()`.
  [[nodiscard]] StoredPool pool(std::size_t position) const noexcept;
  /// The pool of components that has this stable id and instance name, or nothing.
  [[nodiscard]] std::optional<StoredPool> find_pool(std::string_view id, std::string_view instance = {}) const noexcept;
  /// The same for a resource, which is a pool of one row.
  [[nodiscard]] std::optional<StoredPool> find_resource(std::string_view id,
                                                        std::string_view instance = {}) const noexcept;

  /// Reads which entities exist, their order and the free list. Calls share one table, and the view keeps the last one.
  [[nodiscard]] Result<std::shared_ptr<const EntityTable>> entities() const noexcept;
  /// The entity that lives in a slot, or a null one. It reads one block.
  [[nodiscard]] Result<Entity> entity_at(std::uint32_t slot) const noexcept;
  /// Finds the components of one entity, in the order of `pools()`. Of the blocks that it searches, it decodes only the
  /// owners. The generation may be `Entity::any_generation`. Fails with `not_found` if the entity is not alive.
  [[nodiscard]] Result<std::vector<Component>> components_of(Entity entity) const noexcept;
  template <EntityHandle Handle>
  [[nodiscard]] Result<std::vector<Component>> components_of(const Handle& entity) const {
    return components_of(ecsnap::as_entity(entity));
  }

  /// Reads all the objects that shared pointers point to. The object numbered `n` is row `n - 1`. Each is a keyed
  /// object of one member, whose name is the stable id of a polymorphic class, and otherwise empty.
  [[nodiscard]] Result<IndexedPool> shared_objects() const noexcept;
  /// Reads the object that one shared pointer points to. Fails with `not_found` for null, or if there is no such
  /// object.
  [[nodiscard]] Result<RowView> shared_object(Value::Shared pointer) const noexcept;

 private:
  friend struct detail::ViewAccess;
  WorldView(std::shared_ptr<const detail::ViewState> state, std::uint32_t world) noexcept
      : state_(std::move(state)), world_(world) {}
  [[nodiscard]] std::optional<StoredPool> find(const PoolKey& key) const noexcept;

  std::shared_ptr<const detail::ViewState> state_;
  std::uint32_t world_;
};

}  // namespace ecsnap
