#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "ecsnap/core/backend.hpp"
#include "ecsnap/core/detail/written_number.hpp"

namespace ecsnap::detail {

/// Gathers JSON text, and gives it to a backend in large pieces. The backend keeps any error.
class TextOutput {
 public:
  /// It counts as `stopped` once the text is longer than `longest`.
  explicit TextOutput(ISnapshotBackend& out, std::uint64_t longest = UINT64_MAX);

  void put(char letter) {
    if (next_ == end_) flush();
    *next_++ = letter;
  }
  ECSNAP_DETAIL_ALWAYS_INLINE void put(std::string_view text) {
    if (text.size() > static_cast<std::size_t>(end_ - next_)) return put_long(text);
    if (!text.empty()) std::memcpy(next_, text.data(), text.size());
    next_ += text.size();
  }
  /// Gives a place for `longest_number` bytes, and `written` takes the end of what was written there.
  [[nodiscard]] char* room() {
    if (static_cast<std::size_t>(end_ - next_) < longest_number) flush();
    return next_;
  }
  void written(char* end) noexcept { next_ = end; }
  void put_number(std::uint64_t number);

  /// Writes UTF-8 in quotes. Whatever could act on a terminal is escaped.
  void put_string(std::string_view text);
  /// Writes any bytes: a string, or {"$hex": ...}.
  void put_bytes(std::string_view bytes);
  /// Writes two digits for each byte, in quotes.
  void put_hex(std::string_view bytes);
  /// Writes a key as `escape_key` gives it, and its colon.
  void put_key(std::string_view key) {
    if (put_plain_key(key)) return;
    put_string(key);
    put(": ");
  }
  /// Does that for a short key that needs no escape and has no "$", and otherwise gives false.
  [[nodiscard]] bool put_plain_key(std::string_view key) {
    constexpr std::size_t punctuation = 4;
    if (key.size() + punctuation > static_cast<std::size_t>(end_ - next_)) return false;
    char* to = next_;
    *to++ = '"';
    for (const char letter : key) {
      if (!is_written_as_it_is(letter) || letter == '$') return false;
      *to++ = letter;
    }
    std::memcpy(to, "\": ", punctuation - 1);
    next_ = to + punctuation - 1;
    return true;
  }

  /// Whether more text is of no use: there is enough, or the backend has failed.
  [[nodiscard]] bool stopped() const noexcept { return size() > longest_; }
  /// Gives the backend all the text so far. It does not flush the backend.
  void flush();
  [[nodiscard]] Result<void> status() const;

 private:
  static bool is_written_as_it_is(char letter) noexcept {
    return letter >= 0x20 && letter < 0x7F && letter != '"' && letter != '\\';
  }
  [[nodiscard]] std::uint64_t size() const noexcept { return flushed_ + static_cast<std::uint64_t>(next_ - begin_); }
  /// As much of a string as it takes to pass `longest`.
  [[nodiscard]] std::string_view wanted_part(std::string_view text) const noexcept;
  void put_long(std::string_view text);
  const char* put_special(const char* next, const char* end);

  ISnapshotBackend& out_;
  Allocation memory_;
  char* begin_;
  char* next_;
  char* end_;
  std::uint64_t flushed_ = 0;
  std::uint64_t longest_;
};

/// Appends what is written to a string, which may grow to `most` bytes.
class StringBackend final : public ISnapshotBackend {
 public:
  explicit StringBackend(std::string& text, std::uint64_t most = UINT64_MAX) noexcept : text_(text), most_(most) {}

 private:
  Result<std::size_t> write_some(std::span<const std::byte> bytes) override;

  std::string& text_;
  std::uint64_t most_;
};

}  // namespace ecsnap::detail
