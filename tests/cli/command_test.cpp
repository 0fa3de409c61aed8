#include "cli/command.hpp"

namespace ecsnap::test {
namespace {

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

}  // namespace

TEST_CASE_METHOD(Command, "inspect shows what a save holds") {
  const std::string out = output_of("ecsnap inspect slot.snap");
  CHECK(contains(out, "slot.snap: ecsnap format 1.1, codec lz4, " + std::to_string(file.size()) + " bytes\n"));
  CHECK(contains(out, "metadata level = 'Caves'\n"));
  CHECK(contains(out, "3 entities, 1 free slot, 6 pools\n"));
  CHECK(contains(out, "migration 20 double-gold\n"));
  CHECK(contains(out, " 32  game.position  {x: f32, y: f32, z: f32}\n"));
  CHECK(contains(out, " 14  game.health  hand-written\n"));
}

TEST_CASE_METHOD(Command, "inspect --json gives the same to programs") {
  const SnapshotInfo info = must(snap.inspect(folder / "slot.snap"));
  const std::string out = without_spaces(output_of("ecsnap inspect slot.snap --json"));
  CHECK(contains(out, R"({"format":"1.1","codec":"lz4","bytes":)" + std::to_string(file.size()) + R"(,"contentId":")" +
                          hex(std::as_bytes(std::span(info.content_id))) + R"(","metadata":{"level":"Caves"},)"));
  CHECK(contains(out, R"("worlds":[{"name":"","entities":3,"slots":4,"free":1,"entityTable":{"blocks":3,)"));
  CHECK(contains(out, R"("migrations":[{"id":"double-gold","order":20,"owner":""}])"));
  CHECK(contains(out, R"({"id":"game.position","instance":"","resource":false,"owner":"","kind":"described",)"
                      R"("version":0,"schema":"{x:f32,y:f32,z:f32}","count":2,"holes":0,"blocks":1,"storedBytes":)" +
                          std::to_string(info.worlds[0].pools[4].size.stored_bytes) +
                          R"(,"decodedBytes":32,"ownerBytes":)" +
                          std::to_string(info.worlds[0].pools[4].size.owner_bytes) + "}"));
}

TEST_CASE_METHOD(Command, "verify counts what it checked, from a path, a redirection or a pipe") {
  const std::string counts = ": ok (3 entities, 7 values, " + std::to_string(file.size()) + " bytes)\n";
  CHECK(output_of("ecsnap verify slot.snap") == "slot.snap" + counts);
  CHECK(output_of("ecsnap verify - <slot.snap") == "standard input" + counts);
  CHECK(output_of("cat slot.snap | ecsnap verify -") == "standard input" + counts);
  CHECK(output_of("cat slot.snap | ecsnap inspect --json -") == output_of("ecsnap inspect slot.snap --json"));
}

TEST_CASE_METHOD(Command, "A bad file is exit 1, with the reason on standard error") {
  std::string flipped = file;
  flipped[file.size() / 2] ^= 1;
  const std::pair<std::string, const char*> cases[] = {{"", "it is empty"},
                                                       {"hello", "it is not an ecsnap snapshot"},
                                                       {file.substr(0, 500), "it is cut off at offset 500"},
                                                       {file + "x", "more bytes follow"},
                                                       {flipped, ""}};
  for (const auto& [bytes, reason] : cases) {
    write_file(folder / "bad", bytes);
    require_failure("ecsnap verify bad", 1, std::string("ecsnap: bad: ") + reason);
    require_failure("ecsnap inspect --json - <bad", 1, std::string("ecsnap: standard input: ") + reason);
  }
}

TEST_CASE_METHOD(Command, "--tight starts from the limits for downloads") {
  write_file(folder / "far.json", R"({"entities": [{"id": 1000000}]})");
  require_failure("ecsnap verify far.json --tight", 1, "the limit on entities is 1000000");
  require_failure("ecsnap verify far.json --tight --max-entities 5", 1, "the limit on entities is 5 ");
  CHECK(contains(output_of("ecsnap verify slot.snap --tight"), "ok"));
}

TEST_CASE_METHOD(Command, "Any other trouble is exit 2") {
  require_failure("ecsnap verify missing", 2, "ecsnap: missing: no such file");
  require_failure("ecsnap inspect .", 1, "folder");
  require_failure("ecsnap", 2, "--help");
  require_failure("ecsnap frobnicate slot.snap", 2, "frobnicate");
  require_failure("ecsnap verify", 2, "FILE");
  require_failure("ecsnap hash slot.snap extra", 2, "extra");
  require_failure("ecsnap verify slot.snap --json", 2, "--json");
  require_failure("ecsnap inspect slot.snap >&-", 2, "cannot write to standard output");
}

TEST_CASE_METHOD(Command, "Help and the version are not errors") {
  CHECK(contains(output_of("ecsnap --help"), "verify"));
  CHECK(contains(output_of("ecsnap inspect --help"), "--json"));
  CHECK(contains(output_of("ecsnap --version"), "ecsnap 1."));
}

TEST_CASE_METHOD(Command, "Text from a save cannot control the terminal or break the JSON") {
  write_file(folder / "odd", save_bytes(snap, World(), {.metadata = {{"\x1B[2J", "\"\xFF\n"}}}));
  CHECK(contains(output_of("ecsnap inspect odd"), R"(metadata \x1b[2J = '"\xff\x0a')"));
  CHECK(contains(output_of("ecsnap inspect odd --json"), R"("\u001b[2J": {)"));
}

TEST_CASE_METHOD(Command, "migrate runs the migrations of plugins, and carries the rest over") {
  const std::string weather = " --plugin" + plugin_word("weather_2");
  const std::string trade = plugin_word("trade");
  const World earth = small_world();
  const World moon;
  const SaveOptions options{
      .codec = Codec::lz4, .metadata = {{"level", "Caves"}}, .attachments = {{"map", as_bytes("xyz")}}};
  REQUIRE_OK(snap.save({{"earth", earth}, {"moon", moon}}, folder / "in", options));

  const std::string printed = output_of("ecsnap migrate in new" + weather + trade);
  CHECK(contains(printed, "ran weather.double of com.mod.weather"));
  CHECK(contains(printed, "new: written after 6 migrations"));

  // The game itself, with the same plugins, writes the same file.
  REQUIRE_OK(snap.load_plugin(own_plugin("weather_2")));
  REQUIRE_OK(snap.load_plugin(own_plugin("trade")));
  Model model;
  REQUIRE_OK(snap.load(model, folder / "in"));
  REQUIRE_OK(snap.save(model, folder / "expected", options));
  const std::string written = read_file(folder / "new");
  if (tests_other_platform()) {
    // The plugin has a `long`, whose width may differ there.
    CHECK(must(snap.load(model, folder / "new")).migrations.empty());
    REQUIRE_OK(snap.save(model, folder / "widened", options));
  }
  CHECK((read_file(folder / (tests_other_platform() ? "widened" : "new")) == read_file(folder / "expected")));
  CHECK((output_of("cat in | ecsnap migrate - -" + weather + trade) == written));
  CHECK(output_of("ecsnap migrate new new" + weather) == "new: written after 0 migrations\n");
  CHECK((read_file(folder / "new") == written));
}

TEST_CASE_METHOD(Command, "migrate leaves its output alone when it fails") {
  const auto with = [](const std::string& name) { return " --plugin" + plugin_word(name); };
  output_of("ecsnap migrate slot.snap newer" + with("weather_2"));
  write_file(folder / "new", "earlier");
  require_failure("ecsnap migrate slot.snap new", 2, "--plugin");
  write_file(folder / "second.so", "a mod");
  require_failure("ecsnap migrate slot.snap" + with("trade") + " second.so", 2, "OUT would be the library");
  CHECK(read_file(folder / "second.so") == "a mod");
  require_failure("ecsnap migrate slot.snap new" + with("impostor_version"), 2, "version 99");
  require_failure("ecsnap migrate absent new" + with("trade"), 2, "absent");
  require_failure("ecsnap migrate - new" + with("trade"), 1, "standard input");
  require_failure("head -c 300 slot.snap | ecsnap migrate - -" + with("trade"), 1, "cut off");
  require_failure("cat slot.snap slot.snap | ecsnap migrate - new" + with("trade"), 1, "more bytes follow");
  require_failure("ecsnap migrate newer new" + with("weather_1"), 1, "weather.double");
  require_failure("export TRADE_FAULT=migration; ecsnap migrate slot.snap new" + with("trade"), 2, "no customers");
  require_failure("ecsnap migrate slot.snap new/inside" + with("trade"), 2, "new/inside");
  CHECK(read_file(folder / "new") == "earlier");
}

}  // namespace ecsnap::test
