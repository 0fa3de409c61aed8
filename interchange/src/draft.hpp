// A save that is being imported. Another format lists its rows in an order of its own, and may say only at its end
// which entities exist, so the rows wait here in their stored form until they can be cut into blocks.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "ecsnap/core/entity_table.hpp"
#include "ecsnap/formatters/detail/shared_store.hpp"
#include "ecsnap/saves/snapshot.hpp"
#include "row_store.hpp"

namespace ecsnap::detail {

struct PoolDraft {
  PoolInfo info;  ///< All but its number of rows.
  /// Each is alive, and comes once. That of a resource is 0.
  Buffer<std::uint32_t> owners = {};
  Buffer<RowStore::Row> rows = {};
};

struct WorldDraft {
  std::string name;
  std::vector<MigrationInfo> migrations;
  EntityTable entities;
  std::vector<PoolDraft> pools;  ///< In any order. Each has rows or holes.
  RowStore store;
  KeyTable keys;                        ///< Those that the rows of all pools number.
  std::unique_ptr<SharedStore> shared;  ///< Null if there are no shared objects.
};

/// A stable id that may be mistyped in the text that was read.
struct IdWarning {
  std::string id;
  std::string text;
};

struct Draft {
  Metadata metadata;
  std::vector<PluginInfo> plugins;
  std::vector<std::unique_ptr<WorldDraft>> worlds;  ///< Their names differ.
  std::map<std::string, std::vector<std::byte>, std::less<>> attachments;
  /// None for foreign and schemaless input, which is written in the default.
  std::optional<Format> format;
  std::vector<IdWarning> warnings;
  std::string file;  ///< The `lasting_name` of the path that it was read from, or empty.
};

/// Makes the snapshot that a save of the same worlds would be, and uses up the draft's worlds. It fails where a load of
/// that snapshot would, such as for a shared object that is missing.
[[nodiscard]] Result<Snapshot> assemble(Draft& draft, const Limits& limits);

}  // namespace ecsnap::detail
