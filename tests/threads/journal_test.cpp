#include "ecsnap/backends/detail/file.hpp"
#include "jobs.hpp"
#include "saves/rich_game.hpp"

namespace ecsnap::test::rich {
namespace {

struct Journals {
  Journal open(const JournalOptions& options = {.keep_all = true, .keyframe_interval = 4}) const {
    return must(Journal::open(snap, path, options));
  }
  void append(Journal& journal, Tick first, Tick end) {
    for (Tick tick = first; tick < end; ++tick) {
      play(world, random, 6);
      states[tick] = bytes_of(snap, world);
      REQUIRE_OK(journal.append(world, tick, as_bytes("input " + std::to_string(tick))));
    }
  }
  /// Writes a whole replay, and gives its frames.
  std::vector<JournalFrame> record(Tick count) {
    play(world, random, 100);
    {
      Journal journal = open();
      append(journal, 0, count);
    }
    const JournalReader reader = must(JournalReader::open(path));
    return {reader.frames().begin(), reader.frames().end()};
  }
  std::string ticks_in(const std::filesystem::path& file) const {
    JournalReader reader = must(JournalReader::open(file));
    std::string all;
    for (const JournalFrame& frame : reader.frames()) {
      REQUIRE((bytes_of(snap, must(reader.snapshot(frame.tick))) == states.at(frame.tick)));
      all += (all.empty() ? "" : " ") + std::to_string(frame.tick);
    }
    return all;
  }
  void flip(std::uint64_t offset) const {
    std::string bytes = read_file(path);
    bytes[static_cast<std::size_t>(offset)] ^= 4;
    write_file(path, bytes);
  }

  int uploads = 0;
  Snapshotter snap = snapshotter(uploads);
  TempFolder folder;
  std::filesystem::path path = folder / "world.journal";
  World world;
  Random random{11};
  std::map<Tick, std::string> states;
};

TEST_CASE_METHOD(Journals, "A replay gives every tick back, in any order and on any threads") {
  Jobs running(2);
  Jobs kept;
  const Threads threads = std::array<Threads, 4>{1, 0, running, kept}[GENERATE(0U, 1U, 2U, 3U)];
  {
    Journal journal = open({.keep_all = true, .keyframe_interval = 5, .backlog_bytes = 3000, .threads = threads});
    REQUIRE_ERROR(journal.load_latest(world), ErrorCode::not_found, "no tick");
    append(journal, -3, 20);
    REQUIRE((journal.size() == 23 && journal.oldest() == -3 && journal.newest() == 19 && journal.before(5) == 4));
    for (const Tick tick : {7, 19, -3, 8, 9, 2})
      REQUIRE((bytes_of(snap, must(journal.snapshot(tick))) == states[tick]));
    REQUIRE(as_string(must(journal.extra(8))) == "input 8");
    REQUIRE_ERROR(journal.snapshot(20), ErrorCode::not_found, "its newest 19");
    append(journal, 2, 4);
    REQUIRE_OK(journal.flush());
    REQUIRE((journal.durable() == 3 && !journal.contains(4) && !journal.after(3)));
  }
  kept.run_kept();
  REQUIRE(ticks_in(path) == "-3 -2 -1 0 1 2 3");

  Journal again = open({});
  World loaded;
  const JournalLoad latest = must(again.load_latest(loaded));
  REQUIRE((latest.tick == 3 && latest.torn_bytes == 0 && as_string(latest.extra) == "input 3" && again.durable() == 3));
  REQUIRE((bytes_of(snap, loaded) == states[3]));
  append(again, 4, 5);
  REQUIRE_OK(again.flush());
  REQUIRE(ticks_in(path) == "-3 -2 -1 0 1 2 3 4");
}

TEST_CASE_METHOD(Journals, "A journal compacts itself, under a reader, and has one writer") {
  Journal journal = open({.keyframe_interval = 4});
  JournalReader reader = must(JournalReader::open(path));
  for (Tick tick = 0; tick < 11; ++tick) {
    append(journal, tick, tick + 1);
    REQUIRE_ERROR(Journal::open(snap, path), ErrorCode::in_use, "world.journal", "another Journal");
    REQUIRE_OK(reader.refresh());
    if (reader.frames().empty()) continue;
    const Tick seen = reader.frames().back().tick;
    REQUIRE((bytes_of(snap, must(reader.snapshot(seen))) == states[seen]));
  }
  REQUIRE_OK(journal.flush());
  REQUIRE((journal.newest() == 10 && ticks_in(path).ends_with("10")));
  const bool replaced_while_open = must(detail::File::open(path)).can_be_replaced();
  REQUIRE((journal.size() <= 4) == replaced_while_open);
  REQUIRE(folder.listing() == (replaced_while_open ? "world.journal" : "world.journal world.journal.lock"));
}

TEST_CASE_METHOD(Journals, "A journal's own reading does not keep it from compacting itself") {
  Journal journal = open({.keyframe_interval = 4, .threads = 1});
  for (Tick tick = 0; tick < 10; ++tick) {
    append(journal, tick, tick + 1);
    REQUIRE((bytes_of(snap, must(journal.snapshot(tick))) == states[tick]));
  }
  REQUIRE(ticks_in(path).find('0') == std::string::npos);
}

TEST_CASE_METHOD(Journals, "The last ticks are synced though nothing follows them") {
  Journal journal = open({.sync_interval = std::chrono::milliseconds(20), .threads = 2});
  append(journal, 0, 3);
  for (int tries = 0; tries < 6000 && journal.durable() != 2; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  REQUIRE(journal.durable() == 2);
}

TEST_CASE_METHOD(Journals, "A tail that is cut, zeroed or garbage loses only its own frames") {
  const std::vector<JournalFrame> frames = record(4);
  const std::string whole = read_file(path);
  for (auto size = static_cast<std::size_t>(frames[2].offset); size < whole.size(); ++size) {
    const std::size_t rest = whole.size() - size;
    for (const std::string& tail : {std::string(), std::string(rest, static_cast<char>(whole[size] == 0)),
                                    static_cast<char>(~whole[size]) + random.text(90)}) {
      CAPTURE(size, tail.size());
      write_file(path, whole.substr(0, size) + tail);
      const JournalReader reader = must(JournalReader::open(path));
      const JournalFrame& lost = frames[size < frames[3].offset ? 2 : 3];
      REQUIRE(
          (reader.frames().back().tick == lost.tick - 1 && reader.torn_bytes() == size + tail.size() - lost.offset));
    }
  }
  Journal journal = open();
  REQUIRE(must(journal.load_latest(world)).torn_bytes > 90);
  append(journal, 3, 6);
  REQUIRE_OK(journal.flush());
  REQUIRE((ticks_in(path) == "0 1 2 3 4 5" && must(JournalReader::open(path)).torn_bytes() == 0));
}

TEST_CASE_METHOD(Journals, "A frame of a course that was cut off is never taken") {
  world = small_world();
  const auto write = [&](std::string_view first_input, Tick end) {
    Journal journal = open();
    if (!journal.newest()) REQUIRE_OK(journal.append(world, 0));
    REQUIRE_OK(journal.flush());
    const auto size = std::filesystem::file_size(path);
    for (Tick tick = 1; tick < end; ++tick) REQUIRE_OK(journal.append(world, tick, as_bytes(first_input)));
    return size;
  };
  const auto start = write("a", 1);
  write("a", 4);
  const std::string old = read_file(path);
  std::filesystem::resize_file(path, start);
  write("b", 2);
  const std::string fresh = read_file(path);
  write_file(path, fresh + old.substr(fresh.size()));
  const JournalReader reader = must(JournalReader::open(path));
  REQUIRE((reader.frames().back().tick == 1 && reader.torn_bytes() == old.size() - fresh.size()));
  REQUIRE(must(salvage_journal(path, folder / "out")).frames_kept == 2);
}

TEST_CASE_METHOD(Journals, "Damage in the middle is an error, which salvage gets past") {
  const std::vector<JournalFrame> frames = record(10);
  const auto out = folder / "salvaged.journal";
  SECTION("In a delta or its header") {
    flip(frames[2].offset + GENERATE(1U, 20U, 60U));
    const std::string damaged = read_file(path);
    REQUIRE_ERROR(Journal::open(snap, path), ErrorCode::corrupt, "tick 3 follows", "salvage");
    REQUIRE_ERROR(salvage_journal(path, path), ErrorCode::invalid_argument, "never replaces");
    const JournalSalvage result = must(salvage_journal(path, out));
    REQUIRE((result.gaps.size() == 1 && result.gaps[0].after == 1 && result.gaps[0].before == 4));
    REQUIRE((ticks_in(out) == "0 1 4 5 6 7 8 9" && read_file(path) == damaged));
  }
  SECTION("In the header of the first frame") {
    flip(frames[0].offset + GENERATE(0U, 3U, 11U, 12U, 20U, 28U, 47U));
    REQUIRE_ERROR(JournalReader::open(path), ErrorCode::corrupt, "salvage");
    REQUIRE(must(salvage_journal(path, out)).frames_kept == 10);
    REQUIRE(ticks_in(out) == "0 1 2 3 4 5 6 7 8 9");
    REQUIRE(hex(must(must(JournalReader::open(out)).extra(0))) == hex(as_bytes("input 0")));
  }
  SECTION("In a keyframe, which has parity, or in the file's header") {
    flip(GENERATE(3U, 13U, 500U));
    REQUIRE_ERROR(JournalReader::open(path), ErrorCode::corrupt, "world.journal");
    REQUIRE(must(salvage_journal(path, out)).gaps.empty());
    REQUIRE(ticks_in(out) == "0 1 2 3 4 5 6 7 8 9");
  }
}

TEST_CASE_METHOD(Journals, "An old journal loads through migrations, which run once") {
  record(3);
  int runs = 0;
  snap.migrations().add("later", 1, [&](World&) { ++runs; });
  for (const Tick tick : {3, 4}) {
    Journal journal = open();
    REQUIRE_OK(journal.load_latest(world));
    append(journal, tick, tick + 1);
  }
  REQUIRE(runs == 1);
}

TEST_CASE_METHOD(Journals, "What is no journal, and options out of range, are refused") {
  const std::string save = bytes_of(snap, world);
  write_file(path, save);
  REQUIRE_ERROR(Journal::open(snap, path), ErrorCode::foreign, "is an ecsnap snapshot");
  REQUIRE((read_file(path) == save && !is_journal(path)));
  std::filesystem::remove(path);
  REQUIRE_ERROR(Journal::open(snap, path, {.keyframe_interval = 0}), ErrorCode::invalid_argument, "keyframe_interval");
  record(1);
  REQUIRE_ERROR(snap.load(world, path), ErrorCode::foreign, "is an ecsnap journal");
  flip(read_file(path).size() - 100);
  REQUIRE_ERROR(Journal::open(snap, path), ErrorCode::corrupt, "first frame");
  std::filesystem::resize_file(path, GENERATE(24U, 40U, 200U));
  REQUIRE_ERROR(Journal::open(snap, path), ErrorCode::truncated, "first frame");
}

TEST_CASE_METHOD(Journals, "load_latest reads the tick under the limits of its options") {
  record(3);
  Journal journal = open();
  snap.limits().decoded_bytes = 100;
  World loaded;
  REQUIRE_ERROR(journal.load_latest(loaded), ErrorCode::limit, "decoded_bytes");
  REQUIRE(must(journal.load_latest(loaded, {.limits = Limits()})).tick == 2);
}

TEST_CASE_METHOD(Journals, "Nothing is saved over a journal") {
  record(2);
  std::filesystem::copy(path, folder / "other");
  REQUIRE_ERROR(snap.save(world, path), ErrorCode::invalid_argument, "is a journal");
  REQUIRE_ERROR(salvage_journal(folder / "other", path), ErrorCode::invalid_argument, "is a journal");
  REQUIRE(ticks_in(path) == "0 1");
}

#ifndef _WIN32
TEST_CASE_METHOD(Journals, "A tick in a file that has been removed is not durable") {
  Journal journal = open();
  append(journal, 0, 1);
  REQUIRE_OK(journal.flush());
  std::filesystem::remove(path);
  (void)journal.append(world, 1);
  REQUIRE_ERROR(journal.flush(), ErrorCode::io, "removed or replaced");
  REQUIRE(journal.durable() == 0);
}
#endif

}  // namespace
}  // namespace ecsnap::test::rich
