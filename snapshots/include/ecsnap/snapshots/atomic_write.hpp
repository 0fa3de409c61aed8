#pragma once

#include <functional>

#include "ecsnap/snapshots/location.hpp"

namespace ecsnap {

/// Writes any file as safely as a save: `write` puts the bytes in the backend that it is given, which is then flushed.
/// A path is replaced whole, and its missing folders are made. If `write` fails or throws, or the disk is full, the
/// file stays as it was, and the error names the path.
[[nodiscard]] Result<void> write_atomically(const Location& target,
                                            const std::function<Result<void>(ISnapshotBackend&)>& write) noexcept;

}  // namespace ecsnap
