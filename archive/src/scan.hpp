// Finds the records of a file whose chunks may be damaged, without decoding them.
#pragma once

#include <vector>

#include "chunk.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"

namespace ecsnap::detail {

/// Adjacent chunks, with right checksums, that end a record.
struct ScannedRecord {
  ChunkHeader header;  ///< Of the first.
  BlockPlace place;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t digest = 0;  ///< Of the payloads, so a spare copy has its original's.
  std::size_t run = 0;       ///< Records have the same if there is no damage between them.
  bool doubtful = false;     ///< The header before it is damaged, so it may be only the end of a record.
};

struct Scan {
  Format format = default_format;      ///< A guess, where both the file header and the footer are damaged.
  std::vector<ScannedRecord> records;  ///< Of known types but the footer, in the order of the file.
  bool footer_disagrees = false;       ///< Every header is there, and they are not those that the footer was made for.
  /// Those after the footer or, where that is lost, from the start of the next snapshot on.
  std::uint64_t trailing_bytes = 0;
  std::vector<std::uint64_t> trailing_snapshots;  ///< Their offsets.
};

/// Reads up to the first footer, and looks for snapshots after it. It hashes no byte of a payload more than twice.
[[nodiscard]] Result<Scan> scan_records(ByteSpan file, Budget& budget);

/// `offset` leaves room for a header.
[[nodiscard]] HeaderBytes header_bytes_at(ByteSpan file, std::uint64_t offset) noexcept;

}  // namespace ecsnap::detail
