// The options for saves of another build, when the save is JSON.
#include <ecsnap/interchange.hpp>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Spell {
  virtual ~Spell() = default;
  int cost = 0;
};
ECSNAP_FIELDS(Spell, cost);

struct Curse : Spell {
  int turns = 3;
};
ECSNAP_FIELDS(Curse, ECSNAP_BASE(Spell), turns);

struct Wand {
  std::shared_ptr<Spell> spell;
};
ECSNAP_FIELDS(Wand, spell);

}  // namespace

TEST_CASE("JSON with an object of an unknown class loads, and gives the object back") {
  Snapshotter modded;
  modded.components().add<Wand>("wand").add_derived<Curse, Spell>("mod.curse");
  Snapshotter game;
  game.components().add<Wand>("wand");
  World world;
  world.add(world.create(), Wand{std::make_shared<Curse>()});
  world.add(world.create(), Wand{});
  const std::string json = must(interchange::to_json(modded, world));

  REQUIRE_ERROR(interchange::from_json(game, world, json), ErrorCode::unknown_component, "unknown_classes");
  must(interchange::from_json(game, world, json, {.unknown_classes = UnknownPools::skip}));
  CHECK(world.get<Wand>({0, 0})->spell == nullptr);
  const LoadResult kept = must(interchange::from_json(game, world, json, {.unknown_classes = UnknownPools::keep}));
  CHECK(kept.unknown_classes == std::vector<std::string>{"mod.curse"});
  CHECK(owners<Wand>(world) == "1");
  CHECK(must(interchange::to_json(game, world)) == json);
}

TEST_CASE("JSON with a field that the type lacks can be refused") {
  Snapshotter game;
  game.components().add<Wand>("wand");
  const std::string json = R"({"entities": [{"id": 0, "components": {"wand": {"charges": 2}}}]})";
  World world;
  REQUIRE_ERROR(interchange::from_json(game, world, json, {.allow_skipped_fields = false}), ErrorCode::incompatible,
                "'wand'", "'charges'");
  CHECK(must(interchange::from_json(game, world, json)).skipped_fields.size() == 1);
}

}  // namespace ecsnap::test
