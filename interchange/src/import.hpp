// A source of any format as a snapshot. The caller names the path in an error.
#pragma once

#include "draft.hpp"
#include "ecsnap/interchange.hpp"

namespace ecsnap::detail {

struct Import {
  Snapshot snapshot;
  std::vector<std::string> ids = {};  ///< The stable ids in it, unless it is a binary snapshot, which nobody types.
  std::vector<IdWarning> warnings = {};
};

/// Reads to the end of the source. A binary snapshot keeps its blocks, and its values are not checked. After a failure,
/// `origin` has as much as was found out.
[[nodiscard]] Result<Import> import_source(const Location& source, const interchange::Options& options,
                                           interchange::Origin& origin);
[[nodiscard]] Result<Import> import_json(std::string_view text, const interchange::Options& options);

/// As `Snapshotter::salvage`, for a snapshot that may be gzipped.
[[nodiscard]] Result<SalvageResult> salvage_snapshot(const Location& damaged, MemoryBackend& out,
                                                     const interchange::Options& options);

}  // namespace ecsnap::detail
