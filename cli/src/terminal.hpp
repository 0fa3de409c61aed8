// What the command shows to a person, and what it does only on a terminal.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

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

/// Appears on standard error if that is a terminal and the work takes a while, and is wiped when this ends. It shows
/// the seconds that have passed, and how much is done if the work says so. Nothing else may print to the terminal
/// meanwhile.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view activity);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { end(); }

  /// Where the total is 0, `done` counts bytes.
  void update(std::uint64_t done, std::uint64_t total);
  /// Gives `update`, or an empty function where nothing would be shown.
  [[nodiscard]] std::function<void(std::uint64_t done, std::uint64_t total)> callback();
  void end();

 private:
  void draw_until_ended();

  std::string activity_;
  std::mutex mutex_;  // For the next three.
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
  bool ended_ = false;
  std::condition_variable ending_;
  std::thread drawer_;
};

/// Gives what `work` gives, and shows the activity meanwhile.
template <class Work>
auto while_showing(std::string_view activity, Work work) {
  ProgressBar bar(activity);
  return work();
}

}  // namespace ecsnap::cli
