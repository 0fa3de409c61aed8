#pragma once

#include <optional>

#include "chunk.hpp"
#include "ecsnap/archive/detail/checksum.hpp"
#include "lanes.hpp"
#include "ranks.hpp"

namespace ecsnap::detail {

/// One chunk on its way out. The payload is `payload.bytes` with the inserts in their places.
struct WriteJob {
  ChunkHeader header;
  Block block;
  const LanePlan* plan = nullptr;
  ByteSpan table;
  Body payload;
  std::vector<Insert> inserts;
  Result<void> outcome;
  std::optional<std::size_t> turn;  ///< Set where its worker copies it into the backend.
  bool streams = false;

  template <class Visit>
  void each_piece(Visit visit) const {
    std::size_t done = 0;
    for (const Insert& insert : inserts) {
      visit(ByteSpan(payload.bytes).subspan(done, insert.offset - done));
      visit(insert.bytes);
      done = insert.offset;
    }
    visit(ByteSpan(payload.bytes).subspan(done));
  }
};

/// What one thread needs to turn jobs into payloads. It borrows `ranks`.
class Packer {
 public:
  Packer(Codec codec, int level, Format format, const OwnerRanks& ranks);

  /// Fills the payload, and the header's stored size and checksum. It takes the `ranked` flag off a block whose owners
  /// have no ranks.
  [[nodiscard]] Result<void> pack(WriteJob& job);

 private:
  void add_checksum(WriteJob& job);

  const OwnerRanks& ranks_;
  Compressor compressor_;
  LaneCoder lanes_;
  Checksummer checksummer_;
  Body body_;
  Bytes ranked_owners_;
};

}  // namespace ecsnap::detail
