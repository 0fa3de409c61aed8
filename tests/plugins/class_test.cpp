#include "spells.hpp"
#include "support/test.hpp"

namespace ecsnap::test {

TEST_CASE("An object of the game's class that a plugin made is saved, and one of a subclass is not sliced") {
  Snapshotter snap;
  snap.components().add<spells::Wand>("wand").add_derived<spells::Bolt, spells::Spell>("bolt");
  World world;
  world.add(world.create(), spells::Wand{});
  const Entity second = world.create();
  world.add(second, spells::Wand{});
  const Snapshot empty_wands = must(snap.capture(world));
  REQUIRE_OK(snap.load_plugin(std::filesystem::path(ECSNAP_PLUGIN_FOLDER) / "libspells" ECSNAP_PLUGIN_SUFFIX));
  REQUIRE_OK(snap.load(world, empty_wands));

  REQUIRE_ERROR(snap.capture(world), ErrorCode::no_formatter, "'wand'", "spell", "add_derived");
  world.destroy(second);
  REQUIRE_OK(snap.load(world, must(snap.capture(world))));
  CHECK(dynamic_cast<spells::Bolt&>(*world.get<spells::Wand>(Entity{0, 0})->spell).power == 9);
}

}  // namespace ecsnap::test
