#include <set>
#include <unordered_map>
#include <variant>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Squad {
  Entity captain;
  std::shared_ptr<Squad> ally;
};
ECSNAP_FIELDS(Squad, captain, ally);

struct Deep {
  std::map<Entity, std::vector<Entity>> routes;
  std::unordered_map<Entity, int> grudges;
  std::set<Entity> seen;
  std::variant<int, std::optional<Entity>> goal;
  std::shared_ptr<Squad> squad;
  std::uint64_t packed = 0;
  std::uint32_t slot = 0;
};
ECSNAP_FIELDS(Deep, routes, grudges, seen, goal, squad, ECSNAP_ENTITY(packed), ECSNAP_ENTITY(slot));

struct Quest {
  Entity giver;
  std::vector<Entity> targets;
  void serialize(Serializer& s) {
    s("giver", giver);
    s("targets", targets);
  }
};

struct Rope {
  Entity end;
  Follows follows;
  Quest quest;
};
struct RopeFormatter final : BinaryComponentFormatter<Rope> {
  explicit RopeFormatter(const ComponentRegistry& components)
      : follows(components.formatter<Follows>()), quest(components.formatter<Quest>()) {}
  void write(const Rope& rope, ISnapshotBackend& out) const override {
    out.write_string("odd");
    out.write_entity(rope.end);
    follows->write(rope.follows, out);
    quest->write(rope.quest, out);
  }
  Rope read(ISnapshotBackend& in) const override {
    if (in.read_string() != "odd") in.fail("not a rope");
    return {in.read_entity(), follows->read(in), quest->read(in)};
  }
  const IComponentFormatter<Follows>* follows;
  const IComponentFormatter<Quest>* quest;
};

struct Narrow {
  std::uint8_t slot = 0;
};
ECSNAP_FIELDS(Narrow, ECSNAP_ENTITY(slot));

Snapshotter deep_snapshotter() {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Deep, Quest, Narrow>("game.deep", "game.quest", "game.narrow");
  snap.components().add<Rope>("game.rope", std::make_unique<RopeFormatter>(snap.components()));
  return snap;
}

std::uint64_t pack(Entity entity) { return std::uint64_t{entity.generation} << 32 | entity.index; }

struct Prefab {
  Prefab() {
    const auto squad = std::make_shared<Squad>(Squad{b, std::make_shared<Squad>(Squad{a, nullptr})});
    for (const Entity entity : {a, b})
      world.add(entity, Deep{{{a, {b}}, {b, {a, {}}}}, {{a, 1}, {b, 2}}, {a, b}, b, squad, pack(b), b.index});
    world.add(a, Quest{b, {a, b}});
    world.add(b, Rope{a, {b}, {a, {b}}});
    REQUIRE_OK(Scene(world).set_parent(b, a));
  }

  World world;
  Entity a = world.create();
  Entity b = world.create();
};

void check_copy(World& world, Entity a, Entity b) {
  const Deep* deep = world.get<Deep>(a);
  REQUIRE(deep != nullptr);
  CHECK((deep->routes == std::map<Entity, std::vector<Entity>>{{a, {b}}, {b, {a, {}}}}));
  CHECK((deep->grudges == std::unordered_map<Entity, int>{{a, 1}, {b, 2}}));
  CHECK((deep->seen == std::set{a, b}));
  CHECK((std::get<1>(deep->goal) == b));
  CHECK(deep->squad.get() == world.get<Deep>(b)->squad.get());
  CHECK(deep->squad.use_count() == 2);
  CHECK(deep->squad->captain == b);
  CHECK(deep->squad->ally->captain == a);
  CHECK(deep->packed == pack(b));
  CHECK(deep->slot == b.index);
  CHECK(world.get<Quest>(a)->giver == b);
  CHECK(world.get<Quest>(a)->targets == std::vector{a, b});
  const Rope& rope = *world.get<Rope>(b);
  CHECK(rope.end == a);
  CHECK(rope.follows.leader == b);
  CHECK(rope.quest.giver == a);
  CHECK(rope.quest.targets == std::vector{b});
  CHECK(Scene(world).children(a) == std::vector{b});
}

/// Its next ids are 2v1, 1v1 and 3, so a copy's order of keys is reversed.
World used_world() {
  World world;
  for (int i = 0; i < 3; ++i) world.create();
  world.destroy({1, 0});
  world.destroy({2, 0});
  return world;
}

TEST_CASE("a merge translates every reference, however deep") {
  const Snapshotter snap = deep_snapshotter();
  Prefab prefab;
  const Snapshot snapshot = must(snap.capture(prefab.world));
  World world = used_world();
  const MergeResult first = must(snap.merge(world, snapshot));
  const MergeResult second = must(snap.merge(world, MemoryBackend{as_bytes(save_bytes(snap, prefab.world))}));
  CHECK(first.entities == std::vector<Entity>{{2, 1}, {1, 1}});
  CHECK(second.entities == std::vector<Entity>{{3, 0}, {4, 0}});
  CHECK(first.sources == std::vector{prefab.a, prefab.b});
  CHECK(first.dead_references == 0);
  CHECK(world.size() == 5);
  check_copy(world, first.translate(prefab.a), first.translate(prefab.b));
  check_copy(world, second.translate(prefab.a), second.translate(prefab.b));
  for (const Entity other : {Entity{}, Entity{0, 1}, Entity{9, 0}}) CHECK(first.translate(other) == Entity{});

  const MergeResult itself = must(snap.merge(prefab.world, snapshot));
  check_copy(prefab.world, prefab.a, prefab.b);
  check_copy(prefab.world, itself.entities[0], itself.entities[1]);
}

TEST_CASE("a merge translates data whose types it does not know") {
  const Snapshotter snap = deep_snapshotter();
  const Snapshotter tool;
  const Snapshot snapshot = must(snap.capture(Prefab().world));
  World kept = used_world();
  const MergeResult first = must(tool.merge(kept, snapshot));
  const MergeResult second = must(tool.merge(kept, snapshot));
  CHECK(first.unknown_pools == std::vector<std::string>{"game.deep", "game.quest", "game.rope"});
  World world;
  REQUIRE_OK(snap.load(world, must(tool.capture(kept))));
  check_copy(world, first.entities[0], first.entities[1]);
  check_copy(world, second.entities[0], second.entities[1]);
}

struct Banner {
  std::shared_ptr<Squad> squad;
};
ECSNAP_FIELDS(Banner, squad);

TEST_CASE("an object that known and unknown types share is still one after a merge") {
  Snapshotter snap = deep_snapshotter();
  snap.components().add<Banner>("game.banner");
  Snapshotter half;
  half.components().add<Banner>("game.banner");
  bool refuse = false;
  half.hooks().before_commit([&](const HookCall&) {
    if (refuse) throw std::runtime_error("not now");
  });
  Prefab prefab;
  prefab.world.add(prefab.a, Banner{prefab.world.get<Deep>(prefab.a)->squad});
  const Snapshot snapshot = must(snap.capture(prefab.world));

  World world;
  REQUIRE_OK(half.load(world, snapshot));
  const std::uint64_t before = must(half.hash(world));
  CHECK(before == must(snap.hash(snapshot)));
  refuse = true;
  REQUIRE_ERROR(half.merge(world, snapshot), ErrorCode::exception, "not now");
  CHECK(must(half.hash(world)) == before);
  refuse = false;
  const MergeResult merged = must(half.merge(world, snapshot));

  REQUIRE_OK(snap.load(world, must(half.capture(world))));
  for (const std::vector<Entity>& copy : {merged.sources, merged.entities}) {
    CHECK(world.get<Banner>(copy[0])->squad.get() == world.get<Deep>(copy[0])->squad.get());
    world.remove<Banner>(copy[0]);
    check_copy(world, copy[0], copy[1]);
  }
}

TEST_CASE("in a merged subset only a reference to a member resolves") {
  const Snapshotter snap = deep_snapshotter();
  World source;
  const Entity stale = source.create();
  source.destroy(stale);
  const Entity member = source.create();
  const Entity outsider = source.create();
  const Entity holder = source.create();
  source.add(holder, Quest{outsider, {member, outsider, stale, {}}});
  source.set_resource(Label{"clock"});
  const Subset part = Subset{}.entities({member, holder});

  World world = used_world();
  const bool on_save = GENERATE(false, true);
  const MergeResult merged = must(snap.merge(world, must(snap.capture(source, {.subset = on_save ? part : Subset{}})),
                                             {.subset = on_save ? Subset{} : part}));
  const Quest quest = *world.get<Quest>(merged.translate(holder));
  CHECK(quest.targets == std::vector<Entity>{merged.translate(member), {3, 0}, {4, 0}, {}});
  CHECK(quest.giver == quest.targets[1]);
  CHECK(merged.dead_references == 3);
  CHECK(merged.translate(outsider) == Entity{});
  CHECK(merged.skipped_resources == std::vector<std::string>{"game.label"});
  CHECK(world.resource<Label>() == nullptr);

  REQUIRE_OK(load_bytes(snap, world, save_bytes(snap, world)));
  CHECK(world.create() == Entity{5, 0});
  CHECK_FALSE(world.alive(quest.targets[1]));
  CHECK_FALSE(world.alive(quest.targets[2]));
}

TEST_CASE("two dead keys stay two keys") {
  const Snapshotter snap = deep_snapshotter();
  World source;
  const Entity holder = source.create();
  const Entity first = source.create();
  source.destroy(first);
  const Entity second = source.create();
  source.destroy(second);
  Deep& deep = *source.add<Deep>(holder);
  deep.seen = {first, second};
  deep.grudges = {{first, 1}, {second, 2}};
  const Snapshot snapshot = must(snap.capture(source));

  World world;
  REQUIRE_OK(snap.restore(world, snapshot));
  CHECK((world.get<Deep>(holder)->seen == deep.seen));
  CHECK((world.get<Deep>(holder)->grudges == deep.grudges));

  const Deep& copy = *world.get<Deep>(must(snap.merge(world, snapshot)).translate(holder));
  CHECK((copy.seen == std::set<Entity>{{2, 0}, {3, 0}}));
  CHECK((copy.grudges == std::unordered_map<Entity, int>{{{2, 0}, 1}, {{3, 0}, 2}}));
  CHECK(world.create() == Entity{4, 0});
}

TEST_CASE("a merge migrates the copy and not the world") {
  const Snapshotter old = game_snapshotter();
  World source;
  source.add(source.create(), Health{10, 100});
  Snapshotter snap = game_snapshotter();
  snap.migrations().add("double", 1, [](World& staged) -> Result<void> {
    staged.each<Health>([](Entity, Health& health) { health.hp *= 2; });
    return {};
  });
  World world;
  const Entity native = world.create();
  world.add(native, Health{7, 100});
  const MergeResult merged = must(snap.merge(world, must(old.capture(source))));
  CHECK(merged.migrations.size() == 1);
  REQUIRE_OK(load_bytes(snap, world, save_bytes(snap, world)));
  CHECK(world.get<Health>(native)->hp == 7);
  CHECK(world.get<Health>(merged.entities.at(0))->hp == 20);
}

TEST_CASE("a failed merge changes nothing") {
  Snapshotter snap = deep_snapshotter();
  Prefab prefab;
  World world = small_world();
  for (int i = 0; i < 300; ++i) world.create();
  const std::string before = save_bytes(snap, world);

  SECTION("a bad value") {
    prefab.world.add(prefab.b, Health{2, 1});
    REQUIRE_ERROR(snap.merge(world, must(snap.capture(prefab.world))), ErrorCode::formatter, "game.health");
  }
  SECTION("a new id that does not fit its field") {
    prefab.world.add(prefab.b, Narrow{0});
    REQUIRE_ERROR(snap.merge(world, must(snap.capture(prefab.world))), ErrorCode::incompatible, "game.narrow");
  }
  SECTION("a hook") {
    snap.hooks().before_commit([](const HookCall&) -> Result<void> { return failure(ErrorCode::io, "not now"); });
    REQUIRE_ERROR(snap.merge(world, must(snap.capture(prefab.world))), ErrorCode::io, "not now");
  }
  CHECK((save_bytes(snap, world) == before));
}

TEST_CASE("a merge is refused if user code takes the ids that it was going to use") {
  struct Body {};
  Snapshotter snap;
  const bool in_hook = GENERATE(false, true);
  if (in_hook) snap.hooks().before_commit([](const HookCall& call) { call.world<World>()->create(); });
  snap.components()
      .add<Position>("game.body")
      .stands_for<Body>([](const Body&, const Context&) { return Position{}; },
                        [in_hook](Position&, const HookCall& call) {
                          if (!in_hook) call.world<World>()->create();
                          return Body{};
                        });
  World source;
  source.add(source.create(), Body{});
  World world;
  REQUIRE_ERROR(snap.merge(world, must(snap.capture(source))), ErrorCode::invalid_argument, "created or destroyed");
  CHECK(world.size() == 1);
  CHECK(world.count<Body>() == 0);
}

}  // namespace
}  // namespace ecsnap::test
