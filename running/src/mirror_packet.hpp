// The frame of a mirror's packet. docs/format.md gives the bytes.
//
// Each entity is sent against the last version of itself that the client has acknowledged, and not against one state of
// the whole view. So packets that are in flight together can carry different entities, and none takes an entity back.
#pragma once

#include <string>
#include <vector>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/manifest.hpp"
#include "ecsnap/snapshots/journal_reader.hpp"

namespace ecsnap::detail {

/// Packets are numbered from 1. An acknowledgement counts only for one of this many last ones.
inline constexpr std::uint64_t packet_window = 256;
inline constexpr std::size_t least_packet_bytes = 128;
/// A record that no packet can hold is sent in pieces, which are whole units but for the last.
inline constexpr std::size_t piece_unit = 32;

/// What a record is about: 0 for the resources, or else 1 more than a slot.
using Subject = std::uint64_t;
inline constexpr Subject resources_subject = 0;
inline constexpr Subject last_subject = Entity::null_index;

namespace record_kind {
inline constexpr std::uint64_t left = 0;
inline constexpr std::uint64_t destroyed = 1;
inline constexpr std::uint64_t piece = 2;
inline constexpr std::uint64_t whole = 3;  ///< Any higher kind says by how many packets its base is older.
}  // namespace record_kind

/// Gives a pool its number in records. They are numbered from 1.
struct PoolDeclaration {
  std::uint32_t number = 0;
  bool resource = false;
  std::string id;
  std::string instance;
  std::uint32_t fingerprint = 0;

  [[nodiscard]] PoolKey key() const noexcept { return {id, instance, resource}; }
  bool operator==(const PoolDeclaration&) const = default;
};
/// Stands for all that the bytes of a row depend on.
[[nodiscard]] std::uint32_t fingerprint_of(const Schema& schema, std::uint32_t version);

struct PacketHead {
  std::uint32_t stream = 0;
  std::uint64_t number = 0;
  std::uint64_t acknowledged = 0;  ///< The newest packet that the source knows to have been applied, or 0.
  Tick tick = 0;
};

inline constexpr std::size_t packet_checksum_bytes = 4;
/// The most that a packet takes beyond its declarations and records.
inline constexpr std::size_t most_frame_bytes = 2 + 4 + 3 * 10 + 3 + packet_checksum_bytes;

[[nodiscard]] std::size_t varint_size(std::uint64_t number) noexcept;

void put_packet_head(const PacketHead& head, Bytes& out);
void put_declaration(const PoolDeclaration& pool, Bytes& out);
void seal_packet(Bytes& out);

struct OpenedPacket {
  PacketHead head;
  std::vector<PoolDeclaration> declarations;
  Cursor records;
};
/// Fails with `foreign`, `newer`, `corrupt` or `limit`. The result borrows the bytes.
[[nodiscard]] Result<OpenedPacket> open_packet(ByteSpan packet, Budget& budget);
[[nodiscard]] tl::unexpected<Error> malformed_packet();

}  // namespace ecsnap::detail
