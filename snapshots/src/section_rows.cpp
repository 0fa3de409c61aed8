#include "snapshots/section_rows.hpp"

#include <algorithm>
#include <numeric>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "snapshots/entity_reader.hpp"

namespace ecsnap::detail {

namespace {

constexpr std::size_t compared_together = 64;

std::uint64_t differing_bits(const std::byte* a, const std::byte* b) noexcept {
  return load<std::uint64_t>(a) ^ load<std::uint64_t>(b);
}

// Gives the size of the whole groups that are the same at the start of both.
std::size_t same_groups(const std::byte* a, const std::byte* b, std::size_t size) noexcept {
  std::size_t at = 0;
  for (; at + compared_together <= size; at += compared_together) {
    prefetch(a + std::min(at + 1024, size));
    prefetch(b + std::min(at + 1024, size));
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < compared_together; i += 8) bits |= differing_bits(a + at + i, b + at + i);
    if (bits != 0) break;
  }
  return at;
}

}  // namespace

std::size_t common_prefix(ByteSpan a, ByteSpan b) noexcept {
  const std::size_t size = std::min(a.size(), b.size());
  std::size_t at = same_groups(a.data(), b.data(), size);
  for (; at + 8 <= size; at += 8)
    if (const std::uint64_t bits = differing_bits(&a[at], &b[at]); bits != 0)
      return at + static_cast<std::size_t>(std::countr_zero(bits)) / 8;
  while (at < size && a[at] == b[at]) ++at;
  return at;
}

void Rope::add(ByteSpan bytes) {
  if (bytes.empty()) return;
  pieces_.push_back({size_, bytes});
  size_ += bytes.size();
}

void Rope::find(std::size_t offset) const noexcept {
  last_ = static_cast<std::size_t>(std::ranges::upper_bound(pieces_, offset, {}, &Piece::start) - pieces_.begin()) - 1;
}

void Rope::append_to(Bytes& out, std::size_t offset, std::size_t count) const {
  for (const std::size_t end = offset + count; offset < end;) {
    const ByteSpan rest = from(offset);
    const ByteSpan piece = rest.first(std::min(rest.size(), end - offset));
    out.append(piece);
    offset += piece.size();
  }
}

std::size_t Rope::agreement(std::size_t offset, const Rope& other, std::size_t other_offset,
                            std::size_t most) const noexcept {
  most = std::min({most, size_ - offset, other.size_ - other_offset});
  std::size_t done = 0;
  while (done < most) {
    const ByteSpan own = from(offset + done);
    const ByteSpan theirs = other.from(other_offset + done);
    const std::size_t size = std::min({own.size(), theirs.size(), most - done});
    const std::size_t same = common_prefix(own.first(size), theirs);
    done += same;
    if (same != size) break;
  }
  return done;
}

SectionKind::SectionKind(std::uint32_t its_number, const PoolInfo* its_pool)
    : number(its_number),
      pool(its_pool),
      schema(pool != nullptr             ? pool->schema
             : number == section::shared ? keyed_schema()
                                         : Schema()),
      fixed_size(number == section::slot_table ? 4 : schema.layout().fixed_size),
      has_owners(pool != nullptr ? !pool->resource : number == section::live || number == section::free),
      variable(schema.layout().variable),
      numbered(schema.contains(Kind::keyed) || schema.contains(Kind::shared)) {}

Result<void> SectionRows::add(const SnapshotData::Entry& entry, ByteSpan bytes) {
  const auto [owners_size, keys_size, shape_size, fixed_lane_size, side_size] = entry.sizes;
  const std::uint64_t count = entry.place.rows;
  const bool is_slots = number == section::slot_table;
  const bool rest_fits = variable || (shape_size == 0 && side_size == (is_slots ? (count + 7) / 8 : 0));
  if (owners_size != (has_owners ? 4 * count : 0) || fixed_lane_size != count * fixed_size || !rest_fits ||
      (keys_size != 0 && !numbered) || (is_slots && rows % 8 != 0)) {
    return wrong_lanes();
  }
  blocks.push_back({&entry, bytes});
  rows += entry.place.rows;
  Cursor lanes(bytes);
  owners.add(lanes.take(owners_size));
  lanes.take(keys_size);
  shape.add(lanes.take(shape_size));
  fixed.add(lanes.take(fixed_lane_size));
  side.add(lanes.take(side_size));
  return {};
}

bool SectionRows::same_blocks(const SectionRows& other) const noexcept {
  return std::ranges::equal(blocks, other.blocks, [](const StoredBlock& a, const StoredBlock& b) {
    return a.entry->place.rows == b.entry->place.rows && a.entry->sizes == b.entry->sizes &&
           text_of(a.bytes) == text_of(b.bytes);
  });
}

Result<void> SectionRows::scan(KeyTable& keys, Budget& budget) {
  if (!starts.empty() || (!variable && !numbered)) return {};
  if (numbered) return copy_rows(keys, budget);
  ValueReader in({budget});
  Scanner scanner(schema, in);
  Block block;
  Start end{0, 0};
  starts.reserve(std::size_t{rows} + 1);
  starts.push_back(end);
  for (const StoredBlock& stored : blocks) {
    Cursor bytes(stored.bytes);
    stored.entry->lend_to(block, bytes);
    end = {end.shape + block.shape().size(), end.side + block.side().size()};
    bool whole = in.begin(block, fixed_size);
    for (std::uint32_t row = 0; whole && row < block.place.rows; ++row) {
      whole = scanner.skip(0, in.fixed.take(fixed_size).data());
      starts.push_back({end.shape - in.shape.left(), end.side - in.side.left()});
    }
    if (!whole || !in.end()) return failure(in.take_error());
  }
  return {};
}

Result<void> SectionRows::copy_rows(KeyTable& keys, Budget& budget) {
  ValueReader in({budget});
  ValueWriter out({budget});
  out.keys = &keys;
  Scanner scanner(schema, in);
  // The pointers lead into these two, which therefore must not grow.
  out.block.fixed().own().reserve(fixed.size());
  out.side.reserve(side.size());
  Block block;
  starts.push_back({0, 0});
  for (const StoredBlock& stored : blocks) {
    Cursor bytes(stored.bytes);
    stored.entry->lend_to(block, bytes);
    if (!in.begin(block, fixed_size)) return failure(in.take_error());
    for (std::uint32_t row = 0; row < block.place.rows; ++row) {
      if (!scanner.copy_row(out)) return failure(in.take_error());
      starts.push_back({out.shape.size(), out.side.size()});
      for (const auto [kind, at] : scanner.references())
        if (kind == Kind::shared && load<std::uint32_t>(at) != 0) pointers.push_back({block.place.first_row + row, at});
    }
    if (!in.end()) return failure(in.take_error());
  }
  copy_.lanes.swap(out.block.lanes);
  fixed = Rope(copy_.fixed().view());
  shape = Rope(copy_.shape().view());
  side = Rope(copy_.side().view());
  return {};
}

SectionRows* WorldRows::find(const SectionKind& wanted) {
  if (wanted.pool == nullptr) return &sections[wanted.number];
  const PoolInfo* own = catalog->find(wanted.pool->pool_key());
  if (own == nullptr || own->schema != wanted.schema) return nullptr;
  return &sections[section::first_pool + static_cast<std::size_t>(own - catalog->pools.data())];
}

Result<std::deque<WorldRows>> rows_of(const SnapshotData& data) {
  if (data.catalogs.empty()) return fail(ErrorCode::invalid_argument, "the snapshot holds no world");
  std::deque<WorldRows> worlds;
  Cursor bytes(data.lanes);
  auto next = data.blocks.begin();
  for (const Catalog& catalog : data.catalogs) {
    WorldRows& world = worlds.emplace_back();
    world.catalog = &catalog;
    const auto count = static_cast<std::uint32_t>(section::first_pool + catalog.pools.size());
    for (std::uint32_t i = 0; i < count; ++i) world.sections.emplace_back(SectionKind(i, catalog.pool(i)));
    auto& objects = world.sections[section::shared].blocks;
    std::size_t placed = 0;
    for (; next != data.blocks.end() && next->place.world == catalog.world; ++next) {
      const std::uint32_t number = next->place.section;
      const ByteSpan lanes = bytes.take(std::accumulate(next->sizes.begin(), next->sizes.end(), std::size_t{0}));
      if (const auto added = world.sections[number].add(*next, lanes); !added)
        return failure(added.error().within(catalog.name(number)));
      for (; number != section::shared && placed < objects.size(); ++placed) objects[placed].next = next->place;
    }
    for (; placed < objects.size(); ++placed) objects[placed].next.section = count;
  }
  return worlds;
}

}  // namespace ecsnap::detail
