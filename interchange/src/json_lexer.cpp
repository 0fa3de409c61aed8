// The window always ends with a zero byte, which JSON never has, so a loop over characters needs no other test for its
// end. On meeting that byte, the lexer reads the next piece and drops the text behind it. A token is given as a view of
// the window, unless it has an escape or crosses the end of a piece: then it is gathered in `spill_`.
#include "json_lexer.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "ecsnap/core/detail/failure.hpp"
#include "json_fields.hpp"

namespace ecsnap::detail {
namespace {

using Token = JsonLexer::Token;

bool is_line_break(char letter) noexcept { return letter == '\n' || letter == '\r'; }
bool is_digit(char letter) noexcept { return letter >= '0' && letter <= '9'; }

bool stands_for_itself(char letter) noexcept {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x20 && byte < 0x80 && letter != '"' && letter != '\\';
}

constexpr std::string_view no_value = "this is not a value of JSON";
constexpr std::string_view escape_letters = "\"\\/bfnrt";
constexpr std::string_view escaped_characters = "\"\\/\b\f\n\r\t";

std::string control_complaint(char control) {
  const std::size_t at = escaped_characters.find(control);
  const std::string escape = at != std::string_view::npos ? concat("\\", escape_letters.substr(at, 1))
                                                          : concat("\\u00", to_hex({&control, 1}));
  return concat("a string holds a control character; write it as ", escape);
}

/// The first bytes of UTF-8 that are followed alike. Every byte after the second is from 0x80 to 0xBF.
struct LeadBytes {
  int first;
  int last;
  int following;
  int lowest_second;
  int highest_second;
};

constexpr LeadBytes lead_bytes[] = {
    {0xC2, 0xDF, 1, 0x80, 0xBF}, {0xE0, 0xE0, 2, 0xA0, 0xBF}, {0xE1, 0xEC, 2, 0x80, 0xBF}, {0xED, 0xED, 2, 0x80, 0x9F},
    {0xEE, 0xEF, 2, 0x80, 0xBF}, {0xF0, 0xF0, 3, 0x90, 0xBF}, {0xF1, 0xF3, 3, 0x80, 0xBF}, {0xF4, 0xF4, 3, 0x80, 0x8F},
};

}  // namespace

Token JsonLexer::next() {
  const Token before = last_;
  if (!skip_space()) {
    exhausted_ = true;
    return last_ = Token::end;
  }
  const Mark here{offset(), line_};
  switch (*next_) {
    case '[': last_ = Token::open_list; break;
    case '{': last_ = Token::open_object; break;
    case ']': last_ = Token::close_list; break;
    case '}': last_ = Token::close_object; break;
    case ':': last_ = Token::colon; break;
    case ',':
      token_ = here;
      last_ = comma(before);
      return last_;
    case '"':
      token_ = here;
      last_ = string();
      return last_;
    default:
      // An error in "12x" is about the whole word.
      if (here.offset != word_end_) token_ = here;
      last_ = word();
      word_end_ = offset();
      return last_;
  }
  token_ = here;
  ++next_;
  return last_;
}

Token JsonLexer::comma(Token before) {
  ++next_;
  const bool may_trail = before != Token::comma && before != Token::open_list && before != Token::open_object;
  if (may_trail && skip_space() && (*next_ == ']' || *next_ == '}')) return next();
  return Token::comma;
}

// False if no token follows.
bool JsonLexer::skip_space() {
  for (;;) {
    const char* next = next_;
    while (*next == ' ') ++next;
    next_ = next;
    const char letter = *next;
    if (letter > '/') return true;
    if (is_line_break(letter)) {
      pass_line_break(letter);
    } else if (letter == '\t') {
      ++next_;
    } else if (letter == '/') {
      if (!skip_comment()) return false;
    } else if (letter != 0) {
      return true;
    } else if (!read_on()) {
      return false;
    }
  }
}

void JsonLexer::pass_line_break(char letter) noexcept {
  if (letter == '\r' || offset() != return_end_) ++line_;
  ++next_;
  if (letter == '\r') return_end_ = offset();
}

bool JsonLexer::skip_comment() {
  const Mark start = comment_.emplace(Mark{offset(), line_});
  const auto has_more = [&] { return *next_ != 0 || read_on(); };
  ++next_;
  if (!has_more()) return stop(start, ErrorCode::truncated, "it ends inside a comment");
  const bool is_block = *next_ == '*';
  if (!is_block && *next_ != '/') return stop(start, ErrorCode::corrupt, "a '/' starts no comment");
  ++next_;
  for (bool after_star = false; has_more();) {
    const char letter = *next_;
    if (is_line_break(letter)) {
      pass_line_break(letter);
    } else {
      ++next_;
    }
    if (is_block ? after_star && letter == '/' : is_line_break(letter)) {
      comment_.reset();
      return true;
    }
    after_star = letter == '*';
  }
  return is_block && stop(start, ErrorCode::truncated, "it ends inside a comment");
}

Token JsonLexer::word() {
  const char first = *next_;
  if (first == '-' || is_digit(first)) return number();
  if (first == 't') return literal("true", Token::boolean);
  if (first == 'f') return literal("false", Token::boolean);
  if (first == 'n') return literal("null", Token::null);
  return invalid_character(no_value);
}

Token JsonLexer::literal(std::string_view spelling, Token token) {
  for (const char letter : spelling) {
    if (peek() != letter) return invalid_character(no_value);
    ++next_;
  }
  text_ = spelling;
  return token;
}

Token JsonLexer::number() {
  run_ = next_;
  spill_.clear();
  if (*next_ == '-') ++next_;
  if (peek() == '0') {
    ++next_;
  } else if (!digits()) {
    return invalid_character("a number needs a digit after its '-'");
  }
  if (peek() == '.') {
    ++next_;
    if (!digits()) return invalid_character("a number needs a digit after its '.'");
  }
  const bool has_exponent = peek() == 'e' || peek() == 'E';
  if (has_exponent) {
    ++next_;
    if (peek() == '+' || peek() == '-') ++next_;
    if (!digits()) return invalid_character("a number needs a digit in its exponent");
  }
  end_run();
  may_overflow_ = has_exponent || text_.size() > 300;
  return Token::number;
}

// False unless there is at least one.
bool JsonLexer::digits() {
  if (!is_digit(peek())) return false;
  do {
    const char* next = next_;
    while (is_digit(*next)) ++next;
    next_ = next;
  } while (is_digit(peek()));
  return true;
}

Token JsonLexer::string() {
  run_ = ++next_;
  spill_.clear();
  string_ = {offset(), line_};
  for (;;) {
    const char* next = next_;
    while (stands_for_itself(*next)) ++next;
    next_ = next;
    const char letter = peek();
    if (letter == '"') break;
    if (letter == 0) return invalid_character("a string is never closed");
    if (static_cast<unsigned char>(letter) < 0x20) return invalid_character(control_complaint(letter));
    if (stands_for_itself(letter)) continue;
    if (!(letter == '\\' ? escape() : multibyte_character())) return Token::invalid;
  }
  end_run();
  ++next_;
  return Token::string;
}

bool JsonLexer::multibyte_character() {
  constexpr std::string_view ill_formed = "a string is not valid UTF-8";
  const int lead = take() & 0xFF;
  for (const LeadBytes& sort : lead_bytes) {
    if (lead < sort.first || lead > sort.last) continue;
    for (int i = 0; i < sort.following; ++i) {
      const int byte = take() & 0xFF;
      if (byte < (i == 0 ? sort.lowest_second : 0x80) || byte > (i == 0 ? sort.highest_second : 0xBF))
        return complain(ill_formed);
    }
    return true;
  }
  return complain(ill_formed);
}

bool JsonLexer::escape() {
  spill_.append(std::exchange(run_, nullptr), next_);
  ++next_;
  const char letter = take();
  if (const std::size_t at = escape_letters.find(letter); at != std::string_view::npos) {
    spill_ += escaped_characters[at];
  } else if (letter != 'u') {
    return complain("a backslash starts no escape; write it twice");
  } else if (!unicode_escape()) {
    return false;
  }
  run_ = next_;
  return true;
}

bool JsonLexer::unicode_escape() {
  constexpr std::string_view unpaired = "an escape gives half of a surrogate pair";
  const auto is_low = [](char32_t unit) { return unit >= 0xDC00 && unit <= 0xDFFF; };
  char32_t point = 0;
  if (!hex_unit(point)) return false;
  if (is_low(point)) return complain(unpaired);
  if (point >= 0xD800 && point <= 0xDBFF) {
    if (take() != '\\' || take() != 'u') return complain(unpaired);
    char32_t low = 0;
    if (!hex_unit(low)) return false;
    if (!is_low(low)) return complain(unpaired);
    point = 0x10000 + ((point - 0xD800) << 10) + (low - 0xDC00);
  }
  boost::locale::utf::utf_traits<char>::encode(point, std::back_inserter(spill_));
  return true;
}

bool JsonLexer::hex_unit(char32_t& unit) {
  for (int i = 0; i < 4; ++i) {
    const std::optional<unsigned> digit = hex_value(take());
    if (!digit) return complain("'\\u' needs four hex digits");
    unit = unit << 4 | *digit;
  }
  return true;
}

void JsonLexer::end_run() {
  text_ = {run_, static_cast<std::size_t>(next_ - run_)};
  run_ = nullptr;
  if (!spill_.empty()) text_ = spill_.append(text_);
}

bool JsonLexer::complain(std::string_view complaint) {
  complaint_ = complaint;
  return false;
}

// Passes the character that is wrong.
Token JsonLexer::invalid_character(std::string_view complaint) {
  take();
  complain(complaint);
  return Token::invalid;
}

char JsonLexer::take() {
  const char letter = peek();
  if (letter != 0) ++next_;
  return letter;
}

char JsonLexer::peek_in_next_piece() {
  // A token is held whole. A byte of a string takes up to six characters.
  constexpr std::uint64_t always_allowed = 64;
  const Limits& limits = budget_.limits();
  const std::uint64_t longest = std::min(saturating_product(limits.string_bytes, 6), limits.memory_bytes / 4);
  const bool in_run = run_ != nullptr;
  if (in_run) spill_.append(run_, next_);
  if (offset() - token_.offset > std::max(longest, always_allowed)) {
    stop(token_, ErrorCode::limit,
         concat("a value is over ", longest,
                " characters long; raise Limits::string_bytes and Limits::memory_bytes to allow it"));
  }
  if (!read_on()) exhausted_ = true;
  if (in_run) run_ = next_;
  return *next_;
}

// False at the end, and after an error.
bool JsonLexer::read_on() {
  if (error_) return false;
  const std::uint64_t here = offset();
  const bool more = window_.read_more();
  // Keeping a little text costs less than working out a column.
  constexpr std::uint64_t near = 4096;
  const auto kept_from = [&](const Mark& mark, SavedSpot& saved) {
    if (here - mark.offset <= near) return mark.offset;
    if (saved.offset != mark.offset) saved = {mark.offset, window_.spot(mark.offset)};
    return here;
  };
  window_.drop(std::min(kept_from(token_, token_spot_), comment_ ? kept_from(*comment_, comment_spot_) : here));
  base_offset_ = here;
  base_ = next_ = window_.from(here).data();
  if (more) return true;
  error_ = window_.source_error();
  if (const std::optional<Error>& wrong = window_.encoding_error()) stop({here, line_}, wrong->code, wrong->message());
  return false;
}

bool JsonLexer::stop(const Mark& mark, ErrorCode code, std::string_view why) {
  end_reading();
  if (!error_) error_ = located(mark, code, why);
  return false;
}

// Reads what an excerpt may need. From here on, the text seems to have ended.
void JsonLexer::end_reading() {
  base_offset_ = offset();
  base_ = next_ = "";
  run_ = nullptr;
  window_.read_more();
}

Error JsonLexer::located(const Mark& mark, ErrorCode code, std::string_view why) const {
  const TextWindow::Spot spot = mark.offset == token_spot_.offset     ? token_spot_.spot
                                : mark.offset == comment_spot_.offset ? comment_spot_.spot
                                                                      : window_.spot(mark.offset);
  const std::string excerpt = spot.excerpt.empty() ? "" : ", near " + quote(spot.excerpt);
  return {code, concat("line ", mark.line, ", column ", spot.column, excerpt, ": ", why)};
}

Error JsonLexer::error_at_token(ErrorCode code, std::string_view why) {
  end_reading();
  return located(token_, code, why);
}

Error JsonLexer::error_before(std::size_t distance, ErrorCode code, std::string_view why) {
  end_reading();
  return located({offset() - distance, distance == 1 ? line_ : string_.line}, code, why);
}

std::string JsonLexer::bytes_at_hand() {
  constexpr std::size_t longest_character = 4;
  end_reading();
  return std::string(window_.from(offset() - std::min<std::uint64_t>(offset(), 1)).substr(0, longest_character));
}

std::string JsonLexer::since_string() const {
  const std::uint64_t first = std::max(string_.offset, window_.start());
  if (first >= offset()) return {};
  return std::string(window_.from(first).substr(0, static_cast<std::size_t>(offset() - first)));
}

}  // namespace ecsnap::detail
