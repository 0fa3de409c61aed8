// One entity's rows as a mirror holds them, and the edits from one version of those to another.
#pragma once

#include <functional>
#include <memory>

#include "ecsnap/archive/detail/columns.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "mirror_packet.hpp"

namespace ecsnap::detail {

/// The number of the row that lists the shared objects which an entity's other rows reach, each as a sized row.
inline constexpr std::uint32_t objects_pool = 0;

/// An entity at one moment. It never changes.
struct EntityVersion {
  std::uint32_t generation = 0;
  /// In ascending order: the varint number of a pool, and a sized row. A row is its fixed part and then, if its schema
  /// has more, its sized keys, its sized shape and its side.
  std::string rows;
};
using SharedVersion = std::shared_ptr<const EntityVersion>;

struct MirrorRow {
  std::uint32_t pool = 0;
  ByteSpan bytes;
};
void append_row(std::string& rows, std::uint32_t pool, ByteSpan bytes);
/// The rows borrow from `rows`.
[[nodiscard]] std::vector<MirrorRow> split_rows(std::string_view rows);

/// Appends the one row that `row` holds. Its fixed part comes first and its side last.
void close_row(ValueWriter& row, const Schema& schema, Bytes& out);
/// Points `in` at such a row, by way of `block`.
[[nodiscard]] bool open_row(ByteSpan row, const Schema& schema, Block& block, ValueReader& in);

/// How the rows of a pool are edited.
struct RowForm {
  RowForm() = default;
  explicit RowForm(const Schema& schema);

  std::vector<Column> columns;  ///< Of the fixed part, unless that is too wide.
  std::size_t stride = 0;       ///< Their size.
  bool has_rest = true;         ///< Bytes may follow the columns.
};
using FormOf = std::function<Result<const RowForm*>(std::uint32_t pool)>;

/// Appends what turns `before` into `after`. `forms` has an item for each pool.
void put_row_edits(std::string_view before, std::string_view after, std::span<const RowForm> forms, Bytes& out);
/// Gives the rows that the next edits of `in` make of `before`. Fails with `corrupt` or `limit`, or as `form_of` does.
[[nodiscard]] Result<std::string> take_row_edits(Cursor& in, std::string_view before, const FormOf& form_of,
                                                 Budget& budget);

}  // namespace ecsnap::detail
