// A typed row has no past of its own. So a row that is back in play while a migration that it missed is not registered
// is marked, until a load can give it that migration.
#pragma once

#include <set>
#include <tuple>

#include "ecsnap/migrations/detail/marks.hpp"
#include "worlds/layers.hpp"

namespace ecsnap::detail {

/// A row by its pool's id and instance name, whether it is a resource, and its slot.
using RowName = std::tuple<std::string, std::string, bool, std::uint32_t>;

/// The key under which a save writes a pool. The id is empty for a type that is not registered.
[[nodiscard]] PoolInfo stored_identity(const Pool& pool, const ComponentRegistry& components);
[[nodiscard]] RowName row_name(const PoolInfo& key, std::uint32_t slot);

/// Every call fails only when the budget runs out.
class RowMarks {
 public:
  /// The rows that lacked an absent migration before another migration ran.
  struct Debts {
    struct OfPool {
      MigrationInfo migration;
      PoolInfo key;
      std::vector<std::uint32_t> slots;
    };
    std::vector<OfPool> pools;
    std::set<RowName> neighbours;  ///< All the rows that their entities had.
  };

  RowMarks(const ComponentRegistry& components, Budget& budget) noexcept : components_(components), budget_(budget) {}

  /// As `join_layer`, and marks the typed rows for each migration that the layer still lacks.
  [[nodiscard]] Result<void> join(World& world, Layer& layer);
  /// Takes the marks of registered migrations, and moves their typed rows into layers.
  [[nodiscard]] Result<void> gather(PoolSet& pools, std::vector<Layer>& layers,
                                    const std::vector<MigrationInfo>& registered);
  /// Drops the marks whose rows are gone, and puts the rest under the ids that their rows have now.
  [[nodiscard]] Result<void> tidy(PoolSet& pools);

  /// Those of the rows in `seen`, whose marks are in `marks`.
  [[nodiscard]] Result<Debts> debts(const PoolSet& marks, const PoolSet& seen);
  /// Marks what a migration has made of those rows: the new rows of an entity whose marked row is gone, or of any
  /// entity with a marked row if the migration saw those rows `alone`.
  [[nodiscard]] Result<void> pass_on(const Debts& debts, PoolSet& marks, const PoolSet& seen, bool alone);

 private:
  Result<void> mark(PoolSet& pools, const MigrationInfo& migration, const PoolInfo& key,
                    std::span<const std::uint32_t> slots);
  Result<void> charge_search(const PoolSet& pools, std::size_t rows);

  const ComponentRegistry& components_;
  Budget& budget_;
};

}  // namespace ecsnap::detail
