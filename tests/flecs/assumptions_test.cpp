// The undocumented behaviour that flecs_basics.hpp lists, by its numbers.
#include "game.hpp"

namespace ecsnap::test::ships {
namespace {

using namespace flecs_adapter;

std::vector<ecs_entity_t> matches(const flecs::world& world, ecs_id_t id) {
  std::vector<ecs_entity_t> all;
  world.query_builder().with(id).build().each([&](flecs::entity entity) { all.push_back(entity); });
  return all;
}

TEST_CASE("1: the list of dead ids") {
  const flecs::world world;
  const std::array all = {world.entity(), world.entity(), world.entity()};
  for (const flecs::entity entity : all) entity.destruct();
  ecs_make_alive(world, ECS_GENERATION_INC(all[2].id()));
  const ecs_entities_t ids = ecs_get_entities(world);
  REQUIRE(ids.count - ids.alive_count == 2);
  REQUIRE(ids.ids[ids.alive_count] == ECS_GENERATION_INC(all[1].id()));
  REQUIRE(world.entity() == ECS_GENERATION_INC(all[1].id()));
}

TEST_CASE("2: what ecs_commit does") {
  Game game;
  const flecs::entity parent = game.world.entity().add(flecs::OrderedChildren);
  std::array<ecs_id_t, 3> ids = {game.world.id<Cargo>(), ecs_childof(parent.id()), ecs_isa(game.station.id())};
  std::ranges::sort(ids);
  ecs_table_t* table = ecs_table_find(game.world, ids.data(), 3);
  const flecs::entity entity = game.world.entity();
  const ecs_type_t added = type_of(std::span(ids).first(1));
  ecs_commit(game.world, entity, nullptr, table, &added, nullptr);
  REQUIRE(entity.try_get<Cargo>() != nullptr);
  REQUIRE(sources_of(game.world, EcsChildOf, entity).empty());
  REQUIRE(ecs_get_ordered_children(game.world, parent).count == 0);
}

TEST_CASE("3: the order of tables") {
  Game game;
  game.world.entity().add<Enemy>().set(Position{}).destruct();
  const flecs::entity later = game.world.entity().add<Likes>(game.faction).set(Position{});
  const flecs::entity earlier = game.world.entity().add<Enemy>().set(Position{});
  const std::vector<ecs_table_t*> all = Program(game.world).tables;
  REQUIRE(std::ranges::find(all, ecs_get_table(game.world, earlier)) <
          std::ranges::find(all, ecs_get_table(game.world, later)));
  REQUIRE(matches(game.world, game.world.id<Position>()) == std::vector<ecs_entity_t>{earlier, later});
}

TEST_CASE("4: a table reads its parent, and may be hidden from queries") {
  Game game;
  const flecs::entity parent = game.world.entity().add(flecs::OrderedChildren).child_of(game.world.entity());
  const ecs_id_t pair = ecs_childof(parent.id());
  REQUIRE(ecs_table_has_flags(ecs_table_find(game.world, &pair, 1), EcsTableHasOrderedChildren));
  REQUIRE(flecs_component_get_childof_depth(flecs_components_get(game.world, pair)) == 2);
  game.world.entity().add<Enemy>().add(EcsNotQueryable);
  REQUIRE(matches(game.world, game.world.id<Enemy>()).empty());
}

TEST_CASE("5: DontFragment ids and parents come newest first") {
  Game game;
  const std::array targets = {game.world.entity(), game.world.entity()};
  const flecs::entity first = game.world.entity().add<Marked>().add<Sees>(targets[1]).child_of(targets[1]).add<Enemy>();
  const flecs::entity second =
      game.world.entity().add<Marked>().add<Sees>(targets[0]).child_of(targets[0]).add<Enemy>();
  const std::vector<ecs_entity_t> newest_first = {second, first};
  REQUIRE((ecs_record_find(game.world, first)->row & EcsEntityHasDontFragment) != 0);
  REQUIRE(matches(game.world, game.world.id<Marked>()) == newest_first);
  REQUIRE(matches(game.world, ecs_pair(game.world.id<Sees>(), EcsWildcard)) == newest_first);
  std::vector<ecs_entity_t> children = matches(game.world, ecs_childof(EcsWildcard));
  children.resize(2);
  REQUIRE(children == newest_first);
}

TEST_CASE("6: what slots and spawners bring") {
  const flecs::world world;
  const flecs::entity prefab = world.prefab();
  const flecs::entity slot = world.prefab().child_of(prefab).slot_of(prefab);
  REQUIRE(std::ranges::count_if(ids_of(ecs_get_table(world, slot)), comes_with_slot) == 3);
  const flecs::entity tree = world.prefab();
  world.entity(flecs::Parent{tree});
  world.entity().is_a(tree);
  REQUIRE(ecs_owns_id(world, tree, ecs_id(EcsTreeSpawner)));
  ecs_remove_id(world, tree, ecs_id(EcsTreeSpawner));
  REQUIRE(sources_of(world, EcsChildOf, world.entity().is_a(tree)).size() == 1);
}

}  // namespace
}  // namespace ecsnap::test::ships
