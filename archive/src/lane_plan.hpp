#pragma once

#include <vector>

#include "column.hpp"
#include "ecsnap/core/detail/block.hpp"

namespace ecsnap::detail {

/// How a section's lanes divide into columns. A lane with none is stored as it is.
struct LanePlan {
  std::vector<Column> fixed;
  std::vector<Column> side;
  bool guess_side = false;     ///< Nothing describes the side lane, but its rows may still be alike.
  bool keyed = false;          ///< Each row is one keyed value.
  bool always_filter = false;  ///< Even with no codec, since these are not a user's values.

  [[nodiscard]] static LanePlan of(const Catalog& catalog, std::uint32_t section_number);
};

/// Appends those of a scalar, and none for any other kind.
void add_scalar_columns(Kind kind, std::vector<Column>& out);

}  // namespace ecsnap::detail
