#include <unordered_map>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Note {
  std::string key;
  int value = 0;
  void serialize(Serializer& s) {
    s("key", key);
    s(key, value);
  }
};

struct Link {
  int value = 0;
  std::shared_ptr<Link> next;
};
ECSNAP_FIELDS(Link, value, next);

// A pointer among the fixed parts comes after one in a list, so the two orders of walking a row differ.
struct Links {
  std::vector<std::shared_ptr<Link>> many;
  std::shared_ptr<Link> one;
};
ECSNAP_FIELDS(Links, many, one);

struct Scores {
  std::unordered_map<int, int> by_level;
};
ECSNAP_FIELDS(Scores, by_level);

World worked_example() {
  World world;
  const Entity a = world.create();
  const Entity b = world.create();
  const Entity c = world.create();
  world.destroy(b);
  world.add(c, Label{"ab"});
  world.add(a, Label{"c"});
  world.set_resource(Position{1, 2, 3});
  return world;
}

TEST_CASE("the hash is the one that docs/format.md specifies") {
  const Snapshotter snap = game_snapshotter();
  const World world = worked_example();
  // Computed from that page, without this library. They must never change.
  CHECK(must(snap.hash(world)) == 0xafe68a9acb418d7d);
  CHECK(must(snap.hash({{"b", world}, {"a", world}})) == 0xfb6535f57296fe59);
  CHECK(must(snap.hash({{"named", world}})) == must(snap.hash(world)));
}

TEST_CASE("a world, its snapshot, its files and its kept form have one hash") {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Note, Links>("game.note", "game.links");
  World world = random_world(3, 400);
  const auto common = std::make_shared<Link>(Link{-1, nullptr});
  for (int i = 0; i < 30; ++i) {
    const Entity entity = world.create();
    // Large enough for several blocks, each of which numbers its keys in another order.
    world.add(entity, Label{std::string(30'000, 'x')});
    world.add(entity, Note{"k" + std::to_string(i % 7), i});
    world.add(entity, Links{{std::make_shared<Link>(Link{i, common})}, std::make_shared<Link>(Link{100 + i, common})});
  }
  for (int i = 0; i < 900; ++i) world.add(world.create(), Note{std::string(1000, static_cast<char>('a' + i % 11)), i});
  const std::uint64_t expected = must(snap.hash(world));
  CHECK(must(snap.hash(must(snap.capture(world)))) == expected);

  const Snapshotter tool;
  std::string bytes;
  for (const Codec codec : all_codecs) {
    const unsigned threads = codec == Codec::lz4 ? 1 : 3;
    bytes = save_bytes(
        snap, world,
        {.codec = codec, .threads = threads, .metadata = {{"a", "b"}}, .attachments = {{"picture", as_bytes("xyz")}}});
    CHECK(must(tool.hash(MemoryBackend{as_bytes(bytes)}, {.threads = 4 - threads})) == expected);
  }
  World loaded;
  REQUIRE_OK(load_bytes(snap, loaded, bytes));
  CHECK(must(snap.hash(loaded)) == expected);
  REQUIRE_OK(load_bytes(tool, loaded, bytes));
  CHECK(must(tool.hash(loaded)) == expected);
}

TEST_CASE("the hash sees every change of state") {
  const Snapshotter snap = game_snapshotter();
  const Entity a{0, 0};
  const Entity c{2, 0};
  std::set<std::uint64_t> seen{must(snap.hash(worked_example()))};
  const auto is_new = [&](const std::function<void(World&)>& change) {
    World world = worked_example();
    change(world);
    return seen.insert(must(snap.hash(world))).second;
  };
  CHECK(is_new([&](World& world) { world.create(); }));
  CHECK(is_new([&](World& world) { world.destroy(world.create()); }));
  CHECK(is_new([&](World& world) { world.add(a, Sleeping{}); }));
  CHECK(is_new([&](World& world) { world.add(c, Sleeping{}); }));
  CHECK(is_new([&](World& world) { world.add(c, Sleeping{}, "other"); }));
  CHECK(is_new([&](World& world) { world.resource<Position>()->z = 4; }));
  CHECK(is_new([&](World& world) {
    world.add(c, Label{"a"});
    world.add(a, Label{"bc"});
  }));
  CHECK(is_new([&](World& world) {
    world.remove<Label>(c);
    world.add(c, Label{"ab"});
  }));
  CHECK_FALSE(is_new([&](World& world) { world.add(a, Mesh{1}); }));
  CHECK_FALSE(is_new([&](World& world) {
    world.add(a, Sleeping{});
    world.remove<Sleeping>(a);
  }));
}

TEST_CASE("the order of a hash map leaves no trace in the hash") {
  Snapshotter snap;
  snap.components().add<Scores>("game.scores");
  World rising;
  World falling;
  auto& up = rising.set_resource(Scores{}).by_level;
  auto& down = falling.set_resource(Scores{}).by_level;
  down.reserve(500);
  for (int i = 0; i < 20; ++i) {
    up[i] = i;
    down[19 - i] = 19 - i;
  }
  CHECK(must(snap.hash(rising)) == must(snap.hash(falling)));
}

TEST_CASE("one world of a file is hashed by its name") {
  const Snapshotter snap = game_snapshotter();
  const World earth = small_world();
  const World moon = worked_example();
  const TempFolder folder;
  REQUIRE_OK(snap.save({{"earth", earth}, {"moon", moon}}, folder / "m"));
  CHECK(must(snap.hash(folder / "m")) == must(snap.hash({{"earth", earth}, {"moon", moon}})));
  CHECK(must(snap.hash(folder / "m", {.world = "earth"})) == must(snap.hash(earth)));
  CHECK(must(snap.hash(folder / "m", {.world = "moon"})) == must(snap.hash(moon)));
  REQUIRE_ERROR(snap.hash(folder / "m", {.world = "mars"}), ErrorCode::not_found, "'mars'");
  REQUIRE_ERROR(snap.hash(folder / "m", {.subset = Subset{}.only<Label>()}), ErrorCode::invalid_argument, "whole");
  REQUIRE_ERROR(snap.hash(Snapshot{}), ErrorCode::not_found, "no world");
}

}  // namespace
}  // namespace ecsnap::test
