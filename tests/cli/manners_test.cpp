// What people expect of any command.
#include "command.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::test {
namespace {

TEST_CASE_METHOD(Command, "verify takes several files, and goes on after a bad one") {
  write_file(folder / "[a,b]", file);
  write_file(folder / "cut.snap", file.substr(0, 200));
  CHECK(contains(output_of("ecsnap verify slot.snap '[a,b]' --tight"), "bytes)\n[a,b]: ok"));
  const Outcome cut = run("ecsnap verify cut.snap slot.snap");
  CHECK(cut.code == 1);
  CHECK(contains(cut.err, "cut.snap: it is cut off"));
  CHECK(contains(cut.out, "slot.snap: ok"));
  CHECK(run("ecsnap verify absent.snap cut.snap").code == 2);
}

TEST_CASE_METHOD(Command, "The name of a plugin may be in brackets") {
  output_of("cp" + plugin_word("trade") + " '[trade,2]'");
  for (const char* flag : {"--plugin '[trade,2]'", "'--plugin=[trade,2]'"})
    CHECK(contains(output_of(detail::concat("ecsnap migrate slot.snap new.snap ", flag)), "new.snap: written"));
  require_failure("ecsnap migrate slot.snap new.snap --plugin '[trade,2]' '[absent]'", 2, "[absent]");
}

TEST_CASE_METHOD(Command, "set takes a number that starts with a point") {
  CHECK(contains(output_of("ecsnap set slot.snap 1 game.position x -.5"), "-> -0.5\n"));
  CHECK(contains(output_of("ecsnap set slot.snap 1 game.position x .25e1"), "-> 2.5\n"));
  write_file(folder / "level.json", R"({"entities": [{"id": 0, "name": "a"}]})");
  CHECK(contains(output_of("ecsnap set level.json 0 ecsnap.name text -.5"), "-> \"-.5\"\n"));
}

TEST_CASE_METHOD(Command, "A reader that has had enough causes no message", "[posix]") {
  write_file(folder / "large", save_bytes(snap, World(), {.metadata = {{"notes", std::string(300'000, 'x')}}}));
  CHECK(output_of("ecsnap dump large | head -n 1") == "{\n");
}

TEST_CASE_METHOD(Command, "Line separators and direction marks of a save are escaped") {
  const std::string odd = "a\xE2\x80\xA8\xE2\x80\xA9\xE2\x80\x8F";
  write_file(folder / "odd", save_bytes(snap, World(), {.metadata = {{odd, odd}}}));
  CHECK(contains(output_of("ecsnap inspect odd"), R"(a\xe2\x80\xa8\xe2\x80\xa9\xe2\x80\x8f = )"));
  for (const char* line : {"ecsnap inspect odd", "ecsnap dump odd", "ecsnap diff odd slot.snap"})
    CHECK_FALSE(contains(run(line).out, "\xE2"));
}

TEST_CASE_METHOD(Command, "A mistyped id in JSON is pointed out, and is no failure") {
  const Outcome outcome =
      run(R"(ecsnap dump slot.snap | sed 's/"game.label": {"text/"game.lable": {"text/' | ecsnap convert - out.snap)");
  CHECK(outcome.code == 0);
  CHECK(contains(outcome.err, "'game.lable' has no schema, and is taken for a new type; did you mean 'game.label'?"));
}

TEST_CASE_METHOD(Command, "A part of a save keeps the record of migrations and plugins") {
  write_file(folder / "level.json", R"({"ecsnap": 1, "plugins": {"mod": "1.0"},
    "migrations": [{"id": "double-gold", "order": 20}, {"id": "rain", "order": 1, "owner": "mod"}],
    "entities": [{"id": 0, "name": "a"}]})");
  for (const char* part : {"--entity 0", "--component ecsnap.name", "--world ''"}) {
    output_of(detail::concat("ecsnap dump level.json ", part, " | ecsnap convert - part.snap"));
    const Manifest manifest = must(snap.inspect(folder / "part.snap")).manifest;
    CHECK(manifest.worlds[0].migrations.size() == 2);
    CHECK(manifest.plugins == std::vector<PluginInfo>{{"mod", "1.0"}});
    World world;
    CHECK(must(snap.load(world, folder / "part.snap")).migrations.empty());
  }
}

/// In each line, `$d` is a folder whose path is long and not ASCII. It starts with the save "a".
struct FarFolder : Command {
  FarFolder() { succeeds(R"(ecsnap convert slot.snap "$d"a)"); }

  std::string with_folder(const std::string& line) const { return "d='" + far + "'; " + line; }
  std::string succeeds(const std::string& line) const { return output_of(with_folder(line)); }
  void refuses(const std::string& line, std::string_view why) const { require_failure(with_folder(line), 2, why); }

  const std::string part = std::string(100, 'f') + "/";
  const std::string far = "\xD0\x96\xE4\xB8\x96 " + part + part + part + part;
  const std::string hash = output_of("ecsnap hash slot.snap");
};

TEST_CASE_METHOD(FarFolder, "Every command takes a long path") {
  REQUIRE_OK(must(Journal::open(snap, folder / far / "run", {.threads = 1})).append(small_world(), 1));
  succeeds(R"(ecsnap convert "$d"a "$d"a.json && ecsnap report "$d"a.json -o "$d"page)");
  succeeds(R"(ecsnap verify "$d"a "$d"run && ecsnap inspect "$d"run)");
  succeeds(R"(ecsnap salvage "$d"a "$d"b && ecsnap set "$d"b 0 game.position x 9)");
  CHECK(run(with_folder(R"(ecsnap diff "$d"b "$d"a.json --delta "$d"step)")).code == 1);
  CHECK(succeeds(R"(ecsnap patch "$d"b "$d"step "$d"b && ecsnap hash "$d"b)") == hash);
  succeeds("cp" + plugin_word("trade") + R"( "$d"mod.lib && ecsnap migrate "$d"a "$d"c --plugin "$d"mod.lib)");

  refuses(R"(ecsnap report "$d"a -o "$d"a)", "would replace");
  refuses(R"(ecsnap salvage "$d"a "$d")", "never writes over its input");
  refuses(R"(ecsnap convert "$d"a "$d"run)", "is a journal");
  CHECK(succeeds(R"(ecsnap hash "$d"a)") == hash);
}

// Wine cannot give the path of an open folder that lies so deep.
TEST_CASE_METHOD(FarFolder, "A model folder may have a long path", "[posix]") {
  succeeds(R"(ecsnap convert "$d"a "$d"model/ && ecsnap convert "$d"model "$d"model/)");
  refuses(R"(ecsnap report "$d"model -o "$d"model/ecsnap-model.json)", "would replace");
  CHECK(succeeds(R"(ecsnap hash "$d"model)") == hash);
}

}  // namespace
}  // namespace ecsnap::test
