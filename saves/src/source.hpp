// Opening what a call was given to read.
#pragma once

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/saves/detail/public_call.hpp"

namespace ecsnap::detail {

using ReadArchive = decltype(&read_archive);

[[nodiscard]] Result<SnapshotInfo> read_file(const SaveTarget& file, IBlockSink& sink, Budget& budget, unsigned threads,
                                             ReadArchive read = read_archive);
[[nodiscard]] Result<void> read_source(const LoadSource& source, IBlockSink& sink, Budget& budget, unsigned threads,
                                       ReadArchive read = read_archive);
[[nodiscard]] Result<Manifest> read_source_manifest(const LoadSource& source, Budget& budget);

}  // namespace ecsnap::detail
