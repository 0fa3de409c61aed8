#pragma once

#include "draft.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "progress.hpp"

namespace ecsnap::detail {

/// Reads `in` to its end. It seeks back only for a file whose schemas come after its entities. `foreign` is set to
/// whether the file has no "ecsnap" member.
[[nodiscard]] Result<Draft> read_json(ISnapshotBackend& in, Budget& budget, const Progress& progress,
                                      bool* foreign = nullptr);

}  // namespace ecsnap::detail
