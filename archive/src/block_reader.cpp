#include <algorithm>
#include <optional>

#include "ecsnap/archive/detail/directory.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ranks.hpp"
#include "unpacker.hpp"

namespace ecsnap::detail {

struct BlockReader::Scratch {
  Unpacker unpacker;
  Chunk chunk;
  Bytes payload;
  Bytes body;
  bool lent = false;  // The chunk's lanes borrow from the save's own memory, and not from the two buffers.
  std::optional<std::uint32_t> ordered_world;
  LiveOrder order;

  /// Reads the payload of `chunk`, which has its header.
  Result<void> read(std::uint64_t offset, const IStoredBytes& bytes, Lanes lanes) {
    const ChunkHeader& header = chunk.header;
    const std::uint64_t start = offset + header_size;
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

Result<void> BlockReader::read_live_order(const ArchiveDirectory& directory, std::uint32_t world,
                                          const IStoredBytes& bytes) {
  if (scratch_->ordered_world == world) return {};
  scratch_->ordered_world.reset();
  scratch_->order.clear();
  // The blocks of a world's live order come before any of its pools'.
  const std::vector<BlockPlace>& places = directory.blocks;
  Block block;
  for (auto next = std::ranges::lower_bound(places, world, {}, &BlockPlace::world);
       next != places.end() && next->world == world && next->section < section::first_pool; ++next) {
    if (next->section != section::live) continue;
    ECSNAP_TRY(read(directory, static_cast<std::size_t>(next - places.begin()), bytes, Lanes::owners, block));
    scratch_->order.append(block.owners().view());
  }
  scratch_->ordered_world = world;
  return {};
}

Result<void> BlockReader::read(const ArchiveDirectory& directory, std::size_t position, const IStoredBytes& bytes,
                               Lanes lanes, Block& block) {
  const std::size_t first = directory.first_chunks[position];
  const bool is_last = position + 1 == directory.blocks.size();
  const std::size_t end = is_last ? directory.chunks.size() : directory.first_chunks[position + 1];
  Block& part = scratch_->chunk.block;
  block.reset(directory.blocks[position]);
  for (std::size_t next = first; next != end; ++next) {
    const ArchiveDirectory::ChunkPlace& place = directory.chunks[next];
    ECSNAP_TRY_VALUE(header, decode_chunk_header(place.header, place.offset));
    if (header.ranked()) ECSNAP_TRY(read_live_order(directory, block.place.world, bytes));
    scratch_->chunk.header = header;
    Result<void> read = scratch_->read(place.offset, bytes, lanes);
    if (read && header.ranked()) read = scratch_->order.resolve(part.owners());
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
