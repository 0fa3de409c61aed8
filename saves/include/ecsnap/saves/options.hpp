// Options and results. Later releases add members only at the end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ecsnap/archive/codec.hpp"
#include "ecsnap/core/limits.hpp"
#include "ecsnap/core/manifest.hpp"
#include "ecsnap/core/type_id.hpp"

namespace ecsnap {

struct SaveOptions {
  Codec codec = Codec::zstd;
  int level = 3;  ///< For zstd, from 1 to 22.
  /// How many threads work, the caller's among them. 0 chooses by the number of cores. The bytes do not depend on it.
  unsigned threads = 0;
  /// Stored in the manifest. When a `Snapshot` is saved, it is added to the snapshot's own.
  Metadata metadata = {};
  /// Leaves out the pools that have no formatter and lists them in the result, where the save would otherwise fail.
  bool allow_dropped = false;
  /// For formatters and hooks.
  Context context = {};
};

struct SaveResult {
  std::uint64_t bytes = 0;
  /// The C++ names of the types that `allow_dropped` left out.
  std::vector<std::string> dropped;

  [[nodiscard]] bool complete() const noexcept { return dropped.empty(); }
};

struct LoadOptions {
  /// In place of the `Snapshotter`'s own.
  std::optional<Limits> limits = {};
  /// As in `SaveOptions`.
  unsigned threads = 0;
  /// For formatters and hooks.
  Context context = {};
};

struct LoadResult {
  Metadata metadata;
  /// Those that ran, in order.
  std::vector<MigrationInfo> migrations;
  /// The stable ids in the file that nothing registers.
  std::vector<std::string> unknown_components;
};

}  // namespace ecsnap
