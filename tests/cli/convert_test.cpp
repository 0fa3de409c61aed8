// convert, dump and hash, and what all commands share: formats and limits.
#include "cli/command.hpp"

namespace ecsnap::test {

TEST_CASE_METHOD(Command, "convert goes through every format and back, and each has the library's hash") {
  output_of("ecsnap convert slot.snap a.JSON && ecsnap convert a.JSON model/ && gzip -c a.JSON >packed");
  CHECK(read_file(folder / "a.JSON") == output_of("ecsnap dump slot.snap"));
  CHECK((output_of("ecsnap convert model - --codec lz4") == file));
  for (const std::string name : {"slot.snap", "a.JSON", "model", "- <packed"}) {
    const std::string digits = output_of("ecsnap hash " + name);
    CHECK(digits.size() == 17);
    CHECK(std::stoull(digits, nullptr, 16) == must(snap.hash(small_world())));
    CHECK(contains(output_of("ecsnap verify " + name), "ok (3 entities, 7 values, "));
    CHECK(contains(output_of("ecsnap inspect " + name), "3 entities, 1 free slot, 6 pools"));
    CHECK(output_of("ecsnap diff slot.snap " + name) == "");
  }
  output_of("ecsnap migrate a.JSON b.json --plugin" + plugin_word("weather_2"));
  CHECK(contains(read_file(folder / "b.json"), "weather.double"));
  output_of("ecsnap convert slot.snap slot.snap");
  CHECK(must(snap.inspect(folder / "slot.snap")).codec == Codec::zstd);
}

TEST_CASE_METHOD(Command, "A failed convert leaves its output as it was") {
  write_file(folder / "kept.json", "earlier");
  require_failure("head -c 500 slot.snap | ecsnap convert - kept.json", 1, "cut off");
  require_failure("ecsnap convert slot.snap kept.json --level 23", 2, "from 1 to 22");
  require_failure("ecsnap convert slot.snap kept.json --codec zip", 2, "none, lz4 or zstd");
  require_failure("ecsnap convert slot.snap kept.json --max-entities 2", 1, "raise --max-entities");
  require_failure("ecsnap convert slot.snap kept.json --max-memory lots", 2, "--max-memory is 'lots'");
  require_failure("ecsnap convrt slot.snap kept.json", 2, "did you mean 'convert'?");
  CHECK(read_file(folder / "kept.json") == "earlier");
  CHECK(folder.listing() == "err kept.json out slot.snap");
}

TEST_CASE_METHOD(Command, "A limit on the size of files fails a convert, which leaves nothing behind", "[posix]") {
  write_file(folder / "kept.json", "earlier");
  require_failure("ulimit -f 1; ecsnap convert slot.snap kept.json", 2, "kept.json");
  CHECK(read_file(folder / "kept.json") == "earlier");
  CHECK(folder.listing() == "err kept.json out slot.snap");
}

TEST_CASE_METHOD(Command, "A full disk or a closed pipe on standard output is an error") {
  require_failure("ecsnap dump slot.snap >/dev/full", 2, "cannot write to standard output");
  const std::string large(200'000, 'x');
  write_file(folder / "large", save_bytes(snap, World(), {.metadata = {{"notes", large}}}));
  CHECK(contains(run("{ ecsnap dump large; echo exit $? >&2; } | true").err, "exit 2"));
}

TEST_CASE_METHOD(Command, "dump selects a world, an entity and a component") {
  const std::string one = output_of("ecsnap dump slot.snap --entity 1 --component game.position --max-memory 1M");
  CHECK(contains(one, R"("game.position": {"x": 4, "y": 5, "z": 6})"));
  CHECK(!contains(one, "game.follows"));
  CHECK(!contains(one, R"("id": 0)"));
  require_failure("ecsnap dump slot.snap --entity 2", 2, "there is no entity 2");
  require_failure("ecsnap dump slot.snap --component game.postion", 2, "did you mean 'game.position'?");
  require_failure("ecsnap dump slot.snap --entity 3 --component game.position", 2, "entity 3 has no");

  const World earth = small_world();
  const World moon;
  REQUIRE_OK(snap.save({{"earth", earth}, {"moon", moon}}, folder / "two"));
  require_failure("ecsnap dump two --entity 0", 2, "--world one of 'earth', 'moon'");
  require_failure("ecsnap hash two --world mon", 2, "did you mean 'moon'?");
  CHECK(contains(output_of("ecsnap dump two --world earth --entity 0"), "Ada"));
  CHECK(output_of("ecsnap hash two --world earth") == output_of("ecsnap hash slot.snap"));
  output_of("ecsnap set two 0 game.position x 9 --world earth -o other");
  CHECK(run("ecsnap diff two other").out == "~ world 'earth' entity 0 game.position x: 1 -> 9\n");
}

TEST_CASE_METHOD(Command, "A damaged model at the output is not blamed on the input") {
  output_of("ecsnap convert slot.snap model/");
  write_file(folder / "model" / "ecsnap-model.json", "junk");
  require_failure("ecsnap convert slot.snap model/", 2, "cannot tell which files are the model's");
}

}  // namespace ecsnap::test
