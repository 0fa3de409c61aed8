#include "unpacker.hpp"

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

/// Checks the checksum, reads a block's place, and gives what follows that.
Result<ByteSpan> open_payload(Chunk& chunk, ByteSpan payload) {
  const ChunkHeader& header = chunk.header;
  if (checksum(payload) != header.payload_checksum) return fail(ErrorCode::corrupt, "its checksum fails");
  Cursor in(payload.first(header.stored_size));
  if (header.has_rows()) chunk.block.reset({in.varint32(), header.section, in.varint32(), in.varint32()});
  if (!in.ok()) return fail(ErrorCode::corrupt, "it is malformed");
  return in.take(in.left());
}

std::size_t most_body_bytes(const ChunkHeader& header) noexcept {
  return header.decoded_size + header.decoded_size / 4 + body_slack;
}

tl::unexpected<Error> malformed_data(Codec codec) {
  return fail(ErrorCode::corrupt, "its ", to_string(codec), " data is malformed");
}

}  // namespace

Result<void> Unpacker::unpack(Chunk& chunk, ByteSpan payload, Bytes& body) {
  const ChunkHeader& header = chunk.header;
  ECSNAP_TRY_VALUE(stored, open_payload(chunk, payload));
  // What is wrong with a block that nobody wants is left for a load to find.
  if (chunk.measured && decode_owners(chunk, stored, body)) measure_owners(chunk, stored);
  if (!chunk.wanted) return {};
  ByteSpan rest = stored;
  if (header.codec != Codec::none) {
    if (!decompressor_.decompress(header.codec, rest, most_body_bytes(header), body))
      return malformed_data(header.codec);
    rest = body;
  }
  if (header.has_rows()) {
    ECSNAP_TRY(lanes_.decode(Cursor(rest), header.decoded_size, chunk.block));
    measure_owners(chunk, stored);
    return {};
  }
  if (rest.size() != header.decoded_size) return fail(ErrorCode::corrupt, "it does not have its declared size");
  chunk.table = rest;
  return {};
}

Result<void> Unpacker::unpack_owners(Chunk& chunk, ByteSpan payload, Bytes& body) {
  ECSNAP_TRY_VALUE(stored, open_payload(chunk, payload));
  return decode_owners(chunk, stored, body);
}

void Unpacker::measure_owners(Chunk& chunk, ByteSpan stored) const noexcept {
  if (chunk.block.owners().size() == 0) return;
  const std::size_t end = lanes_.owners_end();
  chunk.owner_bytes = chunk.header.codec == Codec::none ? end : stored_size_of_start(stored, end);
}

// Nothing says where the owners end, so each try has twice as many bytes as the one before.
Result<void> Unpacker::decode_owners(Chunk& chunk, ByteSpan stored, Bytes& body) {
  const ChunkHeader& header = chunk.header;
  if (header.codec == Codec::none) return lanes_.decode_owners(Cursor(stored), header.decoded_size, chunk.block);
  Cursor segments(stored);
  body.clear();
  while (true) {
    if (!decompressor_.decompress_more(header.codec, segments, 2 * body.size() + 1, most_body_bytes(header), body))
      return malformed_data(header.codec);
    chunk.block.owners().clear();
    Result<void> decoded = lanes_.decode_owners(Cursor(body), header.decoded_size, chunk.block);
    if (decoded || segments.left() == 0) return decoded;
  }
}

}  // namespace ecsnap::detail
