// What the two walks over a stored value share: that which prints its JSON, and that which learns its usual kinds.
#pragma once

#include <optional>
#include <string>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "ecsnap/formatters/value_view.hpp"
#include "json_hints.hpp"
#include "json_parser.hpp"

namespace ecsnap::detail {

/// Whether it is a list of code units that is marked as text, by its schema or by its own hint.
[[nodiscard]] inline bool is_text(const ValueView& value) noexcept {
  return value.kind() == (value.is_keyed() ? Kind::array : Kind::list) &&
         is_code_unit(value.scalar_kind().value_or(Kind::keyed)) && value.hint() == hint::text;
}
/// Whether the exact style gives it the wrapper of a hint. Text has a wrapper of its own.
[[nodiscard]] inline bool has_hint_wrapper(const ValueView& value) noexcept {
  return value.is_keyed() && ValueAccess::has_hint(value) && !is_text(value);
}
/// Text as UTF-8, or nothing where no string of JSON would give its units back.
[[nodiscard]] std::optional<std::string> string_of_text(const ValueView& text, const Limits& limits);

/// Bounds a walk, and keeps its error. A function that can fail gives false.
class JsonWalk : public ValueStream {
 public:
  explicit JsonWalk(Budget& budget) noexcept : ValueStream({budget}) {}

  [[nodiscard]] const Limits& limits() const noexcept { return around().budget.limits(); }

  /// Runs `body` one level of JSON deeper.
  template <class Body>
  bool deeper(Body body) {
    // Room is left for the file's own levels and for a wrapper, so that what is written can be read.
    constexpr std::uint64_t reserved = 16;
    if (depth_ + 1 + reserved > deepest_json(limits())) return fail(around().budget.depth_refusal());
    ++depth_;
    const bool done = body();
    --depth_;
    return done;
  }

  /// Calls `visit` with a cursor at each part of a value, one level deeper.
  template <class Visit>
  bool each_part(ValueCursor& whole, Visit visit) {
    const Kind kind = whole.value().kind();
    const bool named = kind == Kind::structure || kind == Kind::duration || kind == Kind::variant;
    return deeper([&] {
      for (ValueCursor part = whole.parts(); part.next();) {
        if (!pay_for(part)) return false;
        if (visit(part)) continue;
        if (ok()) return false;  // It has only stopped.
        return named ? within(part.name()) : within(part.index());
      }
      return true;
    });
  }

  /// Whether the exact style puts what an optional holds in a list of one, to tell it from an empty optional.
  [[nodiscard]] bool is_listed(const ValueView& optional) const;

 private:
  bool pay_for(const ValueCursor& part) {
    const ValueView& value = part.value();
    const bool container = value.kind() > Kind::enumeration && !value.is_keyed();
    return charge(Cost::elements, 1 + part.name().size() / 64) && (!container || pay_for_container(value));
  }
  bool pay_for_container(const ValueView& value);
  [[nodiscard]] bool is_null_or_list_of_one(const ValueView& value) const;

  std::uint64_t depth_ = 0;
};

}  // namespace ecsnap::detail
