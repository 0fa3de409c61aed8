#include "delta_parts.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/tables.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

/// Where the last two copies ended. Removing a row leaves copies that take turns between two places.
struct CopyEnds {
  void note(const Run& run) noexcept { ends = {run.source + run.copied, ends[0]}; }
  std::array<std::uint64_t, 2> ends{};
};

}  // namespace

std::vector<Column> fixed_columns(const SectionKind& kind) {
  if (kind.number == section::slot_table) return {{4}};
  return kind.fixed_size <= most_columns ? columns_of(kind.schema, 0) : std::vector<Column>();
}

std::vector<Column> with_steps(std::vector<Column> columns, ByteSpan stepped) {
  for (std::size_t i = 0; i < columns.size(); ++i)
    if (is_stepped(stepped, i)) columns[i].style = ColumnStyle::integers;
  return columns;
}

// These numbers are the format's, though a save cuts its blocks by the same ones today.
BlockCut usual_cut(const SectionKind& kind, const BlockCut& left) noexcept {
  const std::uint64_t most =
      kind.pool == nullptr ? 65'536
                           : std::clamp<std::size_t>(393'216 / std::max<std::size_t>(kind.fixed_size, 1), 1, 32'768);
  if (left.rows <= most) return left;
  return {most, 0, kind.number == section::slot_table ? most / 8 : 0};
}

Result<Bytes> outline_of(const SnapshotData& data) {
  Budget uncounted(no_limits);
  Bytes outline;
  Bytes table;
  Manifest manifest = data.manifest;
  for (WorldInfo& world : manifest.worlds) world.entities = 1;
  put<std::uint8_t>(outline, manifest.format == Format::v1_0 ? 0 : 1);
  ECSNAP_TRY(encode_manifest(manifest, uncounted, table));
  put_sized(outline, table);
  for (const Catalog& own : data.catalogs) {
    Catalog catalog{.slot_count = 1, .live = 1, .pools = own.pools};
    for (PoolInfo& pool : catalog.pools) {
      pool.rows = 1;
      pool.holes.clear();
    }
    ECSNAP_TRY(encode_catalog(catalog, uncounted, table));
    put_sized(outline, table);
  }
  return outline;
}

Result<void> read_outline(ByteSpan outline, Limits limits, SnapshotData& data) {
  limits.entities = no_limits.entities;  // The outline's slots are not the real ones.
  Budget budget(limits);
  Cursor in(outline);
  const Format format = in.get<std::uint8_t>() == 0 ? Format::v1_0 : Format::v1_1;
  ECSNAP_TRY_VALUE(manifest, decode_manifest(in.sized(), budget));
  data.manifest = std::move(manifest);
  data.manifest.format = format;
  for (std::uint32_t world = 0; world < data.manifest.worlds.size(); ++world) {
    ECSNAP_TRY_VALUE(catalog, decode_catalog(in.sized(), budget));
    catalog.world = world;
    data.catalogs.push_back(std::move(catalog));
  }
  if (!in.finished() || data.catalogs.empty()) return fail(ErrorCode::corrupt, "its outline is malformed");
  return {};
}

Bytes holes_of(const PoolInfo* pool) {
  Bytes lane;
  if (pool != nullptr)
    for (const std::uint32_t hole : pool->holes) put(lane, hole);
  return lane;
}

void put_runs(BareWriter& out, const Runs& runs) {
  put_varint(out.bytes(), runs.all.size());
  for (const auto count : {&Run::fresh, &Run::copied}) {
    for (const Run& run : runs.all) put_varint(out.bytes(), run.*count);
    out.cut();
  }
  CopyEnds last;
  for (const Run& run : runs.all) {
    if (run.copied == 0) continue;
    const auto jump = [&](std::size_t from) {
      return 2 * zigzag(static_cast<std::int64_t>(run.source - last.ends[from])) + from;
    };
    put_varint(out.bytes(), std::min(jump(0), jump(1)));
    last.note(run);
  }
  out.cut();
}

Result<Runs> take_runs(Cursor& in, std::uint64_t base_size, Budget& budget) {
  constexpr std::uint64_t most_items = std::uint64_t{1} << 56;
  const std::size_t count = in.count();
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, count * sizeof(Run)));
  Runs runs{std::vector<Run>(count)};
  for (Run& run : runs.all) runs.size += run.fresh = in.varint(most_items - runs.size);
  runs.fresh_size = runs.size;
  for (Run& run : runs.all) runs.size += run.copied = in.varint(std::min(base_size, most_items - runs.size));
  CopyEnds last;
  for (Run& run : runs.all) {
    if (run.copied == 0) {
      if (run.fresh == 0) in.fail();
      continue;
    }
    const std::uint64_t jump = in.varint();
    run.source = last.ends[jump % 2] + static_cast<std::uint64_t>(unzigzag(jump / 2));
    if (run.source > base_size - run.copied) in.fail();
    last.note(run);
  }
  return in.ok() ? std::move(runs) : Runs();
}

}  // namespace ecsnap::detail
