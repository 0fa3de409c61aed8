#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ecsnap/archive/codec.hpp"
#include "ecsnap/core/manifest.hpp"

namespace ecsnap {

/// How much of a file something takes.
struct StoredSize {
  std::uint64_t blocks = 0;
  std::uint64_t stored_bytes = 0;  ///< With its chunks' headers.
  std::uint64_t decoded_bytes = 0;
  /// How many of `stored_bytes` say which entities have the rows. Where they were compressed together with values, it
  /// is their share.
  std::uint64_t owner_bytes = 0;
};

/// What a file holds, and where its bytes go.
struct SnapshotInfo {
  struct Pool {
    PoolInfo info;
    StoredSize size = {};
  };
  struct WorldContents {
    std::uint32_t slot_count = 0;
    std::uint32_t free = 0;
    StoredSize entities = {};
    StoredSize shared_objects = {};
    std::vector<Pool> pools = {};
  };

  std::uint16_t format_major = 0;
  std::uint16_t format_minor = 0;
  Codec codec = Codec::none;
  std::uint64_t bytes = 0;
  /// Differs between any two files that differ, in their codec too.
  std::array<std::uint8_t, 16> content_id{};
  Manifest manifest;
  std::vector<WorldContents> worlds;    ///< In the order of `manifest.worlds`.
  std::vector<StoredSize> attachments;  ///< In the order of `manifest.attachments`.
  std::uint64_t parity_bytes = 0;       ///< With its chunk's header; 0 if the file has none.
};

}  // namespace ecsnap
