#include <functional>

#include "formatters/carry.hpp"

namespace ecsnap::test {
namespace {

using Script = std::function<void(Serializer&)>;

/// Its `serialize` is the script that the caller passes as context.
struct Scripted {
  int unused = 0;
};
void serialize(Serializer& s, Scripted& /*value*/) { (*s.context<Script>())(s); }

Result<LoadResult> run(Script write, Script read) {
  Snapshotter snap;
  snap.components().add<Scripted>("scripted");
  World world;
  world.add(world.create(), Scripted{});
  MemoryBackend file;
  if (const auto saved = snap.save(world, file, {.context = &write}); !saved) return failure(saved.error());
  return snap.load(world, MemoryBackend{file.bytes()}, {.context = &read});
}

void write_sample(Serializer& s) {
  int stage = 3;
  std::string title = "quest";
  std::vector<int> scores{4, 5, 6};
  REQUIRE(s.is_writing());
  s("stage", stage);
  s("scores", scores);
  std::size_t size = 2;
  s.push_array("steps", size);
  for (std::size_t i = 0; i < size; ++i) {
    const auto step = s.object(i);
    s("number", i);
    s("title", title);
  }
  s.pop_array();
  s("title", title);
}

TEST_CASE("keys are read in any order, and missing ones keep their values") {
  std::string title;
  double stage = 0;
  int missing = 8;
  int score = 0;
  int number = 0;
  const LoadResult result = must(run(write_sample, [&](Serializer& s) {
    REQUIRE(!s.is_writing());
    REQUIRE(s("title", title));
    REQUIRE(!s("missing", missing));
    std::size_t size = 0;
    if (const auto steps = s.array("steps", size)) {
      REQUIRE(size == 2);
      const auto step = s.object(1);
      s("number", number);
    }
    if (const auto scores = s.array("scores", size)) {
      s(2, score);
      REQUIRE(!s(3, missing));
    }
    REQUIRE(!s.push_object("absent"));
    REQUIRE(!s("stage", missing));
    s.pop_object();
    s("stage", stage);
  }));
  REQUIRE(title == "quest");
  REQUIRE((stage == 3 && missing == 8 && score == 6 && number == 1));
  REQUIRE(result.skipped_fields.size() == 3);
}

TEST_CASE("keys that are never asked for are skipped") {
  REQUIRE(must(run(write_sample, [](Serializer&) {})).skipped_fields.size() == 4);
}

TEST_CASE("a wrong kind is an error with its path") {
  const auto read = [](Serializer& s) {
    std::size_t size = 0;
    const auto steps = s.array("steps", size);
    const auto step = s.object(1);
    int title = 0;
    s("title", title);
  };
  REQUIRE_ERROR(run(write_sample, read), ErrorCode::incompatible, "scripted", "steps[1].title", "string");
  REQUIRE_ERROR(run(write_sample, [](Serializer& s) { (void)s.object("stage"); }), ErrorCode::incompatible, "stage",
                "an object");
}

TEST_CASE("misuse of the serializer is an error in both directions") {
  const bool saving = GENERATE(true, false);
  const auto attempt = [&](const Script& script) { return run(saving ? script : write_sample, script); };
  int value = 0;
  REQUIRE_ERROR(attempt([](Serializer& s) { s.pop_object(); }), ErrorCode::formatter, "has no push_object");
  REQUIRE_ERROR(attempt([](Serializer& s) { s.push_object("open"); }), ErrorCode::formatter, "open", "no pop_object");
  REQUIRE_ERROR(attempt([](Serializer& s) {
                  s.push_object("open");
                  s.pop_array();
                }),
                ErrorCode::formatter, "open", "has no push_array");
  REQUIRE_ERROR(attempt([&](Serializer& s) { s(0, value); }), ErrorCode::formatter, "takes names");
  REQUIRE_ERROR(attempt([](Serializer& s) { s.fail("no good"); }), ErrorCode::formatter, "no good");
}

TEST_CASE("a save writes each key and each index once") {
  std::size_t size = 2;
  REQUIRE_ERROR(run(
                    [&](Serializer& s) {
                      s("a", size);
                      s("a", size);
                    },
                    {}),
                ErrorCode::formatter, "twice");
  REQUIRE_ERROR(run([&](Serializer& s) { (void)s.array("a", size); }, {}), ErrorCode::formatter, "0 of its 2");
  REQUIRE_ERROR(run(
                    [&](Serializer& s) {
                      s.push_array("a", size);
                      s(1, size);
                    },
                    {}),
                ErrorCode::formatter, "in order");
}

struct Both {
  int listed = 0, keyed = 0;
  void serialize(Serializer& s) { s("keyed", keyed); }
};
ECSNAP_FIELDS(Both, listed, keyed);

struct Heir : Both {
  int own = 0;
};
ECSNAP_FIELDS(Heir, ECSNAP_BASE(Both), own);

struct Outside {
  int listed = 0, keyed = 0;
};
void serialize(Outside& value, Serializer& s) { s("keyed", value.keyed); }
ECSNAP_FIELDS(Outside, listed, keyed);

struct OutsideHeir : Outside {
  int own = 0;
};
ECSNAP_FIELDS(OutsideHeir, ECSNAP_BASE(Outside), own);

struct ForCereal {
  int value = 0;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(value);
  }
};
ECSNAP_FIELDS(ForCereal, value);

TEST_CASE("a type's own serialize wins over its fields") {
  const Heir heir = carried(Heir{{1, 2}, 3});
  REQUIRE((heir.listed == 0 && heir.keyed == 2 && heir.own == 3));
  const OutsideHeir other = carried(OutsideHeir{{1, 2}, 3});
  REQUIRE((other.listed == 0 && other.keyed == 2 && other.own == 3));
  REQUIRE(schema_of<ForCereal>() == "{value: i32}");
}

struct Stop {
  int minutes = 0;
  void serialize(Serializer& s) { s("minutes", minutes); }
};

struct Route {
  double speed = 0;
  std::array<int, 3> loads{};
  std::vector<Stop> stops;
  int prepared = 0;
  int rebuilt = 0;

  void serialize(Serializer& s) {
    if (s.is_writing()) prepared = loads[0] + loads[1] + loads[2];
    s("prepared", prepared);
    if (const auto group = s.object("driving")) s("speed", speed);
    std::size_t count = loads.size();
    if (const auto all = s.array("loads", count))
      for (std::size_t i = 0; i < std::min(count, loads.size()); ++i) s(i, loads[i]);
    s("stops", stops);
    if (!s.is_writing()) rebuilt = static_cast<int>(stops.size());
  }
};

TEST_CASE("groups, arrays by index and nested types come back, and serialize may prepare and rebuild") {
  const Route back = carried(Route{2.5, {1, 20, 300}, {{4}, {5}}});
  CHECK((back.speed == 2.5 && back.loads == std::array{1, 20, 300}));
  REQUIRE(back.stops.size() == 2);
  CHECK((back.stops[0].minutes == 4 && back.stops[1].minutes == 5));
  CHECK((back.prepared == 321 && back.rebuilt == 2));
}

TEST_CASE("Each primitive keeps its extremes when it is passed to the serializer itself") {
  struct Primitives {
    bool flag = false;
    std::int32_t i32 = 0;
    std::uint32_t u32 = 0;
    std::int64_t i64 = 0;
    std::uint64_t u64 = 0;
    float f32 = 0;
    double f64 = 0;
    std::string text;
    void serialize(Serializer& s) {
      s("flag", flag);
      s("i32", i32);
      s("u32", u32);
      s("i64", i64);
      s("u64", u64);
      s("f32", f32);
      s("f64", f64);
      s("text", text);
    }
    bool operator==(const Primitives&) const = default;
  };
  const Primitives rows[] = {{true, INT32_MIN, UINT32_MAX, INT64_MIN, UINT64_MAX, -0x1.fffffep127F, 0x1p-1074, "a"},
                             {false, INT32_MAX, 0, INT64_MAX, 0, 0x1p-149F, 0x1.fffffffffffffp1023, ""},
                             {true, -1, 1, -1, 1, 0.1F, 0.1, std::string(1, '\0')}};
  Snapshotter snap;
  snap.components().add<Primitives>("primitives");
  World world;
  for (const Primitives& row : rows) world.add(world.create(), row);
  World loaded;
  REQUIRE_OK(load_bytes(snap, loaded, save_bytes(snap, world)));
  REQUIRE(loaded.count<Primitives>() == 3);
  loaded.each<Primitives>([&](Entity entity, const Primitives& row) { CHECK((row == rows[entity.index])); });
}

}  // namespace
}  // namespace ecsnap::test
