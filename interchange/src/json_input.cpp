#include "json_input.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

bool is_line_break(char letter) noexcept { return letter == '\n' || letter == '\r'; }

bool is_white_space(char letter) noexcept { return letter == ' ' || letter == '\t' || is_line_break(letter); }

bool is_punctuation(char letter) noexcept {
  return letter == ',' || letter == ':' || letter == '[' || letter == ']' || letter == '{' || letter == '}';
}

bool ends_word(char letter) noexcept {
  return is_punctuation(letter) || is_white_space(letter) || letter == '"' || letter == '/';
}

}  // namespace

bool JsonInput::next_run() {
  while (run_.empty() && !exhausted_) {
    const std::string_view text = ahead();
    if (text.empty()) {
      exhausted_ = true;
    } else if (state_ == State::between) {
      if (skip_space()) begin_token();
    } else if (state_ == State::word) {
      take_word(text);
    } else {
      take_string(text, 0);
    }
  }
  return !run_.empty();
}

void JsonInput::begin_token() {
  const std::string_view text = text_.from(offset_);
  const char first = text.front();
  const char before = std::exchange(last_, first);
  after_return_ = false;
  Mark& mark = ends_word(first) ? other_ : word_;
  mark = {offset_, line_};
  if (first == '"') {
    state_ = State::string;
    string_offset_ = offset_ + 1;
    string_line_ = line_;
    take_string(text, 1);
  } else if (!is_punctuation(first)) {
    state_ = State::word;
    take_word(text);
  } else if (first != ',' || before == ',' || before == '[' || before == '{') {
    hand_out(text, 1);
  } else {
    // A trailing comma becomes a space.
    ++offset_;
    const char next = skip_space() ? text_.from(offset_).front() : ',';
    run_ = next == ']' || next == '}' ? " " : ",";
    run_is_text_ = false;
  }
}

void JsonInput::take_word(std::string_view text) {
  const auto size = static_cast<std::size_t>(std::ranges::find_if(text, ends_word) - text.begin());
  hand_out(text, size);
  if (size != 0) return;
  state_ = State::between;
  if (is_punctuation(text.front())) return;
  run_ = " ";
  run_is_text_ = false;
}

void JsonInput::take_string(std::string_view text, std::size_t from) {
  std::size_t size = from;
  for (; size < text.size() && state_ != State::between; ++size) {
    if (state_ == State::escape) {
      state_ = State::string;
    } else if (text[size] == '\\') {
      state_ = State::escape;
    } else if (text[size] == '"') {
      state_ = State::between;
    }
  }
  hand_out(text, size);
}

void JsonInput::hand_out(std::string_view text, std::size_t size) noexcept {
  run_ = text.substr(0, size);
  run_is_text_ = true;
  offset_ += size;
}

// False if no token follows.
bool JsonInput::skip_space() {
  for (std::string_view text = ahead(); !text.empty(); text = ahead()) {
    for (; !text.empty() && is_white_space(text.front()); text.remove_prefix(1)) pass(text.front());
    if (text.empty()) continue;
    if (text.front() != '/') return true;
    if (!skip_comment()) return false;
  }
  return false;
}

bool JsonInput::skip_comment() {
  comment_ = {offset_, line_};
  pass('/');
  const std::string_view opening = ahead();
  if (opening.empty()) return stop(comment_, ErrorCode::truncated, "it ends inside a comment");
  const bool is_block = opening.front() == '*';
  if (!is_block && opening.front() != '/') return stop(comment_, ErrorCode::corrupt, "a '/' starts no comment");
  pass(opening.front());
  bool after_star = false;
  for (std::string_view text = ahead(); !text.empty(); text = ahead()) {
    for (const char letter : text) {
      pass(letter);
      if (is_block ? after_star && letter == '/' : is_line_break(letter)) return true;
      after_star = letter == '*';
    }
  }
  return !is_block || stop(comment_, ErrorCode::truncated, "it ends inside a comment");
}

void JsonInput::pass(char letter) noexcept {
  ++offset_;
  if (letter == '\r' || (letter == '\n' && !after_return_)) ++line_;
  after_return_ = letter == '\r';
}

// The text from `offset_` on, as far as it has been read. It is empty only at the end, or after an error.
std::string_view JsonInput::ahead() {
  if (error_) return {};
  if (const std::string_view text = text_.from(offset_); !text.empty()) return text;
  return read_on();
}

std::string_view JsonInput::read_on() {
  const bool more = text_.read_more();
  for (Mark* mark : {&word_, &other_, &comment_})
    if (!mark->spot) mark->spot = text_.spot(mark->offset);
  text_.drop(offset_);

  // The parser holds a token whole. A byte of a string takes up to six characters.
  constexpr std::uint64_t always_allowed = 64;
  const Limits& limits = budget_.limits();
  const std::uint64_t longest = std::min(saturating_product(limits.string_bytes, 6), limits.memory_bytes / 4);
  const Mark& token = state_ == State::word ? word_ : other_;
  if (state_ != State::between && offset_ - token.offset > std::max(longest, always_allowed)) {
    stop(token, ErrorCode::limit,
         concat("a value is over ", longest,
                " characters long; raise Limits::string_bytes and Limits::memory_bytes to allow it"));
    return {};
  }
  if (more) return text_.from(offset_);
  error_ = text_.source_error();
  if (const std::optional<Error>& wrong = text_.encoding_error()) stop({offset_, line_}, wrong->code, wrong->message());
  return {};
}

bool JsonInput::stop(const Mark& mark, ErrorCode code, std::string_view why) {
  if (!error_) error_ = located(mark, code, why);
  return false;
}

Error JsonInput::located(const Mark& mark, ErrorCode code, std::string_view why) const {
  const JsonText::Spot spot = mark.spot ? *mark.spot : text_.spot(mark.offset);
  const std::string excerpt = spot.excerpt.empty() ? "" : ", near " + quote(spot.excerpt);
  return {code, concat("line ", mark.line, ", column ", spot.column, excerpt, ": ", why)};
}

// Gives the offset of the last character that was passed, with the text after it at hand.
std::uint64_t JsonInput::stop_reading() {
  if (run_is_text_) offset_ -= run_.size();
  run_ = {};
  text_.read_more();
  return offset_ - std::min<std::uint64_t>(offset_, 1);
}

Error JsonInput::error_at(Subject subject, ErrorCode code, std::string_view why) {
  const std::uint64_t passed = stop_reading();
  if (subject == Subject::character) return located({passed, line_}, code, why);
  const bool in_word = subject == Subject::word || !ends_word(last_);
  return located(in_word ? word_ : other_, code, why);
}

std::string JsonInput::since_string() {
  stop_reading();
  const std::uint64_t first = std::max(string_offset_, text_.start());
  return first < offset_ ? std::string(text_.from(first).substr(0, static_cast<std::size_t>(offset_ - first))) : "";
}

Error JsonInput::error_in_string(std::size_t from_end, ErrorCode code, std::string_view why) {
  stop_reading();
  return located({offset_ - from_end, string_line_}, code, why);
}

std::string JsonInput::bytes_at_hand() {
  constexpr std::size_t longest_character = 4;
  const std::uint64_t passed = stop_reading();
  return run_is_text_ ? std::string(text_.from(passed).substr(0, longest_character)) : "";
}

}  // namespace ecsnap::detail
