// Mods that come and go, and the migrations that each value has had.
#include "migrations/mod_sequences.hpp"

namespace ecsnap::test::mods {
namespace {

struct Keys {
  std::set<int> codes;
};
ECSNAP_FIELDS(Keys, codes);

constexpr Entity first{0, 0};

Snapshot gold_of(const Setup& setup) {
  World world;
  world.add(world.create(), Gold{setup.gold()});
  return must(start(setup).capture(world));
}

Snapshot pet_of_first_version() {
  World world;
  world.add(world.create(), Pet<'a'>{{1, "a1 "}});
  return must(start({.a = 1}).capture(world));
}

World loaded(const Snapshotter& snap, const Snapshot& snapshot) {
  World world;
  must(snap.load(world, snapshot));
  return world;
}

std::string pool_keys(const Snapshotter& snap, const World& world) {
  std::string keys;
  const SnapshotInfo info = must(snap.inspect(MemoryBackend{as_bytes(save_bytes(snap, world))}));
  for (const auto& pool : info.worlds.at(0).pools) keys += pool.info.key() + ' ';
  return keys;
}

// Its first migration creates and destroys entities, and its second must reach what the first made.
void register_markets(PluginHost& host) {
  host.migrations().add("open", 1, [](World& world) {
    world.each_entity([&](Entity entity) {
      if (!world.has<Gold>(entity)) world.destroy(entity);
    });
    world.add(world.create(), Gold{{-1, "market "}});
  });
  host.migrations().add("tax", 2,
                        [](World& world) { world.each<Gold>([](Entity, Gold& gold) { gold.log.had += "tax "; }); });
}

}  // namespace

TEST_CASE("Whatever happens to mods, each value has each migration once") { play_sequences<InWorld>(40); }
TEST_CASE("Each value has each migration once, in many more sequences", "[.slow]") { play_sequences<InWorld>(500); }

TEST_CASE("A merge without the mod leaves each side with the migrations that it has had") {
  const Setup in_world{.a = GENERATE(0, 1, 2)};
  const Setup in_prefab{.a = GENERATE(0, 1, 2)};
  const Snapshotter game = start({});
  World world = loaded(game, gold_of(in_world));
  const LoadOptions options{.unknown = GENERATE(UnknownPools::keep, UnknownPools::skip, UnknownPools::fail)};
  const MergeResult merged = must(game.merge(world, gold_of(in_prefab), options));
  CHECK(merged.unknown_pools.empty());
  CHECK(world.unknown_pools().empty());
  CHECK(must(Inspector(game.components(), world).other_components(merged.entities.at(0))).empty());

  const Subset gold = Subset{}.only<Gold>();
  const bool narrowed = GENERATE(false, true);
  const Snapshot saved = must(game.capture(world, {.subset = narrowed ? gold : Subset{}}));
  must(game.load(world, saved, {.unknown = UnknownPools::fail, .subset = narrowed ? gold : Subset{}}));
  world = loaded(start({.a = 2}), must(game.capture(world)));
  CHECK(owners<Gold>(world) == "0 1");
  world.each<Gold>([](Entity, const Gold& one) { CHECK(one.log.had == "a1 a2 "); });
}

TEST_CASE("A mod that is older than a merged prefab is refused") {
  const Snapshotter game = start({});
  World world = loaded(game, gold_of({.a = 1}));
  must(game.merge(world, gold_of({.a = 2})));
  REQUIRE_ERROR(start({.a = 1}).load(world, must(game.capture(world))), ErrorCode::newer, "'mod.a'", "'a2'");
}

TEST_CASE("A migration that some entities lack sees only those, and may create and destroy entities") {
  static const EcsnapPlugin markets = linked<&register_markets>("markets");
  Snapshotter modded = start({});
  must(modded.load_plugin(markets));
  World world;
  const Entity bare = world.create();
  world.add(world.create(), Gold{{1, "old "}});
  const Snapshotter game = start({});
  world = loaded(game, must(modded.capture(world)));
  World prefab;
  prefab.create();
  prefab.add(prefab.create(), Gold{{2, "new "}});
  const MergeResult merged = must(game.merge(world, must(game.capture(prefab))));
  world.add(world.create(), Gold{{3, "made "}});

  CHECK(must(modded.load(world, must(game.capture(world)))).migrations == modded.migrations().list());
  CHECK(world.alive(bare));
  CHECK_FALSE(world.alive(merged.entities.at(0)));
  std::string all;
  world.each<Gold>([&](Entity entity, const Gold& gold) { all += to_string(entity) + ": " + gold.log.had; });
  CHECK(all == "1: old 3: new tax 4: made 2v1: market tax ");
  CHECK(must(modded.load(world, must(modded.capture(world)))).migrations.empty());
}

TEST_CASE("A world that was made while a mod was loaded has had its migrations after the mod has gone") {
  Snapshotter snap = start({});
  World before;
  before.add(before.create(), Gold{});
  install(snap, 'a', 1);
  World during;
  during.add(during.create(), Gold{{0, "a1 "}});
  REQUIRE_OK(snap.unload_plugin("mod.a"));
  World after;
  after.add(after.create(), Gold{});

  for (const World* world : {&before, &during, &after, &during})
    CHECK(loaded(start({.a = 2}), must(snap.capture(*world))).get<Gold>(first)->log.had == "a1 a2 ");
  install(snap, 'a', 2);
  CHECK(loaded(snap, must(snap.capture(during))).get<Gold>(first)->log.had == "a1 a2 ");
}

TEST_CASE("A mod that is switched on after a load or a merge has its migrations at the next load") {
  Snapshotter snap = start({});
  World world;
  if (GENERATE(false, true)) {
    must(snap.load(world, gold_of({})));
  } else {
    must(snap.merge(world, gold_of({})));
  }
  install(snap, 'a', 1);
  must(snap.merge(world, gold_of({})));
  world.add(first, Pet<'a'>{{1, "a1 "}});
  world = loaded(snap, must(snap.capture(world)));
  CHECK(world.count<Gold>() == 2);
  world.each<Gold>([](Entity, const Gold& one) { CHECK(one.log.had == "a1 "); });
  CHECK(world.get<Pet<'a'>>(first)->log.had == "a1 ");
}

TEST_CASE("A row that is ahead by one migration has the next with its entity") {
  Snapshotter snap = start({});
  World old = loaded(snap, gold_of({}));
  install(snap, 'a', 1);
  old.add(first, Pet<'a'>{{1, "a1 "}});
  const Snapshotter game = start({});
  World world = loaded(game, gold_of({.a = 2}));
  const Entity copy = must(game.merge(world, must(snap.capture(old)))).entities.at(0);
  world = loaded(start({.a = 2}), must(game.capture(world)));
  CHECK(world.get<Pet<'a'>>(copy)->log.had == "a1 a2 ");
  CHECK(world.get<Gold>(copy)->log.had == "a1 a2 ");
}

TEST_CASE("Marks do not count in the hash") {
  const Snapshotter game = start({});
  World plain = loaded(game, gold_of({}));
  World marked = loaded(game, gold_of({}));
  World prefab;
  prefab.add(prefab.create(), Gold{});
  must(game.merge(plain, must(game.capture(prefab))));
  must(game.merge(marked, must(start({.a = 1}).capture(prefab))));
  CHECK(pool_keys(game, marked) == "ecsnap.done#5:mod.a,2:a1,1:1, gold ");
  CHECK(must(game.hash(marked)) == must(game.hash(plain)));
}

TEST_CASE("Format 1.0 refuses values with different pasts, until the mod has evened them out") {
  Snapshotter snap = start({});
  World world = loaded(snap, pet_of_first_version());
  std::string cause = "migration 'a1' of plugin 'mod.a'";
  if (GENERATE(false, true)) {
    must(snap.merge(world, gold_of({})));
  } else {
    install(snap, 'a', 3);
    world.add(world.create(), NamedPet<'a'>{});
    cause = "component 'pet.a'";
  }
  const SaveOptions old{.format = Format::v1_0};
  const Snapshot snapshot = must(snap.capture(world));
  MemoryBackend file;
  REQUIRE_ERROR(snap.save(world, file, old), ErrorCode::incompatible, "format 1.0", cause, "use format 1.1");
  CHECK(file.bytes().empty());
  REQUIRE_ERROR(snap.save(snapshot, file, old), ErrorCode::incompatible, "format 1.0", cause);

  const Snapshotter modded = start({.a = 3});
  CHECK_FALSE(save_bytes(modded, loaded(modded, snapshot), old).empty());
}

TEST_CASE("Kept rows and typed ones are saved as one pool") {
  Snapshotter snap = start({});
  World world = loaded(snap, pet_of_first_version());
  install(snap, 'a', 1);
  world.add(world.create(), Pet<'a'>{{2, "a1 "}});
  CHECK(pool_keys(snap, world) == "pet.a ");
  const bool replaced = GENERATE(false, true);
  if (replaced) world.add(first, Pet<'a'>{{3, "a1 "}});
  const World joined = loaded(snap, must(snap.capture(world, {.subset = Subset{}.only<Pet<'a'>>()})));
  CHECK(owners<Pet<'a'>>(joined) == (replaced ? "1 0" : "0 1"));
  CHECK(joined.get<Pet<'a'>>(first)->log.serial == (replaced ? 3 : 1));
  CHECK(must(snap.hash(joined)) == must(snap.hash(world)));
}

TEST_CASE("Kept rows of an older form and past join the typed ones, even after a program that knows neither") {
  Snapshotter snap = start({});
  World world = loaded(snap, pet_of_first_version());
  install(snap, 'a', 3);
  const Entity second = world.create();
  world.add(second, NamedPet<'a'>{"Rex", {2, "a1 a2 a3 "}});
  std::string file = save_bytes(snap, world);

  const Snapshotter game = start({});
  CHECK(must(load_bytes(game, world, file)).unknown_pools == std::vector<std::string>{"pet.a"});
  CHECK(must(game.hash(world)) == must(game.hash(MemoryBackend{as_bytes(file)})));
  file = save_bytes(game, world);

  CHECK(must(load_bytes(snap, world, file)).migrations.size() == 2);
  CHECK(world.get<NamedPet<'a'>>(first)->log.had == "a1 a2 a3 ");
  CHECK(world.get<NamedPet<'a'>>(second)->log.had == "a1 a2 a3 ");
  CHECK(world.get<NamedPet<'a'>>(second)->name == "Rex");
  CHECK(pool_keys(snap, world) == "pet.a ");
}

TEST_CASE("A type that the game registers late is joined too, with its migrations") {
  Snapshotter snap;
  World world = loaded(snap, gold_of({}));
  snap.components().add<Gold>("gold");
  add_migrations<Gold>(snap.migrations(), 'g', 1);
  // A migration that is run by hand cannot see the kept rows either.
  if (GENERATE(false, true)) REQUIRE_OK(snap.migrations().run(world));
  world.add(world.create(), Gold{{0, "g1 "}});
  world = loaded(snap, must(snap.capture(world)));
  CHECK(world.count<Gold>() == 2);
  world.each<Gold>([](Entity, const Gold& one) { CHECK(one.log.had == "g1 "); });
}

TEST_CASE("Pools under an id and under its former ids load as one") {
  const auto under = [](const char* id, int serial) {
    Snapshotter snap;
    snap.components().add<Gold>(id);
    World world;
    world.add(world.create(), Gold{{serial, ""}});
    world.add(first, Gold{{serial, ""}}, "spare");
    world.set_resource(Gold{{serial, ""}});
    return must(snap.capture(world));
  };
  Snapshotter snap;
  World world = loaded(snap, under("coins", 1));
  must(snap.merge(world, under("money", 2)));
  must(snap.merge(world, under("gold", 3)));
  snap.components().add<Gold>("gold").formerly("coins").formerly("money");
  const bool replaced = GENERATE(false, true);
  if (replaced) {
    world.add(first, Gold{{4, ""}});
    world.set_resource(Gold{{4, ""}});
  }
  History history(snap, world);
  REQUIRE_OK(history.capture(0));
  for (int restore = 0; restore < 3; ++restore) {
    REQUIRE_OK(history.restore(0));
    CHECK(world.count<Gold>() == 3);
    CHECK(world.count<Gold>("spare") == 3);
    CHECK(world.get<Gold>(first)->log.serial == (replaced ? 4 : 1));
    CHECK(world.resource<Gold>()->log.serial == (replaced ? 4 : 1));
    CHECK(world.get<Gold>({1, 0})->log.serial == 2);
  }
}

TEST_CASE("Kept data of format 1.0 merges with the same data of a later format") {
  Snapshotter modded;
  modded.components().add<Keys>("keys");
  World world;
  world.add(world.create(), Keys{{1, 2}});
  const std::array files{save_bytes(modded, world, {.format = Format::v1_0}), save_bytes(modded, world)};
  const auto older = GENERATE(std::size_t{0}, std::size_t{1});
  const Snapshotter game;
  must(load_bytes(game, world, files[older]));
  must(game.merge(world, MemoryBackend{as_bytes(files[1 - older])}));
  world.add(world.create(), Keys{{3}});
  CHECK(pool_keys(modded, world) == "keys ");
  CHECK(loaded(modded, must(modded.capture(world))).count<Keys>() == 3);
}

TEST_CASE("A tool does not run a mod's migration on types that it lacks") {
  Snapshotter tool;
  install(tool, 'b', 1);
  World world;
  REQUIRE_ERROR(tool.load(world, gold_of({}), {.allow_newer_migrations = true}), ErrorCode::migration, "'b1'",
                "'mod.b'", "Gold");
  // With nothing kept, there is nothing that it could have missed.
  CHECK(
      must(tool.load(world, must(Snapshotter().capture(world)), {.allow_newer_migrations = true})).migrations.size() ==
      1);
}

}  // namespace ecsnap::test::mods
