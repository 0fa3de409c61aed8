#include "json_input.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

bool JsonInput::refill() {
  clean_.clear();
  next_ = 0;
  while (clean_.empty() && !ended_) {
    if (const auto piece = read_piece(); !piece) error_ = piece.error();
    ended_ |= error_.has_value();
  }
  exhausted_ = clean_.empty();
  return !exhausted_;
}

tl::unexpected<Error> JsonInput::stop(ErrorCode code, std::string_view why) const {
  return fail(code, "line ", line_ + (after_break_ ? 1 : 0) + std::ranges::count_if(clean_, is_break), ": ", why);
}

Result<void> JsonInput::read_piece() {
  constexpr std::size_t piece_size = std::size_t{64} << 10;
  raw_.resize(piece_size);
  raw_.resize(BackendAccess::read_up_to(in_, std::as_writable_bytes(std::span(raw_))));
  if (const auto& error = in_.error()) return failure(*error);
  ended_ = raw_.size() < piece_size;
  ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, raw_.size()));
  if (progress_) progress_(in_.position(), in_.length().value_or(0));

  // JSON starts with an ASCII character, so a zero byte beside it shows UTF-16 that has no mark.
  const bool first = encoding_ == Encoding::unknown;
  if (first) {
    encoding_ = raw_.starts_with("\xFF\xFE") || (raw_.size() > 1 && raw_[1] == 0)   ? Encoding::utf16_little
                : raw_.starts_with("\xFE\xFF") || (raw_.size() > 1 && raw_[0] == 0) ? Encoding::utf16_big
                                                                                    : Encoding::utf8;
  }
  if (encoding_ != Encoding::utf8) ECSNAP_TRY(decode_utf16());
  ECSNAP_TRY(clean(std::string_view(raw_).substr(first && raw_.starts_with("\xEF\xBB\xBF") ? 3 : 0)));
  if (!ended_) return {};
  if (comma_held_ || state_ == State::slash) clean_ += comma_held_ ? ',' : '/';
  if (state_ == State::block_comment || state_ == State::block_star)
    return stop(ErrorCode::truncated, "it ends inside a comment");
  return {};
}

Result<void> JsonInput::decode_utf16() {
  namespace utf = boost::locale::utf;
  const std::size_t high = encoding_ == Encoding::utf16_big ? 0 : 1;
  for (std::size_t i = 0; i + 1 < raw_.size(); i += 2)
    units_ += static_cast<char16_t>((raw_[i + high] & 0xFF) << 8 | (raw_[i + 1 - high] & 0xFF));
  if (raw_.size() % 2 != 0) return stop(ErrorCode::truncated, "it ends inside a character of UTF-16");
  raw_.clear();
  for (auto next = units_.cbegin(); next != units_.cend();) {
    const utf::code_point point = utf::utf_traits<char16_t>::decode(next, units_.cend());
    if (point == utf::incomplete && !ended_) {
      units_.erase(0, units_.size() - 1);
      return {};
    }
    if (point >= utf::incomplete) {
      ECSNAP_TRY(clean(raw_));
      return stop(ErrorCode::corrupt, "it is not valid UTF-16");
    }
    utf::utf_traits<char>::encode(point, std::back_inserter(raw_));
  }
  units_.clear();
  return {};
}

Result<void> JsonInput::clean(std::string_view text) {
  // The parser holds a token whole. A byte of a string takes up to six characters.
  const std::uint64_t longest =
      std::min(saturating_product(budget_.limits().string_bytes, 6), budget_.limits().memory_bytes / 4);
  for (char letter : text) {
    if (letter == '\0') return stop(ErrorCode::corrupt, "it has a zero byte, so is not UTF-8 or UTF-16 text");
    const bool after_return = std::exchange(after_return_, letter == '\r');
    if (state_ != State::string && state_ != State::escape) {
      if (letter == '\n' && after_return) continue;
      if (letter == '\r') letter = '\n';
    }
    switch (state_) {
      case State::between: clean_between(letter); break;
      case State::string:
      case State::escape:
        clean_ += letter;
        ++token_size_;
        state_ = state_ == State::escape ? State::string
                 : letter == '\\'        ? State::escape
                 : letter == '"'         ? State::between
                                         : State::string;
        break;
      case State::slash:
        if (letter != '/' && letter != '*') return stop(ErrorCode::corrupt, "a '/' starts no comment");
        state_ = letter == '/' ? State::line_comment : State::block_comment;
        clean_ += ' ';
        break;
      case State::line_comment:
      case State::block_comment:
      case State::block_star:
        if (letter == '\n') clean_ += soft_break;
        if (state_ == State::line_comment ? letter == '\n' : state_ == State::block_star && letter == '/') {
          state_ = State::between;
        } else if (state_ != State::line_comment) {
          state_ = letter == '*' ? State::block_star : State::block_comment;
        }
    }
  }
  if (token_size_ <= longest || token_size_ < 64) return {};
  return stop(ErrorCode::limit, concat("a value is over ", longest, " characters long; raise Limits::string_bytes and ",
                                       "Limits::memory_bytes to allow it"));
}

void JsonInput::clean_between(char letter) {
  if (letter == '/') return void(state_ = State::slash);
  if (letter == '\n') return clean_.push_back(soft_break);
  if (letter == ' ' || letter == '\t') {
    if (!clean_.ends_with(' ')) clean_ += ' ';
    return;
  }
  if (std::exchange(comma_held_, false) && letter != ']' && letter != '}') clean_ += last_ = ',';
  token_size_ = letter == ',' || letter == ':' ? 0 : token_size_ + 1;
  comma_held_ = letter == ',' && last_ != ',' && last_ != '[' && last_ != '{';
  if (!comma_held_) clean_ += last_ = letter;
  if (letter == '"') state_ = State::string;
}

}  // namespace ecsnap::detail
