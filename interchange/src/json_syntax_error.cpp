#include "json_syntax_error.hpp"

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cstdio>
#include <optional>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

using Token = JsonLexer::Token;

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

std::string name_of_token(Token token, std::string_view text) {
  constexpr std::string_view names[] = {"null", "",    "number", "string", "'['",         "'{'",
                                        "']'",  "'}'", "':'",    "','",    "end of input"};
  return std::string(token == Token::boolean ? text : names[static_cast<std::size_t>(token)]);
}

Error invalid_string(JsonLexer& lexer, std::string_view curly_advice) {
  constexpr ErrorCode corrupt = ErrorCode::corrupt;
  if (has_part(lexer.complaint(), "UTF-8")) return lexer.error_before(1, corrupt, not_utf8);
  const char last = lexer.bytes_at_hand().front();
  if (last != '\n' && last != '\r') return lexer.error_before(1, corrupt, printable(lexer.complaint()));
  const std::string cause =
      curly_advice.empty() ? "" : concat(" (", curly_advice.substr(0, curly_advice.find(';')), ")");
  return lexer.error_at_token(corrupt,
                              "the string is not closed on its line; end it with a straight double quote, and write a "
                              "line break in it as \\n" +
                                  cause);
}

Error invalid_word(JsonLexer& lexer) {
  const std::string at_hand = lexer.bytes_at_hand();
  if ((at_hand.front() & 0x80) != 0) return lexer.error_before(1, ErrorCode::corrupt, describe_stray(at_hand));
  return lexer.error_at_token(ErrorCode::corrupt, concat(lexer.complaint(), "; ", advice_on_word(at_hand.front())));
}

}  // namespace

Error syntax_error(JsonLexer& lexer, Token found, std::optional<Token> expected) {
  const bool invalid = found == Token::invalid;
  const std::string text = invalid ? printable(lexer.complaint())
                                   : concat("unexpected ", name_of_token(found, lexer.text()), "; expected ",
                                            expected ? name_of_token(*expected, {}) : "a value");
  if (lexer.exhausted() && (invalid || expected != Token::end))
    return lexer.error_at_token(ErrorCode::truncated, "the JSON is cut off: " + text);

  const std::string since = lexer.since_string();
  const std::optional<std::size_t> curly = find_curly_end(since);
  const std::string curly_advice = curly ? describe_stray(std::string_view(since).substr(*curly)) : "";
  if (invalid && lexer.in_string()) return invalid_string(lexer, curly_advice);
  if (curly) return lexer.error_before(since.size() - *curly, ErrorCode::corrupt, curly_advice);
  if (invalid) return invalid_word(lexer);
  const bool lacks_comma =
      found <= Token::open_object && (expected == Token::close_object || expected == Token::close_list);
  return lexer.error_at_token(ErrorCode::corrupt, lacks_comma ? text + "; a comma may be missing before it" : text);
}

}  // namespace ecsnap::detail
