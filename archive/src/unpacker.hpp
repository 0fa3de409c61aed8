#pragma once

#include "chunk.hpp"
#include "compression.hpp"
#include "lanes.hpp"

namespace ecsnap::detail {

/// A chunk whose header is right.
struct Chunk {
  ChunkHeader header;
  HeaderBytes header_bytes{};
  std::uint64_t offset = 0;
  bool wanted = true;           ///< Otherwise it is not decoded, and of a block only the place is known.
  bool skipped = false;         ///< Its payload was not even read, and of a block's place only the rows are known.
  bool measured = false;        ///< Its owners are decoded for their size, although it is not wanted.
  std::size_t owner_bytes = 0;  ///< As in `StoredSize`, if they were decoded.
  Block block;
  ByteSpan table;  ///< The body of a chunk that has no rows.
};

/// What one thread needs to check and decode payloads.
class Unpacker {
 public:
  /// `payload` has its padding. The chunk's lanes or table may borrow from it, and from `body`.
  [[nodiscard]] Result<void> unpack(Chunk& chunk, ByteSpan payload, Bytes& body);
  /// Like `unpack`, for a block, but it decompresses little more than the owners, and decodes only those.
  [[nodiscard]] Result<void> unpack_owners(Chunk& chunk, ByteSpan payload, Bytes& body);

 private:
  Result<void> decode_owners(Chunk& chunk, ByteSpan stored, Bytes& body);
  void measure_owners(Chunk& chunk, ByteSpan stored) const noexcept;

  LaneCoder lanes_;
  Decompressor decompressor_;
};

}  // namespace ecsnap::detail
