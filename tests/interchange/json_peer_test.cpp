// The reader of JSON against other implementations: nlohmann's for the grammar, and the C library's for numbers.
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "ecsnap/core/detail/written_number.hpp"
#include "json_tree.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

TEST_CASE("text is JSON just where another parser says so, and means the same") {
  const std::string sample =
      R"({"a": [1, -0.5e+3, 20E-2, true, false, null, [], {}], "b\u00e9\n": "\ud83d\ude00 \\ \/ é€😀", "c": {"d": 0}})";
  constexpr std::string_view letters = "{}[]:\" \\-+.0159eEudDtn\t\n\x01\x7F\x80\xBF\xC3\xE2\xED\xF0\xF4\xFF";
  Random random(11);
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = sample;
    for (auto edits = 1 + random.below(2); edits != 0; --edits)
      text.replace(random.below(text.size()), random.below(3), random.below(2), letters[random.below(letters.size())]);
    const auto theirs = nlohmann::json::parse(text, nullptr, false);
    const Result<detail::Json> ours = detail::parse_json(text, {});
    // The two are meant to differ on a trailing comma and on a repeated key.
    std::string packed = text;
    std::erase_if(packed, [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; });
    if (contains(packed, ",]") || contains(packed, ",}") || contains(packed, "//")) continue;
    if (!ours && ours.error().message().ends_with("is repeated")) continue;
    INFO(text);
    REQUIRE(ours.has_value() == !theirs.is_discarded());
    if (!ours) continue;
    ++accepted;
    REQUIRE(nlohmann::json::parse(detail::json_text(*ours)) == theirs);
  }
  CHECK(accepted > 2000);
}

TEST_CASE("a number is read as the C library reads it") {
  std::vector<std::string> texts = {
      "7.038531e-26", "16777217", "16777217.000000001",  "1.00000005960464478", "9007199254740993", "1e23", "-0",
      "0e999",        "1e-400",   "18446744073709551616"};
  Random random(12);
  for (int round = 0; round < 100'000; ++round) {
    std::string text = std::to_string(1 + random.below(9));
    for (auto digits = random.below(22); digits != 0; --digits) text += static_cast<char>('0' + random.below(10));
    if (text.size() > 1 && random.below(2) == 0) text.insert(1 + random.below(text.size() - 1), ".");
    if (random.below(2) == 0) text += "e" + std::to_string(static_cast<int>(random.below(90)) - 50);
    texts.push_back(random.below(2) == 0 ? text : "-" + text);
  }
  for (const std::string& text : texts) {
    const detail::WrittenNumber number(text);
    if (number.as<float>() != std::strtof(text.c_str(), nullptr) ||
        number.as<double>() != std::strtod(text.c_str(), nullptr))
      FAIL(text);
  }
  CHECK(detail::WrittenNumber("1844674407370955161.50e1").whole_unsigned() == UINT64_MAX);
  CHECK_FALSE(detail::WrittenNumber("18446744073709551616").whole_unsigned());
  CHECK(detail::WrittenNumber("-9223372036854775808").whole_signed() == INT64_MIN);
}

}  // namespace
}  // namespace ecsnap::test
