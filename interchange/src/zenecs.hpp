// The ZENSNAP1 files of ZenECS. docs/foreign-files.md gives the layout.
#pragma once

#include "draft.hpp"
#include "ecsnap/core/backend.hpp"
#include "ecsnap/core/detail/budget.hpp"

namespace ecsnap::detail {

/// Also true of a file that is cut off inside the signature, or has another version in it.
[[nodiscard]] bool starts_as_zenecs(std::string_view start) noexcept;

/// Reads `in` to its end.
[[nodiscard]] Result<Draft> read_zenecs(ISnapshotBackend& in, Budget& budget);

}  // namespace ecsnap::detail
