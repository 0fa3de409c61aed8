#pragma once

#include <string>
#include <vector>

#include "ecsnap/core/backend.hpp"
#include "json_fields.hpp"

namespace ecsnap::detail {

/// Writes JSON with each member or item on a line of its own, so that a change is a change of few lines.
class JsonOutput {
 public:
  explicit JsonOutput(ISnapshotBackend& out) noexcept : out_(out) {}

  /// Starts the next line of the open object or list, and gives the text to go on with.
  std::string& line(std::string_view key = {}) {
    constexpr std::size_t piece_size = std::size_t{64} << 10;
    if (text_.size() >= piece_size) flush();
    if (closers_.empty()) return text_;
    text_ += std::exchange(empty_, false) ? "\n" : ",\n";
    text_.append(2 * closers_.size(), ' ');
    if (closers_.back() == '}') print_key(key, text_);
    return text_;
  }
  void open(char bracket) {
    text_ += bracket;
    closers_.push_back(bracket == '{' ? '}' : ']');
    empty_ = true;
  }
  void open(std::string_view key, char bracket) {
    line(key);
    open(bracket);
  }
  std::string& close() {
    if (!std::exchange(empty_, false)) text_.append("\n").append(2 * closers_.size() - 2, ' ');
    text_ += closers_.back();
    closers_.pop_back();
    return text_;
  }

  void put(std::string_view key, const Json& value) { print_json(value, line(key)); }
  /// Puts each of its items on a line. An empty one is left out.
  void spread(std::string_view key, const Json& container) {
    if (container.items.empty()) return;
    open(key, container.type == Json::Type::object ? '{' : '[');
    for (const Json& item : container.items) put(item.key, item);
    close();
  }

  void flush() {
    out_.write_bytes(bytes_of(text_));
    text_.clear();
  }
  [[nodiscard]] Result<void> status() const {
    if (const auto& error = out_.error()) return failure(*error);
    return {};
  }

 private:
  ISnapshotBackend& out_;
  std::string text_;
  std::string closers_;
  bool empty_ = false;
};

}  // namespace ecsnap::detail
