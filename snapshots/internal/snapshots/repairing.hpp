// A damaged file's bytes, and what its parity makes of them.
#pragma once

#include <filesystem>
#include <optional>

#include "ecsnap/core/backend.hpp"
#include "ecsnap/core/detail/budget.hpp"

namespace ecsnap::detail {

/// All from the position on. It is copied to `copy` unless the backend can lend it.
[[nodiscard]] Result<ByteSpan> read_to_end(ISnapshotBackend& in, Bytes& copy, Budget& budget);

/// Gives the bytes that were saved, of a file that a read refused with `error`. Empty unless its parity undoes the
/// damage within the limits.
[[nodiscard]] std::optional<Bytes> repaired_file(const std::filesystem::path& path, const Error& error,
                                                 const Limits& limits);

/// Adds to the error of a read that the snapshot from `start` on can be repaired, where that is so. A backend that
/// cannot seek gives no way to tell.
[[nodiscard]] Error with_advice_to_repair(Error error, ISnapshotBackend& in, std::uint64_t start, const Limits& limits);

}  // namespace ecsnap::detail
