// A file's blocks in any order: where each lies, and how to read one alone.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "ecsnap/archive/snapshot_info.hpp"
#include "ecsnap/core/backend.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"

namespace ecsnap::detail {

/// The tables of a file, and the places of its blocks.
struct ArchiveDirectory {
  struct ChunkPlace {
    std::uint64_t offset = 0;  ///< From the start of the save.
    std::array<std::byte, 32> header{};
  };

  SnapshotInfo info;
  std::vector<Catalog> catalogs;
  std::vector<BlockPlace> blocks;         ///< In the order of the file.
  std::vector<std::size_t> first_chunks;  ///< For each block, its first entry of `chunks`.
  std::vector<ChunkPlace> chunks;
};

/// Reads and checks the tables and the chunks' headers, as `read_archive_indexed` does, and charges what decoding every
/// block would cost. With a `copy`, it reads every byte of the save, and appends them there.
[[nodiscard]] Result<ArchiveDirectory> read_archive_directory(ISnapshotBackend& in, Budget& budget, Bytes* copy);

/// The bytes of one save. Any thread may call it.
class IStoredBytes {
 public:
  virtual ~IStoredBytes() = default;
  /// Copies those at an offset. Fails with `truncated` or `io`.
  [[nodiscard]] virtual Result<void> read_at(std::uint64_t offset, std::span<std::byte> out) const = 0;
  /// All of them, if they lie in memory for as long as this object lasts.
  [[nodiscard]] virtual ByteSpan in_memory() const noexcept { return {}; }
};

/// How much of a block is decoded.
enum class Lanes : std::uint8_t { owners, all };

/// Reads single blocks of one file. One thread uses it at a time.
class BlockReader {
 public:
  BlockReader();
  ~BlockReader();

  /// Reads the block at a position of the directory, and checks its checksum and its place. A lane is owned, or else
  /// borrowed from `bytes.in_memory()`.
  [[nodiscard]] Result<void> read(const ArchiveDirectory& directory, std::size_t position, const IStoredBytes& bytes,
                                  Lanes lanes, Block& block);

 private:
  Result<void> read_live_order(const ArchiveDirectory& directory, std::uint32_t world, const IStoredBytes& bytes);

  struct Scratch;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace ecsnap::detail
