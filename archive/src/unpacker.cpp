#include "unpacker.hpp"

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

Result<void> Unpacker::unpack(Chunk& chunk, ByteSpan payload, Bytes& body) {
  const ChunkHeader& header = chunk.header;
  if (checksum(payload) != header.payload_checksum) return fail(ErrorCode::corrupt, "its checksum fails");
  Cursor in(payload.first(header.stored_size));
  if (header.has_rows()) chunk.block.reset({in.varint32(), header.section, in.varint32(), in.varint32()});
  if (!in.ok()) return fail(ErrorCode::corrupt, "it is malformed");
  if (!chunk.wanted) return {};

  ByteSpan rest = in.take(in.left());
  if (header.codec != Codec::none) {
    const std::size_t most = header.decoded_size + header.decoded_size / 4 + body_slack;
    if (!decompressor_.decompress(header.codec, rest, most, body)) {
      return fail(ErrorCode::corrupt, "its ", to_string(header.codec), " data is malformed");
    }
    rest = body;
  }
  if (header.has_rows()) return lanes_.decode(Cursor(rest), header.decoded_size, chunk.block);
  if (rest.size() != header.decoded_size) return fail(ErrorCode::corrupt, "it does not have its declared size");
  chunk.table = rest;
  return {};
}

}  // namespace ecsnap::detail
