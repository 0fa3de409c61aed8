// Histories, mirrors, slots, background saves and the cache, under faults.
#include "rollback.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

struct FollowsFormatter final : BinaryComponentFormatter<Follows> {
  void write(const Follows& value, ISnapshotBackend& out) const override { out.write_entity(value.leader); }
  Follows read(ISnapshotBackend& in) const override { return {in.read_entity()}; }
};

TEST_CASE("After warm-up, a history of fixed-size components allocates nothing") {
  Snapshotter snap;
  int woken = 0;
  snap.components().add<Position>("com.game.position.v1").add<Item>("com.game.padded-item.v1").transient<Mesh>();
  snap.components().add<Sleeping>("com.game.a-tag-that-comes-and-goes.v1").add<Frame>("com.game.frame-number.v1");
  snap.components()
      .add<Follows>("com.game.follows.v1", std::make_unique<FollowsFormatter>())
      .on_awake([&](Follows&, const HookCall&) { ++woken; });
  snap.migrations().add("com.game.an-old-migration", 1, [](World&) {});
  snap.hooks().after_commit([](const HookCall&) {});
  World world;
  Frame frame{};
  world.bind_resource(frame);
  const Entity root = world.create();
  world.add(root, Mesh{1});
  for (int i = 0; i < 40; ++i) world.add(world.create(), Position{});
  History history(snap, world);
  const auto step = [&](History::Tick tick) {
    frame.number = tick;
    world.destroy(world.entities().at(1 + static_cast<std::uint32_t>(tick % 4)));
    const Entity made = world.create();
    world.add(made, Position{static_cast<float>(tick), 0, 0}, "the-positions-of-the-tick-before");
    world.add(made, Item{1, 2, true});
    world.add(made, Follows{root});
    world.add(made, SceneParent{root});
    if (tick % 2 == 0) {
      world.add<Sleeping>(root);
    } else {
      world.remove<Sleeping>(root);
    }
  };
  require_no_allocation(history, step, [&] { return must(snap.hash(world)); });
  CHECK((woken != 0 && world.has<Mesh>(root)));
}

struct Autosaving {
  void reset() const {
    fs::remove_all(saves);
    fs::create_directory(saves);
    write_file(saves / "autosave-1.snap", first);
    write_file(saves / "autosave-2.snap", second);
  }
  float latest() const {
    World loaded;
    REQUIRE(must(slots.load_latest(loaded)).skipped.empty());
    for (const auto& entry : fs::directory_iterator(saves)) REQUIRE(entry.path().extension() == ".snap");
    REQUIRE(fs::exists(saves / "autosave-2.snap"));
    return loaded.get<Position>({0, 0})->x;
  }
  Trial autosave() const {
    return {[this] { reset(); }, [this] { return outcome_of(slots.autosave(world, options)); },
            [this](const Result<void>& outcome, const Fault&) {
              REQUIRE(latest() == (outcome || has_code(outcome, ErrorCode::not_durable) ? 3 : 2));
            }};
  }

  TempFolder folder;
  fs::path saves = folder / "saves";
  Snapshotter snap = game_snapshotter();
  SaveSlots slots{snap, saves, {.autosaves = 2}};
  std::string first = save_bytes(snap, tiny_world(1));
  std::string second = save_bytes(snap, tiny_world(2));
  World world = tiny_world(3);
  SaveOptions options{.codec = Codec::none, .threads = 1};
};

TEST_CASE_METHOD(Autosaving, "After an autosave is killed at any step, the latest save loads and the leftover goes") {
  int old_ones = 0;
  int leftovers = 0;
  sweep_kills(autosave(), [&] {
    for (const auto& entry : fs::directory_iterator(saves)) leftovers += entry.path().extension() == ".tmp" ? 1 : 0;
    const float x = latest();
    REQUIRE((x == 2 || x == 3));
    old_ones += x == 2 ? 1 : 0;
  });
  CHECK((old_ones != 0 && leftovers != 0));
  CHECK_FALSE(fs::exists(saves / "autosave-1.snap"));
}

TEST_CASE_METHOD(Autosaving, "An autosave that fails at any file call costs no earlier one") {
  for (const bool lasting : {false, true}) {
    const Swept swept = sweep(autosave(), {calls::on_files, EIO, lasting});
    CHECK((swept.errors != 0 && (swept.struck & calls::rename) != 0));
  }
}

TEST_CASE_METHOD(Autosaving, "A background save survives a failure of each allocation, on either thread") {
  const LastingLocation target(saves / "autosave-2.snap");
  options.threads = 2;
  const std::string third = save_bytes(snap, world, options);
  sweep_memory({[&] {
                  reset();
                  snap.release_memory();
                },
                [&]() -> Result<void> {
                  const auto saving = snap.save_in_background(world, target, options);
                  return saving ? outcome_of(saving->wait()) : failure(saving.error());
                },
                [&](const Result<void>& outcome, const Fault&) {
                  REQUIRE_OK(snap.finish_background());
                  const bool landed = outcome || has_code(outcome, ErrorCode::not_durable);
                  REQUIRE((read_file(target.path()) == (landed ? third : second)));
                }});
}

TEST_CASE_METHOD(Autosaving, "A history survives a failure of each allocation") {
  std::optional<History> history;
  const auto prepare = [&] {
    world = small_world();
    REQUIRE_OK(history.emplace(snap, world, HistoryOptions{.capacity = 1}).capture(1));
    world = random_world(5, 30);
  };
  const std::uint64_t earlier = must(snap.hash(small_world()));
  const std::uint64_t later = must(snap.hash(random_world(5, 30)));
  sweep_memory({prepare, [&] { return history->capture(2); },
                [&](const Result<void>& outcome, const Fault&) {
                  REQUIRE_OK(history->restore(outcome ? 2 : 1));
                  REQUIRE(must(snap.hash(world)) == (outcome ? later : earlier));
                }});
  sweep_memory({prepare, [&] { return history->restore(1); },
                [&](const Result<void>& outcome, const Fault&) {
                  REQUIRE(must(snap.hash(world)) == (outcome ? earlier : later));
                  REQUIRE_OK(history->restore(1));
                  REQUIRE(same_world(world, small_world()));
                }});
}

TEST_CASE("A history of deltas that restores in place survives a failure of each allocation") {
  Snapshotter snap;
  snap.components().add<Position>("game.position");
  World world;
  std::optional<History> history;
  const auto x = [&]() -> float& { return world.get<Position>({0, 0})->x; };
  const auto prepare = [&] {
    world = tiny_world(0);
    history.emplace(snap, world, HistoryOptions{.capacity = 2, .in_place = true, .deltas = true});
    for (History::Tick tick = 1; tick <= 2; ++tick) {
      x() = static_cast<float>(tick);
      REQUIRE_OK(history->capture(tick));
    }
    x() = 3;
  };
  const auto require_ticks = [&](History::Tick oldest) {
    REQUIRE((history->oldest() == oldest && history->newest() == oldest + 1));
    for (const History::Tick tick : {oldest, oldest + 1}) {
      World kept;
      REQUIRE_OK(snap.restore(kept, must(history->snapshot(tick))));
      REQUIRE(same_world(kept, tiny_world(static_cast<float>(tick))));
    }
  };
  sweep_memory_once(with_retry({prepare, [&] { return history->capture(3); },
                                [&](const Result<void>& outcome, const Fault&) { require_ticks(outcome ? 2 : 1); }}));
  sweep_memory_once(with_retry({prepare, [&] { return history->restore(1); },
                                [&](const Result<void>& outcome, const Fault&) {
                                  REQUIRE(same_world(world, tiny_world(outcome ? 1 : 3)));
                                  REQUIRE(history->changes().changed.size() == (outcome ? 1U : 0U));
                                  if (outcome) require_ticks(1);
                                }}));
}

/// The client has two entities. Then one changes and refers to a new one, which takes the other's slot.
struct Mirroring {
  Mirroring() { snap.components().add<Label>("label").add<Follows>("follows"); }

  void prepare() {
    server = World();
    client = World();
    client.create();  // So that the two sides have other handles.
    source.emplace(snap);
    mirror.emplace(snap, client);
    const Entity hero = server.create();
    const Entity ghost = server.create();
    server.add(hero, Label{"Ada"});
    source->acknowledge(must(mirror->apply(must(source->encode(server, 1)))).tick);
    server.destroy(ghost);
    server.add(hero, Label{"Ada, who has too long a name for the string"});
    server.add(hero, Follows{server.create()});
  }

  /// What the client holds, by the server's handles.
  [[nodiscard]] std::string seen() const {
    std::string all = std::to_string(client.size()) + ":";
    for (const auto [local, remote] : mirror->entities()) {
      REQUIRE(client.alive(local));
      all += " " + to_string(remote);
      if (const Label* label = client.get<Label>(local)) all += " " + label->text.substr(0, 8);
      if (const Follows* follows = client.get<Follows>(local)) all += " >" + to_string(mirror->remote(follows->leader));
    }
    return all;
  }

  const std::string before = "3: 0 Ada 1";
  const std::string after = "3: 0 Ada, who >1v1 1v1";
  Snapshotter snap;
  World server;
  World client;
  std::optional<MirrorSource> source;
  std::optional<Mirror> mirror;
  Result<std::vector<std::byte>> packet;
};

TEST_CASE_METHOD(Mirroring, "A mirror's source that fails to encode a tick loses no change") {
  const Subset all;
  sweep_memory(with_retry({[&] { prepare(); }, [&] { return outcome_in(packet = source->encode(server, 2, all)); },
                           [&](const Result<void>& outcome, const Fault&) {
                             if (!outcome) return;
                             source->acknowledge(must(mirror->apply(*packet)).tick);
                             REQUIRE(seen() == after);
                             REQUIRE(source->pending() == 0);
                           }}));
}

TEST_CASE_METHOD(Mirroring, "A mirror that fails to apply a packet is as it was, and takes the packet again") {
  Result<MirrorUpdate> update;
  sweep_memory(with_retry({[&] {
                             prepare();
                             packet = must(source->encode(server, 2));
                           },
                           [&] { return outcome_in(update = mirror->apply(*packet)); },
                           [&](const Result<void>& outcome, const Fault&) {
                             REQUIRE(seen() == (outcome ? after : before));
                             if (!outcome) return;
                             REQUIRE((update->tick == 2 && update->entered.size() == 1));
                             REQUIRE((update->changed.size() == 1 && update->destroyed.size() == 1));
                           }}));
}

/// Notes the most threads that the process has while it is written to.
struct ThreadCounter final : ISnapshotBackend {
  static std::ptrdiff_t now() { return std::distance(fs::directory_iterator("/proc/self/task"), {}); }
  Result<std::size_t> write_some(std::span<const std::byte> bytes) override {
    most = std::max(most, now());
    return bytes.size();
  }
  std::ptrdiff_t most = 0;
};

TEST_CASE_METHOD(Autosaving, "A call starts no more threads than it is allowed, and none if that is one") {
  struct Dropping final : IJobSystem {
    void submit(std::function<void()> /*job*/) override {}
  } jobs;
  for (int i = 0; i < 40; ++i) world.add(world.create(), Label{std::string(100'000, 'x')});
  const std::ptrdiff_t before = ThreadCounter::now();
  const auto started = [&](const Threads& threads, bool background) {
    while (ThreadCounter::now() > before) std::this_thread::yield();  // A joined thread is listed a moment longer.
    ThreadCounter out;
    options.threads = threads;
    must(background ? must(snap.save_in_background(world, out, options)).wait() : snap.save(world, out, options));
    REQUIRE_OK(snap.finish_background());
    return out.most - before;
  };
  CHECK(started(1, false) == 0);
  CHECK(started(1, true) == 0);
  CHECK(started({jobs, 3}, false) == 0);
  CHECK(started({jobs, 3}, true) == 0);
  CHECK(started(3, false) == 2);
  CHECK(started(3, true) <= 2);
}

}  // namespace
}  // namespace ecsnap::test
