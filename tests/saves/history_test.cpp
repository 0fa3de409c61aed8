#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Rewinding {
  /// The same tick does the same to the same world. The world keeps about its size.
  void step(History::Tick tick) {
    Random random(static_cast<std::uint64_t>(tick));
    play(world, random, 4);
    if (world.size() > 12) world.destroy(world.entities().at(world.entities().live()[0]));
  }
  std::uint64_t hash() const { return must(snap.hash(world)); }

  Snapshotter snap = game_snapshotter();
  World world = random_world(3, 60);
  History history{snap, world};
};

TEST_CASE_METHOD(Rewinding, "Rewinding 7 ticks and replaying gives the same states, 1,000 times") {
  std::vector<std::uint64_t> hashes;
  const auto advance = [&](History::Tick tick) {
    step(tick);
    require_no_error(error_of(history.capture(tick)));
  };
  for (History::Tick tick = 0; tick < 7; ++tick) {
    advance(tick);
    hashes.push_back(hash());
  }
  std::size_t warm = 0;
  for (History::Tick tick = 7; tick < 1007; ++tick) {
    advance(tick);
    hashes.push_back(hash());
    const std::vector<std::uint32_t> order(world.entities().live().begin(), world.entities().live().end());
    const Entity next = world.entities().upcoming(0);
    for (int twice = 0; twice < (tick % 10 == 0 ? 2 : 1); ++twice) {
      REQUIRE_OK(history.restore(tick - 7));
      REQUIRE(hash() == hashes[static_cast<std::size_t>(tick - 7)]);
    }
    for (History::Tick again = tick - 6; again <= tick; ++again) advance(again);
    REQUIRE(hash() == hashes.back());
    REQUIRE((std::ranges::equal(world.entities().live(), order) && world.entities().upcoming(0) == next));
    if (tick == 500) warm = history.capacity_bytes();
  }
  CHECK(history.size() == 8);
  CHECK((warm != 0 && history.capacity_bytes() == warm));
}

TEST_CASE_METHOD(Rewinding, "Undo and redo move between ticks, and a capture drops the future") {
  REQUIRE_ERROR(history.restore(0), ErrorCode::not_found, "tick 0", "empty");
  CHECK((!history.oldest() && !history.newest() && !history.before(0) && !history.after(0)));
  std::map<History::Tick, std::uint64_t> hashes;
  for (History::Tick tick = -30; tick <= 60; tick += 10) {
    step(tick);
    REQUIRE_OK(history.capture(tick));
    hashes[tick] = hash();
  }
  CHECK((history.oldest() == -10 && history.newest() == 60 && history.size() == 8));
  CHECK((history.before(30) == 20 && history.before(35) == 30 && history.after(30) == 40 && !history.after(60)));
  CHECK((history.contains(0) && !history.contains(5) && !history.contains(-20)));
  REQUIRE_ERROR(history.restore(-20), ErrorCode::not_found, "tick -20", "oldest is -10", "newest 60");
  for (const History::Tick tick : {20, -10, 60, 20}) {
    REQUIRE_OK(history.restore(tick));
    CHECK(hash() == hashes[tick]);
  }
  REQUIRE_OK(history.capture(30));
  CHECK((history.newest() == 30 && history.size() == 5));
  CHECK(must(snap.hash(must(history.snapshot(30)))) == hashes[20]);
  STATIC_REQUIRE(!std::is_constructible_v<History, Snapshotter&, detail::WorldAdapter>);
  history.clear();
  CHECK(history.size() == 0);
  REQUIRE_ERROR(History(snap, world, {.capacity = 0}).capture(1), ErrorCode::invalid_argument, "capacity");
}

TEST_CASE_METHOD(Rewinding, "A snapshot from the history is a save of its tick, and stays so") {
  REQUIRE_OK(history.capture(0));
  const std::string expected = save_bytes(snap, world);
  const Snapshot kept = must(history.snapshot(0));
  for (History::Tick tick = 1; tick < 30; ++tick) {
    step(tick);
    require_no_error(error_of(history.capture(tick)));
  }
  MemoryBackend out;
  must(snap.save(kept, out));
  CHECK((as_string(out.bytes()) == expected));
  out.clear();
  must(snap.save(must(history.snapshot(29)), out));
  CHECK((as_string(out.bytes()) == save_bytes(snap, world)));
}

TEST_CASE_METHOD(Rewinding, "A failed capture or restore changes neither the history nor the world") {
  for (History::Tick tick = 0; tick < 8; ++tick) {
    step(tick);
    require_no_error(error_of(history.capture(tick)));
  }
  const Entity odd = world.create();
  world.add(odd, 5);
  REQUIRE_ERROR(history.capture(3), ErrorCode::no_formatter, "int");
  CHECK((history.oldest() == 0 && history.newest() == 7));
  world.remove<int>(odd);
  world.add(odd, Health{9, 1});
  REQUIRE_OK(history.capture(8));
  REQUIRE_OK(history.restore(5));
  const std::string before = save_bytes(snap, world);
  REQUIRE_ERROR(history.restore(8), ErrorCode::formatter, "hp is above max");
  CHECK((save_bytes(snap, world) == before));
  REQUIRE_OK(history.restore(6));
  CHECK(hash() == must(snap.hash(must(history.snapshot(6)))));

  snap.hooks().before_save([&](const HookCall&) { return history.capture(100); });
  REQUIRE_ERROR(history.capture(9), ErrorCode::invalid_argument, "the history that called it");
}

TEST_CASE_METHOD(Rewinding, "A restore gives its own tick whatever the world was before, large or small") {
  Random random(9);
  std::vector<std::string> saves;
  for (History::Tick tick = 0; tick < 8; ++tick) {
    if (tick % 3 == 2) world = random_world(static_cast<std::uint64_t>(tick), tick == 2 ? 9000 : 3);
    play(world, random, 200);
    REQUIRE_OK(history.capture(tick));
    saves.push_back(save_bytes(snap, world, {.codec = Codec::none}));
  }
  for (int round = 0; round < 40; ++round) {
    const std::uint32_t tick = random.below(8);
    play(world, random, static_cast<int>(random.below(60)));
    REQUIRE_OK(history.restore(tick));
    World expected;
    must(load_bytes(snap, expected, saves[tick]));
    REQUIRE(same_world(expected, world));
    // A row that is gone must not be found through what the pool knew before.
    bool same = true;
    world.each_entity([&](Entity one) {
      same &=
          world.has<Position>(one) == expected.has<Position>(one) && world.has<Label>(one) == expected.has<Label>(one);
    });
    REQUIRE(same);
  }
}

struct Caption {
  std::string text;
  int width = -1;
};
ECSNAP_FIELDS(Caption, text, ECSNAP_SKIP(width));

TEST_CASE_METHOD(Rewinding, "A member that is not saved is at its default after every restore") {
  snap.components().add<Caption>("caption");
  const Entity sign = world.create();
  world.add(sign, Caption{"north"});
  REQUIRE_OK(history.capture(0));
  for (int round = 0; round < 4; ++round) {
    *world.get<Caption>(sign) = {"south", 12};
    REQUIRE_OK(history.restore(0));
    CHECK((world.get<Caption>(sign)->text == "north" && world.get<Caption>(sign)->width == -1));
  }
}

struct Clock {
  int ticks;
};
ECSNAP_FIELDS(Clock, ticks);

struct Sound {
  std::shared_ptr<Label> name;
};
ECSNAP_FIELDS(Sound, name);

TEST_CASE_METHOD(Rewinding, "A restore keeps transients and bound resources, and ends the values that it replaces") {
  snap.components().add<Clock>("clock").add<Sound>("sound");
  Clock clock{1};
  world.bind_resource(clock);
  const Entity hero = world.create();
  world.add(hero, Mesh{4});
  world.add(hero, Sound{std::make_shared<Label>(Label{"step"})});
  REQUIRE_OK(history.capture(0));
  for (int round = 0; round < 3; ++round) {
    clock.ticks = 50;
    world.add(world.create(), Mesh{5});
    const std::weak_ptr<Label> replaced = world.get<Sound>(hero)->name;
    REQUIRE_OK(history.restore(0));
    CHECK((clock.ticks == 1 && world.resource<Clock>() == &clock));
    CHECK((world.count<Mesh>() == 1 && world.get<Mesh>(hero)->handle == 4));
    CHECK((replaced.expired() && world.get<Sound>(hero)->name->text == "step"));
  }
  world.remove_resource<Clock>();
}

TEST_CASE_METHOD(Rewinding, "A history follows registrations that change, and carries unknown pools") {
  Snapshotter modded = game_snapshotter();
  modded.components().add<Clock>("clock");
  const Entity hero = world.create();
  world.add(hero, Clock{3});
  world.add(hero, Position{1, 0, 0});
  must(load_bytes(snap, world, save_bytes(modded, world)));
  const std::uint64_t first = hash();
  REQUIRE_OK(history.capture(0));
  for (int round = 0; round < 3; ++round) {
    world.destroy(hero);
    REQUIRE_OK(history.restore(0));
    CHECK((hash() == first && world.unknown_pools().size() == 1));
  }

  snap.components().add<Clock>("clock");
  snap.migrations().add("double", 1, [](World& old) { old.each<Clock>([](Entity, Clock& one) { one.ticks *= 2; }); });
  REQUIRE_OK(history.restore(0));
  REQUIRE_OK(history.capture(1));
  REQUIRE_OK(history.restore(1));
  CHECK((world.get<Clock>(hero)->ticks == 6 && world.unknown_pools().empty()));
  snap.components().add<Sound>("clock");
  REQUIRE_ERROR(history.capture(2), ErrorCode::conflict, "clock");
  REQUIRE_ERROR(history.restore(1), ErrorCode::conflict, "clock");
}

}  // namespace
}  // namespace ecsnap::test
