#include "support/test.hpp"

namespace ecsnap::test {
namespace {

/// Move-only, and has no default.
struct Squad {
  explicit Squad(std::string squad_name) : name(std::make_unique<std::string>(std::move(squad_name))) {}
  bool operator==(const Squad& other) const { return *name == *other.name && members == other.members; }

  std::unique_ptr<std::string> name;
  std::vector<Entity> members;
};

struct SquadFormatter final : BinaryComponentFormatter<Squad> {
  void write(const Squad& squad, ISnapshotBackend& out) const override {
    out.write_string(*squad.name);
    out.write_count(squad.members.size());
    for (const Entity member : squad.members) out.write_entity(member);
  }
  Squad read(ISnapshotBackend& in) const override {
    Squad squad(in.read_string());
    squad.members.resize(in.read_count(8));
    for (Entity& member : squad.members) member = in.read_entity();
    if (*squad.name == "refused") in.fail("no such squad");
    if (*squad.name == "thrown") throw std::runtime_error("no squads today");
    return squad;
  }
};

/// Does whatever a test tells it to.
struct Script final : BinaryComponentFormatter<Health> {
  std::uint32_t version() const override { return declared_version; }
  void write(const Health& health, ISnapshotBackend& out) const override { on_write(health, out); }
  Health read(ISnapshotBackend& in) const override { return on_read(in); }

  std::uint32_t declared_version = 0;
  std::function<void(const Health&, ISnapshotBackend&)> on_write = [](const Health& health, ISnapshotBackend& out) {
    HealthFormatter().write(health, out);
  };
  std::function<Health(ISnapshotBackend&)> on_read = [](ISnapshotBackend& in) { return HealthFormatter().read(in); };
};

struct Scripted {
  Scripted() {
    auto formatter = std::make_unique<Script>();
    script = formatter.get();
    snap.components().add<Health>("health", std::move(formatter));
    for (int i = 0; i < 3; ++i) world.add(world.create(), Health{i, 10});
  }
  Result<LoadResult> save_and_load() { return load_bytes(snap, loaded, save_bytes(snap, world)); }

  Snapshotter snap;
  Script* script = nullptr;
  World world;
  World loaded;
};

}  // namespace

TEST_CASE("Hand-written records of any size come back, and a stranger carries them") {
  Snapshotter snap;
  snap.components().add<Squad>("squad", std::make_unique<SquadFormatter>());
  World world;
  Random random(3);
  for (int i = 0; i < 100; ++i) {
    Squad squad(random.text(i == 50 ? 5000 : random.below(20)));
    squad.members.resize(random.below(4), Entity{random.below(100), 0});
    world.add(world.create(), std::move(squad));
  }
  for (const Codec codec : all_codecs) {
    const std::string file = save_bytes(snap, world, {.codec = codec});
    World loaded;
    REQUIRE_OK(load_bytes(snap, loaded, file));
    CHECK(same_pool<Squad>(world, loaded));
    REQUIRE_OK(load_bytes(Snapshotter(), loaded, file));
    CHECK((save_bytes(Snapshotter(), loaded, {.codec = codec}) == file));
  }

  World loaded;
  *world.get<Squad>({70, 0})->name = "refused";
  REQUIRE_ERROR(load_bytes(snap, loaded, save_bytes(snap, world)), ErrorCode::formatter, "component 'squad'",
                "entity 70: no such squad");
  *world.get<Squad>({60, 0})->name = "thrown";
  REQUIRE_ERROR(load_bytes(snap, loaded, save_bytes(snap, world)), ErrorCode::exception, "component 'squad'",
                "entity 60", "no squads today");
  CHECK(loaded.size() == 0);
}

TEST_CASE_METHOD(Scripted, "A formatter sees only its own record") {
  script->on_write = [](const Health& health, ISnapshotBackend& out) {
    CHECK(out.position() == 0);
    out.write_u32(0);
    out.write_i32(health.max);
    out.rewind();
    out.write_i32(health.hp);
  };
  SECTION("it may seek within it") {
    script->on_read = [](ISnapshotBackend& in) {
      CHECK(*in.length() == 8);
      in.seek(4);
      const int max = in.read_i32();
      in.rewind();
      const int hp = in.read_i32();
      in.seek(*in.length());
      return Health{hp, max};
    };
    REQUIRE_OK(save_and_load());
    CHECK(same_pool<Health>(world, loaded));
  }
  SECTION("past its end it reads zeros") {
    script->on_read = [](ISnapshotBackend& in) {
      in.read_u64();
      CHECK(in.read_u64() == 0);
      return Health{};
    };
    REQUIRE_ERROR(save_and_load(), ErrorCode::formatter, "component 'health'", "entity 0", "read past the end");
  }
  SECTION("it may not leave bytes unread") {
    script->on_read = [](ISnapshotBackend& in) { return Health{in.read_i32(), 0}; };
    REQUIRE_ERROR(save_and_load(), ErrorCode::formatter, "read 4 of the record's 8 bytes");
  }
  SECTION("a count is checked against it") {
    script->on_read = [](ISnapshotBackend& in) {
      in.read_u32();
      CHECK(in.read_count(1) == 0);
      return Health{};
    };
    REQUIRE_ERROR(save_and_load(), ErrorCode::formatter, "a count of 10");
  }
  SECTION("it cannot write while it reads") {
    script->on_read = [](ISnapshotBackend& in) {
      in.write_u64(0);
      return Health{};
    };
    REQUIRE_ERROR(save_and_load(), ErrorCode::io, "read-only");
  }
}

TEST_CASE_METHOD(Scripted, "A record may be empty") {
  script->on_write = [](const Health&, ISnapshotBackend&) {};
  script->on_read = [](ISnapshotBackend&) { return Health{4, 4}; };
  REQUIRE_OK(save_and_load());
  CHECK(owners<Health>(loaded) == "0 1 2");
  CHECK(loaded.get<Health>({2, 0})->hp == 4);
}

TEST_CASE_METHOD(Scripted, "A formatter that fails or throws ends the save, and the entity is named") {
  script->on_write = [](const Health& health, ISnapshotBackend& out) {
    if (health.hp == 2) out.fail("too healthy");
  };
  REQUIRE_ERROR(snap.save(world, MemoryBackend()), ErrorCode::formatter, "component 'health': entity 2: too healthy");
  script->on_write = [](const Health& health, ISnapshotBackend&) {
    if (health.hp == 1) throw 5;
  };
  REQUIRE_ERROR(snap.capture(world), ErrorCode::exception, "component 'health': entity 1", "unknown type");
  script->on_write = [](const Health&, ISnapshotBackend&) { throw std::bad_alloc(); };
  REQUIRE_ERROR(snap.save(world, MemoryBackend()), ErrorCode::out_of_memory, "entity 0");
}

TEST_CASE_METHOD(Scripted, "A formatter sees the version that wrote a record, and is not given a later one") {
  script->declared_version = 2;
  const std::string file = save_bytes(snap, world);
  script->declared_version = 3;
  script->on_read = [](ISnapshotBackend& in) {
    in.read_u64();
    return Health{static_cast<int>(in.version()), 0};
  };
  REQUIRE_OK(load_bytes(snap, loaded, file));
  CHECK(loaded.get<Health>({0, 0})->hp == 2);
  script->declared_version = 1;
  REQUIRE_ERROR(load_bytes(snap, loaded, file), ErrorCode::newer, "component 'health'", "version 2", "up to version 1");
}

TEST_CASE_METHOD(Scripted, "A formatter gets the caller's context") {
  script->on_write = [](const Health& health, ISnapshotBackend& out) {
    CHECK(out.context<float>() == nullptr);
    out.write_i32(health.hp + *out.context<int>());
  };
  script->on_read = [](ISnapshotBackend& in) { return Health{in.read_i32(), *in.context<int>()}; };
  int bonus = 100;
  int max = 500;
  REQUIRE_OK(load_bytes(snap, loaded, save_bytes(snap, world, {.context = &bonus}), {.context = &max}));
  CHECK(*loaded.get<Health>({1, 0}) == Health{101, 500});
}

TEST_CASE_METHOD(Scripted, "Formatters run on the calling thread, however many others work") {
  for (int i = 0; i < 3000; ++i) world.add(world.create(), Health{1, 1});
  const auto caller = std::this_thread::get_id();
  int calls_here = 0;
  std::array<std::byte, 400> filler{};
  script->on_write = [&](const Health&, ISnapshotBackend& out) {
    calls_here += std::this_thread::get_id() == caller ? 1 : 0;
    out.write_bytes(filler);
  };
  script->on_read = [&](ISnapshotBackend& in) {
    calls_here += std::this_thread::get_id() == caller ? 1 : 0;
    in.read_bytes(filler);
    return Health{};
  };
  REQUIRE_OK(load_bytes(snap, loaded, save_bytes(snap, world, {.threads = 4}), {.threads = 4}));
  CHECK(calls_here == 2 * 3003);
}

TEST_CASE_METHOD(Scripted, "Hand-written and described data are not taken for each other") {
  Snapshotter described;
  described.components().add<Position>("health");
  REQUIRE_ERROR(load_bytes(described, loaded, save_bytes(snap, world)), ErrorCode::incompatible, "'health'", "opaque");
  World positions;
  positions.add(positions.create(), Position{});
  REQUIRE_ERROR(load_bytes(snap, loaded, save_bytes(described, positions)), ErrorCode::incompatible, "hand-written");
}

TEST_CASE("A hand-written formatter has the boxed form") {
  const HealthFormatter typed;
  const IBoxedFormatter& boxed = typed;
  MemoryBackend bytes;
  boxed.write_boxed(Box(Health{80, 100}), bytes);
  boxed.write_boxed(Box(Health{2, 1}), bytes);
  CHECK(hex(bytes.bytes()) == "50000000640000000200000001000000");
  bytes.rewind();
  CHECK(*boxed.read_boxed(bytes).get<Health>() == Health{80, 100});
  CHECK_FALSE(boxed.read_boxed(bytes));
  REQUIRE_ERROR(bytes, ErrorCode::formatter, "hp is above max");

  for (const Box& wrong : {Box(Position{}), Box()}) {
    bytes.clear();
    boxed.write_boxed(wrong, bytes);
    REQUIRE_ERROR(bytes, ErrorCode::invalid_argument, "Health", "another type");
  }
}

}  // namespace ecsnap::test
