#include "command.hpp"

namespace ecsnap::test {

TEST_CASE_METHOD(Command, "verify says that parity can repair a file, and salvage repairs it") {
  file.replace(GENERATE_REF(std::size_t{0}, file.find("Ada")), 4,
               GENERATE(std::string("{   "), std::string("\x1F\x8B\x08\x00", 4)));
  write_file(folder / "bad.snap", file);
  require_failure("ecsnap verify bad.snap", 1, "can be repaired");
  require_failure("ecsnap dump bad.snap", 1, "can be repaired");
  CHECK(contains(output_of("ecsnap salvage bad.snap good.snap"), "repaired the damage"));
  CHECK(output_of("ecsnap hash good.snap") == output_of("ecsnap hash slot.snap"));
}

TEST_CASE_METHOD(Command, "salvage writes what is left, and prints what is not") {
  file = save_bytes(snap, small_world(), {.codec = Codec::lz4, .parity = false});
  file[file.find("Ada")] ^= 1;
  write_file(folder / "bad.snap", file);
  require_failure("ecsnap verify bad.snap", 1, "ecsnap salvage");
  const std::string losses = "'game.label': lost 1 of 1 rows (row 0)\nkept 6 of 7 components\n";
  CHECK(output_of("ecsnap salvage bad.snap good.snap") == losses);
  World world;
  REQUIRE_OK(snap.load(world, folder / "good.snap"));
  CHECK((world.count<Label>() == 0 && same_pool<Position>(world, small_world())));

  const Outcome piped = run("cat bad.snap | ecsnap salvage - -");
  CHECK((piped.code == 0 && piped.out == read_file(folder / "good.snap")));
  CHECK(piped.err == losses);

  const std::string json = output_of("ecsnap salvage bad.snap good.json --json");
  CHECK(contains(json, R"("componentsKept": 6, "componentsLost": 1)"));
  CHECK(contains(json, R"("key": "game.label", "resource": false, "kept": 0, "lost": [{"first": 0, "count": 1}])"));
  CHECK(output_of("ecsnap hash good.json") == output_of("ecsnap hash good.snap"));
}

TEST_CASE_METHOD(Command, "verify advises salvage only where that works, gzipped or not") {
  for (const std::string cut :
       {"head -c 20 slot.snap", "head -c 100 slot.snap", "head -c -9 slot.snap", "head -c 20 slot.snap | gzip",
        "head -c -9 slot.snap | gzip", "gzip <slot.snap | head -c 40", "gzip <slot.snap | head -c -20"}) {
    CAPTURE(cut);
    const Outcome verified = run(cut + " >cut; ecsnap verify cut");
    const bool advised = verified.err.find("salvage") != std::string::npos;
    CHECK(verified.code == 1);
    CHECK(advised == (cut.find("-c -") != std::string::npos));
    CHECK(run("ecsnap salvage cut good.snap").code == (advised ? 0 : 1));
    if (advised) CHECK(contains(output_of("ecsnap verify good.snap"), ": ok ("));
  }
  CHECK(contains(output_of("gzip <slot.snap | tee slot.gz | ecsnap salvage - good.snap"), "nothing was lost"));
  CHECK(output_of("ecsnap hash good.snap") == output_of("ecsnap hash slot.snap"));
  REQUIRE_ERROR(snap.salvage(folder / "slot.gz", folder / "good.snap"), ErrorCode::foreign, "unpack it first");
}

TEST_CASE_METHOD(Command, "salvage says where appended snapshots start") {
  const std::string offset = std::to_string(file.size());
  const std::string text = output_of("cat slot.snap slot.snap >two.snap; ecsnap salvage two.snap first.snap");
  CHECK((contains(text, "another snapshot at offset " + offset) && !contains(text, "nothing was lost")));
  const std::string json = output_of("ecsnap salvage two.snap first.snap --json");
  CHECK((contains(json, R"("complete": false)") && contains(json, R"("trailingSnapshots": [)" + offset + "]")));
  CHECK(contains(output_of("tail -c +$((" + offset + " + 1)) two.snap | ecsnap salvage - second.snap"),
                 "nothing was lost"));
}

TEST_CASE_METHOD(Command, "salvage tells a hopeless file from other trouble, and spares its input") {
  require_failure("head -c 100 slot.snap | ecsnap salvage - new.snap", 1, "standard input: nothing can be recovered");
  require_failure("ecsnap salvage missing.snap new.snap", 2, "missing.snap");
  CHECK(!std::filesystem::exists(folder / "new.snap"));
  for (const char* words : {"slot.snap slot.snap", "slot.snap new/../slot.snap", "slot.snap ./"})
    require_failure(std::string("ecsnap salvage ") + words, 2, "never writes over its input");
  CHECK((read_file(folder / "slot.snap") == file));
}

TEST_CASE_METHOD(Command, "salvage spares an input that a standard stream leads to", "[posix]") {
  for (const char* words : {"- slot.snap <slot.snap", "slot.snap - >>slot.snap"})
    require_failure(std::string("ecsnap salvage ") + words, 2, "never writes over its input");
  CHECK((read_file(folder / "slot.snap") == file));
}

}  // namespace ecsnap::test
