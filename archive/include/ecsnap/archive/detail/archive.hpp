// Blocks to a file and back.
#pragma once

#include <memory>

#include "ecsnap/archive/snapshot_info.hpp"
#include "ecsnap/archive/threads.hpp"
#include "ecsnap/core/backend.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"

namespace ecsnap::detail {

struct WriterSettings {
  Codec codec = Codec::zstd;
  int level = 3;
  Threads threads = {};
  bool parity = true;  ///< Only a compressed file of format 1.1 gets any.
};

[[nodiscard]] Result<void> check_settings(const WriterSettings& settings);

/// The buffers and the codec's context of a small save, for the next. One writer uses it at a time.
struct WriterMemory {
  struct Parts;

  WriterMemory() noexcept;
  ~WriterMemory();

  std::unique_ptr<Parts> parts;
};

/// A sink that writes a file, without seeking or flushing, and charges `budget` what reading it will cost. Borrowed
/// lanes must last until it is finished or destroyed. The settings must have passed `check_settings`.
[[nodiscard]] std::unique_ptr<IBlockSink> make_archive_writer(ISnapshotBackend& out, const WriterSettings& settings,
                                                              Budget& budget, WriterMemory* memory = nullptr);

/// Reads one file, checks every byte, and takes none past its end. Borrowed lanes last only as long as each `put`.
[[nodiscard]] Result<SnapshotInfo> read_archive(ISnapshotBackend& in, IBlockSink& sink, Budget& budget,
                                                const Threads& threads);

/// Like `read_archive`, and it also finds the `owner_bytes` of the blocks that `sink` does not want.
[[nodiscard]] Result<SnapshotInfo> read_archive_measured(ISnapshotBackend& in, IBlockSink& sink, Budget& budget,
                                                         const Threads& threads);

/// Like `read_archive`, but of the blocks that `sink` does not want, and of spare copies, it reads and checks only the
/// headers. Where the backend cannot seek, or does not end with an index and a footer, it is `read_archive`.
[[nodiscard]] Result<SnapshotInfo> read_archive_indexed(ISnapshotBackend& in, IBlockSink& sink, Budget& budget,
                                                        const Threads& threads);

/// Reads and checks only the start of a file.
[[nodiscard]] Result<Manifest> read_archive_manifest(ISnapshotBackend& in, Budget& budget);

}  // namespace ecsnap::detail
