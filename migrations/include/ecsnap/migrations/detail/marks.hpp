// Which entities of a world have had a migration, by its record and its marks.
#pragma once

#include <tuple>
#include <vector>

#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/world.hpp"

namespace ecsnap::detail {

/// What makes two migrations the same one. Their numbers may differ.
[[nodiscard]] inline auto identity_of(const MigrationInfo& one) noexcept { return std::tie(one.owner, one.id); }
[[nodiscard]] bool includes(const std::vector<MigrationInfo>& all, const MigrationInfo& wanted) noexcept;

/// For each slot, whether its entity has yet to have a migration.
[[nodiscard]] std::vector<bool> slots_lacking(const World& world, const MigrationInfo& migration);
/// The pools that have the rows of a key: the typed one, and the kept ones under any id of its type.
[[nodiscard]] std::vector<Pool*> pools_of(const PoolSet& pools, const ComponentRegistry& components,
                                          const PoolInfo& key);
/// Makes the marks that a migration has on kept rows a part of those rows' own past. The marks stay.
void note_marked_rows(PoolSet& pools, const ComponentRegistry& components, const Pool& marks);
/// Records that every entity has now had a migration. The kept rows of registered types, which it could not see, are
/// noted as still lacking it.
void record_run(World& world, const ComponentRegistry& components, const MigrationInfo& migration);

}  // namespace ecsnap::detail
