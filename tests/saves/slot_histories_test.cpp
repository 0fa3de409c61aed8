// Folders of slots that a cloud drive keeps alike.
#include <set>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Levels = std::multiset<int>;

int level_of(const World& world) { return static_cast<int>(world.resource<Position>()->x); }

struct Machine {
  void restart() {
    slots = SaveSlots(snap, folder.path());
    world = World();
  }
  void reach(int level) {
    if (builds_worlds) world = World();
    world.set_resource(Position{static_cast<float>(level), 0, 0});
  }
  void autosave(int first, int last) {
    for (int level = first; level <= last; ++level) {
      reach(level);
      must(slots.autosave(world, options));
    }
  }
  void autosave_as_release_1_0(int number, int level, std::chrono::hours age) {
    save_as_release_1_0("autosave-" + std::to_string(number), number, level, age);
  }
  void save_as_release_1_0(const std::string& name, int number, int level, std::chrono::hours age) {
    reach(level);
    const fs::path path = folder / (name + ".snap");
    must(snap.save(world, path, {.metadata = {{"ecsnap.slot", std::to_string(number)}}}));
    fs::last_write_time(path, fs::file_time_type::clock::now() - age);
  }

  int level_in(const SlotInfo& slot) const {
    World other;
    return snap.load(other, slot.path) ? level_of(other) : -1;
  }
  Levels levels_in(const std::vector<SlotInfo>& some) const {
    Levels levels;
    for (const SlotInfo& slot : some) levels.insert(level_in(slot));
    return levels;
  }
  Levels kept() const { return levels_in(must(slots.list())); }
  /// Gives the levels of the other histories.
  Levels resume() {
    restart();
    return levels_in(must(slots.load_latest(world)).other_histories);
  }
  fs::path path_of(int level) const {
    for (const SlotInfo& slot : must(slots.list()))
      if (level_in(slot) == level) return slot.path;
    FAIL("level " << level << " is gone");
    return {};
  }

  /// Copies the other's files, with their times unless an age is given. One whose name is taken gets another.
  void receive(const Machine& other, std::optional<std::chrono::hours> age = {}) const {
    for (const auto& file : fs::directory_iterator(other.folder.path())) {
      fs::path to = folder.path() / file.path().filename();
      if (fs::exists(to) && read_file(to) != read_file(file)) to.replace_filename(to.stem().string() + " (copy).snap");
      write_file(to, read_file(file));
      fs::last_write_time(to, age ? fs::file_time_type::clock::now() - *age : fs::last_write_time(file));
    }
  }
  /// Deletions too.
  void mirror(const Machine& other) const {
    for (const SlotInfo& slot : must(slots.list())) fs::remove(slot.path);
    receive(other);
  }

  TempFolder folder;
  Snapshotter snap = game_snapshotter();
  SaveSlots slots{snap, folder.path()};
  SaveOptions options{.codec = Codec::none, .threads = 1};
  World world;
  bool builds_worlds = false;  ///< The game saves from a world that it never loaded into.
};

struct TwoMachines {
  Machine desktop;
  Machine laptop;
};

TEST_CASE_METHOD(TwoMachines,
                 "Autosaves with higher numbers arrive, and the newest of one's own is reported and kept") {
  laptop.builds_worlds = GENERATE(false, true);
  desktop.autosave(11, 20);
  laptop.autosave(101, 102);
  laptop.receive(desktop, GENERATE(720h, 0h, -720h));
  CHECK(laptop.resume() == Levels{102});
  CHECK(level_of(laptop.world) == 20);
  laptop.autosave(21, 26);
  if (laptop.builds_worlds) {
    // Nothing shows which history the player chose, so both stay.
    CHECK(laptop.kept() == Levels{20, 24, 25, 26, 102});
    fs::remove(laptop.path_of(20));
  }
  CHECK(laptop.kept() == Levels{24, 25, 26, 102});
  CHECK(laptop.resume() == Levels{102});
  fs::remove(laptop.path_of(102));
  CHECK(laptop.resume().empty());
}

TEST_CASE_METHOD(TwoMachines, "The player chooses the other history, and the first is kept in its turn") {
  desktop.autosave(11, 20);
  laptop.autosave(101, 102);
  laptop.receive(desktop);
  must(laptop.snap.load(laptop.world, must(laptop.slots.load_latest(laptop.world)).other_histories.at(0).path));
  laptop.reach(103);
  must(must(laptop.slots.autosave_in_background(laptop.world)).wait());
  must(laptop.snap.restore(laptop.world, must(laptop.snap.capture(laptop.world))));
  laptop.autosave(104, 106);
  CHECK(laptop.kept() == Levels{20, 104, 105, 106});
  CHECK((laptop.resume() == Levels{20} && level_of(laptop.world) == 106));
}

TEST_CASE_METHOD(TwoMachines, "A world keeps its slot through a restore") {
  desktop.autosave(11, 20);
  laptop.autosave(101, 102);
  laptop.receive(desktop);
  const Snapshotter& snap = laptop.snap;
  World& world = laptop.world;
  must(snap.load(world, must(laptop.slots.load_latest(world)).other_histories.at(0).path));
  SECTION("of a snapshot") { must(snap.restore(world, must(snap.capture(world)))); }
  SECTION("into another world") {
    const Snapshot captured = must(snap.capture(world));
    world = World();
    must(snap.load(world, captured));
  }
  SECTION("of a tick from before a look at the other history") {
    History history(snap, world, {.capacity = 2});
    REQUIRE_OK(history.capture(1));
    must(snap.load(world, laptop.path_of(20)));
    REQUIRE_OK(history.restore(1));
  }
  laptop.autosave(103, 106);
  CHECK(laptop.kept() == Levels{20, 104, 105, 106});
  CHECK(laptop.resume() == Levels{20});
}

TEST_CASE_METHOD(TwoMachines, "A world that has lost its slot leaves both histories") {
  desktop.autosave(11, 20);
  laptop.autosave(101, 102);
  laptop.receive(desktop);
  must(laptop.snap.load(laptop.world, must(laptop.slots.load_latest(laptop.world)).other_histories.at(0).path));
  const TempFolder elsewhere;
  must(laptop.snap.save(laptop.world, elsewhere / "quick.snap"));
  must(laptop.snap.load(laptop.world, elsewhere / "quick.snap"));
  laptop.autosave(103, 106);
  CHECK(laptop.kept() == Levels{20, 102, 104, 105, 106});
}

TEST_CASE_METHOD(TwoMachines, "The other machine's newest save stays when the player goes back to an earlier one") {
  laptop.autosave(1, 2);
  desktop.receive(laptop);
  desktop.resume();
  desktop.autosave(51, 51);
  laptop.receive(desktop);
  CHECK(laptop.resume().empty());
  must(laptop.snap.load(laptop.world, laptop.path_of(2)));
  laptop.autosave(3, 6);
  CHECK(laptop.kept() == Levels{4, 5, 6, 51});
}

TEST_CASE_METHOD(TwoMachines, "A save that arrives during play is kept, even one that goes on from this machine's") {
  laptop.autosave(1, 3);
  desktop.receive(laptop);
  desktop.resume();
  desktop.autosave(51, 52);
  laptop.receive(desktop);
  if (GENERATE(false, true)) laptop.restart();  // With a new game.
  laptop.autosave(4, 8);
  CHECK(laptop.kept() == Levels{6, 7, 8, 52});
}

TEST_CASE_METHOD(TwoMachines, "Taking turns on two machines is one history") {
  laptop.builds_worlds = desktop.builds_worlds = GENERATE(false, true);
  const bool deletions_arrive = GENERATE(false, true);
  desktop.autosave(1, 2);
  Machine* playing = &laptop;
  Machine* idle = &desktop;
  for (int level = 3; level < 15; level += 2, std::swap(playing, idle)) {
    if (deletions_arrive) playing->mirror(*idle);
    playing->receive(*idle);
    CHECK(playing->resume().empty());
    playing->autosave(level, level + 1);
    CHECK(playing->kept() == Levels{level - 1, level, level + 1});
  }
}

TEST_CASE_METHOD(TwoMachines, "Histories that fork from one save and both go on each keep their newest") {
  laptop.builds_worlds = desktop.builds_worlds = GENERATE(false, true);
  desktop.autosave(1, 3);
  laptop.receive(desktop);
  laptop.resume();
  for (int round = 1; round <= 4; ++round) {
    desktop.autosave(100 * round, 100 * round + 3);
    laptop.receive(desktop);
    laptop.autosave(1000 * round, 1000 * round + 2);
    desktop.receive(laptop);
    CHECK(laptop.kept() == Levels{100 * round + 3, 1000 * round, 1000 * round + 1, 1000 * round + 2});
  }
  CHECK(desktop.resume() == Levels{403});
}

TEST_CASE_METHOD(TwoMachines, "The renamed copy of an autosave of the same name is the newest of its history") {
  desktop.autosave(1, 2);
  laptop.autosave(101, 102);
  laptop.receive(desktop, 5h);
  CHECK(laptop.resume() == Levels{2});
  laptop.autosave(103, 106);
  CHECK(laptop.kept() == Levels{1, 2, 104, 105, 106});
}

TEST_CASE_METHOD(TwoMachines, "Where the newest save of another history is damaged, the one before it stays too") {
  desktop.autosave(11, 20);
  laptop.autosave(101, 102);
  laptop.receive(desktop);
  const fs::path cut = laptop.path_of(20);
  fs::resize_file(cut, fs::file_size(cut) - 9);
  laptop.autosave(103, 106);
  CHECK(laptop.kept() == Levels{-1, 19, 104, 105, 106});
}

TEST_CASE_METHOD(TwoMachines, "A machine's own later saves come back after it went on from a backup") {
  Machine backup;
  laptop.autosave(1, 3);
  backup.mirror(laptop);
  laptop.autosave(4, 9);
  desktop.mirror(laptop);
  laptop.mirror(backup);
  laptop.resume();
  laptop.autosave(101, 102);
  laptop.receive(desktop);
  CHECK(laptop.resume() == Levels{102});
  laptop.autosave(10, 13);
  CHECK(laptop.kept() == Levels{11, 12, 13, 102});
}

TEST_CASE_METHOD(TwoMachines, "Release 1.0's autosaves of two machines are told apart by their times or numbers") {
  const auto [first, age] = GENERATE(std::pair(8, 720h), std::pair(8, 0h), std::pair(3, 720h));
  for (int i = 0; i < 3; ++i) laptop.autosave_as_release_1_0(first + i, 18 + i, age);
  for (int i = 1; i <= 2; ++i) laptop.autosave_as_release_1_0(i, 100 + i, 1h);
  CHECK(laptop.resume() == Levels{102});
  laptop.autosave(21, 25);
  CHECK(laptop.kept() == Levels{23, 24, 25, 102});
}

TEST_CASE_METHOD(TwoMachines, "Release 1.0's autosaves of one machine rotate away") {
  for (const int number : {3, 5, 9}) laptop.autosave_as_release_1_0(number, number, 100h - 1h * number);
  laptop.restart();
  SECTION("after the latest is loaded") { CHECK(laptop.resume().empty()); }
  SECTION("after an older one is loaded") { must(laptop.snap.load(laptop.world, laptop.path_of(5))); }
  laptop.autosave(21, 22);
  CHECK(laptop.kept() == Levels{9, 21, 22});
  laptop.autosave(23, 23);
  CHECK(laptop.kept() == Levels{21, 22, 23});
  for (int level = 24; level <= 26; ++level) {
    laptop.slots = SaveSlots(laptop.snap, laptop.folder.path());
    laptop.autosave(level, level);
  }
  CHECK(laptop.kept() == Levels{24, 25, 26});
}

TEST_CASE_METHOD(TwoMachines, "Release 1.0's named saves of one machine are of its one history") {
  for (const int number : {3, 5, 7}) laptop.autosave_as_release_1_0(number, number, 100h - 1h * number);
  for (const int number : {1, 4, 8, 9})
    laptop.save_as_release_1_0("named " + std::to_string(number), number, number,
                               number == 1 ? 0h : 100h - 1h * number);
  CHECK(laptop.resume().empty());
  laptop.autosave(21, 23);
  laptop.restart();
  must(laptop.snap.load(laptop.world, laptop.path_of(GENERATE(1, 4, 9))));
  laptop.autosave(24, 26);
  CHECK(laptop.kept() == Levels{1, 4, 8, 9, 24, 25, 26});
  CHECK(laptop.resume().empty());
}

TEST_CASE_METHOD(TwoMachines, "A new game keeps the newest autosave of release 1.0, which may be another machine's") {
  for (int i = 4; i <= 6; ++i) laptop.autosave_as_release_1_0(i, i, 1h);
  desktop.mirror(laptop);
  desktop.autosave(101, 104);
  CHECK(desktop.kept() == Levels{6, 102, 103, 104});
  CHECK(desktop.resume() == Levels{6});
}

TEST_CASE_METHOD(TwoMachines, "The renamed autosaves of release 1.0 are another history") {
  const bool both_old = GENERATE(false, true);
  for (int i = 1; i <= 2; ++i) {
    if (both_old) {
      desktop.autosave_as_release_1_0(i, i, 2h);
    } else {
      desktop.autosave(i, i);
    }
    laptop.autosave_as_release_1_0(i, 100 + i, -1h);
  }
  desktop.receive(laptop);
  CHECK(desktop.resume() == Levels{2});
  CHECK(level_of(desktop.world) == 102);
  desktop.autosave(103, 106);
  CHECK(desktop.kept() == Levels{2, 101, 102, 104, 105, 106});
}

TEST_CASE_METHOD(TwoMachines, "A later autosave of release 1.0 hides neither of two that have one number") {
  desktop.autosave_as_release_1_0(1, 1, 3h);
  for (int i = 1; i <= 2; ++i) laptop.autosave_as_release_1_0(i, 100 + i, 1h);
  desktop.receive(laptop);
  CHECK(desktop.resume() == Levels{1, 101});
  desktop.autosave(103, 106);
  CHECK(desktop.kept() == Levels{1, 101, 104, 105, 106});
}

TEST_CASE_METHOD(TwoMachines, "A named save of a machine that is still on release 1.0 is another history") {
  desktop.autosave(1, 3);
  laptop.save_as_release_1_0("quick", 4, 101, 0h);
  desktop.receive(laptop);
  CHECK(desktop.resume() == Levels{3});
  desktop.autosave(102, 105);
  CHECK(desktop.kept() == Levels{3, 101, 103, 104, 105});
}

TEST_CASE_METHOD(TwoMachines, "The autosaves of a machine that is still on release 1.0 are another history") {
  laptop.autosave(101, 102);
  for (int i = 8; i <= 10; ++i) desktop.autosave_as_release_1_0(i, i, 720h);
  laptop.receive(desktop);
  laptop.autosave(103, 106);
  CHECK(laptop.kept() == Levels{10, 104, 105, 106});
}

TEST_CASE("Whatever a player does on one machine, there is one history and no more autosaves than were asked for") {
  Machine machine;
  Random random(GENERATE(1U, 2U));
  machine.autosave(0, 0);
  for (int step = 1; step <= 150; ++step) {
    CAPTURE(step);
    const std::vector<SlotInfo> all = must(machine.slots.list());
    REQUIRE(std::ranges::count(all, true, &SlotInfo::autosave) <= 3);
    const SlotInfo& any = all[random.below(all.size())];
    switch (random.below(9)) {
      case 0: machine.restart(); break;
      case 1: REQUIRE(machine.resume().empty()); break;
      case 2: must(machine.snap.load(machine.world, any.path)); break;
      case 3: must(machine.slots.save(machine.world, std::string(1 + random.below(2), 'n'), machine.options)); break;
      case 4: must(SaveSlots(machine.snap, machine.folder.path()).autosave(machine.world, machine.options)); break;
      case 5: fs::last_write_time(any.path, any.written + 1000h - 1h * static_cast<int>(random.below(2000))); break;
      case 6:
        if (all.size() > 1) REQUIRE_OK(machine.slots.remove(any.name));
        break;
      default: machine.autosave(step, step);
    }
  }
}

TEST_CASE("A save's record stays small over many sessions, and still covers an old named save") {
  Machine machine;
  machine.reach(0);
  must(machine.slots.save(machine.world, "first", machine.options));
  for (int level = 0; level < 120; ++level) {
    machine.restart();
    machine.autosave(level, level);
  }
  CHECK(fs::file_size(machine.path_of(119)) <= fs::file_size(machine.folder / "first.snap") + 4000);
  CHECK(must(machine.slots.load_latest(machine.world)).other_histories.empty());
}

}  // namespace
}  // namespace ecsnap::test
