#pragma once

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/snapshots/diff.hpp"

namespace ecsnap::detail {

/// What all the parts of one `diff_saves` share: the callback, the budget, and whether the run has ended. It ends
/// when the callback says so or the budget is spent. Nothing is reported after that, so a walk only has to leave its
/// loops.
class Comparison {
 public:
  using Subject = Difference::Subject;

  Comparison(const std::function<bool(const Difference&)>& visit, const Limits& limits) noexcept
      : visit_(visit), budget_(limits) {}

  [[nodiscard]] bool running() const noexcept { return running_; }
  [[nodiscard]] std::uint64_t count() const noexcept { return count_; }
  [[nodiscard]] const Limits& limits() const noexcept { return budget_.limits(); }

  /// Gives the callback a difference whose sides are set.
  void report(Difference& difference);
  /// Reports two facts, unless they are equal. A null value stands for a side that lacks the place.
  void report_facts(Difference place, Value a, Value b);
  /// Reports the bytes from the first that differs to the last, if any does.
  void report_bytes(Difference place, ByteSpan a, ByteSpan b);

  /// Takes steps of work, or else ends the run. Gives whether it goes on.
  bool spend(std::uint64_t steps) {
    if (!budget_.take(Cost::work, steps)) end_with(budget_.refusal(Cost::work, steps));
    return running_;
  }
  /// Ends the run, unless it has ended.
  void end_with(Error cause);

  /// Why the run ended, if not by the callback's wish.
  std::optional<Error> error;
  /// Set while one world of several is compared.
  std::optional<std::string_view> world;

 private:
  const std::function<bool(const Difference&)>& visit_;
  Budget budget_;
  std::uint64_t count_ = 0;
  bool running_ = true;
};

/// A path of one name, for a property that is no part of a value.
[[nodiscard]] FieldPath property_path(std::string_view name);

/// Reports every difference of the entities, pools and shared objects of two worlds. Fails if one cannot be read.
[[nodiscard]] Result<void> compare_worlds(const WorldView& a, const WorldView& b, Comparison& run);

}  // namespace ecsnap::detail
