#include <cmath>
#include <map>

#include "interchange/json.hpp"

namespace ecsnap::test {
namespace {

constexpr std::string_view clean = R"({"ecsnap": 1,
"schemas": {"hp": {"type": {"structure": {"now": "u8", "rate": "f32", "foe": "entity"}}}},
"entities": [
{"id": 3, "name": "Zoë 🙂 // /* ,]"},
{"id": 7, "generation": 2, "parentId": 3, "components": {
"hp": {"now": 80, "rate": 0.5, "foe": 3},
"loose": {"gold": 80, "list": [1, 2]}}}]})";

std::string with(std::string_view part, std::string_view by) { return replaced(std::string(clean), part, by); }

std::string utf16(std::string_view utf8, bool big, bool marked) {
  const std::u16string units =
      (marked ? u"\uFEFF" : u"") + std::filesystem::path(std::u8string(utf8.begin(), utf8.end())).u16string();
  std::string bytes;
  for (const char16_t unit : units)
    bytes.append({static_cast<char>(big ? unit >> 8 : unit), static_cast<char>(big ? unit : unit >> 8)});
  return bytes;
}

std::string with_breaks(std::string_view text, std::string_view line_break) {
  std::string result;
  for (const char& letter : text) result += letter == '\n' ? line_break : std::string_view(&letter, 1);
  return result;
}

TEST_CASE("JSON as people save and type it gives what a clean file does") {
  const std::string expected = tidied(clean);
  const std::string schemas =
      R"("schemas": {"hp": {"type": {"structure": {"now": "u8", "rate": "f32", "foe": "entity"}}}})";
  const std::string typed[] = {
      "\xEF\xBB\xBF" + std::string(clean),
      utf16(clean, false, true),
      utf16(clean, true, true),
      utf16(clean, false, false),
      utf16(clean, true, false),
      with_breaks(clean, "\r\n"),
      with_breaks(clean, " // \"note\", ]\r"),
      with_breaks(clean, "/** a\n * b **/\t"),
      "// first\n" + std::string(clean) + "\n// last",
      with("[1, 2]}}}]}", "[1, 2,],},}, /* , */ },\n],}"),
      with("\"now\": 80", "\"now\": 80.0"),
      with("\"now\": 80", "\"now\": 8e1"),
      with("\"gold\": 80", "\"gold\": 80.00"),
      with("\"id\": 7", "\"ID\": 7.0"),
      with("entities", "Entities"),
      with("parentId", "ParentID"),
      with("structure", "Structure"),
      with("\"now\": 80, \"rate\": 0.5", "\"rate\": 5E-1, \"now\": 80"),
      with("\"id\": 3",
           R"("id": 3, "generation": 0, "parentId": null, "isActive": true, "tags": [], "components": null)"),
      with("\"id\": 7", R"("id": 7, "name": "", "active": true)"),
      replaced(with(schemas + ",", ""), "}}}]}", "}}}], " + schemas + "}"),
  };
  for (const std::string& text : typed) {
    INFO(text);
    CHECK(tidied(text) == expected);
  }
  // The text is read in pieces, which may end anywhere.
  for (std::size_t padding = 32'500; padding < 32'768; padding += 1) {
    if (padding % 16 != 0 && (padding < 32'630 || padding > 32'650)) continue;
    CHECK(must(interchange::to_json(must(interchange::from_json(
              utf16(std::string(padding, ' ') + std::string(clean), false, true))))) == expected);
  }
}

TEST_CASE("what is ambiguous is refused with its line or entity and its cause") {
  const auto refused = [](std::string_view part, std::string_view by, std::string_view place, std::string_view cause) {
    INFO(by);
    REQUIRE_ERROR(interchange::from_json(with(part, by)), ErrorCode::corrupt, place, cause);
    REQUIRE_ERROR(interchange::from_json(with_breaks(with(part, by), "\r\n")), ErrorCode::corrupt, place, cause);
  };
  refused("\"gold\": 80", "\"gold\": 80, \"gold\": 9", "line 7", "'gold' is repeated");
  refused("\"gold\": 80", "\"$a\": 80, \"$$a\": 9", "line 7", "'$a' is repeated");
  refused("\"id\": 3", "\"id\": 3, \"Id\": 4", "line 4", "'id' is repeated");
  refused("\"id\": 7", "\"id\": 3", "line 5", "the id 3 is repeated");
  refused("\"id\": 7", "\"id\": -7", "line 5", "a whole number");
  refused("\"id\": 3, ", "", "line 4", "no 'id'");
  refused("\"id\": 3", "\"id\": 3, \"parentId\": 7", "entity 3", "cycle");
  refused("\"parentId\": 3", "\"parentId\": 7", "entity 7", "cycle");
  refused("\"parentId\": 3", "\"parentId\": 4", "entity 7: line 5", "parent, 4, is unknown");
  refused("\"parentId\": 3", "\"parentId\": 0", "entity 7", "parent, 0, is unknown");
  refused("\"name\"", "\"nmae\"", "line 4", "did you mean 'name'");
  refused("\"id\": 3", R"("id": 3, "active": true, "isActive": false)", "entity 3", "disagree");
  refused("\"id\": 3", R"("id": 3, "components": {"ecsnap.name": {"text": "a"}})", "entity 3", "twice");
  refused("\"now\": 80", "\"now\": 256", "entity 7: line 6: component 'hp': field 'now'", "256 does not fit u8");
  refused("\"now\": 80", "\"now\": 80.5", "line 6", "80.5 does not fit u8");
  refused("\"now\": 80", "\"now\": \"80\"", "line 6", "'80' does not fit u8");
  refused("\"now\": 80", "\"nwo\": 80", "line 6", "did you mean 'now'");
  refused("\"now\": 80, ", "", "line 6", "'now' is missing");
  refused("0.5", "1e39", "line 6", "1e39 does not fit f32");
  refused("0.5", "1e-50", "line 6", "does not fit f32");
  refused("0.5", "1e999", "line 6", "does not fit");
  refused("\"gold\": 80", "\"gold\": 18446744073709551616", "line 7", "does not fit 64 bits");
  refused("\"loose\"", "\"#a\"", "line 7", "not a stable id");
  refused("\"u8\"", "\"u7\"", "line 2", "'u7' is no type");
  refused("[1, 2]", "[1,, 2]", "line 7", "unexpected ','");
  refused("0.5", "NaN", "line 6", "in quotes");
  refused("[1, 2]", "[,]", "line 7", "unexpected ','");
  refused("[1, 2]", "[1/**/2]", "line 7", "unexpected number");
  refused("Zo", "Z\xEB", "line 4", "UTF-8");
  refused("}}}]}", std::string_view("}}}]}\0x", 7), "line 7", "zero byte");
  refused("}}}]}", "}}}]} {}", "line 7", "expected end of input");
  refused("\"ecsnap\": 1", "\"ecsnap\": 1, \"resorces\": {}", "line 1", "did you mean 'resources'");
  REQUIRE_ERROR(interchange::from_json(with("\"ecsnap\": 1", "\"ecsnap\": 2")), ErrorCode::newer, "version 2");
  for (std::size_t size = 1; size < clean.size(); ++size)
    REQUIRE_ERROR(interchange::from_json(clean.substr(0, size)), ErrorCode::truncated, "line");
}

TEST_CASE("JSON that is no world is never read as an empty one") {
  for (const auto* text : {"{}", "[]", "7", "null", R"({"ecsnap": 1})", R"({"entities": null})", R"({"entities": {}})",
                           R"({"entites": []})", R"({"worlds": []})", R"({"worlds": [{}]})", R"([[{"id": 1}]])"}) {
    INFO(text);
    REQUIRE_ERROR(interchange::from_json(text), ErrorCode::foreign, "no world");
  }
  REQUIRE_ERROR(interchange::from_json(""), ErrorCode::empty, "empty");
  REQUIRE(must(interchange::from_json(R"({"entities": []})")).manifest().worlds.at(0).entities == 0);
}

TEST_CASE("nesting and size are limited") {
  const auto nested = [](std::size_t depth) {
    return with("[1, 2]", std::string(depth, '[') + std::string(depth, ']'));
  };
  tidied(nested(255));
  for (const std::size_t depth : {256, 200'000})
    REQUIRE_ERROR(interchange::from_json(nested(depth)), ErrorCode::limit, "line 7", "depth");
  REQUIRE_ERROR(interchange::from_json(clean, {{.decoded_bytes = 100}}), ErrorCode::limit, "decoded_bytes");
  REQUIRE_ERROR(interchange::from_json(clean, {{.string_bytes = 10}}), ErrorCode::limit, "string_bytes");
  REQUIRE_ERROR(interchange::from_json(with("\"id\": 7", "\"id\": 4000000000")), ErrorCode::limit, "4000000000",
                "entities");
  REQUIRE_ERROR(interchange::from_json(R"({"entities": [], "free": ["0-4000000000"]})"), ErrorCode::limit, "elements");
}

TEST_CASE("an edit by hand need not keep the bookkeeping in step") {
  const Snapshotter snap = game_snapshotter();
  World world;
  REQUIRE_OK(interchange::from_json(snap, world, R"({"ecsnap": 1,
    "schemas": {"game.follows": {"type": {"structure": {"leader": "entity"}}}, "unused": {"type": "u8"}},
    "entities": [
      {"id": 0, "components": {"game.follows": {"leader": 2}}},
      {"id": 1, "components": {"game.follows": {"leader": 4}}},
      {"id": 2, "generation": 5, "components": {"game.follows": {"leader": 9}}}],
    "orders": {"game.follows": ["2 77 2 0"], "gone": [1]}, "holes": {"game.follows": [50]},
    "free": ["1v3 4v1 3v2 3v9"], "retired": ["2v8"]})"));
  REQUIRE(owners<Follows>(world) == "2v5 0 1v3");
  REQUIRE(world.get<Follows>({0, 0})->leader == Entity{2, 5});
  REQUIRE(world.unknown_pools().empty());
  REQUIRE(world.create() == Entity{3, 2});
  REQUIRE(world.create() == Entity{10, 0});  // Not 4 or 9, which are referred to.
}

TEST_CASE("parentId 0 means no parent only in a foreign file that has no entity 0") {
  REQUIRE(!contains(tidied(R"({"entities": [{"id": 1, "parentId": 0}]})"), "parentId"));
  REQUIRE(contains(tidied(R"({"entities": [{"id": 1, "parentId": 0}, {"id": 0}]})"), "\"parentId\": 0"));
  REQUIRE_ERROR(interchange::from_json(R"({"entities": [{"id": 1, "parentId": 0}], "ecsnap": 1})"), ErrorCode::corrupt,
                "unknown");
}

TEST_CASE("JSON with no schemas keeps every member as it was") {
  const std::string rows[] = {
      R"({"b": null, "a": {"x": [], "y": {}}, "c": [1, "two", [3.25, null], true]})",
      R"({"a": 18446744073709551615, "b": -9223372036854775808, "c": -0.0, "d": 0.10000000149011612, "e": 1e-45})",
      R"({"a": 34028235e31, "b": -0.000123, "$$type": "x", "": 1})",
      "null",
      "[]",
      "5"};
  std::string text = R"({"entities": [)";
  for (std::size_t i = 0; i < std::size(rows); ++i)
    text += R"({"id": )" + std::to_string(i) + R"(, "components": {"c": )" + rows[i] + "}},";
  const std::string again = tidied(text + "]}");
  for (const std::string& row : rows) CHECK(contains(again, "\"c\": " + row + "\n"));
}

enum class Rarity : std::uint8_t { common, rare };
ECSNAP_ENUM(Rarity, common, rare);

struct Loot {
  std::string title = "none";
  int count = 4;
  float weight = 0;
  std::optional<double> price = 1;
  Rarity rarity = {};
  std::map<std::string, int> stats;
  std::map<int, Position> places;
  std::vector<Entity> owners;
};
ECSNAP_FIELDS(Loot, title, count, weight, price, rarity, stats, places, owners);

struct Quest {
  int stage = 1;
  Entity giver;
  void serialize(Serializer& s) {
    s("stage", stage);
    s("giver", giver);
  }
};

TEST_CASE("JSON with no schemas loads into registered types by field name") {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Loot, Quest>("loot", "quest");
  const std::string text = R"({"entities": [{"id": 2, "generation": 3, "components": {
    "game.position": {"z": 0.1, "x": 16777216, "y": "NaN"}, "game.health": {"$hex": "5000000064000000"}, "game.sleeping": {},
    "quest": {"giver": 2, "stage": null},
    "loot": {"title": null, "weight": 7.038531e-26, "price": null, "rarity": "rare", "extra": 1, "stats": {"12": 80.0},
             "places": {"-4": {"x": 1, "y": 2, "z": 3}}, "owners": [2, null, 1, 3]}}}]})";
  World world;
  const LoadResult result = must(interchange::from_json(snap, world, text));
  const Entity entity{2, 3};
  REQUIRE(world.get<Position>(entity)->z == 0.1F);
  REQUIRE(std::isnan(world.get<Position>(entity)->y));
  REQUIRE(*world.get<Health>(entity) == Health{80, 100});
  REQUIRE(world.has<Sleeping>(entity));
  REQUIRE((world.get<Quest>(entity)->giver == entity && world.get<Quest>(entity)->stage == 1));
  const Loot loot = *world.get<Loot>(entity);
  REQUIRE((loot.title == "none" && loot.count == 4 && loot.weight == 7.038531e-26F && !loot.price &&
           loot.rarity == Rarity::rare));
  REQUIRE(loot.stats == std::map<std::string, int>{{"12", 80}});
  REQUIRE(loot.places.at(-4) == Position{1, 2, 3});
  REQUIRE((loot.owners[0] == entity && !loot.owners[1]));
  REQUIRE(world.create().index == 3);
  REQUIRE((!world.alive(loot.owners[2]) && !world.alive(loot.owners[3])));
  REQUIRE((result.skipped_fields == std::vector<FieldName>{{"loot", "extra"}, {"loot", "title"}, {"quest", "stage"}}));

  REQUIRE_ERROR(interchange::from_json(snap, world, replaced(text, "80.0", "80.5")), ErrorCode::incompatible,
                "entity 2", "stats", "80.5");
  REQUIRE_ERROR(interchange::from_json(snap, world, replaced(text, "\"-4\"", "\"four\"")), ErrorCode::incompatible,
                "places", "four");
  REQUIRE(world.size() == 2);
}

TEST_CASE("Brine2D's copy of the owner is dropped from each component, and a game's own member is not") {
  const std::string text = tidied(R"({"entities": [{"id": 5, "name": "", "tags": [], "components": {
      "A": {"$hex": 1, "entity": {"id": 5, "world": {"entities": [null]}, "isRoot": true}, "isEnabled": false},
      "B": {"HP": 80, "Entity": {"Id": 5, "IsRoot": true}}, "C": {"entity": {"id": 5}}},
    "active": false, "parentId": 0}], "timestamp": "2026-01-02T03:04:05Z", "version": "1.0"})");
  for (const auto* part :
       {R"("A": {"$$hex": 1, "isEnabled": false})", R"("B": {"HP": 80})", R"("C": {"entity": {"id": 5}})",
        R"({"id": 5, "isActive": false, "components")", R"("version": "1.0")"}) {
    CHECK(contains(text, part));
  }
}

}  // namespace
}  // namespace ecsnap::test
