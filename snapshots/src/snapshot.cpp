#include <algorithm>
#include <numeric>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/instructions.hpp"
#include "snapshots/snapshot_data.hpp"

namespace ecsnap {

const detail::SnapshotData& Snapshot::data() const noexcept {
  static const detail::SnapshotData nothing;
  return data_ ? *data_ : nothing;
}

const Manifest& Snapshot::manifest() const noexcept { return data().manifest; }
std::size_t Snapshot::size_bytes() const noexcept { return data().lanes.size(); }
std::span<const std::string> Snapshot::dropped() const noexcept { return data().dropped; }

namespace detail {

Result<void> SnapshotSource::send(IBlockSink& sink) {
  if (budget_ != nullptr) ECSNAP_TRY(charge_snapshot(data_, *budget_));
  ECSNAP_TRY(sink.begin(data_.manifest));
  ECSNAP_TRY(data_.send_blocks(sink, true));
  return sink.finish();
}

Result<Snapshot> collect_snapshot(IBlockSource& source) {
  auto data = std::make_shared<SnapshotData>();
  SnapshotBuilder builder(*data);
  ECSNAP_TRY(source.send(builder));
  const CaptureNotes notes = source.notes();
  data->source_path = source.file();
  data->partial_sources.assign(notes.partial_sources.begin(), notes.partial_sources.end());
  data->slot_records.assign(notes.slot_records.begin(), notes.slot_records.end());
  return Snapshot(std::move(data));
}

Result<std::vector<ByteSpan>> SnapshotData::attachment_bytes() const {
  std::size_t offset = 0;
  std::vector<std::size_t> sizes(manifest.attachments.size());
  for (const Entry& entry : blocks) {
    const std::size_t size = std::accumulate(entry.sizes.begin(), entry.sizes.end(), std::size_t{0});
    if (entry.place.world == catalogs.size()) {
      sizes[entry.place.section] += size;
    } else {
      offset += size;
    }
  }
  std::vector<ByteSpan> all;
  for (const AttachmentInfo& info : manifest.attachments) {
    const std::size_t size = sizes[all.size()];
    if (size != info.size)
      return fail(ErrorCode::corrupt, "attachment ", quote(info.name), " does not have its declared size");
    all.push_back(ByteSpan(lanes).subspan(std::exchange(offset, offset + size), size));
  }
  return all;
}

void SnapshotData::Entry::lend_to(Block& block, Cursor& bytes) const {
  block.reset(place);
  block.hinted = hinted;
  for (std::size_t i = 0; i < Block::lane_count; ++i) block.lanes[i].lend(bytes.take(sizes[i]));
}

Result<void> SnapshotData::send_blocks(IBlockSink& sink, bool attachments) const {
  Cursor bytes(lanes);
  Block block;
  auto next = blocks.begin();
  for (std::uint32_t world = 0; world < catalogs.size() + (attachments ? 1 : 0); ++world) {
    const Catalog* catalog = world < catalogs.size() ? &catalogs[world] : nullptr;
    if (catalog != nullptr) ECSNAP_TRY(sink.begin_world(*catalog));
    for (; next != blocks.end() && next->place.world == world; ++next) {
      next->lend_to(block, bytes);
      if (!sink.wants(world, next->place.section)) continue;
      const Result<void> taken = sink.put(block);
      if (!taken) return catalog == nullptr ? taken : failure(taken.error().within(catalog->name(next->place.section)));
    }
  }
  return {};
}

Result<void> charge_snapshot(const SnapshotData& data, Budget& budget) {
  for (const Catalog& catalog : data.catalogs) {
    ECSNAP_TRY(budget.charge(Cost::entities, catalog.slot_count));
    ECSNAP_TRY(budget.charge(Cost::pools, catalog.pools.size()));
  }
  return budget.charge(Cost::decoded_bytes, data.lanes.size());
}

void resize_pools(std::vector<PoolInfo>& pools, std::size_t size, std::vector<PoolInfo>& unused) {
  constexpr std::size_t few = 256;
  constexpr std::size_t usual_name = 63;
  for (; pools.size() > size; pools.pop_back())
    if (unused.size() < unused.capacity()) unused.push_back(std::move(pools.back()));
  for (; pools.size() < size && !unused.empty(); unused.pop_back()) pools.push_back(std::move(unused.back()));
  if (pools.size() == size) return;
  unused.reserve(std::min(size, few));
  // Entries move up and down the list as pools come and go, so each has room for any usual id.
  while (pools.size() < size) pools.emplace_back().id.reserve(size <= few ? usual_name : 0);
}

Result<void> SnapshotBuilder::begin(const Manifest& manifest) {
  data_.captured = false;
  data_.known_id = 0;
  data_.manifest = manifest;
  data_.catalogs.resize(manifest.worlds.size());
  data_.blocks.clear();
  warm_bytes_ = data_.lanes.size();
  data_.lanes.clear();
  return {};
}

Result<void> SnapshotBuilder::begin_world(const Catalog& catalog) {
  Catalog& copy = data_.catalogs[catalog.world];
  resize_pools(copy.pools, catalog.pools.size(), data_.unused_pools);
  copy = catalog;
  return {};
}

Result<void> SnapshotBuilder::put(Block& block) {
  SnapshotData::Entry& entry = data_.blocks.emplace_back(SnapshotData::Entry{block.place, {}, block.hinted});
  // Pages that are new have just been cleared, and so are in the cache already.
  const bool streams = data_.lanes.size() > cacheable_bytes && data_.lanes.size() < warm_bytes_;
  for (std::size_t i = 0; i < Block::lane_count; ++i) {
    entry.sizes[i] = block.lanes[i].size();
    block.lanes[i].each_piece([&](ByteSpan piece) {
      if (streams) {
        copy_streaming(data_.lanes.extend(piece.size()), piece);
      } else {
        data_.lanes.append(piece);
      }
    });
  }
  if (streams) end_streaming();
  return {};
}

}  // namespace detail
}  // namespace ecsnap
