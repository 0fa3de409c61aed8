#include "lanes.hpp"

#include <algorithm>

#include "chunk.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// With no codec a save is meant to be quick, and the filters of a short column cost more than copying it.
std::size_t fewest_filtered_rows(bool owners, Codec codec, Format format) {
  if (codec == Codec::none) return format == Format::v1_0 ? 32 : 2048;
  return owners ? 6 : 32;
}

constexpr Column owner_columns[] = {{4, ColumnStyle::owners}};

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
    if (plan.keyed && codec != Codec::none && fixed.size() == 0) {
      if (&lane == &keys && encode_paths(block, codec, out)) return;
      if (&lane == &shape && encode_streams(block, codec, out)) return;
    }
    std::span<const Column> columns;
    if (codec != Codec::none || plan.always_filter) {
      if (&lane == &fixed) columns = plan.fixed;
      if (&lane == &side) columns = plan.guess_side ? guessed_ : plan.side;
    }
    if (&lane == &owners) columns = owner_columns;
    if (encode_columns(lane.view(), columns, codec, format_, out)) continue;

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

bool LaneCoder::encode_columns(ByteSpan lane, std::span<const Column> columns, Codec codec, Format format, Body& out) {
  const std::size_t stride = stride_of(columns);
  const std::size_t rows = stride == 0 ? 0 : lane.size() / stride;
  if (rows < fewest_filtered_rows(columns.data() == owner_columns, codec, format)) return false;
  scratch_.more_filters = format != Format::v1_0;
  const std::size_t start = out.bytes.size();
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
      for (std::size_t i = 0; i < group.size(); ++i) {
        const std::span<const U> column(values + i * pitch_for(rows), rows);
        // A lane that needs none of the later filters stays within reach of release 1.0.
        if (encode_best_column(column, group[i].style, codec, out, scratch_) >= Filter::decimal)
          store(&out.bytes[start], LaneLayout::more_columns);
      }
    });
    first += stride_of(group);
    next += group.size();
  }
  out.bytes.append(lane.subspan(rows * stride));
  if (out.bytes.size() - start <= lane.size() + lane.size() / 4 + 16) return true;
  out.cut_back(start);
  return false;
}

Result<void> LaneCoder::decode(Cursor in, std::size_t decoded_size, Block& block) {
  const std::size_t body_size = in.left();
  for (Lane& lane : block.lanes) {
    ECSNAP_TRY_VALUE(filled_the_rest, decode_lane(in, decoded_size, block, lane));
    if (&lane == &block.owners()) owners_end_ = body_size - in.left();
    if (filled_the_rest) break;
  }
  if (!in.finished() || decoded_size != 0) return fail(ErrorCode::corrupt, "its lanes are malformed");
  return {};
}

Result<void> LaneCoder::decode_owners(Cursor in, std::size_t decoded_size, Block& block) {
  const std::size_t body_size = in.left();
  ECSNAP_TRY(decode_lane(in, decoded_size, block, block.owners()));
  owners_end_ = body_size - in.left();
  if (!in.ok()) return fail(ErrorCode::corrupt, "its lanes are malformed");
  return {};
}

Result<bool> LaneCoder::decode_lane(Cursor& in, std::size_t& decoded_size, Block& block, Lane& lane) {
  const auto size = static_cast<std::size_t>(in.varint(decoded_size));
  decoded_size -= size;
  if (size == 0) return false;
  const auto layout = in.get<LaneLayout>();
  switch (layout) {
    case LaneLayout::aligned: in.take(in.varint(chunk_alignment - 1)); [[fallthrough]];
    case LaneLayout::plain: lane.lend(in.take(size)); return false;
    case LaneLayout::columns:
    case LaneLayout::more_columns: decode_columns(in, layout, {lane.own().extend(size), size}); return false;
    case LaneLayout::streams:
      if (&lane != &block.shape()) in.fail();
      decode_streams(in, size, decoded_size, block);
      return true;
    case LaneLayout::paths:
      if (&lane != &block.keys()) in.fail();
      decode_paths(in, size, decoded_size, block);
      return true;
  }
  return fail(ErrorCode::newer, "it needs a newer ecsnap: a lane has layout ", static_cast<int>(layout));
}

void LaneCoder::decode_columns(Cursor& in, LaneLayout layout, std::span<std::byte> lane) {
  scratch_.more_filters = layout == LaneLayout::more_columns;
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
