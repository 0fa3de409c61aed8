// Hints, and the text that they mark, through JSON.
#include <ecsnap/interchange.hpp>

#include "golden/hinted.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using golden::travellers;

std::string with_changed(std::string text, std::string_view from, std::string_view to) {
  REQUIRE(contains(text, from));
  return text.replace(text.find(from), from.size(), to);
}

std::string plain_bytes(const Snapshot& snapshot) {
  MemoryBackend out;
  REQUIRE_OK(Snapshotter().save(snapshot, out, {.codec = Codec::none}));
  return {reinterpret_cast<const char*>(out.bytes().data()), out.bytes().size()};
}

std::string keyed_row(std::string_view value) {
  return R"({"entities": [{"id": 0, "components": {"k": )" + std::string(value) + "}}]}";
}

std::string described_row(std::string_view type, std::string_view value) {
  return R"({"schemas": {"k": {"type": )" + std::string(type) + "}}, " + keyed_row(value).substr(1);
}

TEST_CASE("JSON gives back the bytes of either format") {
  const Snapshotter snap = golden::travel_snapshotter();
  const World world = travellers(4, true);
  const SaveOptions options{.codec = Codec::none, .format = GENERATE(Format::v1_0, Format::v1_1)};
  const std::string text = must(interchange::to_json(snap, world, options));
  CHECK(contains(text, options.format == Format::v1_0 ? "\"ecsnap\": 1," : "\"ecsnap\": 11,"));
  CHECK(plain_bytes(must(interchange::from_json(text))) == save_bytes(snap, world, options));
  CHECK(must(interchange::to_json(must(snap.capture(world)), {.format = options.format})) == text);
}

TEST_CASE("text is text in JSON of format 1.1, described or keyed, unless it is not Unicode") {
  const Snapshotter snap = golden::travel_snapshotter();
  const std::string text = must(interchange::to_json(snap, travellers(2, true)));
  const std::string values =
      "{\"name\": \"Zo\xC3\xAB\", \"title\": \"\xF0\x9F\x98\x80 sir\", \"rune\": \"\xF0\x90\x8C\xB0\", "
      R"("visited": [0, 1000], "purse": [["gold", 0], ["tin", -2]], "gait": {"State": {"steps": 0}})";
  CHECK(contains(text, "\"golden.traveller\": " + values));
  CHECK(contains(text, "\"author\": " + values));
  CHECK(contains(text, R"("title": [55357])"));
  CHECK(contains(text, R"("title": {"$utf16": [55357]})"));

  const std::string old = must(interchange::to_json(snap, travellers(2, true), {.format = Format::v1_0}));
  CHECK(contains(old, R"("name": [90, 111, 195, 171])"));
  for (const char* mark : {"hint", "$utf", "$text", "$list", "$alternative", "::"}) CHECK_FALSE(contains(old, mark));
  for (const std::string& json : {text, old}) {
    World loaded;
    REQUIRE_OK(interchange::from_json(snap, loaded, json));
    CHECK(same_pool<golden::Traveller>(loaded, travellers(2, true)));
    CHECK(loaded.get<golden::Diary>({1, 0})->author == golden::traveller(1));
  }
}

TEST_CASE("a hint that not every value at its place has stays with its value") {
  const std::string list = GENERATE(
      R"([{"$hint:set": [1]}, [1, 1]])", R"([[1, 1], {"$hint:set": [1]}, {"$hint:map": []}])",
      R"([{"$utf8": "a"}, "a"])", R"([{"$utf16": "a"}, {"$utf32": "\u0000"}, {"$utf32": [1114112]}])",
      R"([{"$hint:type a::B": {"B": 1}}, {"B": 1}, {"$hint:type c::D": {"D": {"$hint:set": {"$u8": [1]}}}}])",
      R"([{"$hint:later": {"$i32": 3}}, {"$hint:$$": null}, {"$hint:text": {"$i8": [1]}}, {"$$hint:set": 1}])");
  CAPTURE(list);
  const Snapshot first = must(interchange::from_json(keyed_row(list)));
  const Snapshot second = must(interchange::from_json(must(interchange::to_json(first))));
  CHECK(plain_bytes(second) == plain_bytes(first));
}

TEST_CASE("JSON that says format 1.0 and has hints keeps them") {
  const std::string text = R"({"ecsnap": 1, )" + described_row(R"({"list": "u8", "hint": "text"})", "[97]").substr(1);
  const std::string again = must(interchange::to_json(must(interchange::from_json(text))));
  CHECK(contains(again, "\"ecsnap\": 11,"));
  CHECK(contains(again, R"("k": "a")"));
}

TEST_CASE("malformed hints and text are refused") {
  REQUIRE_ERROR(interchange::from_json(keyed_row(R"({"$hint:a": {"$hint:b": 1}})")), ErrorCode::corrupt, "two hints");
  REQUIRE_ERROR(interchange::from_json(keyed_row(R"({"$hint:a": {"$utf8": ""}})")), ErrorCode::corrupt, "two hints");
  REQUIRE_ERROR(interchange::from_json(keyed_row(R"({"$utf8": 5})")), ErrorCode::corrupt, "5 does not fit text");
  REQUIRE_ERROR(interchange::from_json(described_row(R"({"list": "u8"})", "\"a\"")), ErrorCode::corrupt, "list<u8>");
}

TEST_CASE("a repeated key of a map or a set is refused, described or keyed") {
  const bool keyed = GENERATE(false, true);
  const std::string text = must(interchange::to_json(golden::travel_snapshotter(), travellers(1, keyed)));
  const char* component = keyed ? "golden.diary" : "golden.traveller";
  REQUIRE_ERROR(interchange::from_json(with_changed(text, "[\"tin\", -2]", "[\"gold\", 5]")), ErrorCode::corrupt,
                component, "purse[1]", "the key \"gold\" is repeated");
  REQUIRE_ERROR(interchange::from_json(with_changed(text, "[0, 1000]", "[0, 7, 7.0]")), ErrorCode::corrupt, component,
                "visited[2]", "the key 7.0 is repeated");
  REQUIRE_OK(interchange::from_json(with_changed(text, "[\"tin\", -2]", "[\"tin\", 0]")));
}

TEST_CASE("keys are compared as a load would meet them") {
  const auto set_of = [](std::string_view item, std::string_view value) {
    return interchange::from_json(described_row(R"({"hint": "set", "list": )" + std::string(item) + "}", value));
  };
  const char* point = R"({"structure": {"x": "u8", "name": "string"}})";
  REQUIRE_ERROR(set_of(point, R"([{"x": 1, "name": "a"}, {"name": "a", "x": 1}])"), ErrorCode::corrupt, "is repeated");
  REQUIRE_OK(set_of(point, R"([{"x": 1, "name": "a"}, {"x": 1, "name": "b"}, {"x": 2, "name": "a"}])"));
  REQUIRE_ERROR(set_of(R"({"enumeration": "u8", "values": {"a": 4}})", R"(["a", 4])"), ErrorCode::corrupt, "repeated");
  REQUIRE_OK(set_of("\"f32\"", R"(["NaN", "NaN"])"));
  REQUIRE_OK(interchange::from_json(R"({"schemas": {"k": {"type": {"list": "entity", "hint": "set"}}},
    "entities": [{"id": 7, "generation": 1, "components": {"k": [7, "7v0"]}}]})"));
  REQUIRE_OK(interchange::from_json(described_row(R"({"list": "u8"})", "[1, 1]")));
}

TEST_CASE("the two zeros are one key, except in a structure") {
  const auto list_of = [](const std::string& hint, const std::string& item, std::string_view value) {
    return interchange::from_json(described_row(R"({"hint": ")" + hint + R"(", "list": )" + item + "}", value));
  };
  const char* pair = R"({"tuple": [["0", "f64"], ["1", "f32"]]})";
  REQUIRE_ERROR(list_of("set", "\"f32\"", "[0, -0.0]"), ErrorCode::corrupt, "the key -0.0 is repeated");
  REQUIRE_ERROR(list_of("set", pair, "[[1, -0.0], [1, 0]]"), ErrorCode::corrupt, "is repeated");
  REQUIRE_ERROR(list_of("map", pair, "[[-0.0, -0.0], [0, 2]]"), ErrorCode::corrupt, "is repeated");
  REQUIRE_OK(list_of("map", pair, "[[-0.0, -0.0], [1, 0], [-1, 0]]"));
  REQUIRE_OK(list_of("set", R"({"structure": {"x": "f32"}})", R"([{"x": 0}, {"x": -0.0}])"));
  REQUIRE_ERROR(list_of("set", R"({"enumeration": "u8", "values": {"a": 0}})", R"(["a", 0])"), ErrorCode::corrupt,
                "is repeated");
  for (const char* keyed : {R"({"$hint:set": [0, -0.0]})", R"({"$hint:set": {"$f32": [0, -0.0]}})",
                            R"({"$hint:map": [[{"$f32": -0.0}, 1], [0, 2]]})"}) {
    REQUIRE_ERROR(interchange::from_json(keyed_row(keyed)), ErrorCode::corrupt, "is repeated");
  }
  REQUIRE_OK(interchange::from_json(keyed_row(R"({"$hint:set": [-0.0, 0.5, 10, 1e-5]})")));
}

TEST_CASE("an entity's id and its handle are one key, wherever in the file the entity is") {
  const auto [type, value] = GENERATE(table<std::string, std::string>({
      {R"({"list": "entity", "hint": "set"})", R"([7, "7v2"])"},
      {R"({"list": {"tuple": [["0", "entity"], ["1", "u8"]]}, "hint": "map"})", R"([["7v2", 1], [7, 2]])"},
      {R"({"list": {"list": "entity"}, "hint": "set"})", R"([[7, "7v2"], ["7v2", 7]])"},
      {R"("keyed")", R"({"$hint:map": [[{"$entity": 7}, 1], [{"$entity": "7v2"}, 2]]})"},
  }));
  const std::string start = R"({"schemas": {"k": {"type": )" + type +
                            R"(}}, "entities": [{"id": 1, "components": {"k": )" + value +
                            R"(}}, {"id": 7, "generation": )";
  REQUIRE_ERROR(interchange::from_json(start + "2}]}"), ErrorCode::corrupt, "line 1", "'k'",
                R"(7 and "7v2" are one entity)");
  REQUIRE_OK(interchange::from_json(start + "3}]}"));
}

TEST_CASE("a bit past the end of a bitset is refused") {
  const char* narrow = R"({"type": "u64", "hint": "bits 12"})";
  REQUIRE_OK(interchange::from_json(described_row(narrow, "4095")));
  REQUIRE_ERROR(interchange::from_json(described_row(narrow, "4096")), ErrorCode::corrupt,
                "4096 does not fit a bitset of 12 bits");
  REQUIRE_ERROR(interchange::from_json(described_row(narrow, "4294967296")), ErrorCode::corrupt, "12 bits");
  const char* wide = R"({"array": "u64", "count": 2, "hint": "bits 72"})";
  REQUIRE_OK(interchange::from_json(described_row(wide, "[18446744073709551615, 255]")));
  REQUIRE_ERROR(interchange::from_json(described_row(wide, "[0, 256]")), ErrorCode::corrupt, "a bitset of 72 bits");
}

TEST_CASE("keys that hold pointers may be stored alike") {
  for (const std::string& json : {keyed_row(R"({"$hint:distinct": [[5, 1], [5, 2]]})"),
                                  described_row(R"({"list": {"optional": "u8"}, "hint": "distinct"})", "[5, 5]")}) {
    const Snapshot first = must(interchange::from_json(json));
    const std::string text = must(interchange::to_json(first));
    CHECK(contains(text, "\"distinct\""));
    CHECK(plain_bytes(must(interchange::from_json(text))) == plain_bytes(first));
  }
}

TEST_CASE("a model folder keeps its format") {
  const Snapshot snapshot = must(golden::travel_snapshotter().capture(travellers(2, true)));
  const Format format = GENERATE(Format::v1_0, Format::v1_1);
  const TempFolder folder;
  REQUIRE_OK(interchange::write_folder(snapshot, folder / "model", {.format = format}));
  CHECK(plain_bytes(must(interchange::read(folder / "model"))) ==
        save_bytes(golden::travel_snapshotter(), travellers(2, true), {.codec = Codec::none, .format = format}));
}

}  // namespace
}  // namespace ecsnap::test
