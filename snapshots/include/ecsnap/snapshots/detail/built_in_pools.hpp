// The built-in components as they are stored, and the one rule that their values keep.
#pragma once

#include <span>

#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/entity_table.hpp"
#include "ecsnap/snapshots/special_pools.hpp"

namespace ecsnap::detail {

/// The built-in components that have one pool each: `SceneParent`, `SceneName`, `SceneTags`, `SceneInactive` and
/// `Terms`.
enum class BuiltIn : std::uint8_t { parent, name, tags, inactive, terms };

/// Whether a pool is the default one of a built-in component, and is stored as every `Snapshotter` stores that.
[[nodiscard]] bool is_built_in(const PoolInfo& pool, BuiltIn which);
/// The name of a `NamedTag`, borrowed from `pool`. Empty for any other pool.
[[nodiscard]] std::string_view named_tag_of(const PoolInfo& pool) noexcept;

void register_built_ins(ComponentRegistry& components);
/// The default pool of a built-in component, as every `Snapshotter` stores it, with no rows.
[[nodiscard]] const PoolInfo& built_in_pool(BuiltIn which);
/// The pool of a built-in component that has this key, which may name an instance. Empty if there is none.
[[nodiscard]] std::optional<PoolInfo> built_in_pool(const PoolKey& key);

/// Fails if an entity is its own ancestor. `parents` has the slot of each slot's parent, or `Entity::null_index`.
/// `passed_by` is as long, is filled with `Entity::null_index`, and is overwritten.
[[nodiscard]] Result<void> check_no_cycle(std::span<const std::uint32_t> parents, std::span<std::uint32_t> passed_by,
                                          const std::function<Entity(std::uint32_t)>& entity_at, ErrorCode code);

}  // namespace ecsnap::detail
