#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ecsnap/core/pool_key.hpp"
#include "ecsnap/core/schema.hpp"

namespace ecsnap {

using Metadata = std::map<std::string, std::string, std::less<>>;

/// A version of the file format. A save has one hash in all of them.
enum class Format : std::uint8_t {
  v1_0,  ///< For programs that are still on release 1.0. It has no hints, such as that a list is text.
  v1_1,
};

namespace detail {
inline constexpr Format default_format = Format::v1_1;
}

struct PluginInfo {
  std::string id;
  std::string version;
  bool operator==(const PluginInfo&) const = default;
};

struct MigrationInfo {
  std::string owner;  ///< A plugin's id, or empty for the game.
  std::string id;
  int order = 0;
  bool operator==(const MigrationInfo&) const = default;
};

struct WorldInfo {
  std::string name;
  std::uint64_t entities = 0;
  std::vector<MigrationInfo> migrations = {};  ///< Those that its data has had.
};

struct AttachmentInfo {
  std::string name;
  std::uint64_t size = 0;
};

/// The start of every file, which is never compressed.
struct Manifest {
  Metadata metadata;
  std::vector<PluginInfo> plugins;
  std::vector<WorldInfo> worlds;
  std::vector<AttachmentInfo> attachments;
  Format format =
      detail::default_format;  ///< That of the file, and so that in which a `Snapshot` of it is saved again.
};

/// The part that a component plays in a scene, if any. The numbers are those of the file.
enum class SceneRole : std::uint8_t { none, parent, name, key };

/// One pool as it is stored.
struct PoolInfo {
  std::string id;
  std::string instance = {};  ///< Empty for a type's default pool.
  bool resource = false;      ///< One value that belongs to the world and to no entity.
  std::string owner = {};     ///< The plugin that registered it, or empty for the game.
  std::uint32_t version = 0;  ///< What its formatter declared.
  Schema schema = {};
  std::uint32_t rows = 0;
  /// The empty places of a pool that deletes in place, in reuse order. Places count rows and holes together.
  std::vector<std::uint32_t> holes = {};
  bool references_unknown = false;  ///< Its opaque records may hold entities at places that were not recorded.
  SceneRole role = SceneRole::none;
  std::string role_field = {};  ///< The field that holds the parent, the name or the key.

  /// Gives the key, which borrows `id` and `instance`.
  [[nodiscard]] PoolKey pool_key() const noexcept { return {id, instance, resource}; }
  /// Gives the key as text: "id", or "id#instance".
  [[nodiscard]] std::string key() const { return pool_key().text(); }
};

}  // namespace ecsnap
