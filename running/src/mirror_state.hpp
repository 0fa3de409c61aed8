// What a `Mirror` remembers. A packet's changes are made aside, and taken in by steps that cannot fail.
#pragma once

#include <map>
#include <set>

#include "ecsnap/saves/mirror.hpp"
#include "mirror_commit.hpp"

namespace ecsnap::detail {

/// A record that is arriving in pieces.
struct Assembly {
  std::uint64_t number = 0;  ///< Of the packet for which it was made.
  std::vector<std::byte> record;
  std::vector<bool> arrived;  ///< For each unit.
  std::size_t units_left = 0;
};

/// One entity, or the resources.
struct Held {
  struct Version {
    std::uint64_t number = 0;
    SharedVersion state;
  };
  /// A reference in a row. A null one says that the row has a pointer.
  struct Target {
    std::uint32_t pool = 0;
    Entity remote;
    bool operator==(const Target&) const = default;
  };

  /// Null until a whole record has come.
  [[nodiscard]] const EntityVersion* applied() const noexcept {
    return versions.empty() ? nullptr : versions.back().state.get();
  }
  [[nodiscard]] std::uint64_t memory() const noexcept;

  Entity local;
  Entity parent;                  ///< The server's handle of the `SceneParent` that the world was given, or null.
  std::vector<Version> versions;  ///< In order: those that the server may still use as a base. The world has the last.
  std::shared_ptr<Assembly> assembly;
  std::vector<Target> targets;  ///< Of the last version, in the order of their pools.
};

struct Declared {
  PoolDeclaration declaration;
  std::optional<MirroredPool> pool = {};
};

/// The whole of what a mirror holds, or what one packet adds to that.
struct MirrorTables {
  std::map<Subject, Held> held;                           ///< Among additions, an empty one has gone.
  std::map<Entity, Entity> remotes;                       ///< By local handle.
  std::set<std::pair<std::uint32_t, Subject>> referrers;  ///< For each remote slot, those that refer to it.
  std::map<std::uint32_t, Declared> declared;
  std::set<Subject> unhung;  ///< Those whose parents would close a cycle. A packet's list replaces the last.
};

struct MirrorState {
  /// Null unless that entity is mirrored.
  [[nodiscard]] static Entity local_in(const Held* held, Entity remote) noexcept;
  [[nodiscard]] const Held* find(Subject subject) const noexcept;
  /// Like `find`, with what is being applied.
  [[nodiscard]] const Held* find_next(Subject subject) const noexcept;

  const Registries& registries;
  WorldRef world;
  MirrorOptions options;
  MirrorTables tables = {};
  const MirrorTables* arriving = nullptr;  ///< Set while a packet is applied, so that hooks can ask the mirror.
  std::optional<PacketHead> newest = {};
  std::uint64_t memory = 0;
  std::uint64_t revision = 0;  ///< Of the registry, when the declared pools were looked up.
  EntityTable table_room = {};
};

/// As `Mirror::apply`.
[[nodiscard]] Result<MirrorUpdate> apply_packet(MirrorState& state, ByteSpan packet);

}  // namespace ecsnap::detail
