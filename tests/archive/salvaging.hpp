// What the tests of salvage share.
#pragma once

#include "pieces.hpp"
#include "support/test.hpp"

namespace ecsnap::test {

using Rows = std::vector<SalvageResult::Rows>;
using Dangling = std::vector<SalvageResult::Dangling>;

struct Salvaging {
  /// Whatever it writes to `out` must be valid. It has no types.
  Result<SalvageResult> salvage(std::string_view file, const SalvageOptions& options = {.codec = Codec::none}) {
    MemoryBackend written;
    Result<SalvageResult> salvaged = bare.salvage(MemoryBackend(as_bytes(file)), written, options);
    out = as_string(written.bytes());
    if (salvaged) {
      require_no_error(error_of(bare.verify(MemoryBackend(as_bytes(out)))));
      if (salvaged->bytes != out.size()) FAIL("the result has the wrong size");
    } else if (!out.empty()) {
      FAIL("a failure wrote something");
    }
    return salvaged;
  }

  /// Fills `result` and `world`.
  void recover(std::string_view file) {
    result = must(salvage(file));
    must(load_bytes(snap, world, out));
  }

  const SalvageResult::Pool& pool(std::string_view key) const {
    const auto& pools = result.worlds.at(0).pools;
    return pools.at(static_cast<std::size_t>(std::ranges::find(pools, key, &SalvageResult::Pool::key) - pools.begin()));
  }

  /// Changes the first byte of the payload of the `nth` such chunk, counting spare copies.
  static void damage(std::string& file, detail::ChunkType type, std::uint32_t section, int nth = 0) {
    for (const Piece& piece : split(file)) {
      if (piece.header.type != type || piece.header.section != section || nth-- != 0) continue;
      file[piece.offset + detail::header_size] ^= 1;
      return;
    }
    FAIL("there is no such chunk");
  }

  const Snapshotter bare;
  Snapshotter snap = game_snapshotter();
  std::string out;
  SalvageResult result;
  World world;
};

}  // namespace ecsnap::test
