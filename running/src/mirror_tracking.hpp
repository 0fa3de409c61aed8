// What a `MirrorSource` remembers of its client.
#pragma once

#include "mirror_edits.hpp"

namespace ecsnap::detail {

/// Entities that have missed more packets than this take turns in a share of each packet, whatever their priority.
constexpr std::uint64_t longest_wait = 32;
constexpr std::size_t overdue_share = 4;  ///< One part in so many.

/// A record that is on its way in pieces.
struct Transfer {
  SharedVersion version;
  std::uint64_t number = 0;  ///< Of the packet for which it was made.
  Bytes record;
  std::vector<bool> arrived;  ///< For each unit.
  std::size_t units_left = 0;
  std::size_t next_unit = 0;
};

/// What the client has, and should have, of one subject.
struct Tracked {
  [[nodiscard]] bool is_pending() const noexcept { return !current || current != base; }

  SharedVersion current;  ///< Null once it has gone.
  std::uint32_t generation = 0;
  std::uint32_t highest_pool = 0;
  bool destroyed = false;
  SharedVersion base;
  std::uint64_t base_number = 0;
  std::uint64_t first_number = 0;  ///< Earlier packets were about its past, before it last came or went.
  bool ever_sent = false;
  bool in_flight = false;  ///< `current` has been sent.
  std::unique_ptr<Transfer> transfer;
  double claim = 0;
  std::uint64_t waited = 0;
};

struct SentRecord {
  Subject subject = 0;
  SharedVersion version;  ///< Null if it told that the entity has gone.
  std::size_t first_unit = 0;
  std::size_t units = 0;  ///< Not 0 for a piece.
  std::size_t start = 0;  ///< With `end`, its bytes while the packet is made.
  std::size_t end = 0;
};

struct SentPacket {
  std::uint64_t number = 0;
  Tick tick = 0;
  std::size_t declared = 0;
  std::vector<SentRecord> records;
};

}  // namespace ecsnap::detail
