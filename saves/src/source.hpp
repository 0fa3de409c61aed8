// Opening what a call was given to read.
#pragma once

#include "ecsnap/archive/snapshot_info.hpp"
#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/saves/arguments.hpp"

namespace ecsnap::detail {

[[nodiscard]] Result<SnapshotInfo> read_file(const SaveTarget& file, IBlockSink& sink, Budget& budget,
                                             unsigned threads);
[[nodiscard]] Result<void> read_source(const LoadSource& source, IBlockSink& sink, Budget& budget, unsigned threads);
[[nodiscard]] Result<Manifest> read_source_manifest(const LoadSource& source, Budget& budget);

/// The boundary of a public call: a throw becomes an error, and an error names the file.
template <class Body>
auto public_call(const std::filesystem::path& path, Body body) noexcept {
  auto result = guarded(body);
  if (result || path.empty()) return result;
  (void)guarded([&]() -> Result<void> {
    result.error() = result.error().within(display(path));
    return {};
  });
  return result;
}

}  // namespace ecsnap::detail
