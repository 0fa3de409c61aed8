#include "terminal.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace ecsnap::cli {
namespace {

constexpr std::string_view wipe_line = "\r\x1B[K";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool takes_escapes(Stream stream) { return is_escaping_terminal(stream) && variable("TERM") != "dumb"; }

bool takes_colour(Stream stream) { return takes_escapes(stream) && variable("NO_COLOR").empty(); }

std::string amount(std::uint64_t done, std::uint64_t total) {
  if (total == 0) return done == 0 ? "" : concat(done >> 10, " KiB, ");
  const auto percent = static_cast<std::size_t>(std::min(done, total) * 100 / total);
  return concat("[", std::string(percent / 4, '#'), std::string(25 - percent / 4, '.'), "] ", percent, "%, ");
}

}  // namespace

std::string paint(Stream stream, Colour colour, std::string_view text) {
  // Asked once, since a diff may have millions of lines.
  static const bool out = takes_colour(Stream::out);
  static const bool err = takes_colour(Stream::err);
  if (!(stream == Stream::out ? out : err)) return std::string(text);
  return concat("\x1B[", static_cast<int>(colour), "m", text, "\x1B[0m");
}

void print_error(std::string_view message) {
  std::cerr << concat(paint(Stream::err, Colour::red, "ecsnap:"), " ", message, "\n");
}

void print_note(std::string_view message) {
  std::cerr << concat(paint(Stream::err, Colour::yellow, "ecsnap:"), " ", message, "\n");
}

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  return concat(count, " ", count == 1 ? one : many);
}

std::string_view kind_of(const PoolInfo& pool) noexcept {
  const Kind root = pool.schema.node().kind;
  if (root == Kind::opaque) return "hand-written";
  return root == Kind::keyed ? "keyed" : "described";
}

std::string hash_text(std::uint64_t hash) {
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

ProgressBar::ProgressBar(std::string_view activity) : activity_(activity) {
  if (takes_escapes(Stream::err)) drawer_ = std::thread([this] { draw_until_ended(); });
}

void ProgressBar::end() {
  if (!drawer_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  ending_.notify_one();
  drawer_.join();
}

std::function<void(std::uint64_t, std::uint64_t)> ProgressBar::callback() {
  if (!drawer_.joinable()) return {};
  return [this](std::uint64_t done, std::uint64_t total) { update(done, total); };
}

void ProgressBar::update(std::uint64_t done, std::uint64_t total) {
  const std::lock_guard lock(mutex_);
  done_ = done;
  total_ = total;
}

// Through stdio, since writing to std::cerr would flush std::cout, which belongs to the other thread.
void ProgressBar::draw_until_ended() {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  const auto ends_within = [&](auto time) { return ending_.wait_for(lock, time, [&] { return ended_; }); };
  if (ends_within(500ms)) return;
  do {
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    (void)std::fputs(concat(wipe_line, activity_, " ", amount(done_, total_), seconds, " s").c_str(), stderr);
  } while (!ends_within(100ms));
  (void)std::fputs(std::string(wipe_line).c_str(), stderr);
}

}  // namespace ecsnap::cli
