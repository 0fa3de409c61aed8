#pragma once

#include <array>
#include <optional>
#include <string>

#include "ecsnap/interchange/detail/formats.hpp"

namespace ecsnap::detail {

/// Turns JSON as people save it into the strict UTF-8 that the parser takes, a piece at a time. It drops a byte-order
/// mark, comments and trailing commas, and keeps every line break. After an error it seems to end.
class JsonInput {
 public:
  JsonInput(ISnapshotBackend& in, Budget& budget, const Progress& progress) noexcept
      : in_(in), budget_(budget), progress_(progress) {}

  [[nodiscard]] bool at_end() { return next_ == clean_.size() && !refill(); }
  [[nodiscard]] char peek() const noexcept { return clean_[next_] == soft_break ? ' ' : clean_[next_]; }
  void advance() noexcept { line_ += std::exchange(after_break_, is_break(clean_[next_++])) ? 1 : 0; }

  /// That of the character that was last passed.
  [[nodiscard]] std::uint64_t line() const noexcept { return line_; }
  /// Whether the parser has asked for more than there is.
  [[nodiscard]] bool exhausted() const noexcept { return exhausted_; }
  /// Why it ended early, once it is exhausted.
  [[nodiscard]] const std::optional<Error>& error() const noexcept { return error_; }

 private:
  enum class Encoding : std::uint8_t { unknown, utf8, utf16_little, utf16_big };
  enum class State : std::uint8_t { between, string, escape, slash, line_comment, block_comment, block_star };

  // A line break between tokens. The parser is shown a space, since its errors spell out each control character passed.
  static constexpr char soft_break = '\0';
  static bool is_break(char letter) noexcept { return letter == soft_break || letter == '\n'; }

  bool refill();
  Result<void> read_piece();
  Result<void> decode_utf16();
  Result<void> clean(std::string_view text);
  void clean_between(char letter);
  [[nodiscard]] tl::unexpected<Error> stop(ErrorCode code, std::string_view why) const;

  ISnapshotBackend& in_;
  Budget& budget_;
  const Progress& progress_;
  Encoding encoding_ = Encoding::unknown;
  State state_ = State::between;
  std::string raw_;
  std::u16string units_;  // Between pieces, at most the first half of a pair.
  std::string clean_;
  std::size_t next_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t token_size_ = 0;
  char last_ = ',';  // The last character that meant something, but for a comma that is held back.
  bool comma_held_ = false;
  bool after_break_ = false;
  bool after_return_ = false;
  bool ended_ = false;
  bool exhausted_ = false;
  std::optional<Error> error_;
};

}  // namespace ecsnap::detail
