// What the two directions of a delta's body agree on. docs/format.md gives the bytes.
#pragma once

#include "ecsnap/archive/detail/bare_body.hpp"
#include "snapshots/runs.hpp"

namespace ecsnap::detail {

/// How a section's rows are ordered. A number from `as_section` on names an earlier section.
namespace row_order {
inline constexpr std::uint64_t same_blocks = 0;  ///< Nothing else of the section has changed either.
inline constexpr std::uint64_t as_base = 1;
inline constexpr std::uint64_t own = 2;
inline constexpr std::uint64_t as_section = 3;
}  // namespace row_order

inline constexpr Column owner_column[] = {{4, ColumnStyle::owners}};
inline constexpr Column gap_column[] = {{4}};

/// Gives the place of each world or attachment, by its name.
template <class Named>
[[nodiscard]] std::map<std::string_view, std::size_t> places_by_name(const std::vector<Named>& all) {
  std::map<std::string_view, std::size_t> places;
  for (const Named& one : all) places.emplace(one.name, places.size());
  return places;
}

/// Gives the columns of a section's fixed lane. A row that is wider than these can be has none, and is edited as bytes.
[[nodiscard]] std::vector<Column> fixed_columns(const SectionKind& kind);
/// Says whether a column of the changed rows holds steps from the old numbers, and not the new ones.
[[nodiscard]] inline bool is_stepped(ByteSpan stepped, std::size_t column) noexcept {
  return (stepped[column / 8] >> column % 8 & std::byte{1}) != std::byte{0};
}
/// Gives the columns of those rows.
[[nodiscard]] std::vector<Column> with_steps(std::vector<Column> columns, ByteSpan stepped);

/// The size of one block of the result.
struct BlockCut {
  std::uint64_t rows = 0;
  std::uint64_t shape = 0;
  std::uint64_t side = 0;
  bool operator==(const BlockCut&) const = default;
};
/// Gives the next block of a section of which this much is left, where the delta does not list it.
[[nodiscard]] BlockCut usual_cut(const SectionKind& kind, const BlockCut& left) noexcept;

/// Gives the manifest and the catalogs, without the counts and the holes that change from tick to tick.
[[nodiscard]] Result<Bytes> outline_of(const SnapshotData& data);
/// Fills the manifest and the catalogs of `data`.
[[nodiscard]] Result<void> read_outline(ByteSpan outline, Limits limits, SnapshotData& data);

/// Gives a pool's holes as a lane. `pool` may be null.
[[nodiscard]] Bytes holes_of(const PoolInfo* pool);

void put_runs(BareWriter& out, const Runs& runs);
/// Fails with `limit`, or fails `in` unless the runs lie within a base of this size.
[[nodiscard]] Result<Runs> take_runs(Cursor& in, std::uint64_t base_size, Budget& budget);

/// Appends the body that turns one snapshot into the other. Says whether much of some section has changed.
[[nodiscard]] Result<bool> write_edits(const SnapshotData& before, const SnapshotData& after, const Limits& limits,
                                       Bytes& out);
/// Fills new data from such a body. Only the caller can check that it is the right result.
[[nodiscard]] Result<void> apply_edits(const SnapshotData& before, ByteSpan stored, const Limits& limits,
                                       SnapshotData& after);

}  // namespace ecsnap::detail
