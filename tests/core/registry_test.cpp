#include "ecsnap/core/detail/failure.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct DeclaringFormatter final : BinaryComponentFormatter<Health> {
  std::string_view stable_id() const override { return "declared"; }
  void write(const Health& health, ISnapshotBackend& out) const override { out.write_i32(health.hp); }
  Health read(ISnapshotBackend& in) const override { return {in.read_i32(), 1000}; }
};

struct FlatFormatter final : BinaryComponentFormatter<Position> {
  void write(const Position& position, ISnapshotBackend& out) const override { out.write_f32(position.x); }
  Position read(ISnapshotBackend& in) const override { return {in.read_f32(), 0, 0}; }
};

struct Twice {
  int value;
};
ECSNAP_FIELDS(Twice, value, value);

Error only_conflict(const ComponentRegistry& registry) {
  const std::vector<Error> all = registry.validate();
  REQUIRE(all.size() == 1);
  return all[0];
}

TypeId first_local() {
  struct Local {};
  return TypeId::of<Local>();
}
TypeId second_local() {
  struct Local {};
  return TypeId::of<Local>();
}

}  // namespace

TEST_CASE("The registry lists its types and looks up types, ids and formatters") {
  const Snapshotter snap = game_snapshotter();
  const ComponentRegistry& registry = snap.components();
  CHECK(registry.validate().empty());

  std::string ids;
  for (const ComponentInfo& info : registry.list()) {
    ids += "[" + info.id + "]";
    CHECK(info.transient == (info.type == TypeId::of<Mesh>()));
    CHECK(info.formatter == registry.formatter(info.type));
  }
  CHECK(ids == "[][game.follows][game.health][game.inventory][game.label][game.position][game.sleeping]");

  CHECK((registry.type_of("game.health") == TypeId::of<Health>()));
  CHECK_FALSE(registry.type_of("game.healt").has_value());
  CHECK(std::string(registry.id_of<Position>()) == "game.position");
  CHECK(registry.id_of<Mesh>().empty());
  CHECK(registry.id_of<Item>().empty());
  CHECK(registry.formatter("game.label") == registry.formatter<Label>());
  CHECK((registry.formatter("game.label")->type() == TypeId::of<Label>()));
  CHECK(registry.formatter<Position>()->type_info() == &type_info<Position>());
  CHECK(registry.formatter<Health>()->type_info() == nullptr);
  CHECK(registry.formatter<Mesh>() == nullptr);
  CHECK(registry.formatter("nothing") == nullptr);
}

TEST_CASE("Repeating a registration is harmless, and keeps the first formatter") {
  Snapshotter snap = game_snapshotter();
  const auto* first = snap.components().formatter<Health>();
  snap.components()
      .add<Position>("game.position")
      .add<Health>("game.health", std::make_unique<HealthFormatter>())
      .transient<Mesh>()
      .add_formatter(std::make_unique<HealthFormatter>(), "game.health");
  CHECK(snap.components().validate().empty());
  CHECK(snap.components().list().size() == 7);
  CHECK(snap.components().formatter<Health>() == first);
}

TEST_CASE("A formatter is registered before or after its type, and takes the place of a description") {
  const bool formatter_first = GENERATE(false, true);
  Snapshotter snap;
  if (formatter_first) snap.components().add_formatter(std::make_unique<FlatFormatter>());
  snap.components().add<Position>("position");
  if (!formatter_first) snap.components().add_formatter(std::make_unique<FlatFormatter>());
  CHECK(snap.components().validate().empty());

  World world;
  const Entity entity = world.create();
  world.add(entity, Position{1, 2, 3});
  REQUIRE_OK(load_bytes(snap, world, save_bytes(snap, world)));
  CHECK(*world.get<Position>(entity) == Position{1, 0, 0});
}

TEST_CASE("Each kind of conflict is named") {
  ComponentRegistry registry;
  const auto require_conflict = [&](std::string_view first, std::string_view second) {
    REQUIRE_ERROR(only_conflict(registry), ErrorCode::conflict, first, second);
  };
  SECTION("one id for two types") {
    registry.add<Position>("same").add<Label>("same").add<Label>("same");
    require_conflict("'same' is registered for two types", "ecsnap::test::Position and ecsnap::test::Label");
  }
  SECTION("one type under two ids") {
    registry.add<Position>("one").add<Position>("two");
    require_conflict("Position", "two ids, 'one' and 'two'");
  }
  SECTION("a formatter that declares another id") {
    registry.add<Health>("health", std::make_unique<DeclaringFormatter>());
    require_conflict("registered as 'health'", "declares 'declared'");
  }
  SECTION("a formatter that is added under another id") {
    registry.add_formatter(std::make_unique<HealthFormatter>(), "other").add<Health>("health");
    require_conflict("registered as 'health'", "declares 'other'");
  }
  SECTION("a formatter with two declared ids") {
    registry.add<Health>("other").add_formatter(std::make_unique<DeclaringFormatter>(), "other");
    require_conflict("Health", "both 'declared' and 'other'");
  }
  SECTION("an empty id") {
    registry.add<Position>("");
    require_conflict("Position", "empty id");
  }
  SECTION("an id that looks like a named pool") {
    registry.add<Position>("a#b");
    require_conflict("'a#b'", "instance name");
  }
  SECTION("two formatters") {
    registry.add<Health>("declared", std::make_unique<HealthFormatter>());
    registry.add_formatter(std::make_unique<DeclaringFormatter>());
    require_conflict("HealthFormatter", "DeclaringFormatter");
  }
  SECTION("a formatter of another type") {
    registry.add<Mesh>("mesh", std::make_unique<HealthFormatter>());
    require_conflict("Mesh", "a formatter of ecsnap::test::Health");
  }
  SECTION("a null formatter") {
    registry.add<Health>("health", std::unique_ptr<HealthFormatter>());
    require_conflict("Health", "null formatter");
  }
  SECTION("a null formatter of no type") {
    registry.add_formatter(std::unique_ptr<HealthFormatter>());
    require_conflict("null", "formatter");
  }
  SECTION("a type that is both saved and transient") {
    registry.transient<Position>().add<Position>("position");
    require_conflict("Position", "both transient and registered as 'position'");
  }
  SECTION("a field that is listed twice") {
    registry.add<Twice>("twice");
    require_conflict("Twice", "'value' is named twice");
  }
  SECTION("a formatter without its type, until that comes") {
    registry.add_formatter(std::make_unique<HealthFormatter>());
    require_conflict("Health", "no stable id");
    registry.add<Health>("health");
    CHECK(registry.validate().empty());
  }
}

TEST_CASE("Every conflict is listed, and saves and loads refuse while one stands") {
  Snapshotter snap = game_snapshotter();
  World world = small_world();
  const std::string file = save_bytes(snap, world);
  const Snapshot snapshot = must(snap.capture(world));
  snap.components().add<Position>("second").add<Item>("game.label").add<Mesh>("");
  CHECK(snap.components().validate().size() == 4);

  MemoryBackend out;
  REQUIRE_ERROR(snap.save(world, out), ErrorCode::conflict, "two ids", "two types", "empty id", "transient");
  REQUIRE_ERROR(snap.save(snapshot, out), ErrorCode::conflict, "two ids");
  REQUIRE_ERROR(snap.capture(world), ErrorCode::conflict, "two ids");
  REQUIRE_ERROR(load_bytes(snap, world, file), ErrorCode::conflict, "two ids");
  REQUIRE_ERROR(snap.restore(world, snapshot), ErrorCode::conflict, "two ids");
  CHECK(out.bytes().empty());
  CHECK(game_snapshotter().components().validate().empty());
}

TEST_CASE("A type has one id and one name, whatever the compiler") {
  CHECK((TypeId::of<const Position>() == TypeId::of<Position>()));
  CHECK((TypeId::of<Position>() != TypeId::of<Label>()));
  CHECK((first_local() == first_local()));
  CHECK((first_local() != second_local()));
  CHECK(TypeId::of<Twice>().name() == "ecsnap::test::Twice");
  CHECK(TypeId::of<std::pair<unsigned long, short>>().name() == "std::pair<unsigned long,short>");
  CHECK(TypeId::normalised_name("struct a::B<class std::__1::C, long int>") == "a::B<std::C,long>");
  CHECK(TypeId::normalised_name("my_struct *") == "my_struct*");
}

TEST_CASE("Text from a file cannot control a terminal") {
  CHECK(detail::printable("na\xC3\xAFve") == "na\xC3\xAFve");
  CHECK(detail::printable("\x1B[2J\n") == "\\x1b[2J\\x0a");
  CHECK(detail::printable("\xC2\x9B\xFF\xE2\x82") == "\\xc2\\x9b\\xff\\xe2\\x82");
  CHECK(detail::quote(std::string(500, 'a')) == "'" + std::string(400, 'a') + "...'");
}

}  // namespace ecsnap::test
