// Opening what a call was given to read.
#pragma once

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/saves/detail/public_call.hpp"

namespace ecsnap::detail {

class Task;

using ReadArchive = decltype(&read_archive);

/// Reads to the end, which must be the snapshot's.
[[nodiscard]] Result<SnapshotInfo> read_opened(File file, IBlockSink& sink, Budget& budget, const Threads& threads,
                                               ReadArchive read = read_archive);
[[nodiscard]] Result<SnapshotInfo> read_file(const Location& file, IBlockSink& sink, Budget& budget,
                                             const Threads& threads, ReadArchive read = read_archive);
[[nodiscard]] Result<void> read_source(const LoadSource& source, IBlockSink& sink, Budget& budget,
                                       const Threads& threads, ReadArchive read = read_archive);
[[nodiscard]] Result<Manifest> read_source_manifest(const LoadSource& source, Budget& budget);
[[nodiscard]] Result<std::vector<std::byte>> read_source_attachment(const LoadSource& source, std::string_view name,
                                                                    Budget& budget, const Threads& threads);
/// As long as a footer, which has an id of all the content.
using FileEnd = std::array<std::byte, 48>;
/// Reads the last bytes of a regular file, and goes back to its start.
[[nodiscard]] Result<FileEnd> read_file_end(File& file);
/// `task` may be null.
[[nodiscard]] Result<Snapshot> read_snapshot(const Location& file, Budget budget, const Threads& threads, Task* task);

}  // namespace ecsnap::detail
