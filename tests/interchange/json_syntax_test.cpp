// Where a syntax error is said to be, and why.
#include <ecsnap/interchange.hpp>

#include "ecsnap/core/detail/failure.hpp"
#include "json_tree.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

Result<detail::Json> parse(std::string_view text, const Limits& limits = {}) {
  return detail::parse_json(text, limits);
}

std::string repeated(std::string_view part, std::size_t count) {
  std::string all;
  while (count-- != 0) all += part;
  return all;
}

}  // namespace

TEST_CASE("A syntax error gives its line, its column in characters, an excerpt and the cause") {
  struct Slip {
    std::string line;
    int column;
    std::string_view cause;
  };
  const Slip slips[] = {
      {R"("a": 1 "b": 2)", 8, "a comma may be missing"},
      {R"("a": [1 22])", 9, "a comma may be missing"},
      {"\"Zo\xC3\xAB\": {} {}", 11, "a comma may be missing"},
      {"\xE2\x80\x9Chp\xE2\x80\x9D: 1", 1, "U+201C is a curly quote; use a straight double quote"},
      {"\"a\": \xE2\x88\x92"
       "5",
       6, "U+2212 is a Unicode minus"},
      {"\"a\": 1e\xE2\x88\x92"
       "5",
       8, "U+2212 is a Unicode minus"},
      {"\"a\":\xC2\xA0"
       "5",
       5, "U+00A0 is a no-break space"},
      {"\"a\": 1\xC2\xA0"
       "000",
       7, "U+00A0 is a no-break space"},
      {"\"a\": 1\xEF\xBC\x8C", 7, "U+FF0C is a full-width character"},
      {"\"a\": \xE5\x9F\x8E", 6, "U+57CE may stand only inside a string"},
      {"\"a\": \"hp\xE2\x80\x9D", 6, "not closed on its line"},
      {"\"a\": \"hp\xE2\x80\x9D,", 6, "U+201D is a curly quote"},
      {"\"a\": \"hp\xE2\x80\x9D, \"b\": 1", 9, "U+201D is a curly quote; use a straight double quote"},
      {"\"hp\xE2\x80\x9C : \"7v0\"", 4, "U+201C is a curly quote"},
      {"\"a\": \"\xE2\x80\x9D,\" 1", 11, "a comma may be missing"},
      {R"('a': 1)", 1, "double quotes, not single"},
      {R"("a": tru, "b": 1)", 6, "may stand without double quotes"},
      {R"("a": -Infinity)", 6, "in quotes"},
      {R"("a": "C:\Games")", 10, "backslash"},
      {R"("a", 1)", 4, "unexpected ','"},
      {R"("a": 1 / 2)", 8, "starts no comment"},
      {R"("a": 1e999, "b": 1)", 6, "does not fit a double"},
  };
  const std::string line_break = GENERATE("\n", "\r\n", "\r");
  for (const Slip& slip : slips) {
    CAPTURE(slip.line);
    const std::string text = "{ /* one" + line_break + "two */ // three" + line_break + slip.line + line_break + "}";
    const std::string place = "line 3, column " + std::to_string(slip.column) + ", near " + detail::quote(slip.line);
    REQUIRE_ERROR(parse(text), ErrorCode::corrupt, place, slip.cause);
  }
  REQUIRE_ERROR(parse("{\"a\": \x93hp\x94}"), ErrorCode::corrupt, "line 1, column 7", "save the file as UTF-8");
  REQUIRE_ERROR(parse("{\"a\":\n  [1, \"tw"), ErrorCode::truncated, "line 2, column 7", "cut off");
  REQUIRE_ERROR(parse("{} 5"), ErrorCode::corrupt, "line 1, column 4", "expected end of input");
}

TEST_CASE("The place of a syntax error is right wherever the pieces of a long line end") {
  constexpr std::size_t piece = 64 << 10;
  for (std::size_t before = piece - 12; before <= piece + 2; ++before) {
    CAPTURE(before);
    const std::string start = "[\"\xC3\xA9\"," + std::string(before - 6, ' ');
    const auto column = [&](std::size_t within) { return "line 1, column " + std::to_string(before + within) + ","; };
    REQUIRE_ERROR(parse(start + "12, \xE2\x88\x92"
                                "3]"),
                  ErrorCode::corrupt, column(4),
                  "12, \xE2\x88\x92"
                  "3]",
                  "U+2212");
    REQUIRE_ERROR(parse(start + "\"a\\\"\" 345]"), ErrorCode::corrupt, column(6), " 345]", "comma");
    CHECK(must(parse(start + "/**/ 1234, // \n]")).items.at(1).text == "1234");
  }
  const std::string long_text(3 * piece, 'x');
  REQUIRE_ERROR(parse("[1,\n 2 \"" + long_text + "\"]"), ErrorCode::corrupt, "line 2, column 4, near '2 \"xxx");
}

TEST_CASE("White space and comments of any length are dropped, and their lines are counted") {
  const std::string_view part = GENERATE("\n", "\r\n", " /* \n */\t", "//\n");
  const std::string gap = repeated(part, 100'000);
  const Limits small{.memory_bytes = 4000};
  const detail::Json list = must(parse("[" + gap + "1" + gap + "," + gap + "null," + gap + "]", small));
  REQUIRE(list.items.size() == 2);
  CHECK((list.items[0].line == 100'001 && list.items[1].line == 300'001));
  REQUIRE_ERROR(parse("[" + gap + "x]", small), ErrorCode::corrupt, "line 100001, ");
}

}  // namespace ecsnap::test
