// A whole save without its types, to look at and to change: what the tools and the other file formats work on.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ecsnap/archive/snapshot_info.hpp"
#include "ecsnap/saves/arguments.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"

namespace ecsnap::detail {

/// Every pool of its worlds is a kept one, whose values are `Record`s, and that includes the built-in components.
struct Document {
  struct Part {
    std::string name;
    World world;
    std::vector<MigrationInfo> migrations;
  };
  /// A stable id that may be mistyped in the text that the document was read from.
  struct Warning {
    std::string id;
    std::string text;
  };

  Metadata metadata;
  std::vector<PluginInfo> plugins;
  std::vector<Part> worlds;
  std::map<std::string, std::vector<std::byte>, std::less<>> attachments;
  /// None for foreign and schemaless input, which is written in the default. One of format 1.0 has no hints.
  std::optional<Format> format = {};
  std::vector<Warning> warnings = {};
};
static_assert(std::is_nothrow_move_constructible_v<Document>, "a Result ends the program if a move throws");

/// Checks every entity and value. A path is named in the error. `info` is filled for a path or a backend.
/// A `format` takes the place of the source's own.
[[nodiscard]] Result<Document> open_document(const LoadSource& source, const Limits& limits,
                                             SnapshotInfo* info = nullptr, std::optional<Format> format = {}) noexcept;
/// Checks every record against its schema. The document's worlds are left as they were, but for their provenance.
[[nodiscard]] Result<Snapshot> capture_document(Document& document, const Limits& limits) noexcept;

/// Records the path that a new snapshot, which has no copies yet, was read from.
void set_source(Snapshot& snapshot, const std::filesystem::path& path);

/// The world's default pool of a built-in component, unless it has none or stores it in some other way.
[[nodiscard]] const Pool* find_built_in(const World& world, BuiltIn which);
/// Fails if the built-in parents form a cycle.
[[nodiscard]] Result<void> check_parents(const World& world);

/// Finds or makes a pool. Add rows with `put(slot, &record)`, and set `holes` after the last.
Pool& assure_kept_pool(World& world, const PoolInfo& info, const Limits& limits);
/// In the order of the file.
[[nodiscard]] std::vector<Pool*> kept_pools(const World& world);
[[nodiscard]] inline Record& record_at(const Pool& pool, std::size_t row) noexcept {
  return *static_cast<Record*>(pool.at(row));
}

}  // namespace ecsnap::detail
