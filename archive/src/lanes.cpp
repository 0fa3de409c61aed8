#include "lanes.hpp"

#include <algorithm>

#include "chunk.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

enum class LaneLayout : std::uint8_t { plain, aligned, columns, streams };

constexpr std::size_t most_columns = 256;
constexpr std::size_t fewest_filtered_rows = 32;
constexpr std::size_t fewest_streamed_bytes = 512;
constexpr Column owner_columns[] = {{4, ColumnStyle::owners}};

void add_scalar_columns(Kind kind, std::vector<Column>& out) {
  const std::uint32_t width = number_width(kind);
  const bool real = kind == Kind::f32 || kind == Kind::f64;
  if (width == 0) return;
  out.insert(out.end(), scalar_size(kind) / width,
             {static_cast<std::uint8_t>(width), real ? ColumnStyle::floats : ColumnStyle::integers});
}

// Stops once there are too many.
void add_columns(const Schema& schema, std::uint32_t index, std::vector<Column>& out) {
  const Schema::Node& node = schema.node(index);
  if (scalar_size(node.kind) != 0) {
    add_scalar_columns(node.kind, out);
  } else if (schema.layout(index).fixed_size != 0) {
    for (std::uint32_t i = 0; i < std::max(node.count, 1U) && out.size() <= most_columns; ++i)
      for (const Schema::Member& member : node.members)
        if (out.size() <= most_columns) add_columns(schema, member.node, out);
  }
}

std::vector<Column> columns_of(const Schema& schema, std::uint32_t index) {
  std::vector<Column> columns;
  add_columns(schema, index, columns);
  // A row this wide is mostly one long array, which is best seen as a column of its own.
  if (columns.size() > most_columns) columns = {columns.back()};
  return columns;
}

template <class Visit>
void with_width(std::size_t width, Visit visit) {
  switch (width) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
}

template <class U>
bool usable_in_place(const std::byte* lane, std::size_t stride) {
  return little_endian_host && stride == sizeof(U) && reinterpret_cast<std::uintptr_t>(lane) % sizeof(U) == 0;
}

// How many columns from here on are moved together: neighbours of four bytes, so that one pass serves up to four.
template <class Columns, class Width>
std::size_t group_at(const Columns& columns, std::size_t first, Width width) {
  std::size_t count = 1;
  while (width(columns[first]) == 4 && count < 4 && first + count < columns.size() &&
         width(columns[first + count]) == 4)
    ++count;
  return count;
}

// Apart by more than a power of two, so that the columns of a group do not compete for the same lines of the cache.
constexpr std::size_t pitch_for(std::size_t rows) { return (rows + 15) / 16 * 16 + 16; }

template <class U>
void split_columns(Instructions use, const std::byte* first, std::size_t stride, std::size_t rows, std::size_t columns,
                   U* __restrict apart) {
  std::size_t done = 0;
  if constexpr (sizeof(U) == 4)
    if (columns > 1) done = avx2::split_columns(use, {first, stride, rows, columns, apart, pitch_for(rows)});
  for (std::size_t i = 0; i < columns; ++i, first += sizeof(U), apart += pitch_for(rows))
    for (std::size_t row = done; row < rows; ++row) apart[row] = load<U>(first + row * stride);
}

template <class U>
void join_columns(Instructions use, std::byte* first, std::size_t stride, std::size_t rows, std::size_t columns,
                  U* __restrict apart) {
  std::size_t done = 0;
  if constexpr (sizeof(U) == 4)
    if (columns > 1) done = avx2::join_columns(use, {first, stride, rows, columns, apart, pitch_for(rows)});
  for (std::size_t i = 0; i < columns; ++i, first += sizeof(U), apart += pitch_for(rows))
    for (std::size_t row = done; row < rows; ++row) store(first + row * stride, apart[row]);
}

}  // namespace

LanePlan LanePlan::of(const Catalog& catalog, std::uint32_t section_number) {
  LanePlan plan;
  if (section_number == section::slot_table) {
    plan.fixed = {{4}};
    plan.side = {{1}};
    plan.always_filter = true;
  }
  const PoolInfo* pool = catalog.pool(section_number);
  plan.keyed = pool == nullptr ? section_number == section::shared : pool->schema.node().kind == Kind::keyed;
  if (pool == nullptr) return plan;
  const Schema& schema = pool->schema;
  plan.fixed = columns_of(schema, 0);
  plan.guess_side = schema.node().kind == Kind::opaque;
  // Where one container alone fills the side lane, that lane is a table of its items.
  std::size_t sources = 0;
  for (const Schema::Node& node : schema.nodes()) {
    if (node.kind == Kind::string || node.kind >= Kind::variant) sources += 2;
    if (node.kind != Kind::list && node.kind != Kind::optional) continue;
    if (schema.layout(node.members[0].node).fixed_size == 0) continue;
    if (++sources == 1) plan.side = columns_of(schema, node.members[0].node);
  }
  if (sources != 1) plan.side.clear();
  return plan;
}

std::size_t stride_of(std::span<const Column> columns) noexcept {
  std::size_t stride = 0;
  for (const Column& column : columns) stride += column.width;
  return stride;
}

void LaneCoder::encode(const Block& block, const LanePlan& plan, Codec codec, Body& out, std::vector<Insert>& inserts) {
  const auto& [owners, keys, shape, fixed, side] = block.lanes;
  guessed_.clear();
  if (plan.guess_side && side.size() % block.place.rows == 0 && side.size() / block.place.rows <= most_columns) {
    guessed_.resize(side.size() / block.place.rows / 4, {4, ColumnStyle::floats});
    guessed_.resize(guessed_.size() + side.size() / block.place.rows % 4);
  }
  std::size_t inserted = 0;
  for (const Lane& lane : block.lanes) {
    put_varint(out.bytes, lane.size());
    if (lane.size() == 0) continue;
    if (&lane == &shape && plan.keyed && codec != Codec::none && encode_streams(block, codec, out)) return;
    std::span<const Column> columns;
    if (codec != Codec::none || plan.always_filter) {
      if (&lane == &fixed) columns = plan.fixed;
      if (&lane == &side) columns = plan.guess_side ? guessed_ : plan.side;
    }
    if (&lane == &owners) columns = owner_columns;
    if (encode_columns(lane.view(), columns, codec, out)) continue;

    const bool aligned = codec == Codec::none && (&lane == &fixed || &lane == &side);
    put(out.bytes, aligned ? LaneLayout::aligned : LaneLayout::plain);
    if (aligned) {
      const std::size_t offset = out.bytes.size() + inserted + 1;
      put(out.bytes, static_cast<std::uint8_t>(padded(offset) - offset));
      out.bytes.extend_zeroed(padded(offset) - offset);
    }
    if (codec == Codec::none && lane.size() >= 4096) {
      lane.each_piece([&](ByteSpan piece) { inserts.push_back({out.bytes.size(), piece}); });
      inserted += lane.size();
    } else {
      lane.each_piece([&](ByteSpan piece) { out.bytes.append(piece); });
      out.cut();
    }
  }
}

bool LaneCoder::encode_columns(ByteSpan lane, std::span<const Column> columns, Codec codec, Body& out) {
  const std::size_t stride = stride_of(columns);
  const std::size_t rows = stride == 0 ? 0 : lane.size() / stride;
  if (rows < fewest_filtered_rows) return false;
  const std::size_t start = out.bytes.size();
  const std::size_t cuts = out.cuts.size();
  put(out.bytes, LaneLayout::columns);
  put_varint(out.bytes, columns.size());
  for (const Column& column : columns) put(out.bytes, column.width);
  const std::byte* first = lane.data();
  for (std::size_t next = 0; next < columns.size();) {
    const auto group = columns.subspan(next, group_at(columns, next, [](Column one) { return one.width; }));
    with_width(group[0].width, [&]<class U>(U) {
      const U* values = reinterpret_cast<const U*>(first);
      if (!usable_in_place<U>(first, stride)) {
        U* const apart = numbers_in<U>(column_, group.size() * pitch_for(rows));
        split_columns(scratch_.instructions, first, stride, rows, group.size(), apart);
        values = apart;
      }
      for (std::size_t i = 0; i < group.size(); ++i)
        encode_best_column<U>({values + i * pitch_for(rows), rows}, group[i].style, codec, out, scratch_);
    });
    first += stride_of(group);
    next += group.size();
  }
  out.bytes.append(lane.subspan(rows * stride));
  if (out.bytes.size() - start <= lane.size() + lane.size() / 4 + 16) return true;
  out.bytes.resize(start);
  out.cuts.resize(cuts);
  return false;
}

KeyedStreams& LaneCoder::keyed() { return *(keyed_ ? keyed_ : keyed_ = std::make_unique<KeyedStreams>()); }

bool LaneCoder::encode_streams(const Block& block, Codec codec, Body& out) {
  const auto& [owners, keys, shape, fixed, side] = block.lanes;
  const std::size_t size = shape.size() + side.size();
  if (size < fewest_streamed_bytes || fixed.size() != 0 || !keyed().split(shape.view(), side.view())) return false;
  const std::size_t start = out.bytes.size();
  const std::size_t cuts = out.cuts.size();
  put(out.bytes, LaneLayout::streams);
  put_varint(out.bytes, side.size());
  for (std::size_t i = 0, next = 0; i < KeyedStreams::count; ++i) {
    const Bytes& stream = keyed_->streams[i];
    if (stream.empty()) continue;
    put_varint(out.bytes, i + 1 - std::exchange(next, i + 1));
    put_varint(out.bytes, stream.size());
    guessed_.clear();
    add_scalar_columns(KeyedStreams::kind_of(i), guessed_);
    if (encode_columns(stream, guessed_, codec, out)) continue;
    put(out.bytes, LaneLayout::plain);
    out.bytes.append(stream);
    out.cut();
  }
  put_varint(out.bytes, 0);
  guessed_.clear();
  if (out.bytes.size() - start <= size + size / 4) return true;
  out.bytes.resize(start);
  out.cuts.resize(cuts);
  return false;
}

void LaneCoder::decode_streams(Cursor& in, std::size_t shape_size, std::size_t side_size, Block& block) {
  std::array<ByteSpan, KeyedStreams::count> streams{};
  std::size_t room = 2 * (shape_size + side_size);
  // They share one buffer, so that no run of chunks can make each of them as large as the largest.
  column_streams_.clear();
  column_streams_.reserve(room);
  for (std::size_t next = 0; const auto step = static_cast<std::size_t>(in.varint(streams.size() - next));) {
    next += step;
    const auto size = static_cast<std::size_t>(in.varint(room));
    room -= size;
    const auto layout = in.get<LaneLayout>();
    if (layout != LaneLayout::plain && layout != LaneLayout::columns) return in.fail();
    if (layout == LaneLayout::columns) decode_columns(in, {column_streams_.extend(size), size});
    streams[next - 1] = layout == LaneLayout::plain ? in.take(size) : ByteSpan(column_streams_).last(size);
  }
  if (!in.ok() || !KeyedStreams::join(streams, {block.shape().own().extend(shape_size), shape_size},
                                      {block.side().own().extend(side_size), side_size})) {
    in.fail();
  }
}

Result<void> LaneCoder::decode(Cursor in, std::size_t decoded_size, Block& block) {
  for (Lane& lane : block.lanes) {
    ECSNAP_TRY_VALUE(filled_the_rest, decode_lane(in, decoded_size, block, lane));
    if (filled_the_rest) break;
  }
  if (!in.finished() || decoded_size != 0) return fail(ErrorCode::corrupt, "its lanes are malformed");
  return {};
}

Result<void> LaneCoder::decode_owners(Cursor in, std::size_t decoded_size, Block& block) {
  ECSNAP_TRY(decode_lane(in, decoded_size, block, block.owners()));
  if (!in.ok()) return fail(ErrorCode::corrupt, "its lanes are malformed");
  return {};
}

Result<bool> LaneCoder::decode_lane(Cursor& in, std::size_t& decoded_size, Block& block, Lane& lane) {
  const auto size = static_cast<std::size_t>(in.varint(decoded_size));
  decoded_size -= size;
  if (size == 0) return false;
  const auto layout = in.get<LaneLayout>();
  if (layout == LaneLayout::streams) {
    const auto side_size = static_cast<std::size_t>(in.varint(decoded_size));
    decoded_size -= side_size;
    if (&lane == &block.shape()) {
      decode_streams(in, size, side_size, block);
    } else {
      in.fail();
    }
    return true;
  }
  if (layout > LaneLayout::streams)
    return fail(ErrorCode::newer, "it needs a newer ecsnap: a lane has layout ", static_cast<int>(layout));
  if (layout == LaneLayout::aligned) in.take(in.varint(chunk_alignment - 1));
  if (layout == LaneLayout::columns) {
    decode_columns(in, {lane.own().extend(size), size});
  } else {
    lane.lend(in.take(size));
  }
  return false;
}

void LaneCoder::decode_columns(Cursor& in, std::span<std::byte> lane) {
  const ByteSpan widths = in.take(in.varint(most_columns));
  std::size_t stride = 0;
  for (const std::byte width : widths) {
    if (width > std::byte{8} || !std::has_single_bit(static_cast<unsigned>(width))) return in.fail();
    stride += static_cast<std::size_t>(width);
  }
  if (stride == 0 || stride > lane.size()) return in.fail();
  const std::size_t rows = lane.size() / stride;
  std::byte* first = lane.data();
  for (std::size_t next = 0; next < widths.size();) {
    const auto width = static_cast<std::size_t>(widths[next]);
    const std::size_t group = group_at(widths, next, [](std::byte one) { return static_cast<int>(one); });
    with_width(width, [&]<class U>(U) {
      const bool in_place = usable_in_place<U>(first, stride);
      U* values = in_place ? reinterpret_cast<U*>(first) : numbers_in<U>(column_, group * pitch_for(rows));
      for (std::size_t i = 0; i < group; ++i) decode_column<U>(in, {values + i * pitch_for(rows), rows}, scratch_);
      if (!in_place && in.ok()) join_columns(scratch_.instructions, first, stride, rows, group, values);
    });
    first += width * group;
    next += group;
  }
  std::ranges::copy(in.take(lane.size() % stride), lane.data() + rows * stride);
}

}  // namespace ecsnap::detail
