// A save as one HTML page that needs no other file. The page itself is in cli/page.
#pragma once

#include <string_view>

#include "ecsnap/ecsnap.hpp"

namespace ecsnap::cli {

/// `info` describes `save` as a file. Does not flush `out`.
[[nodiscard]] Result<void> write_report(const SnapshotView& save, const SnapshotInfo& info, std::string_view title,
                                        ISnapshotBackend& out);

/// The page with its style and script, and with comments where the title and the data go. The build defines it.
[[nodiscard]] std::string_view report_page() noexcept;

}  // namespace ecsnap::cli
