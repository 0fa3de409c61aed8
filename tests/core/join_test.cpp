// What involves several pools of one world.
#include <map>
#include <set>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

/// Entities 0 to 5 have positions, in reverse order. The even ones have labels, and 0 and 1 sleep.
World mixed_world() {
  World world;
  for (int i = 0; i < 6; ++i) world.create();
  for (std::uint32_t i = 6; i-- != 0;) world.add(Entity{i, 0}, Position{static_cast<float>(i), 0, 0});
  for (std::uint32_t i = 0; i < 6; i += 2) world.add(Entity{i, 0}, Label{std::to_string(i)});
  for (std::uint32_t i = 0; i < 2; ++i) world.add<Sleeping>(Entity{i, 0});
  return world;
}

TEST_CASE("each gives the entities that have all the components, in the order of the first") {
  World world = mixed_world();
  std::string seen;
  world.each<Position, Label>([&](Entity, Position& position, Label& label) {
    position.y = 1;
    seen += label.text;
  });
  std::as_const(world).each<Label, Position>([&](Entity, const Label& label, const Position& position) {
    if (position.y == 1) seen += label.text;
  });
  world.each<Position, Sleeping, Label>([&](Entity entity, auto&...) { seen += "/" + to_string(entity); });
  world.each<Position, Health>([&](Entity, auto&...) { seen += "none has health"; });
  CHECK(seen == "420024/0");

  world.add(Entity{3, 0}, Position{9, 9, 9}, "previous");
  world.each<Position, Position>([](Entity, Position& now, Position& before) { now = before; }, {"", "previous"});
  CHECK(world.get<Position>({3, 0})->z == 9);
  CHECK(world.get<Position>({2, 0})->z == 0);
}

TEST_CASE("each of several components lets its function change the world") {
  World world = mixed_world();
  std::string seen;
  world.each<Position, Label>([&](Entity entity, Position&, Label& label) {
    seen += label.text;
    world.destroy(entity);
    world.remove<Label>({2, 0});
    for (int i = 0; i < 100; ++i) {
      const Entity made = world.create();
      world.add<Position>(made);
      world.add(made, Label{"new"});
    }
  });
  CHECK(seen == "40");
}

TEST_CASE("destroying an entity removes its rows from any number of pools, however they got there") {
  const Snapshotter snap = game_snapshotter();
  const std::uint32_t pool_count = GENERATE(3U, 200U);
  Random random(pool_count);
  World world;
  std::map<std::string, std::set<std::uint32_t>> expected;
  for (int step = 1; step <= 4000; ++step) {
    if (world.size() < 30) world.create();
    const Entity entity = world.entities().at(world.entities().live()[random.below(world.size())]);
    const std::string pool = "p" + std::to_string(random.below(pool_count));
    if (random.one_in(8)) {
      REQUIRE((random.one_in(2) ? world.destroy(entity) : world.remove_all(entity)));
      for (auto& entry : expected) entry.second.erase(entity.index);
    } else if (random.one_in(4)) {
      REQUIRE(world.remove<Position>(entity, pool) == (expected[pool].erase(entity.index) == 1));
    } else {
      world.add(entity, Position{}, pool);
      expected[pool].insert(entity.index);
    }
    if (step % 700 == 0) REQUIRE_OK(snap.restore(world, must(snap.capture(world))));
    if (step % 500 != 0) continue;
    world = World(std::move(world));
    for (const auto& [name, wanted] : expected) {
      std::set<std::uint32_t> found;
      world.each<Position>([&](Entity owner, const Position&) { found.insert(owner.index); }, name);
      REQUIRE(found == wanted);
    }
  }
}

TEST_CASE("a scene that is kept gives the same children as a new one, after any changes") {
  Random random(9);
  World world;
  Scene kept(world);
  const auto any = [&] { return world.entities().at(world.entities().live()[random.below(world.size())]); };
  std::size_t children = 0;
  for (int step = 0; step < 3000; ++step) {
    if (world.size() < 40) world.create();
    const std::uint32_t choice = random.below(10);
    if (choice < 6) {
      (void)kept.set_parent(any(), choice == 0 ? Entity{} : any());
    } else if (choice == 6) {
      (void)Scene(world).set_parent(any(), any());
    } else if (choice == 7) {
      world.remove<SceneParent>(any());
    } else if (world.size() > 1) {
      world.destroy(any());
    }
    if (random.one_in(3)) continue;
    const Entity parent = any();
    const std::vector<Entity> wanted = Scene(world).children(parent);
    REQUIRE(kept.children(parent) == wanted);
    children += wanted.size();
  }
  CHECK(children > 300);
}

}  // namespace
}  // namespace ecsnap::test
