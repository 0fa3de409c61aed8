#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ecsnap/core/detail/budget.hpp"
#include "progress.hpp"

namespace ecsnap::detail {

/// A window on the text of a JSON file, as UTF-8 with no byte-order mark. Offsets count from the start of that text.
class TextWindow {
 public:
  /// A place as a message shows it.
  struct Spot {
    std::uint64_t column = 1;  ///< In characters.
    std::string excerpt;       ///< What the line has around it.
  };

  TextWindow(ISnapshotBackend& in, Budget& budget, const Progress& progress) noexcept
      : in_(in), budget_(budget), progress_(progress) {}

  /// The window from `offset` on, which must not have been dropped. It lasts until the next `read_more` or `drop`.
  [[nodiscard]] std::string_view from(std::uint64_t offset) const noexcept {
    return std::string_view(window_).substr(static_cast<std::size_t>(offset - start_));
  }
  /// The first offset that has not been dropped.
  [[nodiscard]] std::uint64_t start() const noexcept { return start_; }
  /// Adds a piece to the window. False at the end of the text, and at an error.
  bool read_more();
  /// Forgets the text before `offset`, but for what an excerpt of it needs.
  void drop(std::uint64_t offset);
  [[nodiscard]] Spot spot(std::uint64_t offset) const;

  /// Why the source could not be read further.
  [[nodiscard]] const std::optional<Error>& source_error() const noexcept { return source_error_; }
  /// What is wrong with the bytes that follow the end of the window.
  [[nodiscard]] const std::optional<Error>& encoding_error() const noexcept { return encoding_error_; }

 private:
  enum class Encoding : std::uint8_t { unknown, utf8, utf16_little, utf16_big };

  Result<void> read_piece();
  Result<void> decode_utf16();
  [[nodiscard]] std::uint64_t column_at(std::size_t index) const;

  ISnapshotBackend& in_;
  Budget& budget_;
  const Progress& progress_;
  Encoding encoding_ = Encoding::unknown;
  std::string raw_;
  std::u16string units_;  // Between pieces, at most the first half of a pair.
  std::string window_;
  std::uint64_t start_ = 0;
  std::uint64_t start_column_ = 1;
  bool ended_ = false;
  std::optional<Error> source_error_;
  std::optional<Error> encoding_error_;
};

}  // namespace ecsnap::detail
