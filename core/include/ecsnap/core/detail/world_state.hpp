// All that a `World` holds.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ecsnap/core/detail/pool_set.hpp"
#include "ecsnap/core/entity_table.hpp"
#include "ecsnap/core/manifest.hpp"

namespace ecsnap::detail {

class KeyIndex;
class SharedGraph;
class SharedStore;

/// What a world remembers of the files that it came from.
struct Provenance {
  /// Those whose migrations are recorded here: "" for the game, and plugins. The world's data counts as having had
  /// every migration of any other owner, since only today's code can have made it.
  std::vector<std::string> owners;
  std::vector<MigrationInfo> migrations;
  std::vector<PluginInfo> plugins;
  std::string partial_source;  ///< The path, in UTF-8, if only a part of it was loaded.
  /// The plugins that were there when the record was made. Any other's typed values were made after it.
  std::vector<std::string> present = {};
  std::string slot_record = {};  ///< Places the save that it was loaded from among its folder's slots.
  bool operator==(const Provenance&) const = default;
};

struct WorldState {
  WorldState() = default;
  WorldState(WorldState&& other) noexcept { swap(other); }
  // Not member by member, which would release the pins first.
  WorldState& operator=(WorldState&& other) noexcept {
    WorldState(std::move(other)).swap(*this);
    return *this;
  }
  ~WorldState() = default;
  void swap(WorldState& other) noexcept;

  ModulePins pins;  ///< For the objects of a plugin's classes that a load put behind pointers.
  /// Set in a staged world. It outlasts the pools, to free the cycles that they leave.
  std::shared_ptr<SharedGraph> graph;
  EntityTable entities;
  PoolSet pools;
  std::shared_ptr<SharedStore> shared;  ///< The objects that kept rows point to.
  std::size_t pointing_pool = 0;        ///< Where such a row was last found in `pools`, and the next search starts.
  Provenance provenance;
  std::shared_ptr<KeyIndex> keys;
  std::uint64_t told_revision = 0;  ///< That of the pool of which `news_of` last told, or 0.
};

}  // namespace ecsnap::detail
