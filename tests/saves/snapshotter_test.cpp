#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Unregistered {
  int value;
};

struct Saves {
  Snapshotter snap = game_snapshotter();
  World world = small_world();
  const Entity hero{0, 0};
  const Entity dog{1, 1};
  const Entity chest{3, 0};
};

using Names = std::vector<std::string>;

}  // namespace

TEST_CASE_METHOD(Saves, "A pool with no formatter fails the save and is named") {
  world.add(hero, Unregistered{1});
  world.add(dog, Item{}, "left");
  MemoryBackend out;
  REQUIRE_ERROR(snap.save(world, out), ErrorCode::no_formatter, "Unregistered", "Item#left", "allow_dropped");
  REQUIRE_ERROR(snap.capture(world), ErrorCode::no_formatter, "Unregistered");
  snap.components().add<Unregistered>("an id is not enough");
  REQUIRE_ERROR(snap.save(world, out), ErrorCode::no_formatter, "Unregistered");
  CHECK(out.bytes().empty());

  world.remove<Unregistered>(hero);
  world.remove<Item>(dog, "left");
  CHECK(must(snap.save(world, out)).complete());
}

TEST_CASE_METHOD(Saves, "A pool that the caller allows to drop is listed") {
  world.add(hero, Unregistered{1});
  world.add(dog, Item{});
  world.add(dog, Mesh{1});
  const Names expected = {"ecsnap::test::Item", "ecsnap::test::Unregistered"};
  MemoryBackend out;
  const SaveResult saved = must(snap.save(world, out, {.allow_dropped = true}));
  CHECK_FALSE(saved.complete());
  CHECK(saved.dropped == expected);

  const Snapshot snapshot = must(snap.capture(world, {.allow_dropped = true}));
  CHECK_FALSE(snapshot.complete());
  CHECK(must(snap.save(snapshot, MemoryBackend())).dropped == expected);

  out.rewind();
  REQUIRE_OK(snap.load(world, out));
  CHECK(same_world(world, small_world()));
  CHECK(world.count<Unregistered>() == 0);
}

TEST_CASE_METHOD(Saves, "A stored pool whose type has no formatter fails the load") {
  Snapshotter forgetful;
  forgetful.components().add<Health>("game.health");
  REQUIRE_ERROR(load_bytes(forgetful, world, save_bytes(snap, world)), ErrorCode::no_formatter, "'game.health'");
}

TEST_CASE_METHOD(Saves, "A load clears transient pools, and a restore keeps them where the entity lives on") {
  const std::string without = save_bytes(snap, world);
  for (const Entity entity : {chest, dog, hero}) world.add(entity, Mesh{static_cast<int>(entity.index)});
  CHECK((save_bytes(snap, world) == without));
  const Snapshot snapshot = must(snap.capture(world));
  CHECK(snapshot.complete());

  world.destroy(dog);
  world.add(world.create(), Mesh{10});  // In the dog's slot.
  world.add(world.create(), Mesh{11});
  SECTION("restore") {
    REQUIRE_OK(snap.restore(world, snapshot));
    CHECK(owners<Mesh>(world) == "3 0");
    CHECK(world.get<Mesh>(chest)->handle == 3);
    CHECK_FALSE(world.has<Mesh>(dog));
  }
  SECTION("load") {
    REQUIRE_OK(snap.load(world, snapshot));
    CHECK(world.count<Mesh>() == 0);
  }
  CHECK(same_world(world, small_world()));
}

TEST_CASE_METHOD(Saves, "A failed load leaves even the addresses of values as they were") {
  World bad = random_world(1, 200);
  bad.add(bad.create(), Health{2, 1});
  const Mesh* mesh = world.add(hero, Mesh{5});
  const Position* position = world.get<Position>(hero);
  REQUIRE_ERROR(load_bytes(snap, world, save_bytes(snap, bad)), ErrorCode::formatter, "hp is above max");
  REQUIRE_ERROR(snap.restore(world, must(snap.capture(bad))), ErrorCode::formatter, "'game.health'", "hp is above max");
  CHECK(same_world(world, small_world()));
  CHECK(world.get<Position>(hero) == position);
  CHECK(world.get<Mesh>(hero) == mesh);
}

TEST_CASE_METHOD(Saves, "A snapshot outlives its world, its file and its Snapshotter, and is used many times") {
  const std::string file = save_bytes(snap, random_world(2, 300));
  const Snapshot captured = must(game_snapshotter().capture(random_world(2, 300)));
  const Snapshot read = must(Snapshotter().read(MemoryBackend{as_bytes(std::string(file))}));
  CHECK(captured.size_bytes() == read.size_bytes());
  for (const Snapshot& snapshot : {captured, read, captured}) {
    REQUIRE_OK(snap.restore(world, snapshot));
    CHECK(same_world(world, random_world(2, 300)));
    CHECK(snapshot.manifest().worlds[0].entities == world.size());
    Random random(1);
    play(world, random, 100);

    MemoryBackend out;
    REQUIRE_OK(snap.save(snapshot, out));
    CHECK((as_string(out.bytes()) == file));
  }
}

TEST_CASE_METHOD(Saves, "A snapshot of nothing is neither loaded nor saved") {
  REQUIRE_ERROR(snap.restore(world, Snapshot()), ErrorCode::not_found, "no world");
  REQUIRE_ERROR(snap.save(Snapshot(), MemoryBackend()), ErrorCode::invalid_argument, "no world");
  CHECK(same_world(world, small_world()));
}

TEST_CASE_METHOD(Saves, "Metadata is read from the start of a file, and is never compressed") {
  const Metadata metadata = {{"", "no key"}, {"level", std::string(200, 'z')}, {"raw", {'\0', '\xFF'}}, {"void", ""}};
  const std::string file = save_bytes(snap, world, {.metadata = metadata});
  CHECK(file.find(std::string(200, 'z')) < 100);
  CHECK((must(load_bytes(snap, world, file)).metadata == metadata));

  MemoryBackend start{as_bytes(file).first(320)};
  const Manifest manifest = must(Snapshotter().read_manifest(start));
  CHECK((manifest.metadata == metadata));
  REQUIRE(manifest.worlds.size() == 1);
  CHECK(manifest.worlds[0].entities == 3);

  const TempFolder folder;
  const Snapshot snapshot = must(snap.capture(world, {.metadata = {{"a", "old"}, {"b", "kept"}}}));
  REQUIRE_OK(snap.save(snapshot, folder / "slot", {.metadata = {{"a", "new"}}}));
  CHECK((must(snap.read_manifest(folder / "slot")).metadata == Metadata{{"a", "new"}, {"b", "kept"}}));
  CHECK(must(snap.read_manifest(snapshot)).metadata.at("a") == "old");
  REQUIRE_ERROR(snap.read_manifest(folder / "missing"), ErrorCode::not_found, "missing");
}

TEST_CASE_METHOD(Saves, "Inspecting a file tells what it holds") {
  world.add(hero, Position{}, "previous");
  const std::string file = save_bytes(snap, world, {.codec = Codec::lz4});
  const SnapshotInfo info = must(Snapshotter().inspect(MemoryBackend{as_bytes(file)}));
  CHECK(info.format_major == 1);
  CHECK(info.codec == Codec::lz4);
  CHECK(info.bytes == file.size());
  REQUIRE(info.worlds.size() == 1);
  CHECK(info.worlds[0].slot_count == 4);
  CHECK(info.worlds[0].free == 1);
  std::string pools;
  for (const auto& [pool, size] : info.worlds[0].pools) {
    pools += pool.key() + ":" + std::to_string(pool.rows) + ":" + std::to_string(size.decoded_bytes) + " ";
  }
  CHECK(pools ==
        "game.follows:1:12 game.health:1:14 game.inventory:1:19 game.label:1:8 game.position:2:32 "
        "game.position#previous:1:16 game.sleeping:1:4 ");
}

TEST_CASE_METHOD(Saves, "Resources are saved with the world, and a bound one is assigned") {
  world.set_resource(Label{"day one"});
  world.set_resource(Health{1, 2});
  const std::string file = save_bytes(snap, world);
  Label bound{"unset"};
  World loaded;
  loaded.bind_resource(bound);
  loaded.set_resource(Position{});
  REQUIRE_OK(load_bytes(snap, loaded, file));
  CHECK(bound.text == "day one");
  CHECK(loaded.resource<Label>() == &bound);
  CHECK(*loaded.resource<Health>() == Health{1, 2});
  CHECK(loaded.resource<Position>() == nullptr);
  CHECK(same_world(loaded, world));
}

TEST_CASE_METHOD(Saves, "Unknown components stay with their entities through a program that lacks them") {
  Snapshotter partial;
  partial.components().add<Position>("game.position");
  World carried;
  CHECK(must(load_bytes(partial, carried, save_bytes(snap, world))).unknown_pools ==
        Names{"game.follows", "game.health", "game.inventory", "game.label", "game.sleeping"});
  for (World* one : {&world, &carried}) {
    one->destroy(dog);
    one->add(one->create(), Position{7, 7, 7});
  }
  World back;
  CHECK(must(load_bytes(snap, back, save_bytes(partial, carried))).unknown_pools.empty());
  CHECK(same_world(back, world));
}

TEST_CASE_METHOD(Saves, "A moved Snapshotter keeps its registrations") {
  snap.migrations().upgrade<Item, Sleeping>(1, [](const Item&) { return Sleeping{}; });
  Snapshotter moved = std::move(snap);
  CHECK(moved.components().validate().size() == 1);
  moved.components().add<Item>("item");
  snap = std::move(moved);
  REQUIRE_OK(load_bytes(snap, world, save_bytes(snap, world)));
  CHECK(same_world(world, small_world()));
}

TEST_CASE_METHOD(Saves, "Const calls are safe from many threads") {
  const World shared = random_world(5, 400);
  const std::string file = save_bytes(snap, shared);
  const Snapshot snapshot = must(snap.capture(shared));
  // Catch2's assertions are not thread-safe, so the threads only count.
  std::array<int, 4> right{};
  std::vector<std::thread> threads;
  for (int& count : right) {
    threads.emplace_back([&, mine = &count] {
      for (int round = 0; round < 5; ++round) {
        MemoryBackend out;
        World own;
        *mine += snap.save(shared, out) && as_string(out.bytes()) == file ? 1 : 0;
        *mine += load_bytes(snap, own, file) && same_world(own, shared) ? 1 : 0;
        own.clear();
        *mine += snap.restore(own, snapshot) && same_world(own, shared) ? 1 : 0;
        *mine += snap.capture(shared).value_or(Snapshot()).size_bytes() == snapshot.size_bytes() ? 1 : 0;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const int count : right) CHECK(count == 20);
}

}  // namespace ecsnap::test
