// Saves of a game with mods, in a command that has none of the game's types.
#include "plugins/mods.hpp"

#include "command.hpp"

namespace ecsnap::test {
namespace {

struct Taxed : Command {
  Taxed() {
    for (Snapshotter* one : {&snap, &modded}) one->components().add<bank::Purse>("game.purse");
    modded.migrations().add("double-gold", 20, [](World&) {});
    REQUIRE_OK(modded.load_plugin(own_plugin("tax")));
    world.add(world.create(), bank::Purse{20});
  }

  /// What the game finds once it has the mod, which halves each purse.
  std::string coins_in(const char* name) {
    REQUIRE_OK(modded.load(world, folder / name));
    std::string all;
    world.each<bank::Purse>([&](Entity, const bank::Purse& purse) { all += std::to_string(purse.coins) + ' '; });
    return all;
  }

  Snapshotter modded = game_snapshotter();
  World world;
};

}  // namespace

TEST_CASE_METHOD(Taxed, "migrate refuses a migration that needs the game's types, and the game then runs it") {
  REQUIRE_OK(snap.save(world, folder / "in"));
  require_failure("ecsnap migrate in in --plugin" + plugin_word("tax"), 2,
                  "migration 'tax.halve' of plugin 'com.mod.tax' uses bank::Purse");
  CHECK(coins_in("in") == "10 ");
}

TEST_CASE_METHOD(Taxed, "JSON, whole or in part, says which entities have had a migration") {
  const Snapshot taxed = must(modded.capture(world));
  world.add(world.create(), Position{});
  must(snap.merge(world, taxed));
  REQUIRE_OK(snap.save(world, folder / "in"));
  output_of("ecsnap dump in | ecsnap convert - whole.snap");
  CHECK(coins_in("whole.snap") == "10 20 ");
  output_of("ecsnap dump in --component game.purse | ecsnap convert - purses.snap");
  CHECK(coins_in("purses.snap") == "10 20 ");
  CHECK(world.size() == 2);
  output_of("ecsnap dump in --entity 2 | ecsnap convert - one.snap");
  CHECK(coins_in("one.snap") == "20 ");
  require_failure("ecsnap convert in old.json --format 1.0", 2, "only some entities have had migration 'tax.halve'");
}

TEST_CASE_METHOD(Taxed, "dump and set find rows that are set aside") {
  Snapshotter late;
  must(late.load(world, must(snap.capture(world)), {.allow_newer_migrations = true}));
  late.components().add<bank::Purse>("game.purse");
  late.migrations().add("later", 30, [](World&) {});
  modded.migrations().add("later", 30, [](World&) {});
  world.add(world.create(), bank::Purse{40});
  REQUIRE_OK(late.save(world, folder / "in"));
  CHECK(contains(output_of("ecsnap inspect in"), "ecsnap.aside"));
  output_of("ecsnap set in 1 game.purse coins 60");
  output_of("ecsnap dump in --component game.purse | ecsnap convert - purses.snap");
  CHECK(coins_in("purses.snap") == "10 30 ");
}

}  // namespace ecsnap::test
