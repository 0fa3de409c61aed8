#pragma once

#include "text_window.hpp"

namespace ecsnap::detail {

/// Cuts JSON as people save it into tokens. It passes over white space, comments and trailing commas, and keeps none of
/// them. After a fault of the source or of a comment, the text seems to end.
class JsonLexer {
 public:
  enum class Token : std::uint8_t {
    null,
    boolean,
    number,
    string,
    open_list,
    open_object,
    close_list,
    close_object,
    colon,
    comma,
    end,
    invalid,
  };

  JsonLexer(ISnapshotBackend& in, Budget& budget, const Progress& progress) noexcept
      : window_(in, budget, progress), budget_(budget) {}

  /// Reads the next token.
  Token next();
  /// The UTF-8 of a string, or a number or a boolean as it is written. It lasts until the next token is read.
  [[nodiscard]] std::string_view text() const noexcept { return text_; }
  /// Puts that text in an empty string. A long text is moved there, and is then gone from the lexer.
  void give_text(std::string& to) {
    constexpr std::size_t worth_moving = 4096;
    if (text_.size() < worth_moving || text_.data() != spill_.data()) {
      to.append(text_);
    } else {
      to = std::exchange(spill_, {});
      text_ = {};
    }
  }
  /// The line of the last token.
  [[nodiscard]] std::uint64_t line() const noexcept { return token_.line; }
  /// Whether the last number may be too large for a double: it has an exponent, or very many digits.
  [[nodiscard]] bool may_overflow() const noexcept { return may_overflow_; }
  /// What is wrong with an invalid token.
  [[nodiscard]] const std::string& complaint() const noexcept { return complaint_; }
  /// Whether an invalid token is a string.
  [[nodiscard]] bool in_string() const noexcept { return string_.offset == token_.offset + 1; }

  /// Whether it has met no character at all.
  [[nodiscard]] bool is_empty() const noexcept { return offset() == 0; }
  /// Whether a token has needed more text than there is.
  [[nodiscard]] bool exhausted() const noexcept { return exhausted_; }
  /// Why the text ended early.
  [[nodiscard]] const std::optional<Error>& error() const noexcept { return error_; }

  // These end the reading. An error has the line, the column and an excerpt.
  /// Makes an error at the start of the last token.
  [[nodiscard]] Error error_at_token(ErrorCode code, std::string_view why);
  /// Makes an error at the character that is `distance` bytes before the place that the lexer has come to. It must be
  /// the last character or lie in the last string.
  [[nodiscard]] Error error_before(std::size_t distance, ErrorCode code, std::string_view why);
  /// A few bytes, from the last that was passed on.
  [[nodiscard]] std::string bytes_at_hand();
  /// The text from inside the last string up to the last character that was passed, as far as it is still at hand.
  [[nodiscard]] std::string since_string() const;

 private:
  struct Mark {
    std::uint64_t offset = 0;
    std::uint64_t line = 1;
  };
  /// How a message shows a place whose text has been dropped.
  struct SavedSpot {
    std::uint64_t offset = UINT64_MAX;
    TextWindow::Spot spot;
  };

  [[nodiscard]] std::uint64_t offset() const noexcept {
    return base_offset_ + static_cast<std::uint64_t>(next_ - base_);
  }
  /// The next character of a token, or 0 at the end.
  char peek() { return *next_ != 0 ? *next_ : peek_in_next_piece(); }
  char peek_in_next_piece();
  char take();
  bool read_on();
  void end_reading();

  bool skip_space();
  bool skip_comment();
  void pass_line_break(char letter) noexcept;

  Token comma(Token before);
  Token word();
  Token literal(std::string_view spelling, Token token);
  Token number();
  bool digits();
  Token string();
  bool escape();
  bool unicode_escape();
  bool hex_unit(char32_t& unit);
  bool multibyte_character();
  void end_run();
  bool complain(std::string_view complaint);
  Token invalid_character(std::string_view complaint);

  bool stop(const Mark& mark, ErrorCode code, std::string_view why);
  [[nodiscard]] Error located(const Mark& mark, ErrorCode code, std::string_view why) const;

  TextWindow window_;
  Budget& budget_;
  const char* base_ = "";  // The window from `base_offset_` on. It ends with its only zero byte.
  std::uint64_t base_offset_ = 0;
  const char* next_ = base_;
  std::uint64_t line_ = 1;                 // At `next_`.
  std::uint64_t return_end_ = UINT64_MAX;  // The offset after the last carriage return.
  std::uint64_t word_end_ = UINT64_MAX;    // The offset after the last number or literal.

  Mark token_;
  Token last_ = Token::comma;
  std::optional<Mark> comment_;  // Set within one.
  Mark string_{UINT64_MAX};      // After the opening quote of the last string.
  SavedSpot token_spot_;
  SavedSpot comment_spot_;

  // A token's text is `spill_` and then the window from `run_` on. Most tokens need no spill.
  const char* run_ = nullptr;
  std::string spill_;
  std::string_view text_;
  bool may_overflow_ = false;

  bool exhausted_ = false;
  std::string complaint_;
  std::optional<Error> error_;
};

}  // namespace ecsnap::detail
