#include "cli/command.hpp"

namespace ecsnap::test {
namespace {

struct Diff : Command {
  std::string between(std::string_view a, std::string_view b, const std::string& flags = "") const {
    write_file(folder / "a", a);
    write_file(folder / "b", b);
    const Outcome outcome = run("ecsnap diff a b " + flags);
    CHECK(outcome.err == "");
    CHECK(outcome.code == (outcome.out.empty() ? 0 : 1));
    return outcome.out;
  }

  static std::string holding(const std::string& value, const std::string& type = R"("keyed")") {
    return R"({"schemas": {"c": {"type": )" + type + R"(}}, "entities": [{"id": 1, "components": {"c": )" + value +
           "}}]}";
  }
};

}  // namespace

TEST_CASE_METHOD(Diff, "diff names the entity, component and field, with both values") {
  World world = small_world();
  world.remove<Position>({1, 1});
  world.add(Entity{1, 1}, Position{4, 5, 6});
  world.get<Position>({0, 0})->x = 1.5F;
  world.get<Health>({0, 0})->max = 101;
  world.remove<Label>({0, 0});
  auto& items = world.get<Inventory>({3, 0})->items;
  items.insert(items.begin(), {4, 1, false});
  world.create();
  const std::string before = save_bytes(snap, small_world());
  CHECK(between(before, save_bytes(snap, world)) == R"(~ entity 0 game.health $hex at 4: "64" -> "65"
- entity 0 game.label: {"text": "Ada"}
~ entity 0 game.position x: 1 -> 1.5
+ entity 2: {"generation": 1}
+ entity 3 game.inventory items[0]: {"id": 4, "count": 1, "cursed": false}
~ order game.position at 0: [1, 0] -> [0, 1]
~ slots free at 0: [2] -> []
)");
  CHECK(contains(between(before, save_bytes(snap, world), "--json"),
                 R"({"kind": "component", "change": "changed", "entity": 0, "component": "game.position", )"
                 R"("field": "x", "a": 1, "b": 1.5})"));
  CHECK(output_of("ecsnap diff a a --json") == "{\"differences\": [], \"count\": 0}\n");
  require_failure("head -c 300 a | ecsnap diff a -", 2, "cut off");
}

TEST_CASE_METHOD(Diff, "diff compares values exactly, and says once how they are stored") {
  const std::string reals = R"({"list": "f32"})";
  CHECK(between(holding(R"(["NaN", 0])", reals), holding(R"(["NaN", -0.0])", reals)) ==
        "~ entity 1 c [1]: 0 -> -0.0\n");
  CHECK(between(holding("9007199254740993"), holding("9007199254740992")) ==
        "~ entity 1 c: 9007199254740993 -> 9007199254740992\n");
  // These have the same bytes, under other keys.
  CHECK(between(holding(R"({"p": 1})"), holding(R"({"q": 1})")) == "- entity 1 c p: 1\n+ entity 1 c q: 1\n");
  CHECK(between(holding(R"({"n": {"$i32": 5}})"), holding(R"({"n": 5})")) ==
        "~ storage entity 1 c n: {\"$i32\": 5} -> 5 (equal, but stored differently in 1 row)\n");
  const std::string value = R"({"x": 1e20, "e": 1})";
  CHECK(between(holding(value, R"({"structure": {"x": "f32", "e": "entity"}})"), holding(value)) ==
        "~ schema c type: \"{x: f32, e: entity}\" -> \"keyed\"\n");
}

TEST_CASE_METHOD(Diff, "diff sees all that is not a component") {
  const std::string a = R"({"ecsnap": 1, "metadata": {"k": "x"}, "attachments": {"map": ["0102"]},
    "entities": [{"id": 0}, {"id": 1}], "resources": {"r": {"n": 1, "p": {"$shared": 1}}}, "sharedObjects": [{"": {"v": 5}}]})";
  const std::string b = R"({"ecsnap": 1, "metadata": {"k": "\u001b"}, "attachments": {"map": ["0103"]},
    "entities": [{"id": 1, "generation": 2}, {"id": 0}], "resources": {"r": {"n": 2, "p": {"$shared": 1}}},
    "sharedObjects": [{"": {"v": 6}}], "migrations": [{"id": "m", "order": 1}], "retired": [2]})";
  CHECK(between(a, b) == R"(+ migration 'm': 1
~ entity 1 generation: 0 -> 2
~ resource r n: 1 -> 2
~ shared '1' [""].v: 5 -> 6
~ order entities at 0: [0, 1] -> [1, 0]
~ slots count: 2 -> 3
~ metadata 'k': "x" -> "\u001b"
~ attachment 'map' at 1: "02" -> "03"
)");
  CHECK(between(file, save_bytes(snap, small_world()), "--ignore-metadata") == "");
}

TEST_CASE_METHOD(Command, "diff reads every file that a later release may write") {
  const std::string future = ECSNAP_GOLDEN_FOLDER "/future";
  CHECK(output_of("ls '" + future + "' | grep -c ignorable-role") == "1\n");
  output_of("for one in '" + future + "'/ignorable-*.snap; do ecsnap diff \"$one\" \"$one\" || exit; done");
}

}  // namespace ecsnap::test
