#include "sequence.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/tables.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

tl::unexpected<Error> out_of_place() { return fail(ErrorCode::corrupt, "it is out of place"); }

}  // namespace

Sequence::Sequence(IBlockSink& sink, Budget& budget, const HeaderBytes& file_header, std::uint16_t minor)
    : sink_(sink), budget_(budget) {
  ledger_.add_file_header(file_header);
  info_.format_major = format_major;
  info_.format_minor = minor;
}

bool Sequence::wants(const ChunkHeader& header) const {
  if (!header.known() || header.spare()) return false;
  if (header.type == ChunkType::attachment) {
    return header.section < info_.manifest.attachments.size() &&
           sink_.wants(static_cast<std::uint32_t>(info_.manifest.worlds.size()), header.section);
  }
  if (header.type != ChunkType::block) return true;
  if (catalogs_.empty() || header.section >= section::first_pool + catalogs_.back().pools.size()) return false;
  return sink_.wants(catalogs_.back().world, header.section) ||
         (header.of_live_order() && header.kept() && wants_a_pool());
}

bool Sequence::wants_a_pool() const {
  const Catalog& catalog = catalogs_.back();
  for (std::uint32_t pool = 0; pool < catalog.pools.size(); ++pool)
    if (sink_.wants(catalog.world, section::first_pool + pool)) return true;
  return false;
}

std::string Sequence::name(const ChunkHeader& header) const {
  if (header.spare()) return "a spare copy";
  switch (header.type) {
    case ChunkType::manifest: return "the manifest";
    case ChunkType::catalog: return "the catalog of pools";
    case ChunkType::index: return "the index";
    case ChunkType::footer: return "the footer";
    case ChunkType::parity: return "the parity";
    case ChunkType::attachment:
      if (header.section >= info_.manifest.attachments.size()) break;
      return "attachment " + quote(info_.manifest.attachments[header.section].name);
    case ChunkType::block:
      if (catalogs_.empty() || header.section >= section::first_pool + catalogs_.back().pools.size()) break;
      return catalogs_.back().name(header.section);
  }
  return "a chunk";
}

Result<void> Sequence::accept(Chunk& chunk) {
  const ChunkHeader& header = chunk.header;
  const bool first = !previous_.continued();
  if (!first &&
      (header.type != previous_.type || header.section != previous_.section || header.spare() != previous_.spare())) {
    return out_of_place();
  }
  previous_ = header;
  if (header.type != ChunkType::footer) {
    ledger_.add_chunk(header, chunk.header_bytes, header.has_rows() ? chunk.block.place.rows : 0);
  }
  if (header.type == ChunkType::footer ? header.continued() : stage_ == Stage::footer) return out_of_place();
  if (header.type == ChunkType::parity) info_.parity_bytes += header_size + padded(header.stored_size);
  if (!header.known()) return {};
  if (header.spare()) {
    if (awaited_spares_.empty() || awaited_spares_.front() != header) {
      return fail(ErrorCode::corrupt, "it differs from its original");
    }
    awaited_spares_.pop_front();
    return {};
  }
  if (header.stored_twice()) awaited_spares_.emplace_back(header).flags |= chunk_flag::spare;
  info_.codec = std::max(info_.codec, header.codec);
  return accept_part(chunk, first);
}

Result<void> Sequence::accept_part(Chunk& chunk, bool first) {
  const ChunkHeader& header = chunk.header;
  if (header.has_rows()) return accept_rows(chunk, first);
  if ((header.type == ChunkType::manifest || header.type == ChunkType::footer) && header.codec != Codec::none) {
    return fail(ErrorCode::corrupt, "it has a codec");
  }
  if (first && !header.continued()) return accept_table(header, chunk.table);
  if (first) joined_table_.clear();
  joined_table_.append(chunk.table);
  return header.continued() ? Result<void>() : accept_table(header, joined_table_);
}

Result<void> Sequence::accept_table(const ChunkHeader& header, ByteSpan table) {
  if (header.type == ChunkType::catalog && stage_ == Stage::contents) return accept_catalog(header.section, table);
  if (header.section != 0) return out_of_place();
  if (header.type == ChunkType::manifest && stage_ == Stage::manifest) {
    ECSNAP_TRY_VALUE(manifest, decode_manifest(table, budget_));
    if (manifest.worlds.empty()) return fail(ErrorCode::corrupt, "it lists no world");
    info_.manifest = std::move(manifest);
    info_.manifest.format = format_of(info_.format_minor);
    info_.attachments.resize(info_.manifest.attachments.size());
    stage_ = Stage::contents;
    return sink_.begin(info_.manifest);
  }
  if (header.type == ChunkType::index && stage_ == Stage::contents) {
    if (!enter_attachments() || !part_is_complete() || !awaited_spares_.empty()) {
      return fail(ErrorCode::corrupt, "chunks are missing before it");
    }
    stage_ = Stage::footer;
    if (std::ranges::equal(table, ledger_.index())) return {};
  } else if (header.type == ChunkType::footer && stage_ == Stage::footer) {
    stage_ = Stage::finished;
    info_.content_id = ledger_.content_id();
    info_.bytes = ledger_.offset() + header_size + table.size();
    if (std::ranges::equal(table, ledger_.footer())) return {};
  } else {
    return out_of_place();
  }
  return fail(ErrorCode::corrupt, "it does not match the chunks before it");
}

Result<void> Sequence::accept_catalog(std::uint32_t world, ByteSpan table) {
  if (world != catalogs_.size() || world >= info_.manifest.worlds.size() || (world != 0 && !part_is_complete())) {
    return out_of_place();
  }
  ECSNAP_TRY_VALUE(decoded, decode_catalog(table, budget_));
  if (decoded.live != info_.manifest.worlds[world].entities) {
    return fail(ErrorCode::corrupt, "its number of entities is not the manifest's");
  }
  decoded.world = world_ = world;
  section_ = 0;
  next_row_ = next_shared_row_ = 0;
  live_order_.clear();
  live_headers_.clear();
  const Catalog& catalog = catalogs_.emplace_back(std::move(decoded));
  SnapshotInfo::WorldContents& contents = info_.worlds.emplace_back();
  contents.slot_count = catalog.slot_count;
  contents.free = catalog.free;
  for (const PoolInfo& pool : catalog.pools) contents.pools.push_back({pool});
  return sink_.begin_world(catalog);
}

Result<void> Sequence::accept_rows(Chunk& chunk, bool first) {
  const ChunkHeader& header = chunk.header;
  if (first) {
    ECSNAP_TRY(check_place(chunk));
    joined_block_.reset(chunk.block.place);
  } else if (!chunk.skipped && chunk.block.place != joined_block_.place) {
    return out_of_place();
  }
  StoredSize& size = size_of(header.section);
  size.blocks += first ? 1 : 0;
  size.stored_bytes += header_size + padded(header.stored_size);
  size.decoded_bytes += header.decoded_size;
  size.owner_bytes += chunk.owner_bytes;
  ECSNAP_TRY(follow_ranks(chunk));
  if (!chunk.wanted || (header.of_live_order() && !sink_.wants(world_, section::live))) return {};
  chunk.block.hinted = header.hinted();
  if (first && !header.continued()) return sink_.put(chunk.block);
  joined_block_.hinted |= header.hinted();
  for (std::size_t i = 0; i < Block::lane_count; ++i) joined_block_.lanes[i].own().append(chunk.block.lanes[i].view());
  return header.continued() ? Result<void>() : sink_.put(joined_block_);
}

Result<void> Sequence::follow_ranks(Chunk& chunk) {
  const ChunkHeader& header = chunk.header;
  if (header.of_live_order()) {
    live_headers_.push_back(header);
    if (chunk.wanted && header.kept()) live_order_.append(chunk.block.owners().view());
  }
  if (!header.ranked()) return {};
  for (ChunkHeader original : live_headers_) {
    if (!original.kept()) return fail(ErrorCode::corrupt, "it has ranks in an order that is not kept");
    original.flags |= chunk_flag::spare;
    awaited_spares_.push_back(original);
  }
  live_headers_.clear();
  return chunk.wanted ? live_order_.resolve(chunk.block.owners()) : Result<void>();
}

Result<void> Sequence::check_place(Chunk& chunk) {
  BlockPlace& place = chunk.block.place;
  const bool attachment = chunk.header.type == ChunkType::attachment;
  if (stage_ != Stage::contents || (attachment ? !enter_attachments() : catalogs_.empty() || in_attachments()) ||
      place.rows == 0 || place.rows > most_block_rows) {
    return out_of_place();
  }
  const bool shared = !attachment && place.section == section::shared;
  std::uint64_t& next = shared ? next_shared_row_ : next_row_;
  if (!shared && (part_is_complete() || place.section != section_)) return out_of_place();
  if (chunk.skipped) place = {world_, place.section, static_cast<std::uint32_t>(next), place.rows};
  if (place.world != world_) return out_of_place();
  if (place.first_row != next || next + place.rows > (shared ? UINT32_MAX : rows_in(section_))) return out_of_place();
  next += place.rows;
  return {};
}

std::uint64_t Sequence::rows_in(std::uint32_t section_number) const {
  if (!in_attachments()) return catalogs_.back().rows(section_number);
  return attachment_rows(info_.manifest.attachments[section_number].size);
}

std::uint32_t Sequence::sections() const {
  return static_cast<std::uint32_t>(in_attachments() ? info_.manifest.attachments.size()
                                                     : section::first_pool + catalogs_.back().pools.size());
}

// Moves on to the first section that still lacks rows, and says whether there is none.
bool Sequence::part_is_complete() {
  for (; section_ < sections() && next_row_ == rows_in(section_); ++section_) next_row_ = 0;
  return section_ == sections();
}

bool Sequence::enter_attachments() {
  if (in_attachments()) return true;
  if (catalogs_.size() != info_.manifest.worlds.size() || !part_is_complete()) return false;
  ++world_;
  section_ = 0;
  return true;
}

StoredSize& Sequence::size_of(std::uint32_t section_number) {
  if (in_attachments()) return info_.attachments[section_number];
  SnapshotInfo::WorldContents& world = info_.worlds.back();
  if (section_number >= section::first_pool) return world.pools[section_number - section::first_pool].size;
  return section_number == section::shared ? world.shared_objects : world.entities;
}

}  // namespace ecsnap::detail
