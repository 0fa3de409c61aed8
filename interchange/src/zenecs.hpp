// The ZENSNAP1 files of ZenECS. docs/foreign-files.md gives the layout.
#pragma once

#include "ecsnap/interchange/detail/formats.hpp"

namespace ecsnap::detail {

/// Also true of a file that is cut off inside the signature, or has another version in it.
[[nodiscard]] bool starts_as_zenecs(std::string_view start) noexcept;

/// Reads `in` to its end.
[[nodiscard]] Result<Document> read_zenecs(ISnapshotBackend& in, Budget& budget);

}  // namespace ecsnap::detail
