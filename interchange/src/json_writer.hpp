#pragma once

#include "ecsnap/snapshots/snapshot_view.hpp"
#include "progress.hpp"

namespace ecsnap::detail {

/// The member "ecsnap" of JSON in this format.
[[nodiscard]] constexpr std::uint32_t json_version(Format format) noexcept { return format == Format::v1_0 ? 1 : 11; }

/// A save that has been checked, in the format that it is to be written in.
struct ExportedSave {
  SnapshotView view;
  Format format;

  /// Fails as a load with no registered types would, but for a cycle of parents, which a person may want to mend.
  [[nodiscard]] static Result<ExportedSave> of(const Snapshot& snapshot, const interchange::Options& options);
};

struct JsonSelection {
  /// Finds what the caller has asked for. Fails with `not_found` if the save lacks it.
  [[nodiscard]] static Result<JsonSelection> of(const SnapshotView& save, const interchange::Selection& part);

  interchange::Selection part = {};
  std::optional<std::size_t> world = {};  ///< The position of the one world to write.
  /// Without the plugins, a load cannot tell which of their migrations the data has had. A model has them in its index.
  bool plugins = true;
};

/// Does not flush `out`.
[[nodiscard]] Result<void> write_json(const ExportedSave& save, ISnapshotBackend& out, const Progress& progress,
                                      const JsonSelection& selection);

}  // namespace ecsnap::detail
