#pragma once

#include "ecsnap/interchange/detail/formats.hpp"

namespace ecsnap::detail {

/// Like `read_document`, but a binary snapshot keeps its blocks and is not decoded. The caller names the path.
[[nodiscard]] Result<Snapshot> read_snapshot(const Location& source, const interchange::Options& options);

}  // namespace ecsnap::detail
