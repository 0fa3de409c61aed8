// Answers a plan's questions about a flecs world.
#pragma once

#include "ecsnap/adapters/detail/flecs_bindings.hpp"
#include "ecsnap/adapters/detail/flecs_program.hpp"

namespace ecsnap::flecs_adapter {

[[nodiscard]] inline tables::Known known_entities() {
  // Without its assertions flecs has no limit, but it walks a hierarchy by recursion.
  const std::uint32_t deepest = ecs_get_build_info()->debug ? FLECS_DAG_DEPTH_MAX - 1 : 1024;
  return {{entity_of(ecs_id(EcsIdentifier)), entity_of(EcsName)},
          entity_of(EcsChildOf),
          entity_of(ecs_id(EcsParent)),
          entity_of(EcsParentDepth),
          entity_of(EcsOrderedChildren),
          entity_of(EcsDisabled),
          entity_of(EcsPrefab),
          entity_of(EcsIsA),
          entity_of(EcsSlotOf),
          deepest};
}

/// It borrows all that it is given.
class WorldFacts final : public tables::IStore {
 public:
  WorldFacts(ecs_world_t* world, const Catalogue& catalogue, const Program& program, Operation operation)
      : world_(world), catalogue_(catalogue), program_(program), merges_(operation == Operation::merge) {}

  Result<tables::Place> place_of(const PoolRef& pool) override {
    if (const Catalogue::Bound* bound = catalogue_.of_pool(pool.type)) {
      const ecs_type_info_t* type = ecs_get_type_info(world_, bound->entity);
      if (type != nullptr && (type->hooks.flags & ECS_TYPE_HOOK_CTOR_ILLEGAL) != 0)
        return fail(ErrorCode::incompatible, "flecs needs a default constructor of ",
                    quote(catalogue_.cpp_name(bound->entity)));
      return tables::Place{entity_of(bound->entity), bound->binding->pairs, type != nullptr};
    }
    const Entity type = named(pool.instance);
    if (type) return tables::Place{type, pool.type == TypeId::of<NamedTag>() ? nullptr : &targets_};
    return fail(ErrorCode::not_found, "it uses the tag or relation ", quote(pool.instance),
                ", which this program does not have; make that entity before the load");
  }

  tables::Facts facts_of(Entity handle) override {
    const ecs_entity_t entity = id_of(handle);
    if (handle.generation > last_generation || !is_kept(entity)) return {};
    const auto has = [&](ecs_id_t id) { return ecs_has_id(world_, entity, id); };
    tables::Facts facts;
    facts.alive = true;
    const ecs_entity_t derived[] = {EcsChildOf,
                                    ecs_id(EcsParent),
                                    EcsParentDepth,
                                    EcsOrderedChildren,
                                    EcsPrefab,
                                    EcsSlotOf,
                                    ecs_id(EcsIdentifier),
                                    ecs_id(EcsTreeSpawner),
                                    find_own(world_, scaffold_tag_name)};
    facts.reserved = program_.is_for_program(entity) || std::ranges::count(derived, entity) != 0;
    facts.wildcard = entity == EcsWildcard || entity == EcsAny || entity == EcsThis || entity == EcsVariable;
    facts.has_values = has(ecs_id(EcsComponent)) && ecs_get_type_info(world_, entity) != nullptr;
    facts.pair_is_tag = has(EcsPairIsTag);
    facts.loose = has(EcsDontFragment);
    facts.exclusive = has(EcsExclusive);
    facts.acyclic = has(EcsAcyclic) || has(EcsTraversable);
    facts.can_switch = has(EcsCanToggle);
    facts.only_relation = has(EcsRelationship);
    facts.only_target = has(EcsTarget);
    facts.trait = has(EcsTrait);
    facts.final = has(EcsFinal);
    facts.singleton = has(EcsSingleton);
    facts.one_of = has(EcsOneOf) ? handle : entity_of(ecs_get_target(world_, entity, EcsOneOf, 0));
    facts.parent = entity_of(ecs_get_parent(world_, entity));
    for (ecs_entity_t above = id_of(facts.parent); above != 0; above = ecs_get_parent(world_, above)) ++facts.depth;
    return facts;
  }

  Entity named(std::string_view name) override {
    const ecs_entity_t found = catalogue_.named(name);
    return program_.has(found) ? entity_of(found) : Entity();
  }
  bool has_child(Entity parent, const std::string& name) override {
    if (name.empty() || name[0] == '#' || (parent && !ecs_is_alive(world_, id_of(parent)))) return false;
    return is_kept(ecs_lookup_child(world_, id_of(parent), name.c_str()));
  }
  std::string label(Entity entity) override { return label_of(world_, id_of(entity)); }

 private:
  [[nodiscard]] bool is_kept(ecs_entity_t entity) const {
    return entity != 0 && (merges_ || program_.has(entity)) && ecs_is_alive(world_, entity);
  }

  ecs_world_t* world_;
  const Catalogue& catalogue_;
  const Program& program_;
  bool merges_;
  tables::PairsOf<void> targets_;
};

}  // namespace ecsnap::flecs_adapter
