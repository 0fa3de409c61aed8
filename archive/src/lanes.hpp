// The lanes of a block, to and from the body of a chunk.
#pragma once

#include <memory>
#include <vector>

#include "keyed_streams.hpp"
#include "lane_plan.hpp"
#include "path_streams.hpp"

namespace ecsnap::detail {

/// Number 4 is left to a later format.
enum class LaneLayout : std::uint8_t { plain = 0, aligned = 1, columns = 2, streams = 3, more_columns = 5, paths = 6 };

/// Bytes that belong in a body at `offset`, and that are written from where they lie instead of being copied there.
struct Insert {
  std::size_t offset = 0;
  ByteSpan bytes;
};

/// One thread uses it.
class LaneCoder {
 public:
  explicit LaneCoder(Instructions use = best_instructions()) noexcept { scratch_.instructions = use; }

  /// Sets the layouts that `encode` may use, and lends it the codec with which to judge between filters.
  void write_for(Format format, Compressor& judge) noexcept {
    format_ = format;
    scratch_.judge = &judge;
  }

  /// Appends to `out`. With no codec, `out` starts where the payload does, and large lanes become `inserts`. Only
  /// then may the fixed lane be in pieces.
  void encode(const Block& block, const LanePlan& plan, Codec codec, Body& out, std::vector<Insert>& inserts);

  /// Fills empty lanes, which may borrow from `in`, with exactly `decoded_size` bytes in all.
  [[nodiscard]] Result<void> decode(Cursor in, std::size_t decoded_size, Block& block);
  /// Fills only the owners, for which the start of a body is enough.
  [[nodiscard]] Result<void> decode_owners(Cursor in, std::size_t decoded_size, Block& block);
  /// Where the owners ended in the body that was decoded last.
  [[nodiscard]] std::size_t owners_end() const noexcept { return owners_end_; }

 private:
  /// Takes the lane's size off `decoded_size`. True if the lanes after it have been filled too.
  Result<bool> decode_lane(Cursor& in, std::size_t& decoded_size, Block& block, Lane& lane);
  bool encode_columns(ByteSpan lane, std::span<const Column> columns, Codec codec, Format format, Body& out);
  void decode_columns(Cursor& in, LaneLayout layout, std::span<std::byte> lane);

  // These are in keyed_lanes.cpp.
  void encode_stream(ByteSpan stream, Kind kind, Codec codec, Format format, Body& out);
  ByteSpan decode_stream(Cursor& in, std::size_t size, Format format);
  bool encode_streams(const Block& block, Codec codec, Body& out);
  void decode_streams(Cursor& in, std::size_t shape_size, std::size_t& decoded_size, Block& block);
  bool encode_paths(const Block& block, Codec codec, Body& out);
  void decode_paths(Cursor& in, std::size_t keys_size, std::size_t& decoded_size, Block& block);

  Format format_ = Format::v1_0;
  std::size_t owners_end_ = 0;
  std::unique_ptr<KeyedStreams> keyed_;
  std::unique_ptr<PathSplitter> paths_;
  std::vector<Cursor> path_streams_;
  ColumnScratch scratch_;
  Bytes column_;
  Bytes column_streams_;
  std::vector<Column> guessed_;
};

}  // namespace ecsnap::detail
