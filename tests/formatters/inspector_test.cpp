#include "formatters/carry.hpp"

namespace ecsnap::test {
namespace {

TEST_CASE("types are found by id, name and built-in type") {
  TypeRegistry types;
  const TypeInfo& vector = types.get(BuiltinType::vector2);
  REQUIRE((vector.size() == 8 && vector.fields().size() == 2 && vector.field("y")->offset == 4));
  std::string names;
  for (std::size_t id = 0; id < types.size(); ++id) names += types.find(id)->name() + " ";
  REQUIRE(names == "bool i8 u8 i16 u16 i32 u32 i64 u64 f32 f64 entity string Vector2 Vector3 Vector4 Color ");

  const TypeInfo* item = must(types.add<Item>());
  REQUIRE(must(types.add<Item>()) == item);
  REQUIRE(types.find("Item") == item);
  REQUIRE(types.find(types.id_of(*item).value()) == item);
  REQUIRE((types.find("nothing") == nullptr && types.find(types.size()) == nullptr));
  REQUIRE_ERROR(types.add<Label>("Item"), ErrorCode::conflict, "Item");
}

TEST_CASE("a bad layout is refused") {
  TypeRegistry types;
  const TypeInfo& f32 = types.get(BuiltinType::f32);
  const auto build = [&](const std::vector<FieldLayout>& fields) { return types.add_struct("bad", 8, 4, fields); };
  REQUIRE_ERROR(build({{"a", f32, 8}}), ErrorCode::invalid_argument, "past the end");
  REQUIRE_ERROR(build({{"a", f32, SIZE_MAX - 3}}), ErrorCode::invalid_argument, "past the end");
  REQUIRE_ERROR(build({{"a", f32, 2}}), ErrorCode::invalid_argument, "aligned");
  REQUIRE_ERROR(build({{"a", f32, 4}, {"b", types.get(BuiltinType::vector2), 0}}), ErrorCode::invalid_argument,
                "overlaps");
  REQUIRE_ERROR(build({{"a", f32, 0}, {"a", f32, 4}}), ErrorCode::invalid_argument, "bad");
  REQUIRE_ERROR(types.add_struct("bad", 6, 4, {}), ErrorCode::invalid_argument, "multiple");
  REQUIRE(types.find("bad") == nullptr);
}

struct Crate {
  float weight = 1;
  std::string label;
};

TEST_CASE("a type that is built at run time is saved, and outlives its registry") {
  const bool native = GENERATE(false, true);
  const std::string label(100, 'x');
  Snapshotter snap;
  World world;
  {
    TypeRegistry types;
    const std::vector<FieldLayout> fields{{"weight", types.get(BuiltinType::f32), 0, true},
                                          {"label", types.get(BuiltinType::string), alignof(std::string)}};
    const TypeInfo& crate = *must(native ? types.add_struct<Crate>("crate", fields)
                                         : types.add_struct("crate", sizeof(Crate), alignof(Crate), fields));
    snap.components().add("crate", crate);
    for (int i = 0; i < 40; ++i) REQUIRE(world.add(world.create(), crate) != nullptr);
  }
  const Entity last{39, 0};
  REQUIRE_OK(Inspector(snap.components(), world).set(last, "crate", "label", label));
  world.destroy({0, 0});
  World loaded;
  REQUIRE_OK(snap.load(loaded, must(snap.capture(world))));
  const Inspector inspector(snap.components(), loaded);
  REQUIRE(must(inspector.get(last, "crate", "label")).as<std::string>() == label);
  REQUIRE(must(inspector.get(last, "crate", "weight")).as<int>() == (native ? 1 : 0));
  REQUIRE_ERROR(inspector.set(last, "crate", "weight", 2), ErrorCode::invalid_argument, "read-only");
}

struct Badge {
  int serial = 7;
  int shine = 0;
};
ECSNAP_FIELDS(Badge, ECSNAP_FIELD(serial, .read_only = true), shine);

struct Hero {
  std::vector<Item> items{{1, 2, false}};
  std::map<int, Badge> badges{{5, {}}};
  std::optional<Label> title;
  std::variant<int, Label> goal;
  AsKeyed<int> quest{3};
  std::priority_queue<int> turns{{}, {2, 1}};
};
ECSNAP_FIELDS(Hero, items, badges, title, goal, quest, turns);

TEST_CASE("an inspector walks, reads and sets fields by path") {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Hero>("hero");
  World world;
  const Entity entity = world.create();
  world.add(entity, Hero{});
  world.add(entity, Health{1, 2});
  world.add(entity, Position{1, 2, 3}, "previous");
  const Hero& hero = *world.get<Hero>(entity);
  const Inspector inspector(snap.components(), world);
  const auto set = [&](std::string_view path, const Value& value) {
    return inspector.set(entity, "hero", path, value);
  };

  SECTION("walking") {
    REQUIRE(must(inspector.components(entity)) ==
            std::vector<std::string>{"game.health", "game.position#previous", "hero"});
    REQUIRE(must(inspector.get(entity, "game.position#previous")).text() == "{x: 1, y: 2, z: 3}");
    std::string all;
    for (const Inspector::Leaf& leaf : must(inspector.leaves(entity, "hero"))) {
      all += leaf.path + (leaf.read_only ? "!" : "=") + leaf.value.text() + " ";
      REQUIRE((must(inspector.get(entity, "hero", leaf.path)) == leaf.value));
    }
    REQUIRE(all ==
            "items[0].id=1 items[0].count=2 items[0].cursed=false badges[0][0]=5 badges[0][1].serial!7 "
            "badges[0][1].shine=0 title=null goal.i32=0 quest.value=3 turns[0]=2 turns[1]=1 ");
  }
  SECTION("setting") {
    REQUIRE_OK(set("items[0].count", 9));
    REQUIRE_OK(set("items.0", Value::Object{{"cursed", true}}));
    REQUIRE_OK(set("badges[0][1].shine", 4));
    REQUIRE_OK(set("title", Value::Object{{"text", "sir"}}));
    REQUIRE_OK(set("goal", Value::Object{{"Label", Value::Object{{"text", "home"}}}}));
    REQUIRE_OK(set("quest.value", 6));
    REQUIRE_OK(set("turns[1]", 8));
    REQUIRE((hero.items[0] == Item{1, 9, true}));
    REQUIRE((hero.badges.at(5).shine == 4 && hero.quest.value == 6 && hero.turns.top() == 8));
    REQUIRE((hero.title == Label{"sir"} && std::get<Label>(hero.goal).text == "home"));
  }
  SECTION("a refusal changes nothing") {
    const Value before = must(inspector.get(entity, "hero"));
    REQUIRE_ERROR(set("badges[0][1].serial", 1), ErrorCode::invalid_argument, "read-only");
    REQUIRE_ERROR(set("badges[0][1]", Value(Value::Object{{"serial", 1}})), ErrorCode::invalid_argument, "read-only");
    REQUIRE_ERROR(set("items[0].count", 70000), ErrorCode::incompatible, "items[0].count");
    REQUIRE_ERROR(set("items[0]", Value(Value::Object{{"id", 5}, {"count", "x"}})), ErrorCode::incompatible, "count");
    REQUIRE_ERROR(set("items[0]", Value(Value::Object{{"typo", 5}})), ErrorCode::invalid_argument, "typo");
    REQUIRE_ERROR(set("items[1].id", 1), ErrorCode::invalid_argument, "no field or item");
    REQUIRE_ERROR(inspector.get(entity, "game.health"), ErrorCode::invalid_argument, "not described");
    REQUIRE_ERROR(inspector.get(entity, "game.label"), ErrorCode::not_found, "game.label");
    REQUIRE(must(inspector.get(entity, "hero")).text() == before.text());
  }
}

TEST_CASE("an inspector names what it cannot look into") {
  Snapshotter snap;
  snap.components().add<Position>("game.position").transient<Mesh>();
  World world;
  const Entity hero = world.create();
  world.add(hero, Position{});
  world.add(hero, Label{"kept"});
  must(load_bytes(snap, world, save_bytes(game_snapshotter(), world)));
  world.add(hero, Mesh{});
  world.add(world.create(), 1.5);
  const Inspector inspector(snap.components(), world);
  CHECK(must(inspector.other_components(hero)) == std::vector<std::string>{"ecsnap::test::Mesh", "game.label"});
  CHECK(must(inspector.other_components({0, 1})).empty());
}

TEST_CASE("a built struct of vectors, a colour and an entity is found, saved and merged") {
  struct Light {
    Vector2 size;
    Vector3 place;
    Vector4 turn;
    Color tint;
    Entity target;
  };
  using enum BuiltinType;
  TypeRegistry types;
  const TypeInfo* light = must(types.add_struct("light", sizeof(Light), alignof(Light),
                                                {{"size", types.get(vector2), offsetof(Light, size)},
                                                 {"place", types.get(vector3), offsetof(Light, place)},
                                                 {"turn", types.get(vector4), offsetof(Light, turn)},
                                                 {"tint", types.get(color), offsetof(Light, tint)},
                                                 {"target", types.get(entity), offsetof(Light, target)}}));
  REQUIRE((types.find("light") == light && types.find(types.id_of(*light).value_or(0)) == light));
  Snapshotter snap;
  snap.components().add("light", *light);
  World world;
  const Entity lamp = world.create();
  *static_cast<Light*>(world.add(lamp, *light)) = {{1, 2}, {3, 4, 5}, {6, 7, 8, 9}, {0.5F, 0, 0, 1}, lamp};
  const std::string file = save_bytes(snap, world);
  const Entity copy = must(snap.merge(world, MemoryBackend(as_bytes(file)))).translate(lamp);
  const Light& got = *static_cast<const Light*>(world.get(copy, light->id()));
  CHECK((got.size == Vector2{1, 2} && got.place == Vector3{3, 4, 5} && got.turn == Vector4{6, 7, 8, 9}));
  CHECK((got.tint == Color{0.5F, 0, 0, 1} && got.target == copy && copy != lamp));
}

}  // namespace
}  // namespace ecsnap::test
