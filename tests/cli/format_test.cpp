// Format 1.0 and format 1.1 in the command.
#include "command.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "golden/hinted.hpp"

namespace ecsnap::test {
namespace {

/// The folder also has one state as "new.snap", and in format 1.0 as "old.snap".
struct TwoFormats : Command {
  TwoFormats() {
    const Snapshotter travel = golden::travel_snapshotter();
    write_file(folder / "new.snap", save_bytes(travel, golden::travellers(2, true)));
    write_file(folder / "old.snap", save_bytes(travel, golden::travellers(2, true), {.format = Format::v1_0}));
  }

  std::string format_after(const std::string& line, const std::string& out) const {
    const std::string shown = output_of(line + " >/dev/null && ecsnap inspect " + out);
    return shown.substr(shown.find("ecsnap format ") + 14, 3);
  }

  World loaded(const std::string& name) const {
    World world;
    REQUIRE_OK(golden::travel_snapshotter().load(world, folder / name));
    return world;
  }
};

TEST_CASE_METHOD(TwoFormats, "What rewrites a save keeps its format, unless it is told another") {
  const std::string out = GENERATE("out.snap", "out.json", "model/");
  const std::string plugin = " --plugin" + plugin_word("trade");
  for (const std::string& rest : {" " + out, " 0 golden.traveller visited.0 5 -o " + out, " " + out + plugin}) {
    const std::string command = rest.ends_with(plugin) ? "migrate" : rest.starts_with(" 0") ? "set" : "convert";
    CHECK(format_after("ecsnap " + command + " old.snap" + rest, out) == "1.0");
    CHECK(format_after("ecsnap " + command + " new.snap" + rest, out) == "1.1");
    CHECK(format_after("ecsnap " + command + " new.snap" + rest + " --format 1.0", out) == "1.0");
  }
  CHECK(format_after("ecsnap salvage old.snap " + out, out) == "1.0");
  CHECK(format_after("ecsnap salvage new.snap " + out, out) == "1.1");
  CHECK(format_after("ecsnap convert old.snap " + out + " --format 1.1", out) == "1.1");
  output_of("ecsnap salvage new.snap " + out + " --format 1.0 && ecsnap convert " + out + " - | cmp - old.snap");
  output_of("ecsnap convert new.snap " + out + " --format 1.0 && ecsnap convert " + out + " - | cmp - old.snap");
}

TEST_CASE_METHOD(TwoFormats, "A dump has its save's format, and schemaless JSON gets the default") {
  CHECK(output_of("ecsnap dump new.snap --format 1.0") == output_of("ecsnap dump old.snap"));
  CHECK(format_after("ecsnap dump old.snap >old.json && ecsnap set old.json 0 golden.diary guide 0", "old.json") ==
        "1.0");
  for (const char* version : {"", R"("ecsnap": 1, )"}) {
    write_file(folder / "level.json",
               detail::concat("{", version, R"("entities": [{"id": 0, "components": {"a": 1}}]})"));
    CHECK(format_after("ecsnap convert level.json level.snap", "level.snap") == "1.1");
  }
  require_failure("ecsnap convert new.snap out.snap --format 2", 2, "--format is '2'; it must be 1.0 or 1.1");
}

TEST_CASE_METHOD(TwoFormats, "diff finds no difference between formats, and shows text as text") {
  CHECK(output_of("ecsnap diff old.snap new.snap").empty());
  output_of(
      "ecsnap set new.snap 0 golden.traveller name Eve && ecsnap set new.snap 0 golden.diary author.gait.State.steps "
      "3");
  CHECK(run("ecsnap diff old.snap new.snap").out ==
        "~ entity 0 golden.diary author.gait.State.steps: 0 -> 3\n"
        "~ entity 0 golden.traveller name: [90, 111, 195, 171] -> \"Eve\"\n");
  output_of("ecsnap set new.snap 0 golden.diary author.rune R -o rune.snap");
  CHECK(run("ecsnap diff new.snap rune.snap").out ==
        "~ entity 0 golden.diary author.rune: \"\xF0\x90\x8C\xB0\" -> \"R\"\n");
}

TEST_CASE_METHOD(TwoFormats, "set takes text for any string, and refuses a repeated key") {
  const bool keyed = GENERATE(false, true);
  const std::string set =
      keyed ? "ecsnap set new.snap 1 golden.diary author." : "ecsnap set new.snap 1 golden.traveller ";
  CHECK(contains(output_of(set + "title 'Dame \xF0\x9F\x98\x80'"), "title: [55357] -> \"Dame \xF0\x9F\x98\x80\"\n"));
  CHECK(contains(output_of(set + "name 42"), "name: \"Zo\xC3\xAB\" -> \"42\"\n"));
  CHECK(contains(output_of(set + "visited '[3, 4]'"), "visited: [1, 1000] -> [3, 4]\n"));
  CHECK(contains(output_of(set + R"(gait '{"State#2": {"strokes": 8}}')"), R"(-> {"State#2": {"strokes": 8}})"));
  require_failure(set + "purse.1.0 gold", 2, "the key \"gold\" is repeated");
  require_failure(set + "visited '[5, 6, 5]'", 2, "the key 5 is repeated");

  golden::Traveller expected = golden::traveller(1);
  expected.title = u"Dame \U0001F600";
  expected.name = u8"42";
  expected.visited = {3, 4};
  expected.gait = golden::swim::State{8};
  World world = loaded("new.snap");
  CHECK(((keyed ? world.get<golden::Diary>({1, 0})->author : *world.get<golden::Traveller>({1, 0})) == expected));

  // Every hint is still there.
  World fresh = golden::travellers(2, true);
  (keyed ? fresh.get<golden::Diary>({1, 0})->author : *fresh.get<golden::Traveller>({1, 0})) = expected;
  CHECK((read_file(folder / "new.snap") == save_bytes(golden::travel_snapshotter(), fresh)));
}

TEST_CASE_METHOD(TwoFormats, "A report shows text as text") {
  CHECK(contains(output_of("ecsnap report new.snap -o -"), " sir"));
}

}  // namespace
}  // namespace ecsnap::test
