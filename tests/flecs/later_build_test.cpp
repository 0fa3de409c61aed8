// Entities of the game that start-up code makes and holds, in builds that give them other ids.
#include "game.hpp"

namespace ecsnap::test::ships {
namespace {

struct Clinic {
  explicit Clinic(int systems, bool swapped = false, bool marks = false) {
    register_types(snap.components());
    world.component<Stance>();
    for (int i = 0; i < systems; ++i) world.system().run([](flecs::iter&) {});
    if (swapped) healing = world.entity("Healing");
    poisoned = world.entity("Poisoned");
    healing = world.entity("Healing");
    rules = world.entity("game::rules").set(Shield{1});
    dart = world.prefab("Dart").set(Owes{marks ? 8 : 7});
    for (const flecs::entity one : {poisoned, dart})
      if (marks) mark_as_program(world, one);
    world.system<Hull, Shield>("Poison").with(poisoned).term_at(1).src(rules).each(
        [](Hull& hull, Shield& rule) { hull.points -= rule.power; });
    world.system<Hull>("Heal").with(healing).each([](Hull& hull) { ++hull.points; });
  }
  Snapshot play() {
    world.entity().destruct();
    world.entity("sick").set(Hull{10}).add(poisoned).is_a(dart).set(Aim{dart});
    world.entity("well").set(Hull{10}).add(healing);
    rules.set(Shield{3});
    return must(snap.capture(world));
  }
  void require_played() {
    world.progress();
    REQUIRE(world.lookup("sick").get<Hull>().points == 7);
    REQUIRE(world.lookup("well").get<Hull>().points == 11);
    REQUIRE(world.lookup("sick").get<Aim>().target == world.lookup("Dart"));
    REQUIRE(world.lookup("sick").has(flecs::IsA, world.lookup("Dart")));
  }

  Snapshotter snap;
  flecs::world world;
  flecs::entity poisoned;
  flecs::entity healing;
  flecs::entity rules;
  flecs::entity dart;
};

TEST_CASE("what start-up code holds stays what it was, with more systems, fewer, or another order") {
  const Snapshot saved = Clinic(4).play();
  const int systems = GENERATE(range(0, 16));
  const bool swapped = GENERATE(false, true);
  INFO(systems << ' ' << swapped);
  Clinic later(systems, swapped);
  for (int time = 0; time < 2; ++time) {
    REQUIRE(must(later.snap.load(later.world, saved)).moved.empty() == (systems == 4 && !swapped));
    REQUIRE(later.dart == later.world.lookup("Dart"));
    later.require_played();
  }
  Clinic again(systems, swapped);
  REQUIRE(must(again.snap.load(again.world, must(later.snap.capture(later.world)))).warnings.empty());
  REQUIRE(again.world.lookup("sick").has(again.poisoned));
}

TEST_CASE("a save loads into a build that has marked some of its entities") {
  Clinic later(GENERATE(0, 1, 5), false, true);
  const LoadResult loaded = must(later.snap.load(later.world, Clinic(1).play()));
  REQUIRE(loaded.warnings.size() == 2);
  REQUIRE(contains(loaded.warnings[0] + loaded.warnings[1], "'Dart' now belongs to the program"));
  REQUIRE(later.dart.get<Owes>().amount == 8);
  later.require_played();
}

TEST_CASE("a query's entity that cannot be told in the file fails the load") {
  const Snapshot saved = Clinic(0).play();
  Clinic later(0);
  const flecs::entity frozen = GENERATE(false, true) ? later.world.entity("Frozen") : later.world.entity();
  later.world.system<Hull>("Freeze").with(frozen).each([](Hull&) {});
  REQUIRE_ERROR(later.snap.load(later.world, saved), ErrorCode::conflict, "'Freeze'", "mark_as_program");
}

TEST_CASE("children that a marked entity gets in play are saved") {
  const auto start = [](Game& game) {
    game.world.entity("Pirates::flag").set(Shield{1});
    mark_as_program(game.world, game.world.lookup("Pirates"));
  };
  Game first;
  start(first);
  first.world.entity("Pirates::jack::parrot").set(Shield{4});
  Game second;
  start(second);
  second.world.lookup("Pirates::flag").set(Shield{2});
  must(second.snap.load(second.world, first.save()));
  REQUIRE(second.world.lookup("Pirates::jack::parrot").get<Shield>().power == 4);
  REQUIRE(second.world.lookup("Pirates::flag").get<Shield>().power == 2);
}

TEST_CASE("what scripts and templates have made loads as it was saved") {
  const auto start = [](flecs::world& world) {
    world.component<Shield>("Shield").member<int>("power");
    return world.script("level")
        .code(
            "template Tree {\n prop height = i32: 3\n trunk { Shield: {$height} }\n}\noak { Tree: {height: 5} }\nrock "
            "{}\n")
        .run();
  };
  flecs::world first;
  start(first);
  Snapshotter snap;
  snap.components().add<Shield>("shield.v1").bind<flecs::world>();
  REQUIRE_OK(add_reflected(snap.components(), first, first.lookup("Tree"), "tree.v1"));
  const flecs::entity trunk = first.lookup("oak::trunk").set(Shield{99});

  flecs::world second;
  const flecs::entity level = start(second);
  must(snap.load(second, must(snap.capture(first))));
  REQUIRE(second.lookup("oak::trunk").id() == trunk.id());
  REQUIRE(second.lookup("oak::trunk").get<Shield>().power == 99);
  REQUIRE(ecs_script_update(second, level, 0, "moss {}\n") == 0);
  REQUIRE(!second.lookup("rock"));
}

TEST_CASE("a merge gives the id of a copy, since it does not know the world") {
  Game game;
  const flecs::entity ship = game.world.entity().set(Shield{6});
  const Snapshot part = must(game.snap.capture(game.world, {.subset = Subset().subtree(ship)}));
  const auto copy = must(game.snap.merge(game.world, part)).translate(ship);
  STATIC_REQUIRE(std::is_same_v<decltype(copy), const flecs::entity_t>);
  REQUIRE(copy != ship.id());
  REQUIRE(game.world.entity(copy).get<Shield>().power == 6);
}

}  // namespace
}  // namespace ecsnap::test::ships
