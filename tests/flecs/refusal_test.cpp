// What cannot be saved, and files that flecs would assert on.
#include "game.hpp"

namespace ecsnap::test::ships {
namespace {

struct Unknown {
  int value = 0;
};

TEST_CASE("what cannot be saved fails the save by name") {
  Game game;
  const flecs::entity one = game.world.entity("one").set(Position{});
  const auto require_refused = [&](ErrorCode code, std::string_view name, std::string_view advice) {
    REQUIRE_ERROR(game.snap.capture(game.world), code, name, advice);
  };
  SECTION("a type that is not bound, wherever it is kept") {
    const int place = GENERATE(0, 1, 2, 3, 4);
    if (place == 1) game.world.component<Unknown>().add(flecs::Sparse);
    if (place == 2) game.world.component<Unknown>().add(flecs::DontFragment);
    if (place < 3) one.set(Unknown{1});
    if (place == 3) one.set<Unknown>(one, {1});
    if (place == 4) game.world.set(Unknown{1});
    require_refused(ErrorCode::no_formatter, "Unknown", "bind<flecs::world>()");
    MemoryBackend file;
    REQUIRE(must(game.snap.save(game.world, file, {.allow_dropped = true})).dropped.size() == 1);
  }
  SECTION("a component of one of flecs's modules") {
    one.set_doc_name("One");
    require_refused(ErrorCode::no_formatter, "Description", "transient");
    game.snap.components().transient("flecs::doc::Description");
    REQUIRE_OK(game.snap.capture(game.world));
  }
  SECTION("a type that is only a pair's target") {
    struct Apple {};
    one.add<Likes, Apple>();
    require_refused(ErrorCode::no_formatter, "Apple", "bind<flecs::world>()");
  }
  SECTION("a tag or a pair on the entity of a type") {
    struct Player {};
    const flecs::entity player = game.world.entity<Player>();
    player.add(GENERATE(false, true) ? ecs_pair(game.faction.id(), one.id()) : one.id());
    require_refused(ErrorCode::invalid_argument, "Player", "ordinary entity");
  }
  SECTION("a timer under an entity of the game") {
    game.world.timer().timeout(3).child_of(one);
    require_refused(ErrorCode::invalid_argument, "one", "ordinary entity");
  }
  SECTION("an alias") {
    one.set_alias("first");
    require_refused(ErrorCode::no_formatter, "Alias", "remove it");
  }
  SECTION("an entity that a timer has made the program's") {
    ecs_set_timeout(game.world, one, 1);
    require_refused(ErrorCode::invalid_argument, "'one'", "TickSource");
    mark_as_program(game.world, one);
    REQUIRE_OK(game.snap.capture(game.world));
  }
  SECTION("a reference to a system that has no name") {
    one.set(Aim{game.world.system().run([](flecs::iter&) {})});
    require_refused(ErrorCode::invalid_argument, "aim.v1", "names");
  }
}

TEST_CASE("audit lists a type before any entity has it, and data on the program's entities") {
  Game game;
  REQUIRE(audit(game.snap, game.world).empty());
  game.world.component<Unknown>();
  game.world.lookup("Move").set(Position{});
  const std::vector<Error> gaps = audit(game.snap, game.world);
  REQUIRE(gaps.size() == 2);
  REQUIRE(contains(gaps[0].message() + gaps[1].message(), "Unknown"));
  REQUIRE(contains(gaps[0].message() + gaps[1].message(), "'Move'"));
}

TEST_CASE("a file that flecs would assert on is refused before the world is touched") {
  Game game;
  game.play(6, 100);
  const std::vector<std::string> before = game.content();
  World world;
  const Entity a = world.create();
  const Entity b = world.create();
  const Entity c = world.create();
  const auto require_refused = [&](std::string_view cause, ErrorCode code = ErrorCode::incompatible) {
    const Snapshot file = must(game.snap.capture(world));
    REQUIRE_ERROR(game.snap.load(game.world, file), code, cause);
    REQUIRE(game.content() == before);
  };
  SECTION("two siblings of one name") {
    for (const Entity one : {a, b}) world.add(one, SceneName{"twin"});
    require_refused("'twin'");
  }
  SECTION("the name of one of the program's entities") {
    world.add(a, SceneName{"Move"});
    require_refused("'Move'");
  }
  SECTION("two targets of an exclusive relation") {
    world.add(a, Relation<void>{{b}, {c}}, "docked.v1");
    require_refused("exclusive");
  }
  SECTION("two targets of one that is also DontFragment") {
    world.add(a, Relation<Orbits>{{b, {}}, {c, {}}});
    require_refused("exclusive");
  }
  SECTION("a cycle of bases") {
    world.add(a, Relation<void>{{b}}, "flecs.core.IsA");
    world.add(b, Relation<void>{{c}, {a}}, "flecs.core.IsA");
    require_refused("cycle");
  }
  SECTION("a hierarchy that is too deep") {
    for (Entity parent = a; world.size() < 1100;)
      world.add(parent = world.create(), SceneParent{{parent.index - 1, 0}});
    require_refused("ancestors");
  }
  SECTION("a tag of flecs's own") {
    world.add(a, NamedTag(),
              GENERATE("flecs.core.Module", "flecs.core.Component", "flecs.core.Exclusive", "ecsnap_retired"));
    require_refused("not for an entity of the game");
  }
  SECTION("a second parent") {
    world.add(a, Relation<void>{{b}}, "flecs.core.ChildOf");
    require_refused("ChildOf");
  }
  SECTION("a wildcard") {
    world.add(a, NamedTag(), "flecs.core.*");
    require_refused("wildcard");
  }
  SECTION("a relation as a tag") {
    world.add(a, NamedTag(), "flecs.core.IsA");
    require_refused("only be a relation");
  }
  SECTION("a singleton on an entity") {
    world.add(a, Clock());
    require_refused("singleton");
  }
  SECTION("a target that the relation does not have") {
    world.add(a, Relation<void>{{b}}, "stance.v1");
    require_refused("one of the relation's own");
  }
  SECTION("a switch of what cannot have one") {
    world.add(a, Terms{{b, {}, Term::Role::switched_off}});
    require_refused("switch");
  }
  SECTION("a component with no values") {
    world.add(a, NamedTag(), "position.v1");
    require_refused("migration");
  }
  SECTION("a tag that the program lacks") {
    world.add(a, NamedTag(), GENERATE("Traders", "#999", "Pirates.#5", ".", "\\"));
    require_refused("does not have", ErrorCode::not_found);
  }
  SECTION("a generation of more than 16 bits") {
    for (int i = 0; i < 600; ++i) world.create();
    for (int i = 0; i < 0x10000; ++i) world.destroy(world.create());
    require_refused("generation");
  }
}

TEST_CASE("any name loads, and an order of tables that makes no sense is passed over") {
  Game game;
  World world;
  const std::vector<std::string> names = {"", "#5", "a.b", "a::b", "<", "12", "\\"};
  for (const std::string& name : names) world.add(world.create(), SceneName{name});
  TableOrder order{
      .parts = {{"flecs.core.*", {}}, {"flecs.core.ChildOf", {}}, {"", {0, 0}}, {"", {1, 0}}, {"burning.v1", {}}}};
  for (std::uint32_t first = 0; first < 7; ++first)
    for (std::uint32_t second = 0; second < 7; ++second)
      order.columns.push_back({first, second == 6 ? std::nullopt : std::optional(second), {}, {}});
  for (std::uint32_t column = 0; column < 52; ++column)
    order.tables.insert(order.tables.end(), {{column}, {column, column + 1}, {column, column}});
  order.sets = {{34, {{0, 0}}}, {99, {}}};
  order.parents = {{0, 0}, {77, 0}};
  world.set_resource(order);
  must(game.snap.load(game.world, must(game.snap.capture(world))));
  std::vector<std::string> loaded;
  for (const flecs::entity entity : game.entities()) loaded.emplace_back(entity.name().c_str());
  REQUIRE(loaded == names);
}

TEST_CASE("a load in a system is refused, and so is one past the limits") {
  Game game;
  for (int i = 0; i < 2000; ++i) game.world.entity().child_of(game.world.entity());
  const Snapshot saved = game.save();
  game.world.defer(
      [&] { REQUIRE_ERROR(game.snap.load(game.world, saved), ErrorCode::invalid_argument, "between frames"); });
  Limits limits;
  limits.memory_bytes = 4 << 20;
  World world;
  REQUIRE_OK(game.snap.load(world, saved, {.limits = limits}));
  REQUIRE_ERROR(game.snap.load(game.world, saved, {.limits = limits}), ErrorCode::limit, "memory");
}

}  // namespace
}  // namespace ecsnap::test::ships
