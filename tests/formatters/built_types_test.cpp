// Enumerations, arrays, lists and optionals that are built at run time.
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

enum class Stance : std::int8_t { flee = -1, idle, walk };
ECSNAP_ENUM(Stance, flee, idle, walk);
struct Script {
  Stance stance;
  std::array<std::string, 2> words;
  std::vector<std::vector<Entity>> groups;
  std::optional<std::string> title;
};
ECSNAP_FIELDS(Script, stance, words, groups, title);

struct BuiltScript {
  std::int8_t stance;
  std::string words[2];
  ValueList groups;
  OptionalValue title;
};

const TypeInfo& build_script(TypeRegistry& types, const std::vector<EnumeratorLayout>& stances) {
  const TypeInfo& text = types.get(BuiltinType::string);
  const TypeInfo& group = *must(types.add_list("group", types.get(BuiltinType::entity)));
  return *must(types.add_struct(
      "script", sizeof(BuiltScript), alignof(BuiltScript),
      {{"stance", *must(types.add_enum("stance", BuiltinType::i8, stances)), offsetof(BuiltScript, stance)},
       {"words", *must(types.add_array("words", text, 2)), offsetof(BuiltScript, words)},
       {"groups", *must(types.add_list("groups", group)), offsetof(BuiltScript, groups)},
       {"title", *must(types.add_optional("title", text)), offsetof(BuiltScript, title)}}));
}

TEST_CASE("a built type is stored as its C++ counterpart, in both directions") {
  Snapshotter typed;
  typed.components().add<Script>("script.v1");
  World world;
  const std::string long_text(100, 'x');
  for (int i = 0; i < 50; ++i) {
    const Entity entity = world.create();
    Script& script = *world.add(entity, Script{Stance::flee, {"a", long_text}, {{}, {entity, entity}}, {}});
    if (i % 2 == 0) script.title = long_text;
  }

  Snapshotter snap;
  World built;
  TypeId type = TypeId::of<void*>();
  {
    TypeRegistry types;
    const TypeInfo& script = build_script(types, {{"flee", -1}, {"idle", 0}, {"walk", 1}});
    REQUIRE(must(script.schema()) == must(type_info<Script>().schema()));
    snap.components().add("script.v1", script);
    type = script.id();
  }
  must(snap.load(built, must(typed.capture(world))));
  REQUIRE(must(snap.hash(built)) == must(typed.hash(world)));

  const Entity copy = must(snap.merge(built, must(snap.capture(built)))).entities.at(0);
  built.destroy({0, 0});
  auto& value = *static_cast<BuiltScript*>(built.get(copy, type));
  REQUIRE(*static_cast<Entity*>(static_cast<ValueList*>(value.groups.at(1))->at(1)) == copy);
  value.groups.resize(40);
  *static_cast<std::string*>(value.title.emplace()) = "new";
  REQUIRE_OK(Inspector(snap.components(), built).set(copy, "script.v1", "stance", "walk"));

  must(typed.load(world, must(snap.capture(built))));
  const Script& script = *world.get<Script>(copy);
  REQUIRE(script.stance == Stance::walk);
  REQUIRE(script.words[1] == long_text);
  REQUIRE(script.groups.size() == 40);
  REQUIRE(script.groups[1] == std::vector{copy, copy});
  REQUIRE(script.title == "new");
  REQUIRE(!world.get<Script>({1, 0})->title);
}

TEST_CASE("a built enumeration loads by name, and by a former name") {
  Snapshotter typed;
  typed.components().add<Script>("script.v1");
  World world;
  const Entity entity = world.create();
  world.add(entity, Script{Stance::walk, {}, {}, {}});
  TypeRegistry types;
  const TypeInfo& script = build_script(types, {{"flee", 5}, {"idle", 6}, {"stroll", -7, {"walk"}}});
  Snapshotter snap;
  snap.components().add("script.v1", script);
  must(snap.load(world, must(typed.capture(world))));
  REQUIRE(static_cast<BuiltScript*>(world.get(entity, script.id()))->stance == -7);
}

TEST_CASE("what cannot be built is refused by name") {
  TypeRegistry types;
  const TypeInfo& number = types.get(BuiltinType::f32);
  constexpr ErrorCode refused = ErrorCode::invalid_argument;
  REQUIRE_ERROR(types.add_enum("mode", BuiltinType::f32, {}), refused, "'mode'", "integer");
  REQUIRE_ERROR(types.add_enum("mode", BuiltinType::u8, {{"big", 256}}), refused, "'big'", "u8");
  REQUIRE_ERROR(types.add_enum("mode", BuiltinType::u8, {{"low", -1}}), refused, "'low'");
  REQUIRE_ERROR(types.add_enum("mode", BuiltinType::i8, {{"big", 128}}), refused, "'big'");
  REQUIRE_ERROR(types.add_enum("mode", BuiltinType::i8, {{"twice", 1}, {"twice", 2}}), refused, "mode");
  REQUIRE_ERROR(types.add_array("none", number, 0), refused, "'none'");
  REQUIRE_ERROR(types.add_array("vast", number, SIZE_MAX / 2), refused, "'vast'");
  REQUIRE_ERROR(types.add_list("scripts", type_info<Script>()), refused, "not in this registry");
  REQUIRE_ERROR(types.add_optional("", number), refused, "name");
  REQUIRE_ERROR(types.add_list("f32", number), ErrorCode::conflict, "'f32'");
  REQUIRE(types.find("mode") == nullptr);
}

}  // namespace
}  // namespace ecsnap::test
