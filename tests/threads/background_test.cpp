#include "threads/jobs.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

struct Running {
  /// It takes several blocks, of bytes that do not compress.
  void enlarge() {
    for (int i = 0; i < 60; ++i) world.add(world.create(), Label{random.text(40'000)});
  }
  std::uint64_t hash_of(const LoadSource& source) const { return must(Snapshotter().hash(source)); }
  std::uint64_t step() {
    play(world, random, 20);
    return must(snap.hash(world));
  }

  TempFolder folder;
  fs::path path = folder / "slot.snap";
  Jobs later;
  Snapshotter snap = game_snapshotter();
  World world = random_world(1, 200);
  Random random{7};
};

TEST_CASE_METHOD(Running, "The game goes on while a blocked sink writes, and the file is the captured tick") {
  enlarge();
  const std::string thumbnail = "pixels";
  const SaveOptions options{.metadata = {{"tick", "7"}}, .attachments = {{"thumbnail", as_bytes(thumbnail)}}};
  const std::string expected = save_bytes(snap, world, options);
  Dam sink(expected.size() / 2);
  const Background<SaveResult> saving = must(snap.save_in_background(world, sink, options));
  sink.wait_until_blocked();
  play(world, random, 300);
  const double halfway = saving.progress();
  const bool ready = saving.ready() || saving.wait_for(std::chrono::milliseconds(2));
  const auto other = snap.save(world, path);
  sink.open();

  CHECK(must(saving.wait()).bytes == expected.size());
  CHECK((sink.bytes == expected));
  CHECK_FALSE(ready);
  REQUIRE_OK(other);
  CHECK((halfway > 0 && halfway < 1));
  CHECK((saving.ready() && saving.progress() == 1));
  CHECK_FALSE(saving.cancel());
}

TEST_CASE_METHOD(Running, "A background save borrows nothing, and uses the memory of the one before cleanly") {
  enlarge();
  must(must(snap.save_in_background(world, path, {.metadata = {{"old", "1"}}})).wait());
  world = small_world();
  must(must(snap.save_in_background(world, path)).wait());
  CHECK((read_file(path) == save_bytes(snap, world)));

  std::string note(100, 'n');
  const auto saving = must(snap.save_in_background(must(snap.capture(world)), path,
                                                   {.threads = later, .attachments = {{"note", as_bytes(note)}}}));
  note.assign(100, '!');
  snap.release_memory();
  later.run_kept();
  REQUIRE(saving.ready());
  CHECK(as_string(must(snap.read_attachment(path, "note"))) == std::string(100, 'n'));
}

TEST_CASE_METHOD(Running, "Saves to one file land in order, under any of its names and on any threads") {
  Jobs pool(3);
  InlineJobs at_once;
  RefusingJobs refusing;
  fs::create_directory(folder / "sub");
#ifdef _WIN32
  const fs::path other = folder / "SLOT.snap";
#else
  const fs::path other = folder / "link.snap";
  fs::create_symlink("slot.snap", other);
#endif
  const fs::path names[] = {path, folder / "sub/../slot.snap", other};
  const Threads choices[] = {{}, 3, pool, later, at_once, refusing};
  for (int round = 0; round < 12; ++round) {
    std::uint64_t last = 0;
    std::vector<Background<SaveResult>> all;
    for (int i = 0; i < 4; ++i) {
      last = step();
      all.push_back(
          must(snap.save_in_background(world, names[random.below(3)], {.threads = choices[random.below(6)]})));
    }
    if (round % 3 == 0) {
      last = step();
      must(snap.save(world, path));
    } else if (round % 3 == 1) {
      CHECK(must(snap.hash(path)) == last);
    } else {
      must(all.back().wait());
    }
    for (const auto& one : all) CHECK(one.wait_for(std::chrono::seconds(60)));
    later.run_kept();
    CHECK(hash_of(path) == last);
  }
  REQUIRE_OK(snap.finish_background());
}

TEST_CASE_METHOD(Running, "A cancelled save leaves the earlier file, and the next one still lands") {
  must(snap.save(world, path));
  const std::string before = read_file(path);
  step();
  const auto first = must(snap.save_in_background(world, path, {.threads = later}));
  CHECK(first.cancel());
  CHECK(first.ready());
  REQUIRE_ERROR(first.wait(), ErrorCode::cancelled, "cancelled");
  CHECK((read_file(path) == before));

  const auto second = must(snap.save_in_background(world, path, {.threads = later}));
  const std::uint64_t last = step();
  const auto third = must(snap.save_in_background(world, path));
  CHECK(second.cancel());
  REQUIRE(third.wait_for(std::chrono::seconds(60)));
  CHECK(hash_of(path) == last);
  CHECK(folder.listing() == "slot.snap");
  REQUIRE_OK(snap.finish_background());
}

TEST_CASE_METHOD(Running, "Cancelling says truly whether the save lands") {
  enlarge();
  Dam sink(1000);
  const auto blocked = must(snap.save_in_background(world, sink, {.threads = 2}));
  sink.wait_until_blocked();
  const bool stopped = blocked.cancel();
  sink.open();
  REQUIRE_ERROR(blocked.wait(), ErrorCode::cancelled, "cancelled");
  CHECK((stopped && !sink.ok() && blocked.progress() < 1));

  world = small_world();
  must(snap.save(world, path));
  for (int round = 0; round < 40; ++round) {
    const std::uint64_t before = hash_of(path);
    const std::uint64_t after = step();
    const auto saving = must(snap.save_in_background(world, path));
    std::this_thread::sleep_for(std::chrono::microseconds(round * round));
    const bool cancelled = saving.cancel();
    REQUIRE(saving.wait().has_value() != cancelled);
    REQUIRE(hash_of(path) == (cancelled ? before : after));
    REQUIRE(folder.listing() == "slot.snap");
  }
}

TEST_CASE_METHOD(Running, "Shutting down finishes every save, and handles outlive it") {
  enlarge();
  const Threads threads = GENERATE(false, true) ? Threads(later) : Threads();
  (void)must(snap.save_in_background(world, path, {.threads = threads}));
  const std::uint64_t last = step();
  const auto kept = must(snap.save_in_background(world, path, {.threads = threads}));
  world.clear();
  snap = Snapshotter();
  CHECK(kept.ready());
  CHECK(must(kept.wait()).bytes == fs::file_size(path));
  CHECK(hash_of(path) == last);
  later.run_kept();
}

TEST_CASE_METHOD(Running, "A failure that no handle has shown is reported at the end, once") {
  write_file(folder / "file", "");
  const auto seen = must(snap.save_in_background(world, folder / "file/seen.snap"));
  (void)must(snap.save_in_background(world, folder / "file/unseen.snap"));
  REQUIRE_ERROR(seen.wait(), ErrorCode::io, "seen.snap");
  REQUIRE_ERROR(snap.finish_background(), ErrorCode::io, "a background save failed", "unseen.snap");
  REQUIRE_OK(snap.finish_background());
}

TEST_CASE_METHOD(Running, "What the calling thread can see fails at once") {
  REQUIRE_ERROR(snap.save_in_background(world, path, {.level = 99}), ErrorCode::invalid_argument, "99");
  world.add(world.create(), 5);
  REQUIRE_ERROR(snap.save_in_background(world, path), ErrorCode::no_formatter, "slot.snap", "int");
  CHECK(folder.listing().empty());
  const Background<SaveResult> none;
  CHECK((none.ready() && !none.cancel()));
  REQUIRE_ERROR(none.wait(), ErrorCode::invalid_argument, "no work");
  STATIC_REQUIRE(!std::is_convertible_v<MemoryBackend, LastingLocation>);
}

TEST_CASE_METHOD(Running, "A background save keeps its folder when the working folder changes") {
  const fs::path usual = fs::current_path();
  fs::current_path(folder.path());
  const auto saving = snap.save_in_background(world, "slot.snap", {.threads = later});
  fs::current_path(usual);
  must(must(saving).wait());
  CHECK(folder.listing() == "slot.snap");
}

TEST_CASE_METHOD(Running, "A background read follows the save, and changes no world until it is loaded") {
  enlarge();
  const std::uint64_t saved = step();
  (void)must(snap.save_in_background(world, path, {.threads = later}));
  const Background<Snapshot> reading = must(snap.read_in_background(path));
  CHECK_FALSE(reading.ready());
  const std::uint64_t meanwhile = step();
  const Snapshot snapshot = must(reading.wait());
  CHECK(reading.progress() == 1);
  CHECK(must(snap.hash(world)) == meanwhile);
  must(snap.load(world, snapshot));
  CHECK(must(snap.hash(world)) == saved);

  REQUIRE_ERROR(must(snap.read_in_background(path, {.limits = Limits{.entities = 5}})).wait(), ErrorCode::limit,
                "entities");
  const auto unwanted = must(snap.read_in_background(path, {.threads = later}));
  CHECK(unwanted.cancel());
  REQUIRE_ERROR(unwanted.wait(), ErrorCode::cancelled, "cancelled");
  std::string bytes = read_file(path);
  bytes[bytes.size() / 2] ^= 1;
  write_file(path, bytes);
  REQUIRE_ERROR(must(snap.read_in_background(path)).wait(), ErrorCode::corrupt, "slot.snap", "checksum");
}

TEST_CASE_METHOD(Running, "Every failure that no handle has reported is counted, however many there are") {
  const Snapshot snapshot = must(snap.capture(small_world()));
  const auto doomed = [&] { return must(snap.save_in_background(snapshot, folder.path(), {.threads = 1})); };
  std::vector<Background<SaveResult>> held(20);
  std::ranges::generate(held, doomed);
  for (int i = 0; i < 30; ++i) doomed();
  held.pop_back();
  for (const auto& handle : held) REQUIRE_ERROR(handle.wait(), ErrorCode::io, "it is a folder");
  REQUIRE_ERROR(snap.finish_background(), ErrorCode::io, "31 background saves failed; the first", "it is a folder");
  REQUIRE_OK(snap.finish_background());
}

TEST_CASE_METHOD(Running, "Any job system gives the same bytes, and one thread uses none") {
  enlarge();
  const Codec codec = GENERATE(Codec::none, Codec::lz4);
  const std::string expected = save_bytes(snap, world, {.codec = codec, .threads = 1});
  Jobs pool(2);
  InlineJobs at_once;
  RefusingJobs refusing;
  for (IJobSystem* jobs : std::initializer_list<IJobSystem*>{&pool, &later, &at_once, &refusing}) {
    snap.threads() = {*jobs, 4};
    CHECK((save_bytes(snap, world, {.codec = codec}) == expected));
    World loaded;
    must(load_bytes(snap, loaded, expected));
    CHECK(same_world(world, loaded));
  }
  CHECK((pool.submitted != 0 && later.submitted == 6));
  later.run_kept();  // Their calls have long ended.

  snap.threads() = later;
  CHECK(must(snap.save_in_background(world, path, {.codec = codec, .threads = 1})).ready());
  CHECK((read_file(path) == expected && later.submitted == 6));
}

TEST_CASE_METHOD(Running, "Autosaves from several threads each get a number of their own") {
  const SaveSlots slots(snap, folder.path(), {.autosaves = 20});
  std::atomic<int> failures = 0;
  std::vector<std::thread> threads;
  threads.reserve(3);
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([&] {
      for (int n = 0; n < 2; ++n)
        failures += !slots.autosave_in_background(std::as_const(world)) + !slots.autosave(std::as_const(world));
    });
  }
  for (std::thread& thread : threads) thread.join();
  const std::uint64_t last = step();
  (void)must(slots.save_in_background(world, "quick", {.threads = later}));
  World loaded;
  CHECK(must(slots.load_latest(loaded)).name == "quick");
  CHECK(must(snap.hash(loaded)) == last);
  CHECK(failures == 0);
  CHECK(must(slots.list()).size() == 13);
}

TEST_CASE_METHOD(Running, "Threads that want one cached file share one read") {
  enlarge();
  must(snap.save(world, path));
  SnapshotCache cache(snap);
  std::array<World, 4> worlds;
  std::vector<std::thread> threads;
  threads.reserve(worlds.size());
  for (World& one : worlds)
    threads.emplace_back(
        [&] { (void)cache.read(path).and_then([&](const Snapshot& read) { return snap.load(one, read); }); });
  for (std::thread& thread : threads) thread.join();
  for (const World& one : worlds) CHECK(same_world(world, one));
  CHECK((cache.counts().misses == 1 && cache.counts().hits == 3));
}

}  // namespace
}  // namespace ecsnap::test
