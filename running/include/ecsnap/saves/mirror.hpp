// Shows a part of one world in another, through packets that may be lost, late, repeated or out of order. The game
// carries the packets one way and the acknowledgements the other.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "ecsnap/saves/snapshotter.hpp"
#include "ecsnap/snapshots/journal_reader.hpp"

namespace ecsnap {

struct MirrorSourceOptions {
  /// The size of the largest packet, which is at least 128.
  std::size_t max_bytes = 1200;
  /// Says how much an entity matters to this client, from 0 up; without it, each has 1. Where a packet cannot hold
  /// every change, an entity's claim grows by this much with each packet that it misses.
  std::function<float(const Candidate&)> priority = {};
  /// These two are as for a save.
  bool allow_dropped = false;
  Context context = {};
};

/// The server's side of one client. One thread uses it at a time.
class MirrorSource {
 public:
  /// Borrows `snap`. Running out of memory throws.
  explicit MirrorSource(const Snapshotter& snap, MirrorSourceOptions options = {});
  /// The one moved from may only be assigned to or destroyed.
  MirrorSource(MirrorSource&& other) noexcept;
  MirrorSource& operator=(MirrorSource&& other) noexcept;
  ~MirrorSource();

  /// Gives the packet of a tick: how `view` differs from what the client has acknowledged, as far as that fits. It
  /// fails as `capture` does, and with `invalid_argument` unless each tick is later than the last.
  [[nodiscard]] Result<std::vector<std::byte>> encode(const ConstWorldRef& world, Tick tick,
                                                      const Subset& view = {}) noexcept;
  /// Takes the `tick` of a `MirrorUpdate`. Any number is safe, and one that names no recent packet is ignored.
  void acknowledge(Tick tick) noexcept;
  /// Gives how many entities, with the resources as one more, differ from what the client has acknowledged.
  [[nodiscard]] std::size_t pending() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct MirrorOptions {
  /// In place of the `Snapshotter`'s own. They hold for each packet, and for all that the mirror remembers.
  std::optional<Limits> limits = {};
  /// For formatters and hooks.
  Context context = {};
};

/// One entity, by its handle on each side.
struct Mirrored {
  Entity local;
  Entity remote;
  bool operator==(const Mirrored&) const = default;
};

enum class PacketUse : std::uint8_t {
  applied,
  late,       ///< The mirror has had it, or a later one.
  unrelated,  ///< It is of another source, or builds on what another mirror has acknowledged.
};

/// What a packet did. Each list is in the order of the remote slots.
struct MirrorUpdate {
  /// The `tick` for an unrelated packet.
  static constexpr Tick no_tick = std::numeric_limits<Tick>::lowest();

  Tick tick = no_tick;  ///< For `MirrorSource::acknowledge`: the newest that the mirror holds of that source.
  PacketUse use = PacketUse::applied;
  std::vector<Mirrored> entered;
  std::vector<Mirrored> changed;
  /// The local entities of these two have been destroyed. Those that left are still alive on the server.
  std::vector<Mirrored> left;
  std::vector<Mirrored> destroyed;
  bool resources_changed = false;
};

/// The client's side of one `MirrorSource`. One thread uses it at a time.
class Mirror {
 public:
  /// Borrows both. The mirrored entities stay in the world when the mirror ends. Running out of memory throws.
  Mirror(const Snapshotter& snap, const WorldRef& world, const MirrorOptions& options = {});
  /// The one moved from may only be assigned to or destroyed.
  Mirror(Mirror&& other) noexcept;
  Mirror& operator=(Mirror&& other) noexcept;
  ~Mirror();

  /// Brings the world up to a packet, and touches only what has changed. A packet that is late or unrelated succeeds
  /// and does nothing. Fails with `foreign`, `corrupt`, `newer` or `limit` for bad bytes, and with `unknown_component`
  /// or `incompatible` for a component that this build lacks or has otherwise. Any error but `changed` changes nothing.
  [[nodiscard]] Result<MirrorUpdate> apply(std::span<const std::byte> packet) noexcept;

  /// Gives the client's entity for one of the server's. Null while that is not mirrored, and a dead handle if the
  /// client has destroyed the entity itself.
  [[nodiscard]] Entity local(Entity remote_entity) const noexcept;
  /// Gives the server's entity for one of the client's. Null for the client's own.
  [[nodiscard]] Entity remote(Entity local_entity) const noexcept;
  /// Do the same for a handle that `EntityTraits` knows.
  template <EntityHandle Handle>
  [[nodiscard]] Handle local(const Handle& remote_entity) const {
    return as_handle<Handle>(local(ecsnap::as_entity(remote_entity)));
  }
  template <EntityHandle Handle>
  [[nodiscard]] Handle remote(const Handle& local_entity) const {
    return as_handle<Handle>(remote(ecsnap::as_entity(local_entity)));
  }
  /// Lists the mirrored entities, in the order of the remote slots. Running out of memory throws.
  [[nodiscard]] std::vector<Mirrored> entities() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ecsnap
