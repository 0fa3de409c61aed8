// Turns all the decimals, or all the texts, that one path has into its streams.
#pragma once

#include <deque>

#include "path_streams.hpp"

namespace ecsnap::detail {

/// Appends groups of streams to a list. It keeps its memory from chunk to chunk.
class GroupWriter {
 public:
  void clear() noexcept { used_ = 0; }
  void add_decimals(std::span<const DecimalParts> numbers);
  void add_texts(std::span<const std::string_view> texts);
  /// Those that were added since `clear`.
  [[nodiscard]] std::size_t size() const noexcept { return used_; }
  [[nodiscard]] ByteSpan operator[](std::size_t number) const noexcept { return streams_[number]; }

 private:
  Bytes& add_stream();
  [[nodiscard]] bool numbers_pay(std::span<const std::string_view> texts);
  /// Fills `pattern_`, and appends the numbers to `found_`.
  void take_numbers(std::string_view text);
  /// Gives the token of a pattern, and appends a new one to `letters`.
  std::uint64_t token_of(std::string_view pattern, Bytes& letters);

  std::deque<Bytes> streams_;
  std::size_t used_ = 0;
  Buffer<std::uint64_t> wholes_;
  std::string pattern_;
  std::vector<DecimalParts> found_;
  std::array<std::vector<DecimalParts>, most_number_groups> numbers_;

  /// A pattern in the letters.
  struct Known {
    std::uint32_t start;
    std::uint32_t size;
  };
  std::vector<Known> known_;
  std::vector<std::uint16_t> slots_;  // A hash table of 1 + a place in `known_`.
  Known last_{};
};

}  // namespace ecsnap::detail
