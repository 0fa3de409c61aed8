// What a game does with a flecs world, feature by feature.
#include "game.hpp"

namespace ecsnap::test::ships {
namespace {

TEST_CASE("an ecs_world_t pointer and a const world go wherever a world does") {
  Game game;
  game.play(1, 150);
  ecs_world_t* const plain = game.world.c_ptr();
  const ecs_world_t* const read_only = plain;
  const std::vector<std::string> before = game.content();
  const Snapshot saved = must(game.snap.capture(read_only));
  REQUIRE(must(game.snap.hash(plain)) == must(game.snap.hash(std::as_const(game.world))));
  game.play(2, 100);
  REQUIRE(game.content() != before);
  REQUIRE_OK(game.snap.restore(plain, saved));
  REQUIRE(game.content() == before);
}

TEST_CASE("a background save and a journal hold a flecs world") {
  const TempFolder folder;
  Game game;
  game.play(3, 150);
  const std::vector<std::string> first = game.content();
  auto pending = must(game.snap.save_in_background(game.world, folder / "auto.snap"));
  Journal journal = must(Journal::open(game.snap, folder / "run.journal"));
  REQUIRE_OK(journal.append(game.world, 1));
  game.play(4, 50);
  REQUIRE_OK(journal.append(game.world, 2));
  REQUIRE_OK(pending.wait());

  Game other;
  must(other.snap.load(other.world, folder / "auto.snap"));
  REQUIRE(other.content() == first);
  must(other.snap.load(other.world, must(journal.snapshot(2))));
  REQUIRE(other.content() == game.content());
}

TEST_CASE("a subtree is saved alone, and merged twice") {
  Game game;
  const flecs::entity sun = game.world.entity("sun");
  const flecs::entity ship = game.world.entity().child_of(sun).is_a(game.station).add<Likes>(sun);
  game.world.entity(flecs::Parent{ship}, "gun").set<Owes>(ship, {5});
  game.world.entity().set(Position{9, 9});
  const Snapshot part = must(game.snap.capture(game.world, {.subset = Subset().subtree(ship).compact()}));

  const MergeResult cut_off = must(game.snap.merge(game.world, part));
  REQUIRE(cut_off.entities.size() == 3);
  REQUIRE(contains(cut_off.warnings.at(0), "Likes"));
  const MergeResult joined = must(game.snap.merge(game.world, part, {.outside = Outside::keep}));
  const flecs::entity copy = as_handle<flecs::entity>(joined.entities.at(0)).mut(game.world);
  REQUIRE(copy != ship);
  REQUIRE(copy.parent() == sun);
  REQUIRE(copy.has<Likes>(sun));
  REQUIRE(copy.get<Hull>().points == 900);
  REQUIRE(copy.lookup("gun").get<Owes>(copy).amount == 5);
  REQUIRE(flecs_adapter::sources_of(game.world, EcsChildOf, copy).size() == 2);

  const auto is_far = [](const Candidate& one) {
    return one.get<Position>() != nullptr && one.get<Position>()->x == 9;
  };
  MemoryBackend file;
  REQUIRE(must(game.snap.save(game.world, file, {.subset = Subset().where(is_far)})).entities.size() == 1);
}

TEST_CASE("the slot of an entity that a subset left out is never used again") {
  Game game;
  const flecs::entity left_out = game.world.entity();
  const flecs::entity kept = game.world.entity().set(Aim{left_out});
  must(game.snap.load(game.world, game.save(), {.subset = Subset().entities({kept})}));
  for (int i = 0; i < 20; ++i) REQUIRE(flecs_adapter::slot_of(game.world.entity()) != flecs_adapter::slot_of(left_out));
  REQUIRE(!kept.get<Aim>().target.is_alive());
  REQUIRE(game.entities().size() == 21);
}

TEST_CASE("a restore keeps transient components, and a load does not") {
  Game game;
  const flecs::entity one = game.world.entity().set(Position{1, 2});
  const flecs::entity two = game.world.entity().add<Enemy>();
  game.world.entity().set(Position{3, 4}).set(Sprite{8});
  const Snapshot saved = must(game.snap.capture(game.world));
  one.set(Sprite{7}).set(Position{5, 5}).add<Enemy>();
  game.world.set(Sprite{9});
  two.destruct();
  REQUIRE_OK(game.snap.restore(game.world, saved));
  REQUIRE(one.get<Sprite>().texture == 7);
  REQUIRE(one.get<Position>().x == 1);
  REQUIRE(!one.has<Enemy>());
  REQUIRE(two.has<Enemy>());
  const std::uint64_t hash = must(game.snap.hash(game.world));
  must(game.snap.load(game.world, game.save()));
  REQUIRE(!one.has<Sprite>());
  REQUIRE(game.world.get<Sprite>().texture == 9);
  REQUIRE(must(game.snap.hash(game.world)) == hash);
}

TEST_CASE("a singleton is replaced, and one that the save lacks goes") {
  Game game;
  const Snapshot without = game.save();
  game.world.set(Clock{4});
  const Snapshot with = game.save();
  game.world.set(Clock{5});
  must(game.snap.load(game.world, with));
  REQUIRE(game.world.get<Clock>().tick == 4);
  must(game.snap.load(game.world, without));
  REQUIRE(!game.world.has<Clock>());
}

TEST_CASE("a pair may have its values from a sparse or DontFragment second half") {
  Game first;
  first.world.entity().set<Start, Burning>({5}).set<Start, Cargo>({{6}});
  Game second;
  must(second.snap.load(second.world, first.save()));
  REQUIRE(second.entities().at(0).get<Start, Burning>().heat == 5);
  REQUIRE(second.entities().at(0).get<Start, Cargo>().crates.at(0) == 6);
}

TEST_CASE("observers hear each row once, with the whole world in place, unless they are muted") {
  std::vector<std::string> heard;
  Game game;
  const flecs::entity parent = game.world.entity().set(Position{1, 0});
  game.world.entity().child_of(parent).set(Position{2, 0}).set(Burning{3}).set(Label{"x"});
  const Snapshot saved = game.save();
  const flecs::entity on_position =
      game.world.observer<Position>()
          .event(flecs::OnAdd)
          .event(flecs::OnSet)
          .event(flecs::OnRemove)
          .each([&](flecs::iter& it, std::size_t, Position& position) {
            if (is_loading(it.world()))
              heard.push_back(it.event().name().c_str() +
                              std::to_string(static_cast<int>(position.x + 10 * parent.get<Position>().x)));
          });
  const flecs::entity on_burning = game.world.observer<Burning>().event(flecs::OnSet).each([&](Burning& one) {
    heard.push_back("heat" + std::to_string(one.heat));
  });
  must(game.snap.load(game.world, saved));
  std::ranges::sort(heard);
  REQUIRE(heard ==
          std::vector<std::string>{"OnAdd11", "OnAdd12", "OnRemove11", "OnRemove12", "OnSet11", "OnSet12", "heat3"});
  REQUIRE(!is_loading(game.world));

  heard.clear();
  on_burning.disable();
  game.snap.components().add<Position>("position.v1").bind<flecs::world>(FlecsOptions{Listeners::mute});
  game.snap.components().add<Position>("position.v1").bind<flecs::world>();
  must(game.snap.load(game.world, saved));
  REQUIRE(heard.empty());
  must(game.snap.merge(game.world, saved));
  REQUIRE(heard.size() == 4);
  REQUIRE(on_position.enabled());
  REQUIRE(!on_burning.enabled());
}

struct Texture {
  int handle = 0;
};
struct TextureName {
  std::string path;
};
struct Guarded {
  int value = 0;
};
ECSNAP_FIELDS(TextureName, path);
ECSNAP_FIELDS(Guarded, value);

TEST_CASE("stand-ins, awake hooks and the hooks of flecs all run") {
  std::vector<int> seen;
  Snapshotter snap;
  snap.components()
      .add<TextureName>("texture.v1")
      .stands_for<Texture>(
          [](const Texture& one, const Context&) {
            return TextureName{std::string(static_cast<std::size_t>(one.handle), 'x')};
          },
          [](TextureName& name, const HookCall&) { return Texture{static_cast<int>(name.path.size()) + 100}; })
      .bind<flecs::world>()
      .on_awake([&](Texture& one, const HookCall& call) {
        seen.push_back(call.world<flecs::world>()->count<Texture>() * one.handle);
      });
  snap.components().add<Guarded>("guarded.v1").bind<flecs::world>();
  snap.components().add<Position>("position.v1").bind<flecs::world>();
  flecs::world first;
  const flecs::entity entity = first.entity().set(Texture{3}).set(Guarded{4}).set(Position{5, 0});
  flecs::world second;
  second.component<Guarded>().on_replace([&](Guarded&, Guarded& next) { seen.push_back(next.value); });
  second.component<Position>().on_set([&](Position& one) { seen.push_back(static_cast<int>(one.x)); });
  const LoadResult result = must(snap.load(second, must(snap.capture(first))));
  REQUIRE(seen == std::vector{4, 5, 103});
  const flecs::entity loaded(
      second, result.moved.empty() ? entity.id() : as_handle<flecs::entity>(result.moved[0].loaded).id());
  REQUIRE(loaded.get<Guarded>().value == 4);
}

TEST_CASE("cached queries and systems find what a load brings, in order") {
  Game first;
  Game second;
  const auto cache = [](Game& game) {
    return game.world.query_builder<const Hull, const Position>().term_at(1).up().cached().build();
  };
  const auto queries = std::array{cache(first), cache(second)};
  for (int i = 0; i < 30; ++i) {
    const flecs::entity parent = first.world.entity().set(Position{});
    const flecs::entity child = first.world.entity().child_of(parent).is_a(first.world.prefab().set(Hull{i}));
    if (i % 3 == 0) child.add<Enemy>();
  }
  must(second.snap.load(second.world, first.save()));
  std::array<std::vector<int>, 2> found;
  for (std::size_t i = 0; i < 2; ++i)
    queries[i].each([&](const Hull& hull, const Position&) { found[i].push_back(hull.points); });
  REQUIRE(found[0].size() == 30);
  REQUIRE(found[0] == found[1]);
}

TEST_CASE("a query may name an entity that comes back, and not one that would go") {
  Game game;
  const Snapshot empty = game.save();
  const flecs::entity scene = game.world.entity("scene");
  game.world.entity().child_of(scene).set(Position{});
  int runs = 0;
  game.world.system<Position>("InScene").with(flecs::ChildOf, scene).each([&](Position&) { ++runs; });
  must(game.snap.load(game.world, game.save()));
  game.world.progress();
  REQUIRE(runs == 1);
  REQUIRE_ERROR(game.snap.load(game.world, empty), ErrorCode::conflict, "'InScene'", "'scene'", "mark_as_program");
}

TEST_CASE("a renamed type keeps its pairs, and an absent one its rows") {
  Game first;
  const flecs::entity other = first.world.entity();
  first.world.entity().set<Owes>(other, {6}).add<Likes>(other).set(Aim{other});

  Snapshotter snap;
  snap.components().add<Owes>("debt.v1").bind<flecs::world>().formerly("owes.v1");
  snap.components().add<Likes>("likes.v2").bind<flecs::world>();
  flecs::world world;
  for (int i = 0; i < 80; ++i) world.system().run([](flecs::iter&) {});
  REQUIRE(must(snap.load(world, first.save())).unknown_pools == std::vector<std::string>{"aim.v1"});
  REQUIRE(world.count<Likes>(flecs::Wildcard) == 1);

  first.snap.components().add<Owes>("owes.v1").formerly("debt.v1");
  must(first.snap.load(first.world, must(snap.capture(world))));
  REQUIRE(first.entities().size() == 2);
  const flecs::entity loaded = first.world.query<Aim>().first();
  REQUIRE(loaded.get<Owes>(loaded.get<Aim>().target).amount == 6);
}

struct Follows {
  ecs_entity_t leader = 0;
};
ECSNAP_FIELDS(Follows, ECSNAP_ENTITY(leader));

TEST_CASE("a plain ecs_entity_t keeps its zero, and follows its entity") {
  Game first;
  Game second(5);
  for (Game* game : {&first, &second}) game->snap.components().add<Follows>("follows.v1").bind<flecs::world>();
  first.world.entity("second").set(Follows{first.world.entity("first").set(Follows{}).set(Aim{})});
  REQUIRE(must(second.snap.load(second.world, first.save())).moved.size() == 2);
  REQUIRE(second.world.lookup("second").get<Follows>().leader == second.world.lookup("first"));
  REQUIRE(second.world.lookup("first").get<Follows>().leader == 0);
  REQUIRE(second.world.lookup("first").get<Aim>().target.id() == 0);
}

TEST_CASE("a save passes through a World, and a World's loads into flecs") {
  Game first;
  first.play(5, 200);
  World world;
  must(first.snap.load(world, first.save()));
  REQUIRE(world.size() == first.entities().size());
  Game second;
  must(second.snap.load(second.world, must(first.snap.capture(world))));
  REQUIRE(second.content() == first.content());

  world.clear();
  const Entity root = world.create();
  const Entity child = world.create();
  world.add(root, SceneName{"root"});
  world.add(child, SceneName{"child"});
  world.add(child, SceneParent{root, 1});
  world.add(child, Relation<Owes>{{root, {2}}});
  REQUIRE(must(second.snap.load(second.world, must(first.snap.capture(world)))).moved.size() == 2);
  REQUIRE(second.world.lookup("root::child").get<Owes>(second.world.lookup("root")).amount == 2);
}

TEST_CASE("the inspector reads every kind of row, and edits only what flecs holds as it is") {
  Game game;
  const flecs::entity other = game.world.entity();
  const flecs::entity one = game.world.entity("one")
                                .set(Position{1, 2})
                                .set<Owes>(other, {3})
                                .add<Likes>(other)
                                .add(game.faction)
                                .add<Enemy>();
  const Inspector inspector(game.snap.components(), game.world);
  REQUIRE(must(inspector.components(as_entity(one))) ==
          std::vector<std::string>{"ecsnap.name", "ecsnap.relation#likes.v1", "ecsnap.tag#Pirates", "enemy.v1",
                                   "owes.pairs.v1", "position.v1"});
  REQUIRE(must(inspector.get(as_entity(one), "owes.pairs.v1", "[0].value.amount")) == Value(3));
  REQUIRE_OK(inspector.set(as_entity(one), "position.v1", "x", 8.0));
  REQUIRE(one.get<Position>().x == 8);
  REQUIRE_ERROR(inspector.set(as_entity(one), "ecsnap.name", "text", "two"), ErrorCode::invalid_argument,
                "form of its own");
}

}  // namespace
}  // namespace ecsnap::test::ships
