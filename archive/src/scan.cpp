#include "scan.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// Follows a snapshot's chunks for as long as each leads to another, so that a snapshot which it holds as data is not
// taken for one that follows it. The last may be torn, and have the next snapshot inside it.
std::size_t last_payload_in(ByteSpan snapshot) {
  std::size_t payload = header_size;
  for (std::uint64_t offset = header_size; offset + header_size <= snapshot.size();) {
    const Result<ChunkHeader> header = decode_chunk_header(header_bytes_at(snapshot, offset), offset);
    if (!header) break;
    payload = static_cast<std::size_t>(offset) + header_size;
    offset += header_size + padded(header->stored_size);
  }
  return payload;
}

class ChunkScanner {
 public:
  ChunkScanner(ByteSpan file, Budget& budget) : file_(file), budget_(budget) {}

  Result<Scan> run() {
    const auto version = decode_file_header(file_.first(std::min(file_.size(), header_size)));
    if (!version && (version.error().code == ErrorCode::newer || file_.size() < header_size)) {
      return failure(version.error());
    }
    const HeaderBytes header = header_bytes_at(file_, 0);
    scan_.format = version ? format_of(*version) : likeliest_format(header);
    if (version) {
      ledgers_[scan_.format].add_file_header(header);
    } else {
      // The header of each format is known, so the footer can still show which it was, or a blend of two saves.
      for (const Format format : {Format::v1_0, Format::v1_1})
        ledgers_[format].add_file_header(encode_file_header(format));
    }
    chained_ = version || load<std::uint16_t>(&header[10]) <= format_minor;
    for (std::uint64_t offset = header_size; !ended_ && offset + header_size <= file_.size();) {
      ECSNAP_TRY_VALUE(next, step(offset));
      offset = next;
    }
    ECSNAP_TRY(find_trailing());
    if (version) return std::move(scan_);
    if (scan_.records.empty()) return failure(version.error());
    if (was_of_later_format(header)) {
      return fail(ErrorCode::newer, "it needs a newer ecsnap: what is left of its file header is of a later format");
    }
    return std::move(scan_);
  }

 private:
  Result<void> find_trailing() {
    const HeaderBytes own = encode_file_header();
    const std::string_view signature = text_of(own).substr(0, 8);
    const std::string_view text = text_of(file_);
    for (std::size_t at = text.find(signature, static_cast<std::size_t>(whole_end_));
         at != std::string_view::npos && at + header_size <= text.size(); at = text.find(signature, at)) {
      if (!sealed(file_.subspan(at), 0)) {
        at += signature.size();
        continue;
      }
      ECSNAP_TRY(budget_.charge(Cost::memory_bytes, 2 * sizeof(std::uint64_t)));
      scan_.trailing_snapshots.push_back(at);
      at += last_payload_in(file_.subspan(at));
    }
    if (ended_) {
      scan_.trailing_bytes = file_.size() - whole_end_;
    } else if (!scan_.trailing_snapshots.empty()) {
      scan_.trailing_bytes = file_.size() - scan_.trailing_snapshots.front();
    }
    return {};
  }

  bool has_header(std::uint64_t offset) const {
    return offset + header_size <= file_.size() && sealed(header_bytes_at(file_, offset), offset);
  }

  // Gives the next offset to look at.
  Result<std::uint64_t> step(std::uint64_t offset) {
    if (!has_header(offset)) return offset + chunk_alignment;
    const HeaderBytes bytes = header_bytes_at(file_, offset);
    const Result<ChunkHeader> header = decode_chunk_header(bytes, offset);
    if (!header && header.error().code == ErrorCode::newer) return failure(header.error());
    if (!header) return offset + chunk_alignment;
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, memory_cost::found_chunk));

    const std::uint64_t start = offset + header_size;
    const std::uint64_t end = start + padded(header->stored_size);
    const bool inside = end <= file_.size();
    const ByteSpan payload =
        inside ? file_.subspan(static_cast<std::size_t>(start), padded(header->stored_size)) : ByteSpan();
    const bool whole = inside && checksum(payload) == header->payload_checksum;
    add(*header, offset, whole ? std::optional(payload.first(header->stored_size)) : std::nullopt);
    if (header->type != ChunkType::footer) {
      for (auto& entry : ledgers_) entry.second.add_chunk(*header, bytes, 0);
    }
    previous_ = *header;
    previous_end_ = end;
    if (whole || has_header(end)) whole_end_ = end;
    if (whole || has_header(end)) return end;

    // The chunks of another save may start inside a torn one. Looking inside only once keeps the time linear.
    if (!inside) return start;
    if (offset < searched_) return end;
    searched_ = end;
    return start;
  }

  void add(const ChunkHeader& header, std::uint64_t offset, std::optional<ByteSpan> payload) {
    const bool adjacent = offset == previous_end_;
    chained_ &= adjacent;
    if (!adjacent || !payload) ++run_;
    const bool goes_on = adjacent && previous_.continued() && header.type == previous_.type &&
                         header.section == previous_.section && header.spare() == previous_.spare();
    Cursor in(payload.value_or(ByteSpan()));
    BlockPlace place{.section = header.section};
    if (header.has_rows()) place = {in.varint32(), header.section, in.varint32(), in.varint32()};
    if (!goes_on) open_ = ScannedRecord{header, place, offset, 0, 0, run_, !adjacent};
    if (!payload || !in.ok() || !header.known() || (open_ && open_->place != place)) open_.reset();
    if (!open_ || !payload) return;

    open_->size += header_size + padded(header.stored_size);
    open_->digest = checksum(std::as_bytes(std::span(&header.payload_checksum, 1)), open_->digest);
    if (header.type == ChunkType::footer) {
      ended_ = index_offset_in(*payload, offset).has_value();
      if (ended_) check_footer(*payload);
    } else if (!header.continued()) {
      scan_.records.push_back(*open_);
    }
  }

  void check_footer(ByteSpan payload) {
    const auto agrees = [&](const auto& entry) { return std::ranges::equal(payload, entry.second.footer()); };
    const auto found = std::ranges::find_if(ledgers_, agrees);
    if (found != ledgers_.end()) scan_.format = found->first;
    scan_.footer_disagrees = chained_ && found == ledgers_.end();
  }

  ByteSpan file_;
  Budget& budget_;
  Scan scan_;
  std::map<Format, Ledger> ledgers_;
  std::optional<ScannedRecord> open_;  // Empty while the chunks are those of a broken record.
  ChunkHeader previous_;
  std::uint64_t previous_end_ = header_size;
  std::uint64_t whole_end_ = header_size;  // Of the last chunk that is not cut short.
  std::uint64_t searched_ = 0;
  std::size_t run_ = 0;
  bool chained_ = true;
  bool ended_ = false;
};

}  // namespace

HeaderBytes header_bytes_at(ByteSpan file, std::uint64_t offset) noexcept {
  HeaderBytes bytes;
  std::memcpy(bytes.data(), file.data() + offset, header_size);
  return bytes;
}

Result<Scan> scan_records(ByteSpan file, Budget& budget) { return ChunkScanner(file, budget).run(); }

}  // namespace ecsnap::detail
