// The two layouts that sort keyed values into streams. Each stream is then plain, or in columns.
#include "lanes.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t fewest_streamed_bytes = 512;
constexpr std::size_t fewest_bytes_for_paths = 256;

// Takes back what was written from `start` on, if a reader would find the body too large.
bool keep_within_bounds(Body& out, std::size_t start, std::size_t decoded_size, std::size_t stream_bytes) {
  if (out.bytes.size() - start <= decoded_size + decoded_size / 4 && stream_bytes <= 2 * decoded_size) return true;
  out.cut_back(start);
  return false;
}

// Reads the size of another lane, and takes it off what is left.
std::size_t take_size(Cursor& in, std::size_t& decoded_size) {
  const auto size = static_cast<std::size_t>(in.varint(decoded_size));
  decoded_size -= size;
  return size;
}

std::span<std::byte> room_in(Lane& lane, std::size_t size) { return {lane.own().extend(size), size}; }

}  // namespace

void LaneCoder::encode_stream(ByteSpan stream, Kind kind, Codec codec, Format format, Body& out) {
  guessed_.clear();
  add_scalar_columns(kind, guessed_);
  const bool filtered = encode_columns(stream, guessed_, codec, format, out);
  guessed_.clear();
  if (filtered) return;
  put(out.bytes, LaneLayout::plain);
  out.bytes.append(stream);
  out.cut();
}

// Streams share one buffer, so that no run of chunks can make each of them as large as the largest.
ByteSpan LaneCoder::decode_stream(Cursor& in, std::size_t size, Format format) {
  const auto layout = in.get<LaneLayout>();
  if (layout == LaneLayout::plain) return in.take(size);
  if (layout != LaneLayout::columns && (layout != LaneLayout::more_columns || format == Format::v1_0)) in.fail();
  decode_columns(in, layout, {column_streams_.extend(size), size});
  return ByteSpan(column_streams_).last(size);
}

bool LaneCoder::encode_streams(const Block& block, Codec codec, Body& out) {
  const auto& [owners, keys, shape, fixed, side] = block.lanes;
  const std::size_t size = shape.size() + side.size();
  if (size < fewest_streamed_bytes) return false;
  if (!keyed_) keyed_ = std::make_unique<KeyedStreams>();
  if (!keyed_->split(shape.view(), side.view())) return false;
  const std::size_t start = out.bytes.size();
  put(out.bytes, LaneLayout::streams);
  put_varint(out.bytes, side.size());
  std::size_t stream_bytes = 0;
  for (std::size_t i = 0, next = 0; i < KeyedStreams::count; ++i) {
    const Bytes& stream = keyed_->streams[i];
    if (stream.empty()) continue;
    put_varint(out.bytes, i + 1 - std::exchange(next, i + 1));
    put_varint(out.bytes, stream.size());
    encode_stream(stream, KeyedStreams::kind_of(i), codec, Format::v1_0, out);
    stream_bytes += stream.size();
  }
  put_varint(out.bytes, 0);
  return keep_within_bounds(out, start, size, stream_bytes);
}

void LaneCoder::decode_streams(Cursor& in, std::size_t shape_size, std::size_t& decoded_size, Block& block) {
  const std::size_t side_size = take_size(in, decoded_size);
  std::array<ByteSpan, KeyedStreams::count> streams{};
  std::size_t room = 2 * (shape_size + side_size);
  column_streams_.clear();
  column_streams_.reserve(room);
  for (std::size_t next = 0; const auto step = static_cast<std::size_t>(in.varint(streams.size() - next));) {
    next += step;
    streams[next - 1] = decode_stream(in, take_size(in, room), Format::v1_0);
  }
  if (!in.ok() || !KeyedStreams::join(streams, room_in(block.shape(), shape_size), room_in(block.side(), side_size)))
    in.fail();
}

bool LaneCoder::encode_paths(const Block& block, Codec codec, Body& out) {
  const auto& [owners, keys, shape, fixed, side] = block.lanes;
  const std::size_t size = keys.size() + shape.size() + side.size();
  if (format_ == Format::v1_0 || size < fewest_bytes_for_paths) return false;
  if (!paths_) paths_ = std::make_unique<PathSplitter>();
  const std::span<const PathSplitter::Stream> streams = paths_->split(block);
  if (streams.empty()) return false;
  const std::size_t start = out.bytes.size();
  put(out.bytes, LaneLayout::paths);
  for (const std::size_t number : {shape.size(), side.size(), streams.size()}) put_varint(out.bytes, number);
  std::size_t stream_bytes = 0;
  for (const auto& [bytes, kind] : streams) {
    put_varint(out.bytes, bytes.size());
    if (!bytes.empty()) encode_stream(bytes, kind, codec, format_, out);
    stream_bytes += bytes.size();
  }
  return keep_within_bounds(out, start, size, stream_bytes);
}

void LaneCoder::decode_paths(Cursor& in, std::size_t keys_size, std::size_t& decoded_size, Block& block) {
  const std::size_t shape_size = take_size(in, decoded_size);
  const std::size_t side_size = take_size(in, decoded_size);
  std::size_t room = 2 * (keys_size + shape_size + side_size);
  column_streams_.clear();
  column_streams_.reserve(room);
  path_streams_.resize(static_cast<std::size_t>(in.varint(std::min(most_path_streams, in.left()))));
  for (Cursor& stream : path_streams_) {
    const std::size_t size = take_size(in, room);
    stream = Cursor(size == 0 ? ByteSpan() : decode_stream(in, size, Format::v1_1));
  }
  if (!in.ok() || !join_paths(path_streams_, room_in(block.keys(), keys_size), room_in(block.shape(), shape_size),
                              room_in(block.side(), side_size))) {
    in.fail();
  }
}

}  // namespace ecsnap::detail
