#pragma once

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/interchange/detail/json_rows.hpp"

namespace ecsnap::detail {

/// Like `row_to_json`. With `entities`, a reference to one that is alive is its id. Each value is an element of
/// `total`.
[[nodiscard]] Result<Json> print_row(const KeptData& kept, const Record& record, JsonStyle style,
                                     const EntityTable* entities, Budget& total);

}  // namespace ecsnap::detail
