#include "json_syntax_error.hpp"

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cstdio>
#include <optional>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

using Subject = JsonInput::Subject;

/// What a word processor, a chat program or an input method puts in the place of JSON's own characters.
struct LookAlike {
  char32_t first;
  char32_t last;
  std::string_view name;
  std::string_view remedy;
};

constexpr std::string_view use_quotes = "use a straight double quote, \"";
constexpr std::string_view use_hyphen = "use the ASCII minus, -";
constexpr std::string_view use_space = "use an ordinary space";

constexpr LookAlike look_alikes[] = {
    {0x2018, 0x201F, "a curly quote", use_quotes},
    {0x2212, 0x2212, "a Unicode minus", use_hyphen},
    {0x2010, 0x2015, "a dash", use_hyphen},
    {0x00A0, 0x00A0, "a no-break space", use_space},
    {0x202F, 0x202F, "a narrow no-break space", use_space},
    {0x2000, 0x200A, "a typographic space", use_space},
    {0x3000, 0x3000, "a full-width space", use_space},
    {0x2028, 0x2029, "a Unicode line break", "use an ordinary one"},
    {0x200B, 0x200F, "an invisible character", "remove it"},
    {0x2060, 0x2060, "an invisible character", "remove it"},
    {0xFEFF, 0xFEFF, "a byte-order mark", "remove it"},
    {0xFF01, 0xFF5E, "a full-width character", "use the ASCII one"},
};

constexpr std::string_view not_utf8 = "it is not valid UTF-8; save the file as UTF-8";

std::string describe_stray(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  const char* next = bytes.data();
  const utf::code_point point = utf::utf_traits<char>::decode(next, bytes.data() + bytes.size());
  if (point >= utf::incomplete) return std::string(not_utf8);
  std::array<char, 16> code{};
  std::snprintf(code.data(), code.size(), "U+%04X", static_cast<unsigned>(point));
  for (const LookAlike& one : look_alikes)
    if (point >= one.first && point <= one.last) return concat(code.data(), " is ", one.name, "; ", one.remedy);
  return concat(code.data(), " may stand only inside a string; put text in straight double quotes");
}

std::string_view advice_on_word(char wrong) {
  if (wrong == '\'') return "strings and keys take double quotes, not single ones";
  if (wrong == 'N' || wrong == 'I') return R"(JSON needs "NaN", "Infinity" and other text in quotes)";
  return "only a number, true, false or null may stand without double quotes";
}

bool has_part(std::string_view text, std::string_view part) noexcept {
  return text.find(part) != std::string_view::npos;
}

// A string that a curly quote was meant to close runs to the end of its line, or to the quote that opens the next
// string, whose text then follows it with no punctuation. `text` starts inside the string.
std::optional<std::size_t> find_curly_end(std::string_view text) {
  constexpr std::size_t curly_size = 3;
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < text.size(); i += text[i] == '\\' ? 2U : 1U) {
    if (text[i] == '"') return text.find_first_of(",:]} \t\r\n", i) == i + 1 ? std::nullopt : found;
    const std::string_view rest = text.substr(i);
    if (rest.size() < curly_size || !rest.starts_with("\xE2\x80") || (rest[2] & 0xF8) != 0x98) continue;
    const std::size_t next = rest.find_first_not_of(" \t", curly_size);
    if (next == std::string_view::npos || has_part(",:]}\r\n", rest.substr(next, 1))) found = i;
  }
  return found;
}

}  // namespace

Error syntax_error(JsonInput& input, std::string_view complaint, std::string_view token) {
  constexpr ErrorCode corrupt = ErrorCode::corrupt;
  if (!complaint.starts_with("[json.exception.parse_error"))
    return input.error_at(Subject::word, corrupt, concat("the number ", quote(token), " does not fit a double"));
  // What was read last may be long, and may end in half a character.
  std::string_view why = complaint.substr(0, complaint.find("; last read: '"));
  if (const std::size_t start = why.find(" - "); start != std::string_view::npos) why.remove_prefix(start + 3);
  const std::string text = printable(why);
  const std::string since = input.since_string();
  const std::optional<std::size_t> curly = find_curly_end(since);
  const std::string curly_advice = curly ? describe_stray(std::string_view(since).substr(*curly)) : "";
  if (input.exhausted() && !why.ends_with("expected end of input"))
    return input.error_at(Subject::token, ErrorCode::truncated, "the JSON is cut off: " + text);

  const std::string at_hand = input.bytes_at_hand();
  const char last = at_hand.empty() ? ' ' : at_hand.front();
  if (why.starts_with("invalid string")) {
    if (has_part(why, "UTF-8")) return input.error_at(Subject::character, corrupt, not_utf8);
    if (last != '\n' && last != '\r') return input.error_at(Subject::character, corrupt, text);
    return input.error_at(Subject::token, corrupt,
                          "the string is not closed on its line; end it with a straight double quote, and write a line "
                          "break in it as \\n" +
                              (curly ? " (" + curly_advice.substr(0, curly_advice.find(';')) + ")" : ""));
  }
  if (curly) return input.error_in_string(since.size() - *curly, corrupt, curly_advice);
  if (why.starts_with("invalid")) {
    if ((last & 0x80) != 0) return input.error_at(Subject::character, corrupt, describe_stray(at_hand));
    return input.error_at(Subject::word, corrupt, concat(text, "; ", advice_on_word(last)));
  }
  const std::string_view found = why.substr(0, why.find(';'));
  const bool starts_value = has_part(found, "literal") || has_part(found, "'{'") || has_part(found, "'['");
  const bool lacks_comma = starts_value && (why.ends_with("expected '}'") || why.ends_with("expected ']'"));
  return input.error_at(has_part(found, "number") ? Subject::word : Subject::token, corrupt,
                        lacks_comma ? text + "; a comma may be missing before it" : text);
}

}  // namespace ecsnap::detail
