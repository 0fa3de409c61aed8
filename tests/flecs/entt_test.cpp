// A save of plain components passes between flecs and EnTT.
#include <ecsnap/entt.hpp>

#include "game.hpp"

namespace ecsnap::test::ships {
namespace {

TEST_CASE("flecs to EnTT and back") {
  Game game;
  game.snap.components().add<Position>("position.v1").bind<entt::registry>();
  game.snap.components().add<Clock>("clock.v1").bind<entt::registry>();
  const flecs::entity child = game.world.entity("child").child_of(game.world.entity("root")).set(Position{1, 2});
  game.world.set(Clock{3});
  entt::registry registry;
  must(game.snap.load(registry, game.save()));
  REQUIRE(registry.get<Position>(as_handle<entt::entity>(as_entity(child))).y == 2);
  REQUIRE(registry.ctx().get<Clock>().tick == 3);

  entt::registry fresh;
  fresh.emplace<Position>(fresh.create(), 5.0F, 6.0F);
  must(game.snap.load(game.world, must(game.snap.capture(fresh))));
  REQUIRE(game.entities().at(0).get<Position>().y == 6);
  must(game.snap.load(game.world, must(game.snap.capture(registry))));
  REQUIRE(game.world.lookup("root::child") == child);
  REQUIRE(child.get<Position>().y == 2);
}

}  // namespace
}  // namespace ecsnap::test::ships
