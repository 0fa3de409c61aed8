// Which columns a pool's values become. docs/python.md has the table.
#pragma once

#include "columns.hpp"

namespace ecsnap::c {

/// Gives a struct column for the rows of a schema, or null if they have no data. It borrows the schema. Fails with
/// `limit` if there would be too many columns.
[[nodiscard]] Result<std::unique_ptr<Column>> columns_for(ColumnRoom& room, const Schema& schema);

/// Reads a whole keyed pool, and gives what its rows have in common.
[[nodiscard]] Result<std::shared_ptr<const Shape>> shape_of(const StoredPool& pool);
/// Likewise gives the struct column for those rows.
[[nodiscard]] std::unique_ptr<Column> columns_for(ColumnRoom& room, const Shape& shape);

/// Consumers refuse types that nest much deeper, so JSON text takes over there.
inline constexpr std::size_t deepest_column = 20;
inline constexpr std::size_t most_columns = 10'000;

}  // namespace ecsnap::c
