#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct OldPosition {
  int x, y;
};
ECSNAP_FIELDS(OldPosition, x, y);

struct OldestPosition {
  int x;
};
ECSNAP_FIELDS(OldestPosition, x);

Position upgraded(const OldPosition& old) { return {static_cast<float>(old.x), static_cast<float>(old.y), 0}; }

struct DoubleHealth final : IPostLoadMigration {
  std::string_view id() const override { return "double"; }
  int order() const override { return 5; }
  Result<void> run(World& world) const override {
    world.each<Health>([](Entity, Health& health) { health = {health.hp * 2, health.max * 2}; });
    return {};
  }
};

std::string ids_of(const std::vector<MigrationInfo>& migrations) {
  std::string all;
  for (const MigrationInfo& one : migrations) all += (all.empty() ? "" : " ") + one.id;
  return all;
}

struct Releases {
  Releases() { snap.components().add<OldPosition>("old").add<OldestPosition>("oldest"); }

  /// Saved by a release that had no migrations.
  static std::string old_file(const World& old_world) {
    Snapshotter old = game_snapshotter();
    old.components().add<OldPosition>("old").add<OldestPosition>("oldest");
    return save_bytes(old, old_world);
  }

  Snapshotter snap = game_snapshotter();
  World world = small_world();
  const Entity hero{0, 0};
  const Entity dog{1, 1};
  const Entity chest{3, 0};
};

}  // namespace

TEST_CASE_METHOD(Releases, "Migrations run by order and then by id, before the world is touched") {
  std::string ran;
  World live;
  for (const auto& [id, order] : {std::pair{"c", 20}, {"b", 20}, {"d", -1}, {"a", 100}}) {
    snap.migrations().add(id, order, [&, name = id](World& staged) {
      ran += name;
      CHECK(staged.size() == 3);
      CHECK(live.size() == 0);
    });
  }
  CHECK(ids_of(snap.migrations().list()) == "d b c a");
  CHECK(snap.migrations().contains("b"));
  CHECK_FALSE(snap.migrations().contains("e"));

  const LoadResult loaded = must(load_bytes(snap, live, old_file(world)));
  CHECK(ran == "dbca");
  CHECK(loaded.migrations == snap.migrations().list());
  const Manifest manifest = must(snap.read_manifest(MemoryBackend{as_bytes(save_bytes(snap, live))}));
  CHECK(manifest.worlds[0].migrations == loaded.migrations);
}

TEST_CASE_METHOD(Releases, "Data has each migration once") {
  snap.migrations().add(std::make_unique<DoubleHealth>());
  SECTION("a new world needs none") {
    CHECK(must(load_bytes(snap, world, save_bytes(snap, world))).migrations.empty());
    CHECK(world.get<Health>(hero)->hp == 80);
  }
  SECTION("an old one has it at its first load") {
    CHECK(ids_of(must(load_bytes(snap, world, old_file(world))).migrations) == "double");
    CHECK(must(load_bytes(snap, world, save_bytes(snap, world))).migrations.empty());
    CHECK(must(snap.restore(world, must(snap.capture(world)))).migrations.empty());

    // A release that lacks the migration is too old for the file, and keeps the record if it loads it anyway.
    const Snapshotter without = game_snapshotter();
    REQUIRE_ERROR(load_bytes(without, world, save_bytes(snap, world)), ErrorCode::newer, "'double', number 5");
    REQUIRE_OK(load_bytes(without, world, save_bytes(snap, world), {.allow_newer_migrations = true}));
    const std::string file = save_bytes(without, world);
    snap.migrations().add("earlier", 1, [](World&) {});
    CHECK(ids_of(must(load_bytes(snap, world, file)).migrations) == "earlier");
    CHECK(world.get<Health>(hero)->hp == 160);
  }
  SECTION("a snapshot that was read stays as old as its file") {
    const Snapshot snapshot = must(snap.read(MemoryBackend{as_bytes(old_file(world))}));
    MemoryBackend converted;
    REQUIRE_OK(snap.save(snapshot, converted));
    converted.rewind();
    for (const LoadSource& source : {LoadSource(snapshot), LoadSource(snapshot), LoadSource(converted)}) {
      REQUIRE_OK(snap.load(world, source));
      CHECK(world.get<Health>(hero)->hp == 160);
    }
  }
}

TEST_CASE_METHOD(Releases, "Upgrades chain, keep the order of rows, and reach named pools and resources") {
  snap.migrations().upgrade<OldPosition, Position>(2, upgraded);
  snap.migrations().upgrade<OldestPosition, OldPosition>(1, [](OldestPosition old) { return OldPosition{old.x, -1}; });
  World old;
  for (int i = 0; i < 4; ++i) old.create();
  for (const std::uint32_t index : {2U, 0U, 3U}) old.add(Entity{index, 0}, OldestPosition{static_cast<int>(index)});
  old.add(Entity{1, 0}, OldPosition{5, 6}, "previous");
  old.set_resource(OldPosition{7, 8});

  CHECK(ids_of(must(load_bytes(snap, world, old_file(old))).migrations) == "oldest->old old->game.position");
  CHECK(owners<Position>(world) == "2 0 3");
  CHECK(*world.get<Position>({3, 0}) == Position{3, -1, 0});
  CHECK(*world.get<Position>({1, 0}, "previous") == Position{5, 6, 0});
  CHECK(*world.resource<Position>() == Position{7, 8, 0});
  CHECK(world.resource<OldPosition>() == nullptr);
  CHECK(must(snap.inspect(MemoryBackend{as_bytes(save_bytes(snap, world))})).worlds[0].pools.size() == 3);
}

TEST_CASE_METHOD(Releases, "A migration that fails or throws leaves the world as it was") {
  World old = small_world();
  old.add(chest, OldPosition{1, 1});
  world = random_world(4, 100);
  bool later_ran = false;
  snap.migrations().add(std::make_unique<DoubleHealth>()).add("later", 99, [&](World&) { later_ran = true; });
  const auto require_failure = [&](std::string_view id, std::string_view reason) {
    REQUIRE_ERROR(load_bytes(snap, world, old_file(old)), ErrorCode::migration, id, reason);
    CHECK(same_world(world, random_world(4, 100)));
    CHECK_FALSE(later_ran);
  };
  SECTION("an error") {
    snap.migrations().add("bad", 10, [](World& staged) -> Result<void> {
      staged.clear();
      return failure(ErrorCode::corrupt, "no gold");
    });
    require_failure("migration 'bad'", "no gold");
  }
  SECTION("a throw") {
    snap.migrations().add("bad", 10, [](World&) { throw std::logic_error("no gold"); });
    require_failure("migration 'bad'", "no gold");
  }
  SECTION("an upgrade that refuses a value") {
    snap.migrations().upgrade<OldPosition, Position>(
        10, [](const OldPosition&) -> Result<Position> { return failure(ErrorCode::corrupt, "off the map"); });
    require_failure("'old->game.position'", "entity 3: off the map");
  }
  SECTION("an upgrade that would overwrite a value") {
    old.add(dog, OldPosition{2, 2});
    snap.migrations().upgrade<OldPosition, Position>(10, upgraded);
    require_failure("'old->game.position'", "entity 1v1 has a ecsnap::test::Position already");
  }
}

TEST_CASE_METHOD(Releases, "Migrations run by hand on a live world") {
  snap.migrations().add(std::make_unique<DoubleHealth>()).upgrade<OldPosition, Position>(1, upgraded);
  world.add(chest, OldPosition{8, 9});
  REQUIRE_OK(snap.migrations().run(world));
  REQUIRE_OK(snap.migrations().run(world));
  CHECK(world.get<Health>(hero)->hp == 320);
  CHECK(owners<Position>(world) == "1v1 0 3");
  CHECK(*world.get<Position>(chest) == Position{8, 9, 0});
  CHECK(must(load_bytes(snap, world, save_bytes(snap, world))).migrations.empty());

  snap.migrations().add("bad", 0, [](World&) { throw std::logic_error("by hand"); });
  REQUIRE_ERROR(snap.migrations().run(world), ErrorCode::migration, "'bad'", "by hand");
  CHECK(world.get<Health>(hero)->hp == 320);
  snap.migrations().clear();
  REQUIRE_OK(snap.migrations().run(world));
  CHECK(snap.migrations().list().empty());
}

TEST_CASE_METHOD(Releases, "A migration that cannot be recorded is a conflict") {
  const auto require_conflict = [&](std::string_view text) {
    REQUIRE(snap.components().validate().size() == 1);
    REQUIRE_ERROR(snap.save(world, MemoryBackend()), ErrorCode::conflict, text);
    REQUIRE_ERROR(load_bytes(snap, world, old_file(world)), ErrorCode::conflict, text);
    REQUIRE_ERROR(snap.migrations().run(world), ErrorCode::conflict, text);
  };
  SECTION("two with one id") {
    snap.migrations().add(std::make_unique<DoubleHealth>()).add("double", 6, [](World&) {});
    require_conflict("two migrations have the id 'double'");
  }
  SECTION("an empty id") {
    snap.migrations().add("", 1, [](World&) {});
    require_conflict("empty id");
  }
  SECTION("a null one") {
    snap.migrations().add(nullptr);
    require_conflict("null migration");
  }
  SECTION("an upgrade with a side that is not registered, until it is") {
    snap.migrations().upgrade<Item, Sleeping>(1, [](const Item&) { return Sleeping{}; });
    require_conflict("needs ecsnap::test::Item to be registered");
    snap.components().add<Item>("item");
    CHECK(snap.components().validate().empty());
    CHECK(snap.migrations().contains("item->game.sleeping"));
  }
}

}  // namespace ecsnap::test
