// A world has one record of migrations. Where some of its values have had others, the difference is in pools, so that
// it follows entities through saves, subsets and merges. docs/format.md gives their names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/manifest.hpp"

namespace ecsnap::detail {

/// The ids of the pools that mark the entities which lack a migration that their world has had, and the reverse.
inline constexpr std::string_view due_marks = "ecsnap.due";
inline constexpr std::string_view done_marks = "ecsnap.done";

[[nodiscard]] PoolInfo marks_for(const MigrationInfo& migration, bool done);
[[nodiscard]] bool is_marks(const PoolInfo& pool) noexcept;
/// The migration of such a pool. Empty for any other.
[[nodiscard]] std::optional<MigrationInfo> marked_migration(const PoolInfo& pool);

/// Marks the rows of one pool, or one resource, that lack a migration which their entities have had.
[[nodiscard]] PoolInfo row_marks_for(const MigrationInfo& migration, const PoolInfo& rows);
/// The key of the pool whose rows are marked. Empty for the marks of entities, and for any other pool.
[[nodiscard]] std::optional<PoolInfo> marked_rows(const PoolInfo& pool);
/// As `marked_migration`, but only for the marks of entities.
[[nodiscard]] std::optional<MigrationInfo> migration_of_entities(const PoolInfo& pool);

/// Where the rows of one pool have had other migrations than their entities.
struct OwnPast {
  std::vector<MigrationInfo> due;
  std::vector<MigrationInfo> done;

  [[nodiscard]] bool empty() const noexcept { return due.empty() && done.empty(); }
  bool operator==(const OwnPast&) const = default;
};

/// Rows that a file cannot put in the pool of their key, because their schema or their past differs.
struct Aside {
  PoolInfo pool;
  OwnPast past;
};
inline constexpr std::string_view aside_id = "ecsnap.aside";
/// The instance name that they have under `aside_id`. `number` tells those of one key apart.
[[nodiscard]] std::string aside_name(std::string_view id, std::string_view instance, const OwnPast& past,
                                     std::size_t number);
/// Empty for any other pool.
[[nodiscard]] std::optional<Aside> read_aside(const PoolInfo& stored);

inline constexpr std::string_view outside_id = "ecsnap.outside";
/// Whether it is the resource in which a subset lists what it refers to and does not hold.
[[nodiscard]] bool is_outside_table(const PoolInfo& pool) noexcept;
/// Whether it is that or a pool of marks. A world keeps both as it does unknown pools, and shows neither.
[[nodiscard]] bool is_bookkeeping(const PoolInfo& pool) noexcept;

/// Whether it holds marks or rows that are set aside, which format 1.0 does not have.
[[nodiscard]] bool is_past_pool(const PoolInfo& pool);

}  // namespace ecsnap::detail
