#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "ecsnap/archive/codec.hpp"
#include "ecsnap/archive/threads.hpp"
#include "ecsnap/snapshots/snapshot_view.hpp"

namespace ecsnap {

/// Changes the values, components and entities of a save, with no knowledge of its C++ types, and writes the save
/// again.
///
/// The editor keeps only the rows that were set, and the pools that they are in. No file changes before `write`. A call
/// that fails changes nothing. One thread uses an editor at a time.
class SnapshotEditor {
 public:
  /// Names a component of an entity, or a resource.
  struct Row {
    /// Null for a resource. With `Entity::any_generation`, it is whichever entity has the slot.
    Entity entity;
    /// A stable id, or "id#instance".
    std::string pool;
    /// May be left out if the save has one world.
    std::optional<std::string> world = {};
  };

  /// A value as it was when `get` read it.
  struct Field {
    ValueView value;
    FieldPath path;                          ///< As it was asked for, with the steps to items marked as such.
    std::shared_ptr<const void> keep_alive;  ///< Holds what `value` borrows.
  };

  /// What is unset stays as the save has it. Later releases add members only at the end.
  struct WriteOptions {
    std::optional<Codec> codec = {};  ///< A `Snapshot` has none, and gets zstd.
    int level = 3;                    ///< For zstd, from 1 to 22.
    std::optional<Format> format = {};
    Threads threads = {};
  };

  /// Opens a path, a backend or a `Snapshot`. Fails as `SnapshotView::open` does. The edited save must stay within
  /// `limits` too.
  [[nodiscard]] static Result<SnapshotEditor> open(const LoadSource& source, const Limits& limits = {}) noexcept;

  SnapshotEditor(SnapshotEditor&& other) noexcept;
  SnapshotEditor& operator=(SnapshotEditor&& other) noexcept;
  ~SnapshotEditor();

  /// The save as it was opened, in which to look for worlds, entities and pools.
  [[nodiscard]] const SnapshotView& original() const noexcept;

  /// Reads a field, with the edits so far. Fails with `not_found` if there is no such world, entity or row, and with
  /// `invalid_argument` if there is no such field.
  [[nodiscard]] Result<Field> get(const Row& row, const FieldPath& path) noexcept;
  [[nodiscard]] Result<Field> get(const Row& row, std::string_view path) noexcept;

  /// Replaces a field that exists, or the whole value for an empty path. A keyed value keeps its kinds.
  ///
  /// Fails as `get` does, and with `not_found` if the field is a reference and its entity is not alive. Fails with
  /// `invalid_argument` if the value does not fit the field's type, changes a read-only field, sets a bit past the end
  /// of a bitset, repeats a key of a map or a set, points to no shared object, or makes an entity its own ancestor.
  /// Fails with `conflict` if another entity has the key that it would give this one.
  [[nodiscard]] Result<void> set(const Row& row, const FieldPath& path, const Value& value) noexcept;
  [[nodiscard]] Result<void> set(const Row& row, std::string_view path, const Value& value) noexcept;
  /// The same for a stored value, which may be of any save. One keyed value replaces another with its own kinds. It
  /// fails if the value points to a shared object, unless it came from this editor or its `original`, in the same
  /// world.
  [[nodiscard]] Result<void> set(const Row& row, const FieldPath& path, const ValueView& value) noexcept;
  [[nodiscard]] Result<void> set(const Row& row, std::string_view path, const ValueView& value) noexcept;

  /// Adds a component or a resource as the last row of its pool, or replaces the one that is there. Fails as `set`
  /// does, and with `not_found` unless the pool is a built-in one or in the save, since nothing else has its schema. A
  /// keyed value gets the kinds of the pool's first row.
  [[nodiscard]] Result<void> add(const Row& row, const Value& value) noexcept;
  /// Removes a component or a resource, and keeps the order of the rest. Fails as `get` does.
  [[nodiscard]] Result<void> remove(const Row& row) noexcept;
  /// Makes the entity that the world would make next. Fails with `not_found` if there is no such world.
  [[nodiscard]] Result<Entity> create(const std::optional<std::string>& world = {}) noexcept;
  /// Removes an entity with all its components. Its slot is retired, so references to it stay dead. Fails with
  /// `not_found` if it is not alive.
  [[nodiscard]] Result<void> destroy(Entity entity, const std::optional<std::string>& world = {}) noexcept;
  /// Gives the live entity that a reference means, with the edits so far, and fails likewise.
  [[nodiscard]] Result<Entity> resolve(Entity reference, const std::optional<std::string>& world = {}) noexcept;

  /// Gives the save with the edits so far. It checks the whole save, and fails where a load with no registered types
  /// would, but for a cycle of parents that the save already had.
  [[nodiscard]] Result<Snapshot> snapshot() const noexcept;

  /// Replaces the file that was opened, atomically. Fails as `snapshot` does, with `invalid_argument` if the editor was
  /// not opened by a path, and with `io` if another program has written the file since it was opened or last written.
  [[nodiscard]] Result<void> write() noexcept;
  [[nodiscard]] Result<void> write(const WriteOptions& options) noexcept;
  /// The same for any path or backend.
  [[nodiscard]] Result<void> write_to(const Location& target) noexcept;
  [[nodiscard]] Result<void> write_to(const Location& target, const WriteOptions& options) noexcept;

 private:
  class State;
  explicit SnapshotEditor(std::unique_ptr<State> state) noexcept;

  std::unique_ptr<State> state_;
};

}  // namespace ecsnap
