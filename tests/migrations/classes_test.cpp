// Objects of a mod's class inside the game's own components, while the mod is absent.
#include "migrations/mods.hpp"

namespace ecsnap::test::mods {
namespace {

struct Flag {
  std::string colour;
};
ECSNAP_FIELDS(Flag, colour);

struct Camp {
  std::shared_ptr<Ai> chief;
  std::shared_ptr<Camp> ally;
};
ECSNAP_FIELDS(Camp, chief, ally);

/// Keyed, with its pointers at some depth.
struct Troop {
  std::shared_ptr<Flag> flag;
  std::vector<std::shared_ptr<Camp>> camps;
  Entity rival;
  void serialize(Serializer& s) {
    s("flag", flag);
    s("camps", camps);
    s("rival", rival);
  }
};

struct ByMood {
  bool operator()(const std::shared_ptr<Ai>& a, const std::shared_ptr<Ai>& b) const { return a->mood < b->mood; }
};

struct Council {
  std::set<std::shared_ptr<Ai>, ByMood> members;
};
ECSNAP_FIELDS(Council, members);

struct PlainFlag {};

struct PlainTroop {
  std::shared_ptr<PlainFlag> flag;
  std::vector<std::shared_ptr<Camp>> camps;
  Entity rival;
};
ECSNAP_FIELDS(PlainTroop, flag, camps, rival);

struct LaterBrain {
  int age = 40;
  Log log;
  std::unique_ptr<Ai> ai;
};
ECSNAP_FIELDS(LaterBrain, age, log, ai);

Brain trader_brain(int serial) {
  auto trader = std::make_unique<Trader>();
  trader->goods = serial;
  return {{serial, "a1 "}, std::move(trader)};
}

int goods_of(const Ai* ai) {
  const auto* trader = dynamic_cast<const Trader*>(ai);
  return trader == nullptr ? -1 : trader->goods;
}

/// Entities 1 and 3 of five have a trader, and so does the resource.
struct Classes {
  Classes() {
    for (Snapshotter* snap : {&modded, &game}) snap->components().add<Troop>("troop");
    for (int i = 0; i < 5; ++i) world.add(world.create(), i % 2 == 1 ? trader_brain(i) : Brain{{i, "a1 "}, nullptr});
    world.set_resource(trader_brain(9));
    file = save_bytes(modded, world);
  }

  void bring_back() { CHECK(must(load_bytes(modded, world, save_bytes(game, world))).unknown_classes.empty()); }

  Snapshotter modded = start({.a = 1});
  Snapshotter game = start({});
  World world;
  std::string file;
  const Entity plain{0, 0};
  const Entity trading{1, 0};
  const std::vector<std::string> trader_id{"a.trader"};
};

}  // namespace

TEST_CASE_METHOD(Classes, "An unknown class fails the load, and the error names the option") {
  REQUIRE_ERROR(load_bytes(game, world, file), ErrorCode::unknown_component, "'brain'", "entity 1", "'ai'",
                "'a.trader'", "LoadOptions::unknown_classes");
  REQUIRE_ERROR(modded.unload_plugin("mod.a", world), ErrorCode::unknown_component, "LoadOptions::unknown_classes");
  CHECK(save_bytes(modded, world) == file);
  CHECK(must(modded.unload_plugin("mod.a", world, keep_classes)).unknown_classes == trader_id);
}

TEST_CASE_METHOD(Classes, "Skipping an unknown class leaves null pointers") {
  const LoadResult loaded = must(load_bytes(game, world, file, {.unknown_classes = UnknownPools::skip}));
  CHECK(loaded.unknown_classes == trader_id);
  CHECK(owners<Brain>(world) == "0 1 2 3 4");
  CHECK(world.get<Brain>(trading)->ai == nullptr);
  CHECK(world.get<Brain>(trading)->log.serial == 1);
  CHECK(world.resource<Brain>()->ai == nullptr);
}

TEST_CASE_METHOD(Classes, "Keeping an unknown class holds its rows out of play, and saves them as they were") {
  const LoadOptions options{.unknown = GENERATE(UnknownPools::keep, UnknownPools::skip, UnknownPools::fail),
                            .subset = GENERATE(false, true) ? Subset{}.only<Brain>() : Subset{},
                            .unknown_classes = UnknownPools::keep};
  const LoadResult loaded = must(load_bytes(game, world, file, options));
  CHECK(loaded.unknown_classes == trader_id);
  CHECK(loaded.unknown_pools.empty());
  CHECK(owners<Brain>(world) == "0 2 4");
  CHECK(world.resource<Brain>() == nullptr);
  CHECK(save_bytes(game, world, {.subset = options.subset}) == file);

  History history(game, world);
  REQUIRE_OK(history.capture(0));
  for (int i = 0; i < 3; ++i) {
    world.destroy(trading);
    REQUIRE_OK(history.restore(0));
    CHECK(save_bytes(game, world) == file);
  }
  REQUIRE_OK(game.restore(world, must(game.capture(world)), keep_classes));
  CHECK(save_bytes(game, world) == file);
}

TEST_CASE_METHOD(Classes, "No comparator is given the null pointer of a skipped class") {
  for (Snapshotter* snap : {&modded, &game}) snap->components().add<Council>("council").add_derived<Ai, Ai>("ai");
  const auto trader = std::make_shared<Trader>();
  trader->mood = 1;
  world.add(plain, Council{{std::make_shared<Ai>(), trader}});
  file = save_bytes(modded, world);
  must(load_bytes(game, world, file, {.unknown_classes = UnknownPools::skip}));
  CHECK(world.get<Council>(plain)->members.size() == 1);
  must(load_bytes(game, world, file, keep_classes));
  bring_back();
  CHECK(world.get<Council>(plain)->members.size() == 2);
}

TEST_CASE_METHOD(Classes, "A held row dies with its entity, and gives way to a new value") {
  must(load_bytes(game, world, file, keep_classes));
  world.destroy(trading);
  const Entity heir = world.create();
  world.add({3, 0}, Brain{{7, ""}, nullptr});
  world.set_resource(Brain{{8, ""}, nullptr});
  bring_back();
  CHECK_FALSE(world.has<Brain>(heir));
  CHECK(world.get<Brain>({3, 0})->log.serial == 7);
  CHECK(world.resource<Brain>()->log.serial == 8);
}

TEST_CASE_METHOD(Classes, "A bound resource does not replace a held one") {
  Brain own;
  world.bind_resource(own);
  must(load_bytes(game, world, file, keep_classes));
  bring_back();
  CHECK(goods_of(own.ai.get()) == 9);
}

TEST_CASE_METHOD(Classes, "Held rows are translated by a merge, and share objects with typed ones") {
  const auto flag = std::make_shared<Flag>(Flag{"red"});
  const auto far = std::make_shared<Camp>(Camp{std::make_shared<Trader>(), nullptr});
  const auto near = std::make_shared<Camp>(Camp{nullptr, far});
  world.add(plain, Troop{flag, {}, trading});
  world.add(trading, Troop{flag, {near}, plain});
  world.add({2, 0}, Troop{flag, {far}, plain});
  const Snapshot snapshot = must(modded.capture(world));
  must(game.load(world, snapshot, keep_classes));
  CHECK(owners<Troop>(world) == "0");
  CHECK(must(game.hash(world)) == must(game.hash(snapshot)));
  const MergeResult merged = must(game.merge(world, snapshot, keep_classes));
  CHECK(merged.unknown_classes == trader_id);
  world.get<Troop>(merged.entities.at(0))->flag->colour = "blue";

  bring_back();
  for (const std::vector<Entity>& copy : {merged.sources, merged.entities}) {
    const Troop& held = *world.get<Troop>(copy[1]);
    CHECK(held.rival == copy[0]);
    CHECK(held.flag == world.get<Troop>(copy[0])->flag);
    CHECK(held.flag->colour == (copy == merged.sources ? "red" : "blue"));
    CHECK(held.camps.at(0)->ally == world.get<Troop>(copy[2])->camps.at(0));
    CHECK(goods_of(held.camps.at(0)->ally->chief.get()) == 0);
    CHECK(goods_of(world.get<Brain>(copy[3])->ai.get()) == 3);
  }
}

TEST_CASE_METHOD(Classes, "A field is listed as skipped although a held row was the first to read its object") {
  const auto flag = std::make_shared<Flag>(Flag{"red"});
  world.add(trading, Troop{flag, {std::make_shared<Camp>(Camp{std::make_shared<Trader>(), nullptr})}, plain});
  world.add(plain, Troop{flag, {}, trading});
  Snapshotter older = start({});
  older.components().add<PlainTroop>("troop");
  const LoadResult loaded = must(older.load(world, must(modded.capture(world)), keep_classes));
  REQUIRE(loaded.skipped_fields.size() == 1);
  CHECK(contains(loaded.skipped_fields[0].path, "colour"));
}

TEST_CASE_METHOD(Classes, "A held row has the game's migrations when it returns, and takes its new fields") {
  const auto release = [](int version) {
    Snapshotter snap;
    snap.components().add<LaterBrain>("mind").formerly("brain");
    add_migrations<LaterBrain>(snap.migrations(), 'g', version);
    return snap;
  };
  for (const int version : {1, 2, 2}) {
    const Snapshotter snap = release(version);
    must(load_bytes(snap, world, file, keep_classes));
    world.get<LaterBrain>(plain)->age += 1;
    file = save_bytes(snap, world);
  }
  Snapshotter snap = release(3);
  install(snap, 'a', 1);
  must(load_bytes(snap, world, file));
  CHECK(world.count<LaterBrain>() == 5);
  world.each<LaterBrain>([](Entity, const LaterBrain& brain) { CHECK(brain.log.had == "a1 g1 g2 g3 "); });
  CHECK(world.get<LaterBrain>(plain)->age == 43);
  CHECK(world.get<LaterBrain>(trading)->age == 40);
  CHECK(goods_of(world.get<LaterBrain>(trading)->ai.get()) == 1);
  CHECK(goods_of(world.resource<LaterBrain>()->ai.get()) == 9);
}

TEST_CASE_METHOD(Classes, "A held row is upgraded when it returns") {
  for (Snapshotter* snap : {&modded, &game}) {
    snap->components().add<LaterBrain>("mind");
    snap->migrations().upgrade<Brain, LaterBrain>(1, [](Brain old) {
      return LaterBrain{50, old.log, std::move(old.ai)};
    });
    snap->migrations().add(
        "birthday", 2, [](World& staged) { staged.each<LaterBrain>([](Entity, LaterBrain& brain) { ++brain.age; }); });
  }
  must(load_bytes(game, world, file, keep_classes));
  bring_back();
  CHECK(world.count<Brain>() == 0);
  CHECK(world.count<LaterBrain>() == 5);
  world.each<LaterBrain>([](Entity, const LaterBrain& brain) { CHECK(brain.age == 51); });
  CHECK(goods_of(world.resource<LaterBrain>()->ai.get()) == 9);
}

}  // namespace ecsnap::test::mods
