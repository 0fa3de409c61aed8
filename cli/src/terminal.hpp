// What the command shows to a person, and what it does only on a terminal.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "ecsnap/core/manifest.hpp"
#include "process.hpp"
#include "words.hpp"

namespace ecsnap::cli {

enum class Colour : std::uint8_t { red = 31, green = 32, yellow = 33 };

/// The text as it is, unless the stream is a terminal and the user has not turned colour off.
[[nodiscard]] std::string paint(Stream stream, Colour colour, std::string_view text);

/// A line on standard error. The message must be printable.
void print_error(std::string_view message);
void print_note(std::string_view message);

/// Such as "1 entity" or "12 entities".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view one, std::string_view many);
/// "hand-written", "keyed" or "described".
[[nodiscard]] std::string_view kind_of(const PoolInfo& pool) noexcept;
/// 16 digits.
[[nodiscard]] std::string hash_text(std::uint64_t hash);

/// Appears on standard error if that is a terminal and the work takes a while, and is wiped when this ends.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view activity) : activity_(activity) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Empty where nothing would be shown. Where the total is 0, `done` counts bytes.
  [[nodiscard]] std::function<void(std::uint64_t done, std::uint64_t total)> callback();

 private:
  using Clock = std::chrono::steady_clock;
  void update(std::uint64_t done, std::uint64_t total);

  std::string activity_;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(500);
  bool shown_ = false;
};

}  // namespace ecsnap::cli
