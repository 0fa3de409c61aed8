#pragma once

#include "ecsnap/archive/detail/archive.hpp"
#include "packer.hpp"
#include "parity.hpp"

namespace ecsnap::detail {

/// Chunks that are written later, or a second time.
struct Copies {
  std::vector<ChunkHeader> headers;
  Bytes payloads;

  void add(const WriteJob& job) {
    headers.push_back(job.header);
    job.each_piece([&](ByteSpan piece) { payloads.append(piece); });
  }
  void take(Copies& other) {
    headers.insert(headers.end(), other.headers.begin(), other.headers.end());
    payloads.append(other.payloads);
    other.clear();
  }
  void clear() noexcept {
    headers.clear();
    payloads.clear();
  }
};

/// Each part is cleared before it is used, so the bytes of a file never depend on an earlier one.
struct WriterMemory::Parts {
  Ledger ledger;
  Bytes table;
  std::vector<LanePlan> plans;
  Copies spares;
  Copies live_order;  ///< It joins the spares once a block has ranks.
  OwnerRanks ranks;
  ParitySum parity;
  /// The last to come back is used first, so that few pages are touched while the workers keep up.
  std::vector<decltype(Block::lanes)> idle_lanes;
  std::size_t idle_count = 0;
  std::vector<WriteJob> jobs;
  std::vector<std::optional<Packer>> packers;
  std::tuple<Codec, int, Format> packed_for;
};

}  // namespace ecsnap::detail
