#pragma once

#include <algorithm>
#include <string>

#include "json_tree.hpp"
#include "text_output.hpp"

namespace ecsnap::detail {

/// Writes JSON with each member or item on a line of its own, so that a change is a change of few lines.
class JsonOutput {
 public:
  explicit JsonOutput(ISnapshotBackend& out) : text(out) {}

  /// Starts the next line of the open object or list, and gives the text to go on with.
  TextOutput& line(std::string_view key = {}) {
    if (closers_.empty()) return text;
    if (!std::exchange(empty_, false)) text.put(',');
    break_line(closers_.size());
    if (closers_.back() == '}') text.put_key(key);
    return text;
  }
  void open(char bracket) {
    text.put(bracket);
    closers_.push_back(bracket == '{' ? '}' : ']');
    empty_ = true;
  }
  void open(std::string_view key, char bracket) {
    line(key);
    open(bracket);
  }
  void close() {
    if (!std::exchange(empty_, false)) break_line(closers_.size() - 1);
    text.put(closers_.back());
    closers_.pop_back();
  }

  void put(std::string_view key, const Json& value) { print_json(value, line(key)); }
  /// Puts each of its items on a line. An empty one is left out.
  void spread(std::string_view key, const Json& container) {
    if (container.items.empty()) return;
    open(key, container.type == Json::Type::object ? '{' : '[');
    for (const Json& item : container.items) put(item.key, item);
    close();
  }

  /// Closes the root, and gives the backend the rest of the text.
  [[nodiscard]] Result<void> finish() {
    close();
    text.put('\n');
    text.flush();
    return text.status();
  }

  TextOutput text;

 private:
  void break_line(std::size_t depth) {
    // The format's own objects and lists nest only a few levels deep.
    char* const place = text.room();
    std::memset(place, ' ', longest_number);
    *place = '\n';
    text.written(place + std::min(1 + 2 * depth, longest_number));
  }

  std::string closers_;
  bool empty_ = false;
};

}  // namespace ecsnap::detail
