// Deltas, commits in place and journals, under faults.
#include "sweep.hpp"

namespace ecsnap::test {
namespace {

struct TwoStates {
  TwoStates() {
    World later = small_world();
    Random random(4);
    play(later, random, 25);
    after = must(snap.capture(later));
  }

  const Snapshotter snap = game_snapshotter();
  World world = small_world();
  const Snapshot before = must(snap.capture(world));
  Snapshot after;
};

TEST_CASE_METHOD(TwoStates, "A delta survives a failure of each allocation") {
  const std::uint64_t expected = must(state_id(after));
  REQUIRE(must(state_id(before)) != expected);
  Result<Snapshot> rebuilt;
  const auto run = [&] {
    rebuilt = Delta::between(before, after)
                  .and_then([](const Delta& delta) { return Delta::read(delta.bytes()); })
                  .and_then([&](const Delta& delta) { return delta.patch(before); });
    return rebuilt ? Result<void>() : failure(rebuilt.error());
  };
  sweep_memory({[] {}, run,
                [&](const Result<void>& outcome, const Fault&) {
                  REQUIRE((!outcome || must(state_id(*rebuilt)) == expected));
                }});
}

TEST_CASE_METHOD(TwoStates, "A restore in place that fails changes nothing") {
  const LoadOptions options{.in_place = true};
  sweep_memory({[&] { world = small_world(); }, [&] { return outcome_of(snap.restore(world, after, options)); },
                [&](const Result<void>& outcome, const Fault&) {
                  REQUIRE(must(state_id(must(snap.capture(world)))) == must(state_id(outcome ? after : before)));
                }});
}

/// Opens a journal that has tick 0 and a torn tail, and appends ticks 1 to 4.
struct Appending {
  Appending() {
    for (int tick = 0; tick <= 4; ++tick) worlds.push_back(tiny_world(static_cast<float>(tick)));
    REQUIRE_OK(must(Journal::open(snap, path, options)).append(worlds[0], 0));
    start = read_file(path) + "torn";
  }
  Result<void> run() {
    Result<Journal> journal = Journal::open(snap, path, options);
    if (!journal) return failure(std::move(journal).error());
    Result<void> outcome;
    for (std::size_t tick = 1; tick <= 4; ++tick) {
      Result<void> appended = journal->append(worlds[tick], static_cast<Tick>(tick));
      if (outcome) outcome = std::move(appended);
    }
    durable = journal->durable().value_or(-1);
    return outcome;
  }
  Tick recovered() const {
    World world;
    const Tick tick = must(must(Journal::open(snap, path)).load_latest(world)).tick;
    REQUIRE(world.get<Position>({0, 0})->x == static_cast<float>(tick));
    REQUIRE(folder.listing() == "world.journal");
    return tick;
  }
  Trial trial() {
    return {[this] {
              write_file(path, start);
              durable = 0;
            },
            [this] { return run(); },
            [this](const Result<void>& outcome, const Fault&) { REQUIRE(recovered() >= (outcome ? 4 : durable)); }};
  }

  const Snapshotter snap = game_snapshotter();
  TempFolder folder;
  const std::filesystem::path path = folder / "world.journal";
  const JournalOptions options{.keep_all = GENERATE(false, true), .keyframe_interval = 3, .threads = 1};
  std::vector<World> worlds;
  std::string start;
  Tick durable = 0;
};

TEST_CASE_METHOD(Appending, "What a journal calls durable is there, whichever step fails") {
  sweep_memory(trial());
  sweep_files(trial(), calls::open | calls::write | calls::sync | (options.keep_all ? calls::resize : calls::rename));
  sweep_kills(trial(), [&] { REQUIRE(recovered() >= 0); });
}

TEST_CASE_METHOD(Appending, "The append that reports a lost tick takes its own") {
  Journal journal = must(Journal::open(snap, path, {.keep_all = true}));
  REQUIRE_OK(journal.append(worlds[1], 1));
  REQUIRE_OK(journal.flush());
  {
    const Fault full{calls::write, ENOSPC};
    const Injection injection(full);
    REQUIRE_OK(journal.append(worlds[2], 2));
    REQUIRE_FALSE(journal.snapshot(2));
  }
  REQUIRE_ERROR(journal.append(worlds[3], 3), ErrorCode::io, "tick 2 was not written");
  REQUIRE_OK(journal.flush());
  REQUIRE(journal.durable() == 3);
}

TEST_CASE_METHOD(Appending, "After a failed sync nothing more is durable, and after a full disk the journal goes on") {
  Journal journal = must(Journal::open(snap, path, options));
  REQUIRE_OK(journal.append(worlds[1], 1));
  const bool syncing = GENERATE(false, true);
  const Fault fault{syncing ? calls::sync : calls::write, syncing ? EIO : ENOSPC};
  Result<void> struck;
  {
    const Injection injection(fault);
    struck = journal.append(worlds[2], 2);
  }
  REQUIRE_ERROR(struck, ErrorCode::io, syncing ? "sync" : "space");
  REQUIRE_FALSE(journal.flush());
  REQUIRE(journal.durable() == 1);
  REQUIRE(journal.append(worlds[3], 3).has_value() == !syncing);
  REQUIRE(journal.flush().has_value() == !syncing);
  REQUIRE(journal.durable() == (syncing ? 1 : 3));
}

struct Reading {
  /// Appends the ticks up to this one, each with its number as its x and as its extra bytes, and gives the file.
  std::string write_until(Tick last) {
    Journal journal = must(Journal::open(snap, folder / "written", {.keyframe_interval = 3, .threads = 1}));
    for (Tick tick = 0; tick <= last; ++tick)
      REQUIRE_OK(journal.append(tiny_world(static_cast<float>(tick)), tick, as_bytes(std::to_string(tick))));
    return read_file(folder / "written");
  }
  void require_tick(const Result<Snapshot>& state, Tick tick) const {
    World world;
    REQUIRE_OK(snap.restore(world, must(state)));
    REQUIRE(same_world(world, tiny_world(static_cast<float>(tick))));
  }
  void replace(const std::string& bytes) const {
    std::filesystem::remove(path);
    write_file(path, bytes);
  }

  const Snapshotter snap = game_snapshotter();
  TempFolder folder;
  const std::filesystem::path path = folder / "read";
};

TEST_CASE_METHOD(Reading, "Opening a journal never takes a fault for a torn tail") {
  replace(write_until(2) + "torn");
  std::pair<std::size_t, std::uint64_t> found;
  const Trial trial{[&] { found = {}; },
                    [&] {
                      const Result<JournalReader> reader = JournalReader::open(path);
                      if (reader) found = {reader->frames().size(), reader->torn_bytes()};
                      return outcome_in(reader);
                    },
                    [&](const Result<void>& outcome, const Fault&) {
                      if (outcome) REQUIRE((found.first == 3 && found.second == 4));
                    }};
  sweep_memory(trial);
  sweep_files(trial, calls::open | calls::read | calls::look);
}

TEST_CASE_METHOD(Reading, "A refresh that fails changes nothing, whether the journal has grown or been compacted") {
  const Tick newest = GENERATE(2, 3);
  const std::string later = write_until(2);
  replace(later);
  JournalReader reader = must(JournalReader::open(path));
  const std::string earlier = later.substr(0, reader.frames().back().offset);
  const std::string compacted = write_until(3);
  const Trial trial = with_retry({[&] {
                                    replace(earlier);
                                    reader = must(JournalReader::open(path));
                                    REQUIRE_OK(reader.snapshot(0));
                                    replace(newest == 2 ? later : compacted);
                                  },
                                  [&] { return reader.refresh(); },
                                  [&](const Result<void>& outcome, const Fault&) {
                                    const Tick tick = outcome ? newest : 1;
                                    REQUIRE(reader.frames().front().tick == (tick == 3 ? 3 : 0));
                                    REQUIRE(reader.frames().back().tick == tick);
                                    require_tick(reader.snapshot(tick), tick);
                                  }});
  sweep_memory(trial);
  sweep_files(trial, calls::open | calls::read | calls::look);
}

TEST_CASE_METHOD(Reading, "A reader that fails between two frames finds its way again") {
  replace(write_until(2));
  JournalReader reader = must(JournalReader::open(path));
  Result<Snapshot> state;
  sweep_memory_once(
      with_retry({[&] { REQUIRE_OK(reader.snapshot(0)); }, [&] { return outcome_in(state = reader.snapshot(2)); },
                  [&](const Result<void>& outcome, const Fault&) {
                    if (outcome) require_tick(state, 2);
                  }}));
}

TEST_CASE_METHOD(Reading, "Recovery from a journal survives each failure, and never falls back to an earlier tick") {
  const std::string bytes = write_until(1) + "torn";
  replace(bytes);
  World live;
  Result<JournalLoad> loaded;
  const Trial trial{[&] { live = tiny_world(7); },
                    [&] {
                      Result<Journal> journal = Journal::open(snap, path, {.threads = 1});
                      return journal ? outcome_in(loaded = journal->load_latest(live)) : outcome_in(journal);
                    },
                    [&](const Result<void>& outcome, const Fault&) {
                      REQUIRE(same_world(live, tiny_world(outcome ? 1 : 7)));
                      if (outcome) REQUIRE((loaded->tick == 1 && as_string(loaded->extra) == "1"));
                      REQUIRE((read_file(path) == bytes));
                    }};
  sweep_memory_once(trial);
  sweep_files(trial, calls::open | calls::read | calls::sync);
}

}  // namespace
}  // namespace ecsnap::test
