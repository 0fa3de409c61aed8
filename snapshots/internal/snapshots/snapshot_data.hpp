#pragma once

#include <atomic>
#include <optional>

#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/saves/snapshot.hpp"

namespace ecsnap::detail {

struct SnapshotData {
  struct Entry {
    BlockPlace place;
    std::array<std::size_t, Block::lane_count> sizes;
    bool hinted = false;

    /// Makes `block` this one, whose lanes are the next bytes.
    void lend_to(Block& block, Cursor& bytes) const;
  };

  Manifest manifest;
  std::vector<Catalog> catalogs;
  std::vector<Entry> blocks;
  Bytes lanes;  ///< Of every block, one after another.
  std::vector<std::string> dropped;
  std::string source_path;                   ///< The file that it was read from.
  std::vector<std::string> partial_sources;  ///< The files of which its worlds hold only a part.
  std::vector<std::string> slot_records;     ///< Each captured world's `Provenance::slot_record`. No file holds them.
  /// What loading its values takes, where a capture has counted that.
  std::optional<Budget> spent;
  bool captured = false;                            ///< Its blocks are just as live worlds gave them.
  std::vector<PoolInfo> unused_pools;               ///< See `resize_pools`.
  mutable std::atomic<std::uint64_t> known_id = 0;  ///< Its `state_id`, or 0 until that is asked for.

  /// Gives the sink the blocks of the worlds, and those of the attachments too if they are wanted.
  [[nodiscard]] Result<void> send_blocks(IBlockSink& sink, bool attachments) const;
  /// Fails if an attachment does not have its declared size.
  [[nodiscard]] Result<std::vector<ByteSpan>> attachment_bytes() const;
};

/// Charges what the archive would, had the snapshot come from a file.
[[nodiscard]] Result<void> charge_snapshot(const SnapshotData& data, Budget& budget);

/// The blocks of a snapshot, which it borrows. It can be sent any number of times.
class SnapshotSource final : public IBlockSource {
 public:
  /// With a budget, each `send` starts with `charge_snapshot`.
  explicit SnapshotSource(const Snapshot& snapshot, Budget* budget = nullptr) noexcept
      : SnapshotSource(data_of(snapshot), budget) {}
  explicit SnapshotSource(const SnapshotData& data, Budget* budget = nullptr) noexcept : data_(data), budget_(budget) {}

  Result<void> send(IBlockSink& sink) override;
  [[nodiscard]] bool trusted() const noexcept override { return data_.captured; }
  [[nodiscard]] const SnapshotData* snapshot() const noexcept override { return &data_; }
  [[nodiscard]] std::string file() const override { return data_.source_path; }
  [[nodiscard]] CaptureNotes notes() const noexcept override { return {data_.partial_sources, data_.slot_records}; }

 private:
  const SnapshotData& data_;
  Budget* budget_;
};

/// Makes a snapshot of all that the source gives. The snapshot remembers the source's file and notes.
[[nodiscard]] Result<Snapshot> collect_snapshot(IBlockSource& source);

/// Keeps the entries that go in `unused`, with their strings, so that a pool that comes and goes allocates only once.
void resize_pools(std::vector<PoolInfo>& pools, std::size_t size, std::vector<PoolInfo>& unused);

/// Fills data that nobody else holds. Data that was filled before is replaced, and its memory is used again.
class SnapshotBuilder final : public IBlockSink {
 public:
  explicit SnapshotBuilder(SnapshotData& data) noexcept : data_(data) {}

  Result<void> begin(const Manifest& manifest) override;
  Result<void> begin_world(const Catalog& catalog) override;
  [[nodiscard]] bool takes_pieces() const override { return true; }
  Result<void> put(Block& block) override;
  Result<void> finish() override { return {}; }

 private:
  SnapshotData& data_;
  std::size_t warm_bytes_ = 0;
};

}  // namespace ecsnap::detail
