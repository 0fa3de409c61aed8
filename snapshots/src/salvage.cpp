#include "snapshots/salvage.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/archive/detail/repair.hpp"
#include "ecsnap/backends/detail/file_backend.hpp"
#include "salvage_world.hpp"
#include "snapshots/checker.hpp"
#include "snapshots/format_filter.hpp"
#include "snapshots/repairing.hpp"
#include "snapshots/shared_order.hpp"
#include "snapshots/snapshot_data.hpp"
#include "snapshots/writing.hpp"

namespace ecsnap::detail {
namespace {

/// Fills a snapshot, and the result, from the remains of a file.
class FileSalvage {
 public:
  FileSalvage(ByteSpan file, Budget& budget, SnapshotData& data, SalvageResult& result)
      : damaged_(file, budget), budget_(budget), data_(data), builder_(data), result_(result) {}

  Result<void> run() {
    ECSNAP_TRY(damaged_.find());
    result_.migrations_lost = !damaged_.manifest;
    if (damaged_.manifest) {
      const Manifest& old = *damaged_.manifest;
      data_.manifest = {old.metadata, old.plugins, {}, {}};
      for (std::uint32_t i = 0; i < old.worlds.size(); ++i) ECSNAP_TRY(recover_world(i, old.worlds[i]));
      assure_a_world();
      for (std::uint32_t i = 0; i < old.attachments.size(); ++i)
        ECSNAP_TRY(recover_attachment(i, old.attachments[i].name, old.attachments[i].size));
    } else {
      ECSNAP_TRY(recover_without_manifest());
    }
    // A wrong guess at the format must not cost the hints.
    const bool hinted = std::ranges::any_of(data_.catalogs, uses_format_1_1) ||
                        std::ranges::any_of(data_.blocks, &SnapshotData::Entry::hinted);
    data_.manifest.format = hinted ? Format::v1_1 : damaged_.format;
    result_.mixed = damaged_.mixed;
    const bool whole = result_.complete();  // An empty world is no failure, whatever follows it.
    result_.trailing_bytes = damaged_.trailing_bytes;
    result_.trailing_snapshots = damaged_.trailing_snapshots;
    if (found_data_ || whole) return {};
    return damaged_.nothing_left("no entity, resource or attachment is left");
  }

 private:
  Result<void> recover_without_manifest() {
    std::set<std::uint32_t> worlds;
    std::set<std::uint32_t> attachments;
    for (const auto& entry : damaged_.catalogs) worlds.insert(entry.first);
    for (const DamagedFile::Record& record : damaged_.blocks) worlds.insert(record.place.world);
    for (const DamagedFile::Record& record : damaged_.attachments) attachments.insert(record.place.section);
    ECSNAP_TRY(budget_.charge(Cost::pools, worlds.size() + attachments.size()));
    for (const std::uint32_t number : worlds)
      ECSNAP_TRY(recover_world(number, {worlds.size() == 1 && number == 0 ? "" : concat(number)}));
    assure_a_world();
    for (const std::uint32_t number : attachments) ECSNAP_TRY(recover_attachment(number, concat(number), std::nullopt));
    return {};
  }

  // A file needs one, even to hold only attachments.
  void assure_a_world() {
    if (!data_.catalogs.empty()) return;
    data_.catalogs.emplace_back();
    data_.manifest.worlds.emplace_back();
  }

  Result<void> recover_world(std::uint32_t number, WorldInfo info) {
    auto& report = result_.worlds.emplace_back(SalvageResult::WorldContents{info.name});
    const auto found = damaged_.catalogs.find(number);
    if (found == damaged_.catalogs.end()) {
      report.lost = true;
      report.entities_lost = info.entities;
      return {};
    }
    const Catalog& old = found->second;
    if (damaged_.manifest && old.live != info.entities) damaged_.mixed = true;
    Catalog catalog;
    catalog.world = static_cast<std::uint32_t>(data_.catalogs.size());
    const WorldSalvage world{damaged_, budget_, old, catalog, builder_, report};
    SalvagedSlots slots;
    ECSNAP_TRY(slots.recover(world));
    ECSNAP_TRY(salvage_values(world, slots));
    for (std::size_t i = 0; i < old.pools.size(); ++i) {
      result_.components_kept += report.pools[i].kept;
      result_.components_lost += old.pools[i].rows - report.pools[i].kept;
      result_.bools_mended += report.pools[i].bools_mended;
    }
    result_.bools_mended += report.bools_mended_in_shared_objects;
    found_data_ |= catalog.live != 0 || result_.components_kept != 0;
    info.entities = catalog.live;
    data_.manifest.worlds.push_back(std::move(info));
    data_.catalogs.push_back(std::move(catalog));
    return {};
  }

  // Where the size is not known, only a last row that is short shows that nothing is missing after it.
  Result<void> recover_attachment(std::uint32_t number, const std::string& name, std::optional<std::uint64_t> size) {
    const std::size_t blocks_before = data_.blocks.size();
    const std::size_t lanes_before = data_.lanes.size();
    const auto section_of = [](const DamagedFile::Record& record) { return record.place.section; };
    std::uint64_t done = 0;
    Block block;
    for (auto record = std::ranges::lower_bound(damaged_.attachments, number, {}, section_of);
         record != damaged_.attachments.end() && section_of(*record) == number && done != size; ++record) {
      if (std::uint64_t{record->place.first_row} * attachment_row_bytes != done) continue;
      ECSNAP_TRY_VALUE(decoded, usable(damaged_.read(*record, block)));
      const std::uint64_t bytes = block.side().size();
      const bool last = bytes % attachment_row_bytes != 0;
      if (!decoded || block.size() != bytes || attachment_rows(bytes) != block.place.rows) continue;
      if (size && (last ? bytes != *size - done : bytes > *size - done)) continue;
      block.place.world = static_cast<std::uint32_t>(data_.catalogs.size());
      block.place.section = static_cast<std::uint32_t>(data_.manifest.attachments.size());
      ECSNAP_TRY(builder_.put(block));
      done += bytes;
      if (last) size = done;
    }
    if (done == size) {
      found_data_ |= done != 0;
      data_.manifest.attachments.push_back({name, done});
    } else {
      data_.blocks.resize(blocks_before);
      data_.lanes.resize(lanes_before);
      result_.lost_attachments.push_back(name);
    }
    return {};
  }

  DamagedFile damaged_;
  Budget& budget_;
  SnapshotData& data_;
  SnapshotBuilder builder_;
  SalvageResult& result_;
  bool found_data_ = false;
};

// All is tried first, since the damage may itself be a short save, footer and all.
Result<bool> repair_among_other_bytes(ByteSpan bytes, Budget& budget, Bytes& whole) {
  ECSNAP_TRY_VALUE(as_one_file, repair(bytes, budget, whole));
  const std::size_t size = as_one_file ? bytes.size() : first_snapshot_size(bytes);
  if (size == bytes.size()) return as_one_file;
  ECSNAP_TRY_VALUE(repaired, repair(bytes.first(size), budget, whole));
  if (!repaired) return false;
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, bytes.size() - size));
  whole.append(bytes.subspan(size));
  return true;
}

tl::unexpected<Error> overwrites_input() {
  return fail(ErrorCode::invalid_argument, "salvage never writes over its input; give it another place to write");
}

Result<void> check_apart(const Location& damaged, const Location& out) {
  const bool same = damaged.backend() != nullptr ? damaged.backend() == out.backend()
                                                 : same_file(out.path(), lasting_name(damaged.path()));
  return same ? overwrites_input() : Result<void>();
}

Result<Snapshot> recover_file(const Location& damaged, const Location& out, const Limits& limits,
                              SalvageResult& result) {
  std::optional<FileReader> opened;
  if (damaged.backend() == nullptr) {
    ECSNAP_TRY_VALUE(file, File::open(damaged.path()));
    opened.emplace(std::move(file));
  }
  Budget budget(limits);
  Bytes copy;
  ECSNAP_TRY_VALUE(bytes, read_to_end(opened ? *opened : *damaged.backend(), copy, budget));
  if (out.backend() != nullptr) {
    const ByteSpan room = BackendAccess::room(*out.backend(), 0);
    const std::less<const std::byte*> before;
    if (before(room.data(), bytes.data() + bytes.size()) && before(bytes.data(), room.data() + room.size()))
      return overwrites_input();
  }
  Bytes whole;
  ECSNAP_TRY_VALUE(repaired, repair_among_other_bytes(bytes, budget, whole));
  result.repaired = repaired;
  if (repaired) bytes = whole;
  auto data = std::make_shared<SnapshotData>();
  if (const Result<void> found = FileSalvage(bytes, budget, *data, result).run(); !found) {
    if (found.error().code != ErrorCode::foreign || !text_of(bytes).starts_with("\x1F\x8B"))
      return failure(found.error());
    return fail(ErrorCode::foreign, "it is gzipped; unpack it first, or use 'ecsnap salvage'");
  }
  return Snapshot(std::move(data));
}

// Shared objects are numbered as pointers reach them, so a loss changes which there are, and their order.
Result<Snapshot> with_shared_objects_in_order(const Snapshot& snapshot, const Limits& limits) {
  const SnapshotData& data = data_of(snapshot);
  const auto shared = [&](const SnapshotData::Entry& entry) {
    return entry.place.world < data.catalogs.size() && entry.place.section == section::shared;
  };
  if (std::ranges::none_of(data.blocks, shared)) return snapshot;
  SnapshotSource source(snapshot);
  SharedOrderFilter ordered(source, limits);
  return collect_snapshot(ordered);
}

}  // namespace

Result<void> Salvage::recover(const Location& damaged, const Location& out) {
  ECSNAP_TRY(check_apart(damaged, out));
  Result<Snapshot> found = recover_file(damaged, out, loading_.limits(), result);
  if (found && !result.complete()) found = with_shared_objects_in_order(*found, loading_.limits());
  if (!found) return failure(found.error());
  recovered_ = *found;
  // Like a save, it writes nothing that a load would refuse.
  SnapshotSource source(recovered_);
  return check_by_schema(source, loading_);
}

Result<void> Salvage::write(const Location& damaged, const Location& out, const WriterSettings& settings,
                            std::optional<Format> format) {
  // Again, since a link may have changed while the input was read.
  ECSNAP_TRY(check_apart(damaged, out));
  SnapshotSource source(recovered_);
  ECSNAP_TRY_VALUE(size, write_file(out, settings, format, loading_, source));
  result.bytes = size;
  return {};
}

}  // namespace ecsnap::detail
