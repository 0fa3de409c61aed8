// Ids that people type: of an entity that takes a dead one's place, of a component, and in data with no schema.
#include <ecsnap/interchange.hpp>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Hunter {
  Entity prey;
};
ECSNAP_FIELDS(Hunter, prey);

Snapshotter hunting_snapshotter() {
  Snapshotter snap;
  snap.components().add<Hunter>("game.hunter.v1");
  return snap;
}

TEST_CASE("an entity that is added with a dead one's id does not revive references to it") {
  const auto load = [](std::string_view members, std::string_view dead) {
    World world;
    REQUIRE_OK(interchange::from_json(hunting_snapshotter(), world,
                                      R"({"ecsnap": 1,
      "schemas": {"game.hunter.v1": {"type": {"structure": {"prey": "entity"}}}},
      "entities": [{"id": 0, "components": {"game.hunter.v1": {"prey": "1v0"}}},
                   {"id": 2, "parentId": 1, "components": {"game.hunter.v1": {"prey": 1}}},
                   {"id": 1)" + std::string(members) +
                                          "}], " + std::string(dead) + "}"));
    const Entity added = world.get<Hunter>({2, 0})->prey;
    CHECK(world.alive(added));
    CHECK(Scene(world).parent({2, 0}) == added);
    CHECK(world.alive(world.get<Hunter>({0, 0})->prey) == (added.generation == 0));
    CHECK(world.create().index == 3);
    return added;
  };
  CHECK(load("", R"("free": ["1v3"])") == Entity{1, 3});
  CHECK(load("", R"("retired": ["1v3"])") == Entity{1, 4});
  CHECK(load(R"(, "generation": 9)", R"("free": ["1v3"])") == Entity{1, 9});
  CHECK(load(R"(, "generation": 0)", R"("free": ["1v3"])") == Entity{1, 0});
}

std::string with_ids(std::initializer_list<std::string_view> ids, std::string_view schemas = "{}") {
  std::string text = R"({"schemas": )" + std::string(schemas) + R"(, "entities": [)";
  int number = 0;
  for (const std::string_view id : ids) {
    text += "\n{\"id\": " + std::to_string(number++) + R"(, "components": {")" + std::string(id) +
            R"(": {"prey": null}}},)";
  }
  return text + "]}";
}

std::string warnings_of(const std::string& json) {
  std::string all;
  REQUIRE_OK(interchange::from_json(json, {.warn = [&](std::string_view warning) { all += warning; }}));
  return all;
}

TEST_CASE("an id with no schema that is nearly another of the file is pointed out") {
  const char* schemas = R"({"game.hunter.v1": {"type": "keyed"}})";
  for (const char* id : {"game.huntre.v1", "game.Hunter.v1", "game.hunter", "game.hunter.v2", "hunter"}) {
    CHECK(warnings_of(with_ids({id}, schemas)) ==
          "line 2: '" + std::string(id) +
              "' has no schema, and is taken for a new type; did you mean 'game.hunter.v1'?");
  }
  CHECK(contains(warnings_of(with_ids({"Helth", "Health", "Health"})), "line 2: 'Helth'"));
  CHECK(contains(warnings_of(with_ids({"Health", "Helth"})), "line 3: 'Helth'"));
  CHECK(warnings_of(with_ids({"game.hunter.v1", "game.farmer.v1"}, schemas)).empty());
  CHECK(warnings_of(with_ids({"Position", "Rotation", "Slot1", "Slot2", "ScaleX", "ScaleY", "hp", "mp"})).empty());
}

TEST_CASE("a load points out an unknown id that is nearly a registered one, or another of the file") {
  Snapshotter snap = hunting_snapshotter();
  World world;
  const auto warnings = [&](const std::string& json) {
    return must(interchange::from_json(snap, world, json)).warnings;
  };
  const std::string slip = with_ids({"game.hunter.v1", "game.hunter.v1", "game.huntre.v1"});
  CHECK(warnings(slip) ==
        std::vector<std::string>{"'game.huntre.v1' is not registered; did you mean 'game.hunter.v1'?"});
  REQUIRE_ERROR(interchange::from_json(snap, world, slip, {.unknown = UnknownPools::fail}),
                ErrorCode::unknown_component, "'game.huntre.v1'", "did you mean 'game.hunter.v1'?");
  CHECK(contains(warnings(with_ids({"mod.pet", "mod.pet", "mod.pte"})).at(0), "did you mean 'mod.pet'?"));
  CHECK(warnings(with_ids({"game.hunter.v1", "mod.pet"})).empty());

  snap.components().add<Position>("game.huntre.v1");
  CHECK(warnings(slip).empty());
}

TEST_CASE("a merge lists the unknown pools of JSON with no schemas that may hold ids") {
  const Snapshot prefab = must(interchange::from_json(R"({"entities": [
    {"id": 0, "components": {"game.hunter.v1": {"prey": 1}, "mod.pet": {"owners": [{"id": 1}]}}},
    {"id": 1, "components": {"mod.grudge": {"0": true}, "mod.look": {"hat": "red", "height": 1.5, "tilt": -3}}}]})"));
  const Snapshotter snap = hunting_snapshotter();
  World world;
  world.create();
  MergeResult merged = must(snap.merge(world, prefab));
  std::ranges::sort(merged.untranslated);
  CHECK(merged.untranslated == std::vector<std::string>{"mod.grudge", "mod.pet"});
  CHECK(world.get<Hunter>(merged.entities.at(0))->prey == merged.entities.at(1));
}

}  // namespace
}  // namespace ecsnap::test
