#pragma once

#include <functional>
#include <vector>

#include "ecsnap/interchange/json_value.hpp"
#include "json_kinds.hpp"
#include "json_walk.hpp"
#include "text_output.hpp"

namespace ecsnap::detail {

/// Prints stored values as JSON, straight from their bytes. docs/json.md gives the form of each kind.
class ValuePrinter {
 public:
  using Style = interchange::JsonStyle;

  /// It borrows all but the style. `alive` tells which references are printed as an id, and may be empty.
  ValuePrinter(TextOutput& out, Budget& budget, Style style, const std::function<bool(Entity)>& alive) noexcept
      : out_(out), walk_(budget), style_(style), alive_(alive) {}

  /// Prints one value, or its start if the output stops. With `usual`, the exact style leaves out the wrappers that
  /// those kinds make needless. The error names the field.
  [[nodiscard]] Result<void> print(const ValueView& whole, const UsualKinds* usual = nullptr);

  /// Whether any value so far points to a shared object.
  [[nodiscard]] bool met_pointer() const noexcept { return met_pointer_; }

 private:
  // Each gives false if it has failed, or if the output has stopped.
  bool value(ValueCursor& at, const UsualKinds* usual);
  bool described(ValueCursor& at, const UsualKinds* usual);
  bool optional(ValueCursor& at, const UsualKinds* usual);
  bool enumerator(const ValueView& view);
  bool opaque(ValueCursor& at);
  bool hinted(ValueCursor& at, const UsualKinds* usual);
  bool keyed(ValueCursor& at, const UsualKinds* usual);
  bool keyed_text(const ValueView& text, const UsualKinds* usual);
  void keyed_number(const ValueView& view, const UsualKinds* usual);
  bool members(ValueCursor& at, const UsualKinds* usual);
  bool check_keys_differ(std::size_t first);
  bool items(ValueCursor& at, const UsualKinds* usual);
  bool scalars(const ValueView& list);
  void scalar(Kind kind, const std::byte* stored);
  void bare_scalar(Kind kind, const std::byte* stored);
  void open_wrapper(Kind kind);
  [[nodiscard]] std::string_view usual_hint(const ValueView& view, const UsualKinds& usual);

  TextOutput& out_;
  JsonWalk walk_;
  Style style_;
  const std::function<bool(Entity)>& alive_;
  std::vector<std::string_view> keys_;  // Of the keyed objects that are open.
  bool met_pointer_ = false;
};

}  // namespace ecsnap::detail
