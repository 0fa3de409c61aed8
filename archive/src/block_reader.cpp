#include "ecsnap/archive/detail/directory.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "unpacker.hpp"

namespace ecsnap::detail {

struct BlockReader::Scratch {
  Unpacker unpacker;
  Chunk chunk;
  Bytes payload;
  Bytes body;
  bool lent = false;  // The chunk's lanes borrow from the save's own memory, and not from the two buffers.

  Result<void> read(const ArchiveDirectory::ChunkPlace& place, const IStoredBytes& bytes, Lanes lanes) {
    ECSNAP_TRY_VALUE(header, decode_chunk_header(place.header, place.offset));
    chunk.header = header;
    const std::uint64_t start = place.offset + header_size;
    const std::size_t size = padded(header.stored_size);
    // Compressed bytes are copied, so that no other process can change them under the decompressor.
    lent = header.codec == Codec::none && start + size <= bytes.in_memory().size();
    ByteSpan stored;
    if (lent) {
      stored = bytes.in_memory().subspan(static_cast<std::size_t>(start), size);
    } else {
      payload.resize(size);
      ECSNAP_TRY(bytes.read_at(start, payload));
      stored = payload;
    }
    return lanes == Lanes::all ? unpacker.unpack(chunk, stored, body) : unpacker.unpack_owners(chunk, stored, body);
  }
};

BlockReader::BlockReader() : scratch_(std::make_unique<Scratch>()) {}
BlockReader::~BlockReader() = default;

Result<void> BlockReader::read(const ArchiveDirectory& directory, std::size_t position, const IStoredBytes& bytes,
                               Lanes lanes, Block& block) {
  const std::size_t first = directory.first_chunks[position];
  const bool is_last = position + 1 == directory.blocks.size();
  const std::size_t end = is_last ? directory.chunks.size() : directory.first_chunks[position + 1];
  Block& part = scratch_->chunk.block;
  block.reset(directory.blocks[position]);
  for (std::size_t next = first; next != end; ++next) {
    const ArchiveDirectory::ChunkPlace& place = directory.chunks[next];
    Result<void> read = scratch_->read(place, bytes, lanes);
    if (read && part.place != block.place) read = fail(ErrorCode::corrupt, "it is out of place");
    if (!read) return failure(read.error().within(concat("chunk at offset ", place.offset)));

    block.hinted |= scratch_->chunk.header.hinted();
    if (end - first == 1) {
      block.lanes.swap(part.lanes);
      if (scratch_->lent) break;
      for (Lane& lane : block.lanes) lane.own();
    } else {
      for (std::size_t i = 0; i < Block::lane_count; ++i) block.lanes[i].own().append(part.lanes[i].view());
    }
    if (lanes == Lanes::owners && block.owners().size() >= std::size_t{4} * block.place.rows) break;
  }
  return {};
}

}  // namespace ecsnap::detail
