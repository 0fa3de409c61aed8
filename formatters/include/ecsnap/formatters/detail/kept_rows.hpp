// The formatter of a pool whose type this program does not know. Its values are `Record`s.
#pragma once

#include <memory>

#include "ecsnap/core/detail/pool.hpp"
#include "ecsnap/core/formatter.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {

/// Both borrow `kept`, and the decoder adds to its keys.
[[nodiscard]] std::shared_ptr<const IRowCodec> make_kept_codec(const KeptData& kept);
[[nodiscard]] std::shared_ptr<const IRowDecoder> make_kept_decoder(KeptData& kept);

/// What a record costs beyond its own size, by what its row takes in a block: its keys have other numbers in memory.
[[nodiscard]] constexpr std::uint64_t record_cost(std::size_t row_size) noexcept {
  return row_size > 14 ? row_size + memory_cost::allocation : 0;
}
/// Appends one record as a row.
bool write_record(const Record& record, const KeptData& kept, ValueWriter& out);
/// Gives the pointers of the row that was just copied to `out` the numbers that their objects have in this save.
bool renumber_pointers(const Scanner& scanner, ValueWriter& out);

/// Points `in` at one record.
void open_record(const Record& record, const KeptData& kept, ValueReader& in);
/// The record of the one row that `row` holds.
[[nodiscard]] Record close_record(ValueWriter& row, const Schema& schema);

}  // namespace ecsnap::detail
