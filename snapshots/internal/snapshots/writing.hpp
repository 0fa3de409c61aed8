// Blocks to a path or a backend.
#pragma once

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/saves/detail/public_call.hpp"

namespace ecsnap::detail {

/// Refuses to replace a file with a world that has only a part of it.
[[nodiscard]] Result<void> check_not_source(const Location& target, bool allowed, std::string_view partial_source);

/// Writes a source as `write_whole` does, and gives the size of the file. With no `format`, it is the manifest's. It
/// charges the budget what reading the file will cost.
[[nodiscard]] Result<std::uint64_t> write_file(const Location& target, const WriterSettings& settings,
                                               std::optional<Format> format, Budget& budget, IBlockSource& source,
                                               WriterMemory* memory = nullptr);

/// Writes a zstd file that gives back the same `state_id`, on the calling thread. It leaves hints in, whatever the
/// format.
[[nodiscard]] Result<void> write_snapshot_as_it_is(const SnapshotData& data, ISnapshotBackend& out, bool parity,
                                                   const Limits& limits);

}  // namespace ecsnap::detail
