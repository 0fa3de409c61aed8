#include "ecsnap/archive/detail/damaged_file.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/tables.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ranks.hpp"
#include "scan.hpp"
#include "unpacker.hpp"

namespace ecsnap::detail {
namespace {

auto subject_of(const ScannedRecord& record) {
  return std::tuple(record.header.type, record.place.world, record.place.section, record.place.first_row);
}

/// A write that stopped halfway over an older file leaves runs of two saves. The index and the spare copies speak for
/// one of them, so a run that they contradict is of the other.
class Witnesses {
 public:
  explicit Witnesses(std::vector<ScannedRecord>& records) : records_(records), sides_(records.back().run + 1) {}

  void hear_index(const ScannedRecord& index, ByteSpan table) {
    IndexCursor entries(table);
    for (const ScannedRecord& record : records_) {
      if (record.offset >= index.offset) break;
      if (record.header.spare() || record.doubtful) continue;
      if (entries.rows_at(record.offset, record.header) != record.place.rows) contradict(record, index);
      side_with_witness(record);
    }
  }

  void hear_spares() {
    std::map<decltype(subject_of(records_[0])), const ScannedRecord*> originals;
    for (const ScannedRecord& record : records_) {
      if (record.doubtful) continue;
      if (record.header.stored_twice() || record.header.of_live_order()) originals.emplace(subject_of(record), &record);
      const auto original = record.header.spare() ? originals.find(subject_of(record)) : originals.end();
      if (original != originals.end() && original->second->digest != record.digest)
        contradict(*original->second, record);
    }
  }

  /// Drops the save of which less is left, and says whether anything was contradicted.
  bool settle() {
    std::array<std::uint64_t, 3> bytes{};
    for (const ScannedRecord& record : records_) bytes[sides_[record.run]] += record.size;
    const Side loser = bytes[contradicted] > bytes[witness] ? witness : contradicted;
    std::erase_if(records_, [&](const ScannedRecord& record) { return sides_[record.run] == loser; });
    return mixed_;
  }

 private:
  enum Side : std::uint8_t { neither, witness, contradicted };

  void side_with_witness(const ScannedRecord& record) { sides_[record.run] = std::max(sides_[record.run], witness); }

  // Within a run, nothing shows where one save ends.
  void contradict(const ScannedRecord& record, const ScannedRecord& by) {
    mixed_ = true;
    if (record.run == by.run) return;
    sides_[record.run] = contradicted;
    side_with_witness(by);
  }

  std::vector<ScannedRecord>& records_;
  std::vector<Side> sides_;  // Of each run.
  bool mixed_ = false;
};

}  // namespace

Result<bool> usable(const Result<void>& outcome) {
  if (outcome || outcome.error().code == ErrorCode::corrupt) return outcome.has_value();
  return failure(outcome.error());
}

std::string describe_snapshots_at(std::span<const std::uint64_t> offsets) {
  constexpr std::size_t most = 8;
  std::string text =
      offsets.size() == 1 ? "another snapshot at offset " : concat(offsets.size(), " more snapshots at offsets ");
  const std::size_t listed = std::min(offsets.size() - 1, most - 1);
  for (const std::uint64_t offset : offsets.first(listed)) text += concat(offset, ", ");
  return concat(text, listed + 1 < offsets.size() ? "..., " : "", offsets.back(),
                "; to recover one, salvage the bytes from its offset on");
}

DamagedFile::DamagedFile(ByteSpan file, Budget& budget)
    : file_(file), budget_(budget), unpacker_(std::make_unique<Unpacker>()), order_(std::make_unique<LiveOrder>()) {}

DamagedFile::~DamagedFile() = default;

Result<void> DamagedFile::find() {
  ECSNAP_TRY_VALUE(scan, scan_records(file_, budget_));
  std::vector<ScannedRecord>& records = scan.records;
  format = scan.format;
  trailing_bytes = scan.trailing_bytes;
  trailing_snapshots = std::move(scan.trailing_snapshots);
  if (records.empty()) return nothing_left("no chunk is whole");

  Witnesses witnesses(records);
  witnesses.hear_spares();
  const auto index = std::ranges::find_if(
      records, [](const ScannedRecord& record) { return record.header.type == ChunkType::index && !record.doubtful; });
  if (Block table; index != records.end()) {
    ECSNAP_TRY_VALUE(whole, usable(join(index->offset, table)));
    if (whole) witnesses.hear_index(*index, table.side().view());
  }
  mixed = witnesses.settle() || scan.footer_disagrees;

  const auto rank = [](const ScannedRecord& record) {
    const std::uint32_t world = record.header.type == ChunkType::block ? record.place.world : 0;
    return std::tuple(record.header.type, world, record.place.section, record.place.first_row, record.doubtful,
                      record.header.spare(), record.offset);
  };
  std::ranges::sort(records, {}, rank);
  for (const ScannedRecord& record : records) {
    const ChunkHeader& header = record.header;
    if (header.has_rows() && record.place.rows != 0 && record.place.rows <= most_block_rows) {
      (header.type == ChunkType::block ? blocks : attachments).push_back({record.place, record.offset});
    }
    // The manifest starts right after the file header, so any other is the end of one, or a spare copy.
    const bool is_manifest = header.type == ChunkType::manifest && (header.spare() || !record.doubtful);
    if (is_manifest ? !manifest : header.type == ChunkType::catalog && !catalogs.contains(header.section)) {
      ECSNAP_TRY(usable(read_table(record.offset, is_manifest, header.section)));
    }
  }
  return {};
}

tl::unexpected<Error> DamagedFile::nothing_left(std::string_view reason) const {
  if (trailing_snapshots.empty()) return fail(ErrorCode::corrupt, "nothing can be recovered: ", reason);
  return fail(ErrorCode::corrupt, "nothing can be recovered of the first snapshot: ", reason, "; the file has ",
              describe_snapshots_at(trailing_snapshots));
}

Result<void> DamagedFile::read_table(std::uint64_t offset, bool is_manifest, std::uint32_t world) {
  Block table;
  ECSNAP_TRY(join(offset, table));
  if (is_manifest) {
    ECSNAP_TRY_VALUE(decoded, decode_manifest(table.side().view(), budget_));
    if (decoded.worlds.empty()) return fail(ErrorCode::corrupt, "it lists no world");
    manifest = std::move(decoded);
    return {};
  }
  ECSNAP_TRY_VALUE(catalog, decode_catalog(table.side().view(), budget_));
  catalog.world = world;
  catalogs.emplace(world, std::move(catalog));
  return {};
}

std::span<const DamagedFile::Record> DamagedFile::blocks_of(std::uint32_t world, std::uint32_t section_number) const {
  const auto before = [](const Record& a, const Record& b) {
    return std::pair(a.place.world, a.place.section) < std::pair(b.place.world, b.place.section);
  };
  const auto found = std::equal_range(blocks.begin(), blocks.end(), Record{{world, section_number, 0, 0}, 0}, before);
  return {found.first, found.second};
}

Result<void> DamagedFile::read(const Record& record, Block& block) {
  block.reset(record.place);
  return join(record.offset, block);
}

// Each block is taken from its original, or else from its copy.
Result<void> DamagedFile::read_live_order(std::uint32_t world) {
  const auto catalog = catalogs.find(world);
  if (std::exchange(ordered_world_, world) == world) return {};
  order_->clear();
  if (catalog == catalogs.end()) return {};
  Block block;
  for (const Record& record : blocks_of(world, section::live)) {
    const BlockPlace& place = record.place;
    if (place.first_row < order_->rows() || std::uint64_t{place.first_row} + place.rows > catalog->second.live)
      continue;
    ECSNAP_TRY_VALUE(decoded, usable(read(record, block)));
    if (!decoded || block.owners().size() != std::size_t{4} * place.rows) continue;
    order_->skip_to(place.first_row);
    order_->append(block.owners().view());
  }
  return {};
}

Result<void> DamagedFile::join(std::uint64_t offset, Block& block) {
  Chunk chunk;
  do {
    ECSNAP_TRY_VALUE(header, decode_chunk_header(header_bytes_at(file_, offset), offset));
    ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, decoded_cost::chunk + header.decoded_size));
    chunk.header = header;
    const ByteSpan payload = file_.subspan(static_cast<std::size_t>(offset) + header_size, padded(header.stored_size));
    if (header.ranked()) ECSNAP_TRY(read_live_order(block.place.world));
    ECSNAP_TRY(unpacker_->unpack(chunk, payload, body_));
    if (header.ranked()) ECSNAP_TRY(order_->resolve(chunk.block.owners()));
    for (std::size_t i = 0; i < Block::lane_count; ++i) block.lanes[i].own().append(chunk.block.lanes[i].view());
    block.side().own().append(chunk.table);
    offset += header_size + payload.size();
  } while (chunk.header.continued());
  return {};
}

}  // namespace ecsnap::detail
