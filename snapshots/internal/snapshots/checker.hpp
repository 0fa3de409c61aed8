// Checks a save by its own schemas, with no C++ types, and builds nothing.
#pragma once

#include <vector>

#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/snapshots/verify.hpp"

namespace ecsnap::detail {

/// What the values of one pool take in memory once they are loaded.
struct LoadedSizes {
  std::uint64_t row = 0;
  std::uint64_t item = 0;  ///< The least that an item of any of a row's containers takes.
};
/// By world, and then by pool.
using LoadedSizeTable = std::vector<std::vector<LoadedSizes>>;

/// Checks the entity tables, each row's owner, each value, the shared objects, the built-in parents and the
/// attachments, and fails as a load with no registered types would. It charges the budget what that load would, or with
/// `sizes` what a load into types of those sizes would at least. It holds one entity table at a time.
[[nodiscard]] Result<void> check_by_schema(IBlockSource& source, Budget& budget, const LoadedSizeTable* sizes = nullptr,
                                           ParentCycles cycles = ParentCycles::refuse);

/// Passes over the next shared object. It fails unless that is an object of one member.
[[nodiscard]] bool skip_shared_object(Scanner& scanner, ValueReader& in);

}  // namespace ecsnap::detail
