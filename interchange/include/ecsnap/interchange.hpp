// Saves as JSON and as model folders, and the files of other engines. Link `ecsnap::interchange`.
//
// No call throws or keeps anything that it is given, and all are safe from many threads. A failed write leaves a path
// as it was, and a failed load leaves the world as it was.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ecsnap/ecsnap.hpp"

namespace ecsnap::interchange {

/// A part of a save to write as JSON. With an entity or a component, only those and their schemas are written. A
/// write fails with `not_found` if the save has no such world, entity or component.
struct Selection {
  /// Only the world of this name, as a file of its own, with no metadata or attachments.
  std::optional<std::string> world = {};
  std::optional<std::uint32_t> entity = {};   ///< Only the entity with this id.
  std::optional<std::string> component = {};  ///< A stable id, for all its instances, or "id#instance".
};

/// Later releases add members only at the end.
struct Options {
  Limits limits = {};
  /// Called now and then, on the calling thread. `total` is 0 where it is not known, as for a pipe.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress = {};
  /// As in `SaveOptions`, for a snapshot of a world that was loaded in part.
  bool overwrite_partial_source = false;
  /// The format to write. Unset, it is the snapshot's own. `Format::v1_0` gives JSON that release 1.0 loads.
  std::optional<Format> format = {};
  /// Is told what may be a mistake in JSON that is read all the same, such as an id that is nearly another of the file.
  std::function<void(std::string_view warning)> warn = {};
  /// What `write_json` and `to_json` write. The default is everything, and `write_folder` refuses any other.
  Selection selection = {};
};

enum class FileKind : std::uint8_t { snapshot, json, model_folder, zenecs };

/// What `read` found a source to be.
struct Origin {
  FileKind kind = FileKind::snapshot;
  bool gzipped = false;
  /// JSON without an "ecsnap" member, which another program wrote and may not read again once it is rewritten.
  bool foreign_json = false;
  std::optional<SnapshotInfo> info = {};  ///< Set for a binary snapshot.
};

/// Reads a path or a backend of any format, which it tells by content: a snapshot, JSON (Brine2D's too), a model folder
/// or a ZenECS file. Any but a folder may be gzipped. It needs no registered types, and reads a backend to its end.
/// As with `Snapshotter::read`, the values in a binary snapshot are checked when it is loaded or written as JSON.
[[nodiscard]] Result<Snapshot> read(const Location& source, const Options& options = {}) noexcept;
[[nodiscard]] Result<Snapshot> from_json(std::string_view text, const Options& options = {}) noexcept;
/// Also says what kind of file the source is. After a failure, `origin` has as much as was found out.
[[nodiscard]] Result<Snapshot> read(const Location& source, const Options& options, Origin& origin) noexcept;

/// Writes what is whole in a damaged snapshot to `out`, as `Snapshotter::salvage` does, with the limits and the format
/// of `options`, and fails as that does. The snapshot may be gzipped: of damaged gzip data, it takes what comes before
/// the damage.
[[nodiscard]] Result<SalvageResult> salvage(const Location& damaged, MemoryBackend& out,
                                            const Options& options = {}) noexcept;

/// The JSON holds all that the snapshot does, and the same snapshot always gives the same text.
[[nodiscard]] Result<std::string> to_json(const Snapshot& snapshot, const Options& options = {}) noexcept;
[[nodiscard]] Result<void> write_json(const Snapshot& snapshot, const Location& target,
                                      const Options& options = {}) noexcept;
/// One JSON file for each world and one file for each attachment. It replaces only a model folder or an empty one,
/// and keeps the files in it that are not the model's.
[[nodiscard]] Result<void> write_folder(const Snapshot& snapshot, const std::filesystem::path& folder,
                                        const Options& options = {}) noexcept;

// The same for a game's own worlds, under the `Snapshotter`'s limits. Migrations, hooks and field evolution apply.
// An id in JSON that is nearly a registered one is pointed out in `LoadResult::warnings`, or in the error.
[[nodiscard]] Result<LoadResult> load(const Snapshotter& snap, const WorldRef& world, const Location& source,
                                      const LoadOptions& options = {}) noexcept;
[[nodiscard]] Result<LoadResult> from_json(const Snapshotter& snap, const WorldRef& world, std::string_view text,
                                           const LoadOptions& options = {}) noexcept;
[[nodiscard]] Result<std::string> to_json(const Snapshotter& snap, const Worlds& worlds,
                                          const SaveOptions& options = {}) noexcept;
[[nodiscard]] Result<void> write_json(const Snapshotter& snap, const Worlds& worlds, const Location& target,
                                      const SaveOptions& options = {}) noexcept;

}  // namespace ecsnap::interchange
