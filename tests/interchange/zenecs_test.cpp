#include "foreign_files.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

ZenFile zen_with_health() {
  return {.pools = {{"game.health", "Game.Health, Game", {{1, int32s({80, 100})}, {6, int32s({1, 2})}}}}};
}

World zen_world(const ZenFile& file) {
  World world;
  REQUIRE_OK(game_snapshotter().load(world, must(read_any(file.bytes()))));
  return world;
}

std::string next_ids(World& world, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += (i == 0 ? "" : " ") + to_string(world.create());
  return all;
}

TEST_CASE("a ZenECS world has its entities, and hands out the ids that the live one would") {
  World world = zen_world({});
  CHECK(world.size() == 3);
  CHECK((world.alive({1, 0}) && world.alive({3, 2}) && world.alive({6, 0})));
  CHECK(next_ids(world, 4) == "4v1 2v3 7 8");
}

TEST_CASE("the tables of a ZenECS file may be shorter or longer than its ids") {
  World empty = zen_world({.next_id = 1, .generations = {}, .free = {}, .alive = std::string(4, '\0')});
  CHECK(next_ids(empty, 2) == "1 2");
  World reserved = zen_world({.next_id = 100, .generations = {0, 0}, .free = {}, .alive = {2, 0, 0, 0}});
  CHECK(reserved.size() == 1);
  CHECK(next_ids(reserved, 1) == "100");
  World ahead = zen_world({.next_id = 2, .generations = {0, 1, 0, 5, 0}, .free = {1}, .alive = {}});
  CHECK(next_ids(ahead, 4) == "1v1 2 3v5 4");
}

TEST_CASE("ZenECS payloads load through a hand-written formatter, which must read all of each") {
  ZenFile file = zen_with_health();
  World world = zen_world(file);
  CHECK(owners<Health>(world) == "1 6");
  CHECK(*world.get<Health>({1, 0}) == Health{80, 100});

  file.pools[0].rows[1].payload += "more";
  REQUIRE_ERROR(game_snapshotter().load(world, must(read_any(file.bytes()))), ErrorCode::formatter, "game.health",
                "read 8 of the record's 12 bytes");

  struct Skipping final : BinaryComponentFormatter<Health> {
    void write(const Health& health, ISnapshotBackend& out) const override { out.write_i32(health.hp); }
    Health read(ISnapshotBackend& in) const override {
      const Health health{in.read_i32(), 9};
      in.seek(in.length().value_or(0));
      return health;
    }
  };
  Snapshotter lenient;
  lenient.components().add<Health>("game.health", std::make_unique<Skipping>());
  REQUIRE_OK(interchange::load(lenient, world, MemoryBackend(as_bytes(file.bytes()))));
  CHECK(*world.get<Health>({6, 0}) == Health{1, 9});
}

TEST_CASE("a merge says that the references in ZenECS payloads were not translated") {
  ZenFile file = zen_with_health();
  file.pools.push_back({"game.unknown", "Game.Unknown, Game", {{3, int32s({1})}}});
  const Snapshot imported = must(read_any(file.bytes()));
  const Snapshot through_json = must(interchange::from_json(must(interchange::to_json(imported))));
  for (const Snapshot& snapshot : {imported, must(read_any(plain_bytes(imported))), through_json}) {
    World world = small_world();
    MergeResult merged = must(game_snapshotter().merge(world, snapshot));
    std::ranges::sort(merged.untranslated);
    CHECK(merged.untranslated == std::vector<std::string>{"game.health", "game.unknown"});
    CHECK(*world.get<Health>(merged.translate({1, 0})) == Health{80, 100});
    CHECK(plain_bytes(snapshot) == plain_bytes(imported));
  }
}

TEST_CASE("a ZenECS pool without a stable id is keyed by its type's full name") {
  const std::string generic = "Game.Box`1[[System.Int32, System.Private.CoreLib, Version=10.0.0.0]]";
  const std::string long_id(300, 'x');
  const World world = zen_world({.pools = {{"", "Game.A+B, Game, Version=0.0.0.0", {{1, ""}}},
                                           {"", generic + ", Game", {{1, "a"}}},
                                           {"", "Game.Emptied, Game", {}},
                                           {"", "Game.Odd\\,Name, Game", {{1, "a"}}},
                                           {long_id, "Game.Long, Game", {{3, std::string(200, 'p')}}}}});
  std::vector<std::string> ids;
  for (const PoolInfo& pool : world.unknown_pools()) ids.push_back(pool.id);
  std::ranges::sort(ids);
  CHECK(ids == std::vector<std::string>{"Game.A+B", generic, "Game.Odd\\,Name", long_id});
}

TEST_CASE("a ZenECS file that is cut anywhere says so") {
  const std::string bytes = zen_with_health().bytes();
  for (std::size_t size = 1; size < bytes.size(); ++size)
    REQUIRE_ERROR(read_any(bytes.substr(0, size)), ErrorCode::truncated, "ZenECS", "cut off");
}

TEST_CASE("a ZenECS file that contradicts itself is refused with the cause") {
  const auto refused = [](const ZenFile& file, std::string_view cause) {
    REQUIRE_ERROR(read_any(file.bytes()), ErrorCode::corrupt, cause);
  };
  refused({.next_id = 0}, "the next id is 0");
  refused({.next_id = -1}, "the next id at offset 8 is negative");
  refused({.next_id = 6}, "the alive bitmap has entity 6, which was never handed out");
  refused({.generations = {0, -1}}, "entity 1 has a negative generation");
  refused({.alive = {1}}, "the alive bitmap has entity 0");
  refused({.free = {4, 4}}, "the free list has entity 4, which is alive or is in it twice");
  refused({.free = {3}}, "the free list has entity 3");
  refused({.free = {-2}}, "the free list has entity -2");
  refused({.pools = {{"a", "A", {{2, ""}}}}}, "component 'a': entity 2 has a record and is not alive");
  refused({.pools = {{"a", "A", {{1, ""}, {1, ""}}}}}, "entity 1 has two records");
  refused({.pools = {{"a", "A", {}}, {"", "a, Game", {}}}}, "two pools have the id 'a'");
  refused({.pools = {{"a#b", "A", {}}}}, "holds a '#'");
  refused({.pools = {{"", "", {}}}}, "no stable id and no type name");

  std::string bytes = zen_with_health().bytes();
  REQUIRE_ERROR(read_any(bytes + '\0'), ErrorCode::corrupt, "more bytes follow the last pool");
  REQUIRE_ERROR(read_any(bytes.replace(12, 4, int32s({-5}))), ErrorCode::corrupt, "generations", "negative: -5");
  REQUIRE_ERROR(read_any(bytes.replace(12, 4, int32s({INT32_MAX}))), ErrorCode::truncated, "is 2147483647, and only");
  REQUIRE_ERROR(read_any(bytes.replace(7, 1, "2")), ErrorCode::foreign, "ZENSNAP2");
}

TEST_CASE("a ZenECS file keeps to the limits") {
  REQUIRE_ERROR(read_any(ZenFile{.next_id = INT32_MAX}.bytes()), ErrorCode::limit, "Limits::entities");
  const std::string bytes = zen_with_health().bytes();
  REQUIRE_ERROR(read_any(bytes, {{.decoded_bytes = 50}}), ErrorCode::limit, "Limits::decoded_bytes");
  REQUIRE_ERROR(read_any(bytes, {{.memory_bytes = 1000}}), ErrorCode::limit, "Limits::memory_bytes");
  REQUIRE_ERROR(read_any(bytes, {{.pools = 0}}), ErrorCode::limit, "Limits::pools");
  REQUIRE_ERROR(read_any(bytes, {{.string_bytes = 4}}), ErrorCode::limit, "Limits::string_bytes");
}

TEST_CASE("a ZenECS file with any byte changed is refused, or gives a valid save") {
  const std::string bytes = zen_with_health().bytes();
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    for (const int bits : {0x01, 0x80}) {
      std::string damaged = bytes;
      damaged[i] = static_cast<char>(damaged[i] ^ bits);
      if (const auto snapshot = read_any(damaged, {{.entities = 1000}}))
        REQUIRE_OK(Snapshotter().verify(MemoryBackend(as_bytes(plain_bytes(*snapshot)))));
    }
  }
}

}  // namespace
}  // namespace ecsnap::test
