// Types that change between releases, and the guard that warns of it.
#include <chrono>
#include <variant>

#include "support/test.hpp"

namespace ecsnap::test::evolution {

template <class T>
struct One {
  T value;
};
template <class T>
ECSNAP_FIELDS(One<T>, value);

struct OldPoint {
  float x;
  std::int32_t y;
  float z;
};
ECSNAP_FIELDS(OldPoint, x, y, z);

struct SwappedPoint {
  std::int32_t y;
  float z, x;
};
ECSNAP_FIELDS(SwappedPoint, y, z, x);

struct NewPoint {
  float w = 9, z = 0, x = 0;
};
ECSNAP_FIELDS(NewPoint, w, z, x);

enum class OldMode : std::uint8_t { idle, walk, fly };
ECSNAP_ENUM(OldMode, idle, walk, fly);
enum class NewMode : std::int32_t { walk = -4, swim, idle };
ECSNAP_ENUM(NewMode, walk, swim, idle);

enum class Listed : std::uint8_t { a, b, forgotten, unused };
ECSNAP_ENUM(Listed, a, b);
enum class Inserted : std::uint8_t { a, fresh, b };
ECSNAP_ENUM(Inserted, a, fresh, b);

struct OldUnit {
  std::string nickname;
  std::vector<OldPoint> path;
  std::int16_t hp = 0;
  OldMode mode = OldMode::idle;
  std::variant<std::int32_t, std::string, bool> order;
  std::optional<OldPoint> home;
  std::chrono::seconds wait{};
  Entity foe;
};
ECSNAP_FIELDS(OldUnit, nickname, path, hp, mode, order, home, wait, foe);

struct NewUnit {
  Entity foe;
  std::chrono::milliseconds wait{};
  std::optional<NewPoint> home;
  std::variant<std::string, float, std::int32_t> order;
  NewMode mode = NewMode::swim;
  double health = 0;
  std::vector<NewPoint> path;
  std::string title = "recruit";
};
ECSNAP_FIELDS(NewUnit, foe, wait, home, order, mode, ECSNAP_FIELD(health, .formerly = {"hp"}), path, title);

struct KeyedUnit : NewUnit {
  void serialize(Serializer& s) {
    s("path", path);
    if (s.is_writing() || !s("hp", health)) s("health", health);
    s("mode", mode);
    s("order", order);
    s("home", home);
    s("wait", wait);
    s("foe", foe);
    s("title", title);
  }
};

struct Tree {
  std::vector<Tree> children;
  std::array<OldMode, 2> modes;
};
ECSNAP_FIELDS(Tree, children, modes);

struct Ammo {
  std::int32_t rounds = 0;
  std::uint32_t stored_version = 0;
};
struct AmmoFormatter final : BinaryComponentFormatter<Ammo> {
  explicit AmmoFormatter(std::uint32_t its_number) : number(its_number) {}
  std::uint32_t version() const override { return number; }
  void write(const Ammo& ammo, ISnapshotBackend& out) const override { out.write_i32(ammo.rounds); }
  Ammo read(ISnapshotBackend& in) const override { return {in.read_i32(), in.version()}; }
  std::uint32_t number;
};

namespace {

constexpr Entity first{0, 0};

template <class T>
Snapshotter build_with(std::string_view id = "unit") {
  Snapshotter snap;
  snap.components().add<T>(id);
  return snap;
}

Snapshotter build_with_ammo(std::uint32_t version) {
  Snapshotter snap;
  snap.components().add<Ammo>("unit", std::make_unique<AmmoFormatter>(version));
  return snap;
}

template <class T>
std::string file_of(T value, const Snapshotter& snap = build_with<T>()) {
  World world;
  world.add(world.create(), std::move(value));
  return save_bytes(snap, world);
}

template <class New>
Result<New> load_as(const std::string& file, LoadResult* result = nullptr) {
  World world;
  auto loaded = load_bytes(build_with<New>(), world, file);
  if (!loaded) return failure(loaded.error());
  if (result != nullptr) *result = *loaded;
  return *world.get<New>(first);
}

template <class New, class Old>
Result<One<New>> convert(Old value) {
  return load_as<One<New>>(file_of(One<Old>{std::move(value)}));
}

OldUnit veteran() {
  return {"Bo", {{1, 2, 3}, {4, 5, 6}}, -70, OldMode::walk, 8, OldPoint{7, 8, 9}, std::chrono::seconds(2), first};
}

void check_veteran(const NewUnit& unit) {
  REQUIRE(unit.path.size() == 2);
  CHECK((unit.path[1].w == 9 && unit.path[1].x == 4 && unit.path[1].z == 6));
  CHECK((unit.home && unit.home->w == 9 && unit.home->x == 7));
  CHECK(unit.health == -70);
  CHECK(unit.mode == NewMode::walk);
  CHECK(std::get<std::int32_t>(unit.order) == 8);
  CHECK(unit.wait.count() == 2000);
  CHECK(unit.foe == first);
  CHECK(unit.title == "recruit");
}

std::string paths(const std::vector<FieldName>& fields) {
  std::string all;
  for (const FieldName& field : fields) all += field.component + ":" + field.path + " ";
  return all;
}

std::string breaks(const Snapshotter& earlier, const Snapshotter& today) {
  std::string all;
  for (const std::string& one : must(today.breaking_changes(must(earlier.schema_text())))) all += one + "\n";
  return all;
}

}  // namespace

TEST_CASE("Adding a type and reordering the list leaves old saves loading") {
  Snapshotter old;
  old.components().add<OldPoint, NewPoint>("a", "b");
  World world;
  world.add(world.create(), OldPoint{1, 2, 3});
  world.add(first, NewPoint{4, 5, 6});
  Snapshotter today;
  today.components().add<SwappedPoint, NewPoint, OldPoint>("c", "b", "a");
  World copy;
  REQUIRE_OK(load_bytes(today, copy, save_bytes(old, world)));
  CHECK(copy.get<OldPoint>(first)->y == 2);
  CHECK(copy.get<NewPoint>(first)->x == 6);
  CHECK(copy.count<SwappedPoint>() == 0);
}

TEST_CASE("The fields of a bulk-copied type match by name, in every block") {
  constexpr std::int32_t rows = 50'000;
  World world;
  for (std::int32_t i = 0; i < rows; ++i) world.add(world.create(), OldPoint{static_cast<float>(i), -i, 0.5F});
  const std::string file = save_bytes(build_with<OldPoint>(), world, {.codec = Codec::none});
  std::int32_t right = 0;
  CHECK(must(load_bytes(build_with<SwappedPoint>(), world, file)).skipped_fields.empty());
  world.each<SwappedPoint>([&](Entity entity, const SwappedPoint& point) {
    right +=
        point.x == static_cast<float>(entity.index) && point.y == -static_cast<int>(entity.index) && point.z == 0.5F;
  });
  CHECK(paths(must(load_bytes(build_with<NewPoint>(), world, file)).skipped_fields) == "unit:y ");
  world.each<NewPoint>([&](Entity entity, const NewPoint& point) {
    right += point.x == static_cast<float>(entity.index) && point.w == 9 && point.z == 0.5F;
  });
  CHECK(right == 2 * rows);
}

TEST_CASE("Fields evolve at any depth, and between the described and keyed kinds") {
  const std::string file = file_of(veteran());
  LoadResult result;
  const NewUnit described = must(load_as<NewUnit>(file, &result));
  check_veteran(described);
  CHECK(paths(result.skipped_fields) == "unit:home.y unit:nickname unit:path[].y ");
  const KeyedUnit keyed = must(load_as<KeyedUnit>(file, &result));
  check_veteran(keyed);
  CHECK(paths(result.skipped_fields) == "unit:home.y unit:nickname unit:path[].y ");
  check_veteran(must(load_as<NewUnit>(file_of(keyed))));
  check_veteran(must(load_as<KeyedUnit>(file_of(described))));
}

TEST_CASE("Numbers widen, and narrow where the value fits") {
  CHECK(must(convert<std::uint8_t>(255)).value == 255);
  CHECK(must(convert<double>(-3)).value == -3);
  CHECK(must(convert<int>(4.0)).value == 4);
  REQUIRE_ERROR(convert<std::uint8_t>(256), ErrorCode::incompatible, "'unit'", "value", "i32 256", "u8");
  REQUIRE_ERROR(convert<std::uint8_t>(-1), ErrorCode::incompatible, "i32 -1");
  REQUIRE_ERROR(convert<int>(4.5), ErrorCode::incompatible, "f64 4.5", "i32");
  REQUIRE_ERROR(convert<float>(16'777'217), ErrorCode::incompatible, "f32");
  REQUIRE_ERROR(convert<float>(1e300), ErrorCode::incompatible, "f32");
  LoadResult result;
  CHECK(must(load_as<One<float>>(file_of(One<double>{0.1}), &result)).value == 0.1F);
  CHECK(paths(result.rounded_fields) == "unit:value ");
}

TEST_CASE("Any other change is an error that names it") {
  REQUIRE_ERROR(convert<Entity>(1.0), ErrorCode::incompatible, "'unit'", "'value'", "f64", "entity");
  REQUIRE_ERROR(convert<std::string>(1), ErrorCode::incompatible, "i32", "string");
  REQUIRE_ERROR(load_as<One<int>>(file_of(Ammo{}, build_with_ammo(0))), ErrorCode::incompatible, "'unit'");
  World world;
  REQUIRE_ERROR(load_bytes(build_with_ammo(0), world, file_of(One<int>{1})), ErrorCode::incompatible, "'unit'");
  OldUnit unit = veteran();
  unit.mode = OldMode::fly;
  REQUIRE_ERROR(load_as<NewUnit>(file_of(unit)), ErrorCode::incompatible, "mode", "'fly'");
  unit = veteran();
  unit.order = true;
  REQUIRE_ERROR(load_as<NewUnit>(file_of(unit)), ErrorCode::incompatible, "order", "'bool'");
}

TEST_CASE("A value with no name keeps its number, unless another's name has moved there") {
  const auto loaded = [](Listed value) { return load_as<One<Inserted>>(file_of(One<Listed>{value})); };
  CHECK(must(loaded(Listed::b)).value == Inserted::b);
  CHECK(must(loaded(Listed::unused)).value == Inserted{3});
  REQUIRE_ERROR(loaded(Listed::forgotten), ErrorCode::incompatible, "stored as 2, which had no name", "'b'");
}

TEST_CASE("A variant names an alternative's integer arguments alike on every platform") {
  using Choice = std::variant<One<std::int64_t>, One<std::uint64_t>, One<unsigned long long>, One<One<long long>>>;
  CHECK(std::ranges::equal(type_info<Choice>().alternative_names(),
                           std::array{"One<i64>", "One<u64>", "One<u64>#2", "One<One<i64>>"}));
}

TEST_CASE("A formatter sees the stored version, and refuses a newer one") {
  const Snapshotter reader = build_with_ammo(2);
  World world;
  REQUIRE_OK(load_bytes(reader, world, file_of(Ammo{30}, build_with_ammo(1))));
  CHECK(world.get<Ammo>(first)->stored_version == 1);
  REQUIRE_ERROR(load_bytes(reader, world, file_of(Ammo{5}, build_with_ammo(3))), ErrorCode::newer, "'unit'",
                "version 3", "version 2");
  CHECK(world.get<Ammo>(first)->rounds == 30);
}

TEST_CASE("An id that differs only in its version is a forgotten migration, or newer") {
  const std::string file = file_of(One<int>{1}, build_with<One<int>>("unit.v2"));
  World world;
  const LoadOptions options{.unknown = GENERATE(UnknownPools::keep, UnknownPools::skip, UnknownPools::fail)};
  REQUIRE_ERROR(load_bytes(build_with<One<int>>("unit.v3"), world, file, options), ErrorCode::unknown_component,
                "unit.v2", "unit.v3", "forgotten");
  REQUIRE_ERROR(load_bytes(build_with<One<int>>("unit.v1"), world, file, options), ErrorCode::newer, "version 2",
                "version 1");
}

TEST_CASE("An upgrade stays the same migration when its target is renamed") {
  const auto upgrade = [](const Value& old) { return One<int>{*old["value"].as<int>() + 1}; };
  Snapshotter second = build_with<One<int>>("unit.v2");
  second.migrations().upgrade<One<int>>("unit.v1", 10, upgrade);
  Snapshotter third;
  third.components().add<One<int>>("soldier.v1").formerly("unit.v2");
  third.migrations().upgrade<One<int>>("unit.v1", 10, upgrade);

  World world;
  CHECK(must(load_bytes(third, world, file_of(One<int>{5}, second))).migrations.empty());
  CHECK(save_bytes(third, world) == file_of(One<int>{5}, third));
  const Snapshotter oldest = build_with<One<int>>("unit.v1");
  CHECK(
      must(load_bytes(third, world, file_of(One<int>{5}, oldest), {.unknown = UnknownPools::fail})).migrations.size() ==
      1);
  CHECK(world.get<One<int>>(first)->value == 6);
  CHECK(breaks(oldest, third) + breaks(second, third) == "");
}

TEST_CASE("An upgrade is known by its two sides, also where their ids hold the arrow") {
  const auto upgrade = [](const Value& old) { return One<int>{*old["value"].as<int>() + 1}; };
  Snapshotter second = build_with<One<int>>("unit->b");
  second.migrations().upgrade<One<int>>("unit->a", 10, upgrade);
  Snapshotter third;
  third.components().add<One<int>>("soldier").formerly("unit->b");
  third.migrations().upgrade<One<int>>("unit->a", 10, upgrade);

  World world;
  CHECK(must(load_bytes(third, world, file_of(One<int>{5}, second))).migrations.empty());
  CHECK(breaks(build_with<One<int>>("unit->a"), third) + breaks(second, third) == "");
  CHECK(contains(breaks(build_with<One<int>>("unit"), third), "has no upgrade"));
}

TEST_CASE("The guard's text is stable, and reads back") {
  Snapshotter snap = build_with<Tree>("a \"tree\"");
  snap.migrations().add("prune", -3, [](World&) {});
  const std::string text = must(snap.schema_text());
  CHECK(text == R"(ecsnap schemas 1
component "a \"tree\"" version 0 struct
  "children" list
    "" again 2
  "modes" array 2
    "" enum
      "" u8
      "idle" = 0
      "walk" = 1
      "fly" = 2
migration -3 "prune" of ""
)");
  std::string windows;
  for (const char c : text) windows += c == '\n' ? "\r\n" : std::string(1, c);
  CHECK(must(snap.breaking_changes(windows)).empty());
  // Wherever the text is cut, the answer is a list or an error.
  for (std::size_t size = 0; size < text.size(); ++size) {
    if (const auto cut = snap.breaking_changes(text.substr(0, size)); !cut)
      REQUIRE_ERROR(cut, ErrorCode::invalid_argument, "");
  }
  REQUIRE_ERROR(snap.breaking_changes(text + "<<<<<<< HEAD\n"), ErrorCode::invalid_argument, "line 12");
  for (const Snapshotter& same : {game_snapshotter(), build_with<NewUnit>(), build_with<KeyedUnit>()})
    CHECK(breaks(same, same) == "");
}

struct Effect {
  virtual ~Effect() = default;
};
template <class T>
struct Burn final : Effect {
  T heat{};
};
template <class T>
ECSNAP_FIELDS(Burn<T>, heat);

TEST_CASE("A derived class evolves, is guarded, and is reached by the inspector in a resource") {
  using Held = One<std::unique_ptr<Effect>>;
  Snapshotter before;
  Snapshotter after;
  Snapshotter without;
  before.components().add<Held>("effect").add_derived<Burn<int>, Effect>("fx.burn");
  after.components().add<Held>("effect").add_derived<Burn<std::uint8_t>, Effect>("fx.burn");
  without.components().add<Held>("effect");
  CHECK(breaks(before, after) == "class 'fx.burn': field 'heat' is stored as i32, and not every value fits u8\n");
  CHECK(breaks(before, without) == "class 'fx.burn': it is no longer registered\n");

  World world;
  world.set_resource(Held{std::make_unique<Burn<int>>()});
  const Inspector inspector(before.components(), world);
  REQUIRE(must(inspector.components(Entity{})) == std::vector<std::string>{"effect"});
  REQUIRE_OK(inspector.set(Entity{}, "effect", "value[fx.burn].heat", 200));
  World loaded;
  REQUIRE_OK(after.load(loaded, must(before.capture(world))));
  REQUIRE(static_cast<Burn<std::uint8_t>&>(*loaded.resource<Held>()->value).heat == 200);
  REQUIRE_ERROR(without.load(loaded, must(before.capture(world))), ErrorCode::unknown_component, "fx.burn");
  REQUIRE_OK(inspector.set(Entity{}, "effect", "value[fx.burn].heat", 300));
  REQUIRE_ERROR(after.load(loaded, must(before.capture(world))), ErrorCode::incompatible, "heat", "300", "u8");
}

TEST_CASE("The guard lists each change that would break a save") {
  CHECK(breaks(build_with<OldPoint>(), build_with<NewPoint>()) == "");
  CHECK(breaks(build_with<One<int>>(), build_with<One<double>>()) == "");
  CHECK(breaks(build_with_ammo(1), build_with_ammo(2)) == "");
  CHECK(breaks(build_with<OldUnit>(), build_with<NewUnit>()) ==
        "component 'unit': field 'mode' has lost the enumerator 'fly'\n"
        "component 'unit': field 'order' has lost the alternative 'bool'\n"
        "component 'unit': field 'wait' is stored in s, and not every value fits ms\n");
  CHECK(contains(breaks(build_with<One<int>>(), build_with<One<std::uint8_t>>()), "not every value fits u8"));
  CHECK(contains(breaks(build_with<One<int>>(), build_with<One<std::string>>()), "i32, which cannot become string"));
  CHECK(contains(breaks(build_with_ammo(2), build_with_ammo(1)), "from 2 to 1"));
  CHECK(breaks(build_with_ammo(0), build_with<One<int>>()) != "");
  CHECK(breaks(build_with<One<int>>(), build_with_ammo(0)) != "");
  CHECK(contains(breaks(build_with<One<int>>(), Snapshotter()), "no longer registered"));
  Snapshotter migrating;
  migrating.migrations().add("double-gold", 20, [](World&) {});
  CHECK(contains(breaks(migrating, Snapshotter()), "'double-gold' is gone, so saves that have had it are refused"));
}

}  // namespace ecsnap::test::evolution
