#include "cli/command.hpp"

namespace ecsnap::test {
namespace {

/// "a" and "b" have ticks 1 to 6, and part at tick 4.
struct Replays : Command {
  Replays() {
    for (const std::string name : {"a", "b"}) {
      Journal journal = must(Journal::open(snap, folder / name, {.keep_all = true, .keyframe_interval = 3}));
      World world = small_world();
      for (Tick tick = 1; tick <= 6; ++tick) {
        world.get<Position>({0, 0})->x = static_cast<float>(tick) + (name == "b" && tick >= 4 ? 0.5F : 0);
        REQUIRE_OK(journal.append(world, tick));
      }
    }
  }
};

TEST_CASE_METHOD(Replays, "The commands take a journal, or one tick of it") {
  CHECK(contains(output_of("ecsnap inspect a"), "6 ticks, from 1 to 6\n2 keyframes"));
  CHECK(contains(output_of("ecsnap inspect a --json"), "\"tornBytes\": 0"));
  CHECK(contains(output_of("ecsnap inspect a --tick 2"), "game.position"));
  CHECK(contains(output_of("ecsnap verify a"), "a: ok (a journal of 6 ticks"));
  CHECK(contains(output_of("ecsnap dump b --tick 5 --entity 0"), "5.5"));
  CHECK(output_of("ecsnap convert a a3.snap --tick 3; ecsnap hash a3.snap") == output_of("ecsnap hash b --tick 3"));
  CHECK(contains(run("ecsnap hash a").err, "newest tick, 6"));
  require_failure("ecsnap dump a --tick 9", 2, "no tick 9");
  require_failure("ecsnap dump a --tick soon", 2, "whole number");
  require_failure("ecsnap dump slot.snap --tick 1", 2, "no journal");
  const std::string before = read_file(folder / "a");
  for (const char* line : {"set a --tick 1 0 game.position x 1", "convert slot.snap a", "report slot.snap -o a"})
    require_failure(std::string("ecsnap ") + line, 2, "journal");
  CHECK(read_file(folder / "a") == before);
}

TEST_CASE_METHOD(Replays, "diff finds where two replays part") {
  const Outcome parted = run("ecsnap diff a b");
  CHECK(parted.code == 1);
  CHECK(contains(parted.out, "part at tick 4\n"));
  CHECK(contains(parted.out, "game.position x: 4 -> 4.5"));
  CHECK(contains(run("ecsnap diff a b --json").out, "\"count\": 1, \"tick\": 4}"));
  CHECK(output_of("ecsnap diff a a; ecsnap diff a b --tick 3").empty());
  CHECK(contains(run("ecsnap diff a a --tick 1 --tick-b 2").out, "1 -> 2"));
  CHECK(contains(run("ecsnap diff slot.snap b --tick 6").out, "-> 6.5"));
}

TEST_CASE_METHOD(Replays, "diff writes a delta, and patch applies it") {
  CHECK(run("ecsnap diff slot.snap b --tick 5 --delta step").code == 1);
  CHECK(output_of("ecsnap patch slot.snap - new.json <step; ecsnap diff new.json b --tick 5").empty());
  require_failure("ecsnap patch new.json step out.snap", 2, "the delta is from state");
  require_failure("ecsnap patch slot.snap slot.snap out.snap", 1, "is an ecsnap snapshot");
  require_failure("ecsnap patch slot.snap absent out.snap", 2, "no such file");
  require_failure("ecsnap dump step", 1, "is an ecsnap delta");
  require_failure("ecsnap diff slot.snap new.json --delta slot.snap", 2, "would replace");
  require_failure("ecsnap diff a b --delta slot.snap", 2, "would replace");
  require_failure("ecsnap salvage a slot.snap", 2, "would replace");
  require_failure("ecsnap salvage a b", 2, "is a journal");
}

TEST_CASE_METHOD(Replays, "verify names damage in a journal, and salvage gets past it") {
  std::string bytes = read_file(folder / "a");
  write_file(folder / "torn", bytes.substr(0, bytes.size() - 5));
  CHECK(contains(output_of("ecsnap verify torn"), "follow the last whole frame"));
  bytes[static_cast<std::size_t>(must(JournalReader::open(folder / "a")).frames()[1].offset) + 60] ^= 1;
  write_file(folder / "a", bytes);
  require_failure("ecsnap verify a", 1, "salvage");
  CHECK(contains(output_of("ecsnap salvage a kept"), "after tick 1, before tick 4"));
  CHECK(contains(output_of("ecsnap verify kept"), "4 ticks"));
}

}  // namespace
}  // namespace ecsnap::test
