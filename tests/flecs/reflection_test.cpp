// Components that only flecs's own reflection describes.
#include "game.hpp"

namespace ecsnap::test::reflected {

struct Point {
  float x, y;
};
enum Mode : std::int32_t { idle, walk = 3 };
/// As a C game has it.
struct Unit {
  char* name;
  ecs_entity_t leader;
  Mode mode;
  Point path[2];
  ecs_vec_t words;
};
struct Bag {
  std::string label;
  std::vector<std::int32_t> items;
  flecs::entity owner;
};

namespace {

struct Build {
  Build() {
    world.component<Point>().member<float>("x").member<float>("y");
    world.component<Mode>();
    ecs_vector_desc_t words = {};
    words.type = flecs::String;
    ecs_struct_desc_t desc = {};
    desc.entity = world.entity("Unit");
    desc.members[0] = member("name", flecs::String);
    desc.members[1] = member("leader", flecs::Entity);
    desc.members[2] = member("mode", world.id<Mode>());
    desc.members[3] = member("path", world.id<Point>(), 2);
    desc.members[4] = member("words", ecs_vector_init(world, &words));
    unit = ecs_struct_init(world, &desc);

    world.component<std::string>()
        .opaque(flecs::String)
        .serialize([](const flecs::serializer* out, const std::string* text) {
          const char* letters = text->c_str();
          return out->value(flecs::String, &letters);
        })
        .assign_string([](std::string* text, const char* letters) { *text = letters; });
    using Items = std::vector<std::int32_t>;
    world.component<Items>()
        .opaque<std::int32_t>(world.vector<std::int32_t>())
        .serialize([](const flecs::serializer* out, const Items* items) {
          for (const std::int32_t item : *items) out->value(item);
          return 0;
        })
        .ensure_element([](Items* items, std::size_t index) { return &items->at(index); })
        .resize([](Items* items, std::size_t count) { items->resize(count); });
    world.component<Bag>().member("label", &Bag::label).member("items", &Bag::items).member("owner", &Bag::owner);

    REQUIRE_OK(add_reflected(snap.components(), world, world.id<Point>(), "point.v1"));
    REQUIRE_OK(add_reflected(snap.components(), world, unit, "unit.v1"));
    REQUIRE_OK(add_reflected(snap.components(), world, world.id<Bag>(), "bag.v1"));
  }
  static ecs_member_t member(const char* name, ecs_entity_t type, std::int32_t count = 0) {
    ecs_member_t made = {};
    made.name = name;
    made.type = type;
    made.count = count;
    return made;
  }
  Unit& unit_of(flecs::entity entity) const {
    return *static_cast<Unit*>(ecs_ensure_id(world, entity, unit, sizeof(Unit)));
  }

  flecs::world world;
  ecs_entity_t unit = 0;
  Snapshotter snap;
};

struct PlainPoint {
  float y, x;
};
ECSNAP_FIELDS(PlainPoint, y, x);

TEST_CASE("reflected components save with no description, and their references follow") {
  Build first;
  const flecs::entity boss = first.world.entity("boss").set(Point{1e-12F, -0.0F});
  const flecs::entity grunt = first.world.entity("grunt").set(Bag{"sack", {1, 2, 3}, boss}).set<Point>(boss, {3, 4});
  first.unit_of(boss).mode = idle;
  const char* text =
      R"({"name": "Gus", "leader": "boss", "mode": "walk", "path": [{"x": 1, "y": 2}, {"x": 3, "y": 4}], "words": ["a", "bc"]})";
  REQUIRE(ecs_ptr_from_json(first.world, first.unit, &first.unit_of(grunt), text, nullptr) != nullptr);
  first.world.set(Bag{"shared", {}, grunt});
  const Snapshot saved = must(first.snap.capture(first.world));

  Build second;
  for (int i = 0; i < 10; ++i) second.world.system().run([](flecs::iter&) {});
  for (int time = 0; time < 2; ++time) {
    REQUIRE(must(second.snap.load(second.world, saved)).moved.size() == 2);
    const flecs::entity new_boss = second.world.lookup("boss");
    const flecs::entity new_grunt = second.world.lookup("grunt");
    REQUIRE(new_boss.get<Point>().x == 1e-12F);
    REQUIRE(new_grunt.get<Point>(new_boss).y == 4);
    REQUIRE(second.unit_of(new_boss).name == nullptr);
    REQUIRE(second.unit_of(new_boss).leader == 0);
    const Unit& unit = second.unit_of(new_grunt);
    REQUIRE(std::string(unit.name) == "Gus");
    REQUIRE(unit.leader == new_boss);
    REQUIRE(unit.mode == walk);
    REQUIRE(unit.path[1].y == 4);
    REQUIRE(unit.words.count == 2);
    REQUIRE(std::string(static_cast<char**>(unit.words.array)[1]) == "bc");
    REQUIRE(new_grunt.get<Bag>().items == std::vector{1, 2, 3});
    REQUIRE(new_grunt.get<Bag>().owner == new_boss);
    REQUIRE(second.world.get<Bag>().label == "shared");
  }
  REQUIRE(audit(second.snap, second.world).empty());

  Snapshotter typed;
  typed.components().add<PlainPoint>("point.v1");
  World world;
  must(typed.load(world, saved));
  REQUIRE(world.get<PlainPoint>(boss)->x == 1e-12F);
}

struct Half {
  float shown, hidden;
};
struct Holder {
  ecs_id_t id;
};

TEST_CASE("reflection that would lose something is refused") {
  Build build;
  const auto add = [&](ecs_entity_t type) {
    return add_reflected(build.snap.components(), build.world, type, "new.v1");
  };
  REQUIRE_ERROR(add(build.world.component<Half>()), ErrorCode::no_formatter, "Half", "no reflection");
  REQUIRE_ERROR(add(build.world.component<Half>().member<float>("shown")), ErrorCode::no_formatter, "leaves out");
  REQUIRE_ERROR(add(build.world.component<Holder>().member(ecs_id(ecs_id_t), "id")), ErrorCode::no_formatter, "'id'",
                "pair");
  REQUIRE_ERROR(add(build.world.entity()), ErrorCode::invalid_argument, "not a component");

  flecs::world other;
  REQUIRE_ERROR(build.snap.load(other, must(build.snap.capture(build.world))), ErrorCode::not_found, "Point");
}

}  // namespace
}  // namespace ecsnap::test::reflected
