#pragma once

#include "ecsnap/interchange/detail/formats.hpp"

namespace ecsnap::detail {

/// A source as a snapshot.
struct Import {
  Snapshot snapshot;
  std::vector<std::string> ids = {};  ///< The stable ids in it, unless it is a binary snapshot, which nobody types.
  std::vector<Document::Warning> warnings = {};
};

/// Like `read_document`, but a binary snapshot keeps its blocks and is not decoded. The caller names the path.
[[nodiscard]] Result<Import> import_source(const Location& source, const interchange::Options& options);
[[nodiscard]] Result<Import> import_json(std::string_view text, const interchange::Options& options);

}  // namespace ecsnap::detail
