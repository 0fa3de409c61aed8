#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/error.hpp"

namespace ecsnap {

/// The way from a value to one of its parts, such as `items[2].count`. A path with no steps means the whole value.
class FieldPath {
 public:
  /// A field, a key, an alternative or an item. The value decides which: "2" is an item of a list and a key of an
  /// object.
  struct Step {
    std::string name;
    bool is_item = false;  ///< It is printed as a position, in brackets.

    /// The position that the name spells, if it spells one.
    [[nodiscard]] std::optional<std::size_t> index() const noexcept;
    friend bool operator==(const Step& a, const Step& b) noexcept { return a.name == b.name; }
  };

  /// Reads `items[2].count`, `items.2.count`, `flags[a.b]` or `flags["a.b"]`; "" and "." are the whole value. A name in
  /// quotes is written as a key of ecsnap's JSON. Fails with `invalid_argument` for an unclosed bracket or an empty
  /// step.
  [[nodiscard]] static Result<FieldPath> parse(std::string_view text) noexcept;

  /// The path as `parse` reads it. Empty for the whole value. All but plain words are in quotes, as in `flags["a.b"]`,
  /// so the text is safe to show in a terminal.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] std::span<const Step> steps() const noexcept { return steps_; }
  [[nodiscard]] bool empty() const noexcept { return steps_.empty(); }

  /// Adds a step to a field, a key or an alternative.
  void push_name(std::string_view name);
  /// Adds a step to an item.
  void push_item(std::size_t position);
  /// Removes the last step, which must exist.
  void pop() noexcept { steps_.pop_back(); }

  bool operator==(const FieldPath&) const = default;

 private:
  std::vector<Step> steps_;
};

namespace detail {
/// The path with quotes only around a name that brackets alone cannot hold, as in `flags[a.b]`.
[[nodiscard]] std::string barely_quoted(const FieldPath& path);
}  // namespace detail

}  // namespace ecsnap
