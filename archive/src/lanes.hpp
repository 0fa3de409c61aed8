// The lanes of a block, to and from the body of a chunk.
#pragma once

#include <memory>
#include <vector>

#include "column.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "keyed_streams.hpp"

namespace ecsnap::detail {

struct Column {
  std::uint8_t width = 1;
  ColumnStyle style = ColumnStyle::integers;
};

/// How a section's lanes divide into columns. A lane with none is stored as it is.
struct LanePlan {
  std::vector<Column> fixed;
  std::vector<Column> side;
  bool guess_side = false;     ///< Nothing describes the side lane, but its rows may still be alike.
  bool keyed = false;          ///< Each row is one keyed value.
  bool always_filter = false;  ///< Even with no codec, since these are not a user's values.

  [[nodiscard]] static LanePlan of(const Catalog& catalog, std::uint32_t section_number);
};

/// The sum of the widths.
[[nodiscard]] std::size_t stride_of(std::span<const Column> columns) noexcept;

/// Bytes that belong in a body at `offset`, and that are written from where they lie instead of being copied there.
struct Insert {
  std::size_t offset = 0;
  ByteSpan bytes;
};

/// One thread uses it.
class LaneCoder {
 public:
  explicit LaneCoder(Instructions use = best_instructions()) noexcept { scratch_.instructions = use; }

  /// Appends to `out`. With no codec, `out` starts where the payload does, and large lanes become `inserts`. Only
  /// then may the fixed lane be in pieces.
  void encode(const Block& block, const LanePlan& plan, Codec codec, Body& out, std::vector<Insert>& inserts);

  /// Fills empty lanes, which may borrow from `in`, with exactly `decoded_size` bytes in all.
  [[nodiscard]] Result<void> decode(Cursor in, std::size_t decoded_size, Block& block);
  /// Fills only the owners, for which the start of a body is enough.
  [[nodiscard]] Result<void> decode_owners(Cursor in, std::size_t decoded_size, Block& block);

 private:
  /// Takes the lane's size off `decoded_size`. True if the lanes after it have been filled too.
  Result<bool> decode_lane(Cursor& in, std::size_t& decoded_size, Block& block, Lane& lane);
  bool encode_columns(ByteSpan lane, std::span<const Column> columns, Codec codec, Body& out);
  void decode_columns(Cursor& in, std::span<std::byte> lane);

  bool encode_streams(const Block& block, Codec codec, Body& out);
  void decode_streams(Cursor& in, std::size_t shape_size, std::size_t side_size, Block& block);
  KeyedStreams& keyed();

  std::unique_ptr<KeyedStreams> keyed_;
  ColumnScratch scratch_;
  Bytes column_;
  Bytes column_streams_;
  std::vector<Column> guessed_;
};

}  // namespace ecsnap::detail
