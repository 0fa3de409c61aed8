#include "packer.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

Packer::Packer(Codec codec, int level, Format format, const OwnerRanks& ranks)
    : ranks_(ranks), compressor_(codec, level) {
  lanes_.write_for(format, compressor_);
}

Result<void> Packer::pack(WriteJob& job) {
  ChunkHeader& header = job.header;
  job.payload.clear();
  job.inserts.clear();
  body_.clear();
  Body& body = header.codec == Codec::none ? job.payload : body_;
  if (header.has_rows()) {
    const BlockPlace& place = job.block.place;
    for (const std::uint32_t number : {place.world, place.first_row, place.rows}) put_varint(job.payload.bytes, number);
    if (header.codec != Codec::none) job.block.fixed().join();
    if (header.ranked() && !ranks_.convert(job.block.owners(), ranked_owners_)) header.flags ^= chunk_flag::ranked;
    lanes_.encode(job.block, *job.plan, header.codec, body, job.inserts);
  } else {
    body.bytes.append(job.table);
  }
  if (header.codec != Codec::none) ECSNAP_TRY(compressor_.compress(body_, job.payload.bytes));

  std::size_t size = 0;
  job.each_piece([&](ByteSpan piece) { size += piece.size(); });
  header.stored_size = static_cast<std::uint32_t>(size);
  job.payload.bytes.extend_zeroed(padded(size) - size);
  add_checksum(job);
  return {};
}

void Packer::add_checksum(WriteJob& job) {
  if (job.inserts.empty()) {
    job.header.payload_checksum = checksum(job.payload.bytes);
    return;
  }
  checksummer_.reset();
  const Insert* next = job.inserts.data();
  const Insert* const end = next + job.inserts.size();
  job.each_piece([&](ByteSpan piece) {
    // The processor's own prefetching starts afresh, and slowly, with each page of memory.
    if (next != end && next->bytes.data() == piece.data() && ++next != end) {
      for (std::size_t at = 0; at < std::min<std::size_t>(next->bytes.size(), 512); at += 64)
        prefetch(&next->bytes[at]);
    }
    checksummer_.add(piece);
  });
  job.header.payload_checksum = checksummer_.value();
}

}  // namespace ecsnap::detail
