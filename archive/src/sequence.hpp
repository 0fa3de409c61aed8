#pragma once

#include <deque>
#include <string>

#include "chunk.hpp"
#include "ecsnap/archive/snapshot_info.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ranks.hpp"
#include "unpacker.hpp"

namespace ecsnap::detail {

/// Checks that chunks make a whole file, in the right order, and gives their records to a sink.
class Sequence {
 public:
  Sequence(IBlockSink& sink, Budget& budget, const HeaderBytes& file_header, std::uint16_t minor);

  [[nodiscard]] Result<void> accept(Chunk& chunk);
  /// Whether the chunk has to be decoded. Every earlier chunk without rows must have been accepted.
  [[nodiscard]] bool wants(const ChunkHeader& header) const;
  /// Such as "component 'com.game.health.v1'", for messages.
  [[nodiscard]] std::string name(const ChunkHeader& header) const;

  [[nodiscard]] bool has_manifest() const noexcept { return stage_ != Stage::manifest; }
  [[nodiscard]] bool finished() const noexcept { return stage_ == Stage::finished; }
  [[nodiscard]] SnapshotInfo& info() noexcept { return info_; }

 private:
  enum class Stage : std::uint8_t { manifest, contents, footer, finished };

  Result<void> accept_part(Chunk& chunk, bool first);
  Result<void> accept_table(const ChunkHeader& header, ByteSpan table);
  Result<void> accept_catalog(std::uint32_t world, ByteSpan table);
  Result<void> accept_rows(Chunk& chunk, bool first);
  Result<void> follow_ranks(Chunk& chunk);
  [[nodiscard]] bool wants_a_pool() const;
  Result<void> check_place(Chunk& chunk);
  [[nodiscard]] std::uint64_t rows_in(std::uint32_t section_number) const;
  [[nodiscard]] std::uint32_t sections() const;
  [[nodiscard]] bool in_attachments() const noexcept { return world_ == info_.manifest.worlds.size(); }
  bool part_is_complete();
  bool enter_attachments();
  StoredSize& size_of(std::uint32_t section_number);

  IBlockSink& sink_;
  Budget& budget_;
  Stage stage_ = Stage::manifest;
  SnapshotInfo info_;
  Ledger ledger_;
  std::deque<Catalog> catalogs_;
  std::deque<ChunkHeader> awaited_spares_;

  std::uint32_t world_ = 0;
  std::uint32_t section_ = 0;
  std::uint64_t next_row_ = 0;
  std::uint64_t next_shared_row_ = 0;

  LiveOrder live_order_;
  std::vector<ChunkHeader> live_headers_;  // Until the first ranks make them await copies.

  ChunkHeader previous_;
  Block joined_block_;  // The chunks so far of a record that has several.
  Bytes joined_table_;
};

}  // namespace ecsnap::detail
