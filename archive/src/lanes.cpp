#include "lanes.hpp"

#include <algorithm>

#include "chunk.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

enum class LaneLayout : std::uint8_t { plain, aligned, columns };

constexpr std::size_t most_columns = 256;
constexpr std::size_t fewest_filtered_rows = 32;
constexpr Column owner_columns[] = {{4, ColumnStyle::owners}};

// Stops once there are too many.
void add_columns(const Schema& schema, std::uint32_t index, std::vector<Column>& out) {
  const Schema::Node& node = schema.node(index);
  if (const std::uint32_t size = scalar_size(node.kind); size != 0) {
    const std::uint32_t width = number_width(node.kind);
    const bool real = node.kind == Kind::f32 || node.kind == Kind::f64;
    out.insert(out.end(), size / width,
               {static_cast<std::uint8_t>(width), real ? ColumnStyle::floats : ColumnStyle::integers});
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

}  // namespace

LanePlan LanePlan::of(const Catalog& catalog, std::uint32_t section_number) {
  LanePlan plan;
  if (section_number == section::slots) {
    plan.fixed = {{4}};
    plan.side = {{1}};
    plan.always_filter = true;
  }
  const PoolInfo* pool = catalog.pool(section_number);
  if (pool == nullptr) return plan;
  const Schema& schema = pool->schema;
  plan.fixed = columns_of(schema, 0);
  plan.guess_side = schema.node().kind == Kind::opaque || schema.node().kind == Kind::keyed;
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
  for (const Column& column : columns) {
    with_width(column.width, [&]<class U>(U) {
      const U* values = reinterpret_cast<const U*>(first);
      if (!usable_in_place<U>(first, stride)) {
        U* __restrict gathered = numbers_in<U>(column_, rows);
        const std::byte* from = first;
        for (std::size_t row = 0, count = rows, step = stride; row < count; ++row)
          gathered[row] = load<U>(from + row * step);
        values = gathered;
      }
      encode_best_column<U>({values, rows}, column.style, codec, out, scratch_);
    });
    first += column.width;
  }
  out.bytes.append(lane.subspan(rows * stride));
  if (out.bytes.size() - start <= lane.size() + lane.size() / 4 + 16) return true;
  out.bytes.resize(start);
  out.cuts.resize(cuts);
  return false;
}

Result<void> LaneCoder::decode(Cursor in, std::size_t decoded_size, Block& block) {
  for (Lane& lane : block.lanes) {
    const auto size = static_cast<std::size_t>(in.varint(decoded_size));
    decoded_size -= size;
    if (size == 0) continue;
    const auto layout = in.get<LaneLayout>();
    if (layout > LaneLayout::columns) {
      return fail(ErrorCode::newer, "it needs a newer ecsnap: a lane has layout ", static_cast<int>(layout));
    }
    if (layout == LaneLayout::aligned) in.take(in.varint(chunk_alignment - 1));
    if (layout == LaneLayout::columns) {
      decode_columns(in, {lane.own().extend(size), size});
    } else {
      lane.lend(in.take(size));
    }
  }
  if (!in.finished() || decoded_size != 0) return fail(ErrorCode::corrupt, "its lanes are malformed");
  return {};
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
  for (const std::byte width : widths) {
    with_width(static_cast<std::size_t>(width), [&]<class U>(U) {
      const bool in_place = usable_in_place<U>(first, stride);
      U* values = in_place ? reinterpret_cast<U*>(first) : numbers_in<U>(column_, rows);
      decode_column<U>(in, {values, rows}, scratch_);
      if (in_place || !in.ok()) return;
      std::byte* to = first;
      for (std::size_t row = 0, count = rows, step = stride; row < count; ++row) store(to + row * step, values[row]);
    });
    first += static_cast<std::size_t>(width);
  }
  std::ranges::copy(in.take(lane.size() % stride), lane.data() + rows * stride);
}

}  // namespace ecsnap::detail
