#pragma once

#include <algorithm>

#include "json_text.hpp"

namespace ecsnap::detail {

/// Turns JSON as people save it into the strict JSON that the parser takes, a token at a time. It drops comments,
/// trailing commas, and the white space that parts no words, since the parser keeps all that it passes over. After an
/// error it seems to end.
class JsonInput {
 public:
  /// What an error is about.
  enum class Subject : std::uint8_t {
    token,      ///< The last that was begun.
    word,       ///< The last number or literal. The parser sees its end only by reading on.
    character,  ///< The last that was passed.
  };

  JsonInput(ISnapshotBackend& in, Budget& budget, const Progress& progress) noexcept
      : text_(in, budget, progress), budget_(budget) {}

  [[nodiscard]] bool at_end() { return run_.empty() && !next_run(); }
  [[nodiscard]] char peek() const noexcept { return run_.front(); }
  void advance() noexcept { run_.remove_prefix(1); }

  /// That of the last token that was begun.
  [[nodiscard]] std::uint64_t line() const noexcept { return std::max(word_.line, other_.line); }
  /// Whether it has met no character at all.
  [[nodiscard]] bool is_empty() const noexcept { return offset_ == 0; }
  /// Whether the parser has asked for more than there is.
  [[nodiscard]] bool exhausted() const noexcept { return exhausted_; }
  /// Why it ended early, once it is exhausted.
  [[nodiscard]] const std::optional<Error>& error() const noexcept { return error_; }

  // These end the reading.
  /// An error with the line and the column of its subject, and an excerpt.
  [[nodiscard]] Error error_at(Subject subject, ErrorCode code, std::string_view why);
  /// A few bytes, from the last that was passed on.
  [[nodiscard]] std::string bytes_at_hand();
  /// The text from inside the last string up to the last character that was passed, as far as it is still at hand.
  [[nodiscard]] std::string since_string();
  /// An error at the character of `since_string` that has `from_end` bytes from it to the end.
  [[nodiscard]] Error error_in_string(std::size_t from_end, ErrorCode code, std::string_view why);

 private:
  enum class State : std::uint8_t { between, word, string, escape };
  struct Mark {
    std::uint64_t offset = 0;
    std::uint64_t line = 1;
    std::optional<JsonText::Spot> spot = {};  // Once its text has been dropped.
  };

  bool next_run();
  void begin_token();
  void take_word(std::string_view text);
  void take_string(std::string_view text, std::size_t from);
  void hand_out(std::string_view text, std::size_t size) noexcept;
  bool skip_space();
  bool skip_comment();
  void pass(char letter) noexcept;
  std::string_view ahead();
  std::string_view read_on();
  std::uint64_t stop_reading();
  bool stop(const Mark& mark, ErrorCode code, std::string_view why);
  [[nodiscard]] Error located(const Mark& mark, ErrorCode code, std::string_view why) const;

  JsonText text_;
  Budget& budget_;
  std::string_view run_;      // What the parser gets next.
  bool run_is_text_ = false;  // Then it ends at `offset_`.
  std::uint64_t offset_ = 0;
  std::uint64_t line_ = 1;  // At `offset_`.
  Mark word_;
  Mark other_;  // The last token that is no word.
  Mark comment_;
  std::uint64_t string_offset_ = UINT64_MAX;  // After the opening quote of the last string.
  std::uint64_t string_line_ = 1;
  State state_ = State::between;
  char last_ = ',';  // The first character of the last token.
  bool after_return_ = false;
  bool exhausted_ = false;
  std::optional<Error> error_;
};

}  // namespace ecsnap::detail
