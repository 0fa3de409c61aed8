// What every public call that reads or writes a file does around its work.
#pragma once

#include <functional>

#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/snapshots/location.hpp"

namespace ecsnap::detail {

/// A throw becomes an error, and an error names the file.
template <class Body>
auto public_call(const std::filesystem::path& path, Body body) noexcept {
  auto result = guarded(body);
  if (!result) name_file(result.error(), path);
  return result;
}

/// Runs `write` and flushes. A path is replaced whole or not at all, and a failure after the first byte latches in a
/// backend, so that half a file is never flushed over a whole one.
[[nodiscard]] Result<void> write_whole(const Location& target,
                                       const std::function<Result<void>(ISnapshotBackend&)>& write);

/// Fails if the snapshot holds a part of a file, and `target` is that file.
[[nodiscard]] Result<void> check_keeps_source(const Location& target, const Snapshot& snapshot);

}  // namespace ecsnap::detail
