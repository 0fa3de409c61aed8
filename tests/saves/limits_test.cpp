#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Chain {
  std::vector<Chain> next;
};
ECSNAP_FIELDS(Chain, next);

struct Diary {
  std::string title;
  std::uint32_t blank_pages = 0;
};

struct DiaryFormatter final : BinaryComponentFormatter<Diary> {
  void write(const Diary& diary, ISnapshotBackend& out) const override {
    out.write_string(diary.title);
    out.write_count(diary.blank_pages);
  }
  Diary read(ISnapshotBackend& in) const override { return {in.read_string(), in.read_count(0)}; }
};

Chain chain_of(int depth) {
  Chain chain;
  for (Chain* last = &chain; depth > 1; --depth) last = &last->next.emplace_back();
  return chain;
}

struct Limit {
  const char* name;
  std::uint64_t Limits::*member;
  std::uint64_t needed;  ///< By the world of `Bounded`; 0 where that depends on the platform or the layout.
};

constexpr Limit all_limits[] = {
    {"decoded_bytes", &Limits::decoded_bytes, 0},
    {"memory_bytes", &Limits::memory_bytes, 0},
    {"entities", &Limits::entities, 4},
    {"pools", &Limits::pools, 1 + 8},
    {"elements", &Limits::elements, 2 + 4 + 10},
    {"string_bytes", &Limits::string_bytes, 40},
    {"depth", &Limits::depth, 5},
};

struct Bounded {
  Bounded() {
    snap.components().add<Chain>("chain").add<Diary>("diary", std::make_unique<DiaryFormatter>());
    world.add(Entity{0, 0}, chain_of(5));
    world.add(Entity{0, 0}, Diary{std::string(30, 'd'), 10});
    world.add(Entity{3, 0}, Label{std::string(40, 'l')});
  }

  /// Sets the limit to the lowest value at which `works` does.
  static std::uint64_t tighten(std::uint64_t& limit, const std::function<bool()>& works) {
    std::uint64_t low = 0;
    std::uint64_t high = 1;
    for (limit = high; !works(); limit = high *= 4) {
      low = high + 1;
      if (high > 1 << 30) FAIL("no limit is enough");
    }
    while (low < high) {
      limit = (low + high) / 2;
      if (works()) {
        high = limit;
      } else {
        low = limit + 1;
      }
    }
    return limit = high;
  }

  Snapshotter snap = game_snapshotter();
  World world = small_world();
  SaveOptions options{.codec = Codec::lz4, .threads = 1, .metadata = {{"key", "value"}}};
};

}  // namespace

TEST_CASE_METHOD(Bounded, "A save and a load meet each limit at the same point") {
  const TempFolder folder;
  for (const Limit& limit : all_limits) {
    CAPTURE(limit.name);
    snap.limits() = {};
    std::uint64_t& value = snap.limits().*limit.member;
    tighten(value, [&] { return snap.save(world, MemoryBackend(), options).has_value(); });
    if (limit.needed != 0) CHECK(value == limit.needed);
    REQUIRE_OK(snap.save(world, folder / "slot", options));
    const std::string file = read_file(folder / "slot");
    World loaded;
    REQUIRE_OK(snap.load(loaded, folder / "slot"));
    CHECK(same_world(loaded, world));

    const Limits enough = snap.limits();
    --value;
    const std::string advice = std::string("raise Limits::") + limit.name;
    REQUIRE_ERROR(snap.save(world, folder / "slot", options), ErrorCode::limit, advice, std::to_string(value));
    CHECK((read_file(folder / "slot") == file));
    CHECK(folder.listing() == "slot");
    World untouched;
    REQUIRE_ERROR(snap.load(untouched, folder / "slot"), ErrorCode::limit, advice, "slot");
    CHECK(untouched.size() == 0);
    REQUIRE_OK(snap.load(untouched, folder / "slot", {.limits = enough}));
  }
}

TEST_CASE_METHOD(Bounded, "Whatever is saved under a limit loads under it") {
  const Snapshot captured = must(snap.capture(world));
  const Snapshot read = must(snap.read(MemoryBackend{as_bytes(save_bytes(snap, world))}));
  Snapshotter stranger;
  World kept;
  REQUIRE_OK(stranger.load(kept, read));

  const auto require_loads = [&](Snapshotter& by, const auto& what) {
    for (const Limit& limit : all_limits) {
      CAPTURE(limit.name);
      by.limits() = {};
      tighten(by.limits().*limit.member, [&] { return by.save(what, MemoryBackend(), options).has_value(); });
      MemoryBackend file;
      REQUIRE_OK(by.save(what, file, options));
      file.rewind();
      World loaded;
      REQUIRE_OK(by.load(loaded, file));
    }
  };
  SECTION("a snapshot that was captured under other limits") { require_loads(snap, captured); }
  SECTION("a world of unknown components") { require_loads(stranger, kept); }
}

TEST_CASE_METHOD(Bounded, "Whatever is captured under a limit is restored under it") {
  for (const Limit& limit : all_limits) {
    CAPTURE(limit.name);
    snap.limits() = {};
    std::uint64_t& value = snap.limits().*limit.member;
    tighten(value, [&] { return snap.capture(world).has_value(); });
    const Snapshot snapshot = must(snap.capture(world));
    World restored;
    REQUIRE_OK(snap.restore(restored, snapshot));
    --value;
    REQUIRE_ERROR(snap.restore(restored, snapshot), ErrorCode::limit, limit.name);
  }
}

TEST_CASE_METHOD(Bounded, "A hand-written string has the limit too") {
  world.get<Diary>({0, 0})->title.resize(50);
  const std::string file = save_bytes(snap, world);
  snap.limits().string_bytes = 49;
  REQUIRE_ERROR(snap.save(world, MemoryBackend()), ErrorCode::limit, "component 'diary'", "entity 0", "50");
  REQUIRE_ERROR(load_bytes(snap, world, file), ErrorCode::limit, "component 'diary'", "entity 0", "50");
  snap.limits().string_bytes = 50;
  REQUIRE_OK(load_bytes(snap, world, file));
}

TEST_CASE_METHOD(Bounded, "The default depth fits on the stack") {
  world.add(Entity{0, 0}, chain_of(256));
  const std::string file = save_bytes(snap, world);
  REQUIRE_OK(load_bytes(snap, world, file));
  REQUIRE_OK(snap.verify(MemoryBackend{as_bytes(file)}));
  world.add(Entity{0, 0}, chain_of(257));
  REQUIRE_ERROR(snap.save(world, MemoryBackend()), ErrorCode::limit, "component 'chain'", "depth is 256");
}

TEST_CASE_METHOD(Bounded, "A small file cannot decode to more than the limit, however it is read") {
  world.add(Entity{0, 0}, Label{std::string(3'000'000, 'a')});
  const std::string file = save_bytes(snap, world);
  CHECK(file.size() < 3000);
  snap.limits().decoded_bytes = 1'000'000;
  REQUIRE_ERROR(load_bytes(snap, world, file), ErrorCode::limit, "component 'game.label'", "decoded_bytes");
  REQUIRE_ERROR(snap.read(MemoryBackend{as_bytes(file)}), ErrorCode::limit, "decoded_bytes");
  REQUIRE_ERROR(snap.verify(MemoryBackend{as_bytes(file)}), ErrorCode::limit, "decoded_bytes");
  REQUIRE_OK(snap.inspect(MemoryBackend{as_bytes(file)}));
}

TEST_CASE_METHOD(Bounded, "The largest limits do not overflow") {
  for (const Limit& limit : all_limits) snap.limits().*limit.member = UINT64_MAX;
  const std::string file = save_bytes(snap, world);
  World loaded;
  REQUIRE_OK(load_bytes(snap, loaded, file));
  CHECK(same_world(loaded, world));
  REQUIRE_OK(snap.verify(MemoryBackend{as_bytes(file)}));
}

}  // namespace ecsnap::test
