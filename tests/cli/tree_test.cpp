#include "cli/command.hpp"

namespace ecsnap::test {

TEST_CASE_METHOD(Command, "tree prints the hierarchy with its names, tags and pairs") {
  snap.components().add<Relation<int>>("game.owes");
  World world;
  const std::array all = {world.create(), world.create(), world.create(), world.create(), world.create()};
  world.add(all[0], SceneName{"Ship\n"});
  world.add(all[0], NamedTag(), "Pirates");
  world.add(all[1], SceneParent{all[0], 2});
  world.add(all[1], Relation<int>{{all[0], 5}, {all[4], 1}});
  world.add(all[2], SceneParent{all[0], 1});
  world.add(all[2], SceneInactive());
  world.add(all[3], SceneParent{all[2]});
  world.add(all[3], Relation<void>{{all[1]}}, "likes");
  world.add(all[3], Terms{{all[1], all[2]}, {all[1], all[2], Term::Role::overrides}});
  world.destroy(all[4]);
  REQUIRE_OK(snap.save(world, folder / "ship.snap"));
  CHECK(output_of("ecsnap tree ship.snap") ==
        "#0 'Ship\\x0a'  [Pirates]\n"
        "  #2  inactive\n"
        "    #3  (likes, #1)  (#1, #2)\n"
        "  #1  (game.owes, #0 'Ship\\x0a')  (game.owes, #4 dead)\n");
  CHECK(output_of("ecsnap tree ship.snap --entity 3") == "#3  child of #2  (likes, #1)  (#1, #2)\n");
  require_failure("ecsnap tree ship.snap --entity 4", 2, "no entity 4");
}

TEST_CASE_METHOD(Command, "tree names what is outside the save, and shows a cycle") {
  write_file(folder / "odd.json", R"({"ecsnap": 1, "schemas": {
    "link": {"type": {"structure": {"up": "entity"}}, "role": "parent", "roleField": "up"}},
    "resourceSchemas": {"ecsnap.outside": {"type": {"structure": {"entities": {"list": {"structure": {"reference": "entity", "program": "string"}}}}}}},
    "resources": {"ecsnap.outside": {"entities": [{"reference": "9v0", "program": "game.Scene"}]}},
    "entities": [{"id": 0, "components": {"link": {"up": 1}}}, {"id": 1, "components": {"link": {"up": 0}}},
                 {"id": 2, "components": {"link": {"up": "9v0"}}}]})");
  CHECK(output_of("ecsnap tree odd.json") == "#2  child of 'game.Scene'\n#0  child of #1\n  #1\n");
}

}  // namespace ecsnap::test
