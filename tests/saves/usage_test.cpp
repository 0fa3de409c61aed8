// The calls that a game makes, typed as its programmer types them: outside the library's namespace.
#include "support/test.hpp"

namespace {

struct Position {
  float x, y, z;
};
ECSNAP_FIELDS(Position, x, y, z);
struct Target {
  ecsnap::Entity entity;
};
ECSNAP_FIELDS(Target, entity);
struct Sleeping {};
struct GpuMesh {
  int buffer;
};
struct PositionV0 {
  float x, y;
};
ECSNAP_FIELDS(PositionV0, x, y);

struct Health {
  int hp, max;
};
struct HealthFormatter final : ecsnap::BinaryComponentFormatter<Health> {
  void write(const Health& h, ecsnap::ISnapshotBackend& out) const override {
    out.write_i32(h.hp);
    out.write_i32(h.max);
  }
  Health read(ecsnap::ISnapshotBackend& in) const override {
    Health h{in.read_i32(), in.read_i32()};
    if (h.hp > h.max) in.fail("hp is above max");
    return h;
  }
};

struct Game {
  Game() {
    snap.components().add<Position>("com.game.position.v1");
    snap.components().add<Health>("com.game.health.v1", std::make_unique<HealthFormatter>());
    snap.components().transient<GpuMesh>();
    snap.components().add<Target>("com.game.target.v1").add<Sleeping>("com.game.sleeping.v1");
    world.add(e, Position{1, 2, 3});
    world.add(e, Health{80, 100});
    world.add(e, Target{e});
    world.add(e, Sleeping{});
    world.add(e, GpuMesh{5});
  }

  void wreck() {
    world.destroy(e);
    world.add(world.create(), Position{9, 9, 9});
  }

  void require_as_saved() {
    REQUIRE(world.size() == 1);
    REQUIRE(world.alive(e));
    Position* p = world.get<Position>(e);
    REQUIRE(p != nullptr);
    CHECK((p->x == 1 && p->y == 2 && p->z == 3));
    CHECK(world.get<Health>(e)->hp == 80);
    CHECK(world.get<Health>(e)->max == 100);
    CHECK(world.get<Target>(e)->entity == e);
    CHECK(world.has<Sleeping>(e));
    CHECK(world.count<Position>() == 1);
    CHECK(world.count<GpuMesh>() == 0);
  }

  ecsnap::Snapshotter snap;
  ecsnap::World world;
  ecsnap::Entity e = world.create();
};

class InsideFolder {
 public:
  InsideFolder() { std::filesystem::current_path(folder_.path()); }
  ~InsideFolder() { std::filesystem::current_path(before_); }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  ecsnap::test::TempFolder folder_;
};

}  // namespace

TEST_CASE_METHOD(Game, "A game saves to a relative path and loads from it") {
  const InsideFolder inside;
  if (auto saved = snap.save(world, "saves/slot1.snap"); !saved) FAIL(saved.error().message());
  wreck();
  if (auto loaded = snap.load(world, "saves/slot1.snap"); !loaded) FAIL(loaded.error().message());
  require_as_saved();

  REQUIRE_OK(snap.save(world, std::string("bare.snap")));
  CHECK(snap.inspect("bare.snap")->codec == ecsnap::Codec::zstd);
  auto snapshot = snap.read(std::string_view("bare.snap"));
  REQUIRE_OK(snapshot);
  wreck();
  REQUIRE_OK(snap.load(world, *snapshot));
  require_as_saved();
}

TEST_CASE_METHOD(Game, "A game puts any backend in place of a path") {
  ecsnap::MemoryBackend out;
  auto saved = snap.save(world, out, {.codec = ecsnap::Codec::zstd, .level = 3});
  REQUIRE_OK(saved);
  CHECK(saved->bytes == out.bytes().size());
  CHECK(saved->complete());

  wreck();
  ecsnap::MemoryBackend in{out.bytes()};
  auto loaded = snap.load(world, in);
  REQUIRE_OK(loaded);
  require_as_saved();

  ecsnap::MemoryBackend owner{std::vector(out.bytes().begin(), out.bytes().end())};
  out.clear();
  CHECK(out.bytes().empty());
  wreck();
  REQUIRE_OK(snap.load(world, owner));
  require_as_saved();

  std::stringstream stream;
  REQUIRE_OK(snap.save(world, ecsnap::StreamBackend{stream}));
  wreck();
  REQUIRE_OK(snap.load(world, ecsnap::StreamBackend{stream}));
  require_as_saved();

  const ecsnap::test::TempFolder folder;
  REQUIRE_OK(snap.save(world, *ecsnap::MmapBackend::create(folder / "slot")));
  wreck();
  REQUIRE_OK(snap.load(world, *ecsnap::MmapBackend::open(folder / "slot")));
  require_as_saved();
}

TEST_CASE_METHOD(Game, "A game captures its world and rewinds it") {
  auto snapshot = snap.capture(world);
  REQUIRE_OK(snapshot);
  world.each<Position>([](ecsnap::Entity, Position& p) { p.x = 50; });
  world.remove<Health>(e);
  wreck();
  auto restored = snap.restore(world, *snapshot);
  REQUIRE_OK(restored);
  require_as_saved();
}

TEST_CASE_METHOD(Game, "A game upgrades what its earlier release saved") {
  ecsnap::Snapshotter earlier;
  earlier.components().add<PositionV0>("com.game.position.v0");
  ecsnap::World old_world;
  old_world.add(old_world.create(), PositionV0{7, 8});
  const std::string file = ecsnap::test::save_bytes(earlier, old_world);

  snap.components().add<PositionV0>("com.game.position.v0");
  snap.migrations().upgrade<PositionV0, Position>(10, [](const PositionV0& old) { return Position{old.x, old.y, 0}; });
  snap.migrations().add("com.game.double-gold", 20, [](ecsnap::World&) -> ecsnap::Result<void> { return {}; });
  const auto loaded = ecsnap::test::load_bytes(snap, world, file);
  REQUIRE_OK(loaded);
  REQUIRE(loaded->migrations.size() == 2);
  CHECK(loaded->migrations[0].id == "com.game.position.v0->com.game.position.v1");
  CHECK(loaded->migrations[1].id == "com.game.double-gold");
  CHECK(world.get<Position>(e)->y == 8);
  CHECK(world.count<PositionV0>() == 0);
}
