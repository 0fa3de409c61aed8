// One sequence in terms of another: of rows, or of bytes.
#pragma once

#include <functional>

#include "snapshots/section_rows.hpp"

namespace ecsnap::detail {

/// Some fresh items, and then some that are copied from the base.
struct Run {
  std::uint64_t fresh = 0;
  std::uint64_t copied = 0;
  std::uint64_t source = 0;
  bool operator==(const Run&) const = default;
};

struct Runs {
  void add_fresh(std::uint64_t count);
  void add_copy(std::uint64_t source, std::uint64_t count);
  /// Whether they give all of a base of this size, as it is.
  [[nodiscard]] bool keep_all(std::uint64_t base_size) const noexcept;

  /// Calls `copied(first, source, count)` and `fresh(first, count)`, in the order of the result.
  template <class Copied, class Fresh>
  void each(Copied copied, Fresh fresh) const {
    std::size_t first = 0;
    for (const Run& run : all) {
      if (run.fresh != 0) fresh(first, static_cast<std::size_t>(run.fresh));
      first += static_cast<std::size_t>(run.fresh);
      if (run.copied != 0) copied(first, static_cast<std::size_t>(run.source), static_cast<std::size_t>(run.copied));
      first += static_cast<std::size_t>(run.copied);
    }
  }

  std::vector<Run> all;
  std::uint64_t size = 0;  ///< Of the result.
  std::uint64_t fresh_size = 0;
};

/// Matches two lanes of distinct 32-bit numbers. It keeps its memory for the next two.
class NumberMatcher {
 public:
  /// A number counts as fresh unless it is below `end` and `may_move` allows it, or else goes on a run.
  [[nodiscard]] Runs match(const Rope& before, const Rope& after, std::size_t end,
                           const std::function<bool(std::uint32_t)>& may_move = {});

 private:
  Buffer<std::uint32_t> rows_;  // For each number. Entries of earlier lanes stay, and are told by looking at the row.
};

/// Bytes in terms of earlier ones.
struct ByteEdit {
  /// Appends `after`, in terms of `before`, which is at `offset` in the base.
  void add(ByteSpan before, std::size_t offset, ByteSpan after);
  void add_fresh(ByteSpan bytes);

  Runs runs;
  Bytes fresh;
};

/// Gives the result of some runs, piece by piece. It borrows all three, which must fit each other.
class RunReader {
 public:
  /// Each item has `unit` bytes.
  RunReader(const Runs& runs, const Rope& base, ByteSpan fresh, std::size_t unit) noexcept
      : next_(runs.all.data()), base_(base), fresh_(fresh), unit_(unit), left_(runs.size) {}

  [[nodiscard]] std::uint64_t left() const noexcept { return left_; }
  /// Appends at most `left()` items.
  void take(std::uint64_t count, Bytes& out);

 private:
  const Run* next_;
  Run now_;
  const Rope& base_;
  Cursor fresh_;
  std::size_t unit_;
  std::uint64_t left_;
};

}  // namespace ecsnap::detail
