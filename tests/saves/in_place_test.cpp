#include "plain_adapter.hpp"
#include "rich_game.hpp"

namespace ecsnap::test::rich {
namespace {

struct InPlaceWorld {
  InPlaceWorld() {
    snap.components().add<Position>("game.position").on_awake([this](Position&, const HookCall&) { ++woken; });
  }
  Changes restore(const Snapshot& state) {
    uploads = woken = 0;
    return must(snap.restore(world, state, {.in_place = true})).changes;
  }
  void fill(int count) {
    for (int i = 0; i < count; ++i) {
      const Entity one = world.create();
      world.add(one, Position{static_cast<float>(i), 0, 0});
      world.add(one, Texture{"stone"});
      world.add(one, Mesh{i});
    }
  }

  int uploads = 0;
  int woken = 0;
  Snapshotter snap = snapshotter(uploads);
  World world;
};

using Entities = std::vector<Entity>;

TEST_CASE_METHOD(InPlaceWorld, "A restore in place gives what an ordinary one does") {
  for (std::uint64_t seed = 0; seed < 15; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    world.clear();
    std::vector<Snapshot> past;
    for (int step = 0; step < 30; ++step) {
      play(world, random, 1 + random.below(step % 6 == 0 ? 120 : 8));
      past.push_back(must(snap.capture(world)));
      const Snapshot& target = past[past.size() - 1 - random.below(std::min<std::size_t>(past.size(), 3))];
      const std::size_t had = world.size();
      const std::string expected = bytes_of(snap, target);
      const Changes changes =
          step % 2 == 0 ? restore(target) : must(load_bytes(snap, world, expected, {.in_place = true})).changes;
      REQUIRE(changes.in_place);
      REQUIRE((bytes_of(snap, world) == expected));
      REQUIRE(world.size() == had + changes.created.size() - changes.destroyed.size());
      const Changes none = restore(target);
      REQUIRE((none.created.empty() && none.changed.empty() && none.destroyed.empty() && none.resources.empty()));
      REQUIRE((uploads == 0 && woken == 0));
    }
  }
}

TEST_CASE_METHOD(InPlaceWorld, "Only what differs is touched, and is listed") {
  fill(20);
  world.set_resource(Terrain{{1}});
  const Snapshot saved = must(snap.capture(world));
  const Position* const untouched = world.get<Position>({2, 0});
  world.get<Position>({3, 0})->y = 5;
  world.get<Texture>({4, 0})->path = "grass";
  world.add(Entity{5, 0}, Label{"new"});
  world.destroy({6, 0});
  world.add(world.create(), Position{6, 0, 0});
  world.resource<Terrain>()->heights.clear();

  const Changes changes = restore(saved);
  CHECK(changes.created == Entities{{6, 0}});
  CHECK(changes.changed == Entities{{3, 0}, {4, 0}, {5, 0}});
  CHECK(changes.destroyed == Entities{{6, 1}});
  CHECK(changes.resources == std::vector<std::string>{"rich.terrain"});
  CHECK((uploads == 2 && woken == 2));
  CHECK((world.get<Position>({2, 0}) == untouched && world.count<Mesh>() == 19));
  CHECK((bytes_of(snap, world) == bytes_of(snap, saved)));
}

TEST_CASE_METHOD(InPlaceWorld, "Rows that share an object are replaced together, and no others") {
  fill(4);
  const auto shared = std::make_shared<Node>();
  world.add(Entity{0, 0}, Holder{0, shared});
  world.add(Entity{1, 0}, Holder{0, shared});
  const auto alone = world.add(Entity{2, 0}, Holder{0, std::make_shared<Node>()})->node;
  const Snapshot saved = must(snap.capture(world));
  world.get<Holder>({0, 0})->own = 1;
  CHECK(restore(saved).changed == Entities{{0, 0}, {1, 0}});
  CHECK(world.get<Holder>({0, 0})->node == world.get<Holder>({1, 0})->node);
  CHECK(world.get<Holder>({2, 0})->node == alone);
}

TEST_CASE_METHOD(InPlaceWorld, "It compares after the hooks, and keeps unknown pools") {
  fill(3);
  world.add(Entity{1, 0}, Label{"kept"});
  const std::string file = bytes_of(snap, world);
  Snapshotter fewer;
  fewer.components().add<Position>("game.position");
  World other;
  REQUIRE_OK(load_bytes(fewer, other, file));
  fewer.hooks().before_commit([&](const HookCall&) { other.destroy({1, 0}); });
  CHECK(must(load_bytes(fewer, other, file, {.in_place = true})).changes.created == Entities{{1, 0}});
  CHECK((bytes_of(fewer, other) == file));
}

TEST_CASE_METHOD(InPlaceWorld,
                 "An adapter that cannot commit in place gets a whole commit, and the list all the same") {
  fill(5);
  const Snapshot saved = must(snap.capture(world));
  world.get<Position>({3, 0})->y = 5;
  const Changes changes = must(snap.restore(PlainAdapter(world), saved, {.in_place = true})).changes;
  CHECK((!changes.in_place && uploads == 5 && world.get<Position>({3, 0})->y == 0));
  CHECK(changes.changed == Entities{{3, 0}});

  Model model;
  REQUIRE_ERROR(snap.merge(world, saved, {.in_place = true}), ErrorCode::invalid_argument, "in_place");
  REQUIRE_ERROR(snap.load(model, saved, {.in_place = true}), ErrorCode::invalid_argument, "in_place");
}

TEST_CASE_METHOD(InPlaceWorld, "A load in place keeps the transient components that no hook would make again") {
  struct Mesh {};
  snap.components().transient<Mesh>();
  fill(5);
  const Snapshot saved = must(snap.capture(world));
  world.add<Mesh>(Entity{1, 0});
  world.add<Mesh>(world.create());
  REQUIRE_OK(snap.load(world, saved, {.in_place = true}));
  CHECK((world.count<Mesh>() == 1 && world.has<Mesh>(Entity{1, 0})));
}

TEST_CASE_METHOD(InPlaceWorld, "A history of deltas gives what one of snapshots does") {
  Random random(3);
  History deltas(snap, world, {.capacity = 6, .in_place = true, .deltas = true});
  History whole(snap, world, {.capacity = 6});
  for (History::Tick tick = 0, step = 0; step < 150; ++step) {
    play(world, random, random.below(9));
    tick += static_cast<History::Tick>(random.below(6)) - (random.one_in(9) ? 9 : 1);
    REQUIRE_OK(deltas.capture(tick));
    REQUIRE_OK(whole.capture(tick));
    REQUIRE((deltas.size() == whole.size() && deltas.oldest() == whole.oldest()));
    const History::Tick wanted = whole.after(tick - 1 - random.below(12)).value();
    REQUIRE_OK(deltas.restore(wanted));
    REQUIRE((bytes_of(snap, world) == bytes_of(snap, must(whole.snapshot(wanted)))));
  }
}

TEST_CASE_METHOD(InPlaceWorld, "200 steps of undo take little more than one snapshot") {
  fill(3000);
  History undo(snap, world, {.capacity = 500, .in_place = true, .deltas = true});
  for (std::uint32_t step = 0; step <= 200; ++step) {
    world.get<Position>({step, 0})->z = 1;
    REQUIRE_OK(undo.capture(step));
  }
  REQUIRE_OK(undo.restore(199));
  CHECK(undo.changes().changed == Entities{{200, 0}});
  REQUIRE_OK(undo.restore(0));
  CHECK((undo.changes().changed.size() == 199 && uploads == 0));
  CHECK(undo.capacity_bytes() < 2 * must(undo.snapshot(0)).size_bytes());
}

}  // namespace
}  // namespace ecsnap::test::rich
