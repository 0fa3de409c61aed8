// Lets a `flecs::world` or an `ecs_world_t*` be passed wherever a world can. docs/flecs.md is the manual.
#pragma once

#include <flecs.h>

// flecs_basics.hpp lists the undocumented behaviour that the adapter relies on.
#if FLECS_VERSION_MAJOR != 4 || FLECS_VERSION_MINOR != 1 || FLECS_VERSION_PATCH < 5 || FLECS_VERSION_PATCH > 6
#error "ecsnap: <ecsnap/flecs.hpp> has been run only with flecs 4.1.5 and 4.1.6, and refuses any other"
#else

#include "ecsnap/adapters/detail/flecs_world.hpp"
#include "ecsnap/ecsnap.hpp"
#ifdef FLECS_META
#include "ecsnap/adapters/detail/flecs_reflection.hpp"
#endif

namespace ecsnap {

template <>
struct AdapterFor<flecs::world> {
  using type = flecs_adapter::FlecsAdapter;
};
template <>
struct AdapterFor<ecs_world_t> {
  using type = flecs_adapter::FlecsAdapter;
  static constexpr bool by_pointer = true;
};

/// `flecs::entity` and `flecs::entity_view`. A handle that `from_entity` makes has an id and no world.
template <class Handle>
requires std::is_same_v<Handle, flecs::entity> || std::is_same_v<Handle, flecs::entity_view>
struct EntityTraits<Handle> {
  static Entity to_entity(const Handle& handle) noexcept { return flecs_adapter::entity_of(handle.id()); }
  static ecs_entity_t to_id(Entity entity) noexcept { return flecs_adapter::id_of(entity); }
  static Result<Handle> from_entity(Entity entity) {
    return flecs_adapter::checked_id_of(entity).map([](ecs_entity_t id) { return Handle(nullptr, id); });
  }
};

/// As a member of a component, such a handle gets the world that is being loaded.
template <class Handle>
requires std::is_same_v<Handle, flecs::entity> || std::is_same_v<Handle, flecs::entity_view>
struct SaveAs<Handle> {
  static Entity save(const Handle& handle) noexcept { return flecs_adapter::entity_of(handle.id()); }
  static Result<Handle> load(Entity entity, const Context& context) {
    const auto* world = entity ? context.world<const flecs::world>() : nullptr;
    return flecs_adapter::checked_id_of(entity).map(
        [&](ecs_entity_t id) { return Handle(world == nullptr ? nullptr : world->c_ptr(), id); });
  }
};

/// Makes an entity the program's, as a system is: saves leave it out, loads leave it alone, and references name it. So
/// are the named descendants that it has now, and a prefab's children. Call it between frames.
inline void mark_as_program(ecs_world_t* world, ecs_entity_t entity) {
  ecs_add_id(world, entity, flecs_adapter::assure_own(world, flecs_adapter::program_tag_name));
  if (ecs_owns_id(world, entity, EcsPrefab)) return;
  for (const ecs_entity_t child : flecs_adapter::sources_of(world, EcsChildOf, entity))
    if (ecs_get_name(world, child) != nullptr) mark_as_program(world, child);
}

/// True while ecsnap empties and fills the world, for a hook or an observer that must not act on loaded data.
[[nodiscard]] inline bool is_loading(const ecs_world_t* world) {
  const flecs_adapter::State* state = flecs_adapter::find_state(ecs_get_world(world));
  return state != nullptr && state->loading;
}

#ifdef FLECS_META
/// Registers and binds a component that has flecs's own reflection, under a stable id. Fails, and names the member,
/// where the reflection is partial or has something that no file can hold.
[[nodiscard]] inline Result<void> add_reflected(ComponentRegistry& components, const ecs_world_t* world,
                                                ecs_entity_t component, std::string_view id,
                                                const FlecsOptions& options = {}) {
  return flecs_adapter::register_reflected(components, world, component, id, options);
}
#endif

}  // namespace ecsnap

#endif
