// One stored value as JSON, and what a person types in its place.
#include <ecsnap/interchange.hpp>
#include <ecsnap/interchange/json_value.hpp>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using interchange::JsonStyle;

/// The one row of a pool with no schema, on entity 1.
RowView keyed_row(const std::string& json) {
  const std::string text = R"({"entities": [{"id": 1, "components": {"a": )" + json + "}}]}";
  return must(must(SnapshotView::open(must(interchange::from_json(text)))).world().pool(0).find(1)).value();
}

std::string printed(const ValueView& value, JsonStyle style) {
  std::string text;
  CHECK(must(
      interchange::JsonPrinter().append(value, text, {style, SIZE_MAX, [](Entity one) { return one.index == 1; }})));
  return text;
}

TEST_CASE("each style says more of how a value is stored") {
  const std::string exact =
      R"({"n": {"$u8": 3}, "e": {"$entity": 1}, "d": {"$entity": "4v2"}, "s": {"$hint:set": {"$i16": [1, 2]}}, )"
      R"("t": {"$utf16": "é"}, "$$": 1.5})";
  const RowView row = keyed_row(exact);
  CHECK(printed(row.value(), JsonStyle::exact) == exact);
  CHECK(printed(row.value(), JsonStyle::plain) ==
        R"({"n": 3, "e": {"$entity": 1}, "d": {"$entity": "4v2"}, "s": [1, 2], "t": "é", "$$": 1.5})");
  CHECK(printed(row.value(), JsonStyle::brief) == R"({"n": 3, "e": 1, "d": "4v2", "s": [1, 2], "t": "é", "$$": 1.5})");
}

TEST_CASE("printing stops at the length that was asked for, and at the limits") {
  std::string list = "[0";
  for (int i = 0; i < 50'000; ++i) list += ", \"text\"";
  for (const std::string& json : {list + "]", '"' + std::string(300'000, 'x') + '"'}) {
    const RowView row = keyed_row(json);
    std::string text;
    CHECK_FALSE(must(interchange::JsonPrinter().append(row.value(), text, {.longest = 100})));
    CHECK((text.size() > 100 && text.size() < 120));
    CHECK((printed(row.value(), JsonStyle::exact) == json));
    REQUIRE_ERROR(interchange::JsonPrinter({.memory_bytes = 1000}).append(row.value(), text), ErrorCode::limit,
                  "Limits::memory_bytes");
  }
  interchange::JsonPrinter printer({.elements = 70'000});
  const RowView row = keyed_row(list + "]");
  MemoryBackend out;
  REQUIRE_OK(printer.write(row.value(), out));
  REQUIRE_ERROR(printer.write(row.value(), out), ErrorCode::limit, "Limits::elements");
}

TEST_CASE("typed text keeps the kinds and hints of the value that it replaces") {
  const RowView row =
      keyed_row(R"({"n": {"$u8": 3}, "s": {"$hint:set": {"$i16": [1]}}, "t": "a", "e": {"$entity": 1}})");
  const auto typed = [&](std::string_view path, std::string_view text) {
    const auto entity_with_id = [](std::uint32_t id) { return id == 1 ? std::optional(Entity{1, 0}) : std::nullopt; };
    return interchange::parse_value(must(row.value().at(path)), text, {{}, entity_with_id});
  };
  const auto stored = [&](std::string_view path, std::string_view text) {
    return printed(must(typed(path, text)).view(), JsonStyle::exact);
  };
  CHECK(stored("n", "80.0") == R"({"$u8": 80})");
  CHECK(stored("n", R"({"$f32": 0.5})") == R"({"$f32": 0.5})");
  CHECK(stored("s", "[4, 5]") == R"({"$hint:set": {"$i16": [4, 5]}})");
  CHECK(stored("s[0]", "-7") == "-7");
  for (const std::string_view path : {"n", "s", "t"}) CHECK(stored(path, "null") == "null");
  CHECK(stored("e", "null") == R"({"$entity": null})");
  CHECK(stored("t", R"("null")") == R"("null")");
  CHECK(stored("t", "12") == R"("12")");
  CHECK(stored("", R"({"n": 1, "new": 2})") == R"({"n": {"$u8": 1}, "new": 2})");
  REQUIRE_ERROR(typed("n", "256"), ErrorCode::invalid_argument, "256 does not fit u8");
  REQUIRE_ERROR(typed("s", "[4, 4]"), ErrorCode::invalid_argument, "once");
  REQUIRE_ERROR(typed("s", "[4"), ErrorCode::invalid_argument, "not JSON");
  REQUIRE_ERROR(typed("e", "9"), ErrorCode::invalid_argument, "there is no entity 9");
}

}  // namespace
}  // namespace ecsnap::test
