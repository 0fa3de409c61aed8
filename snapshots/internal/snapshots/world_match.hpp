// Which row of one state of a world is which row of another. Deltas and changes in place both start from this.
#pragma once

#include <optional>

#include "snapshots/runs.hpp"

namespace ecsnap::detail {

/// One section of the later state, beside its base.
struct SectionMatch {
  /// Gives the later rows that are copied from rows with other fixed bytes, in order. `old_rows`, if it is given, gets
  /// those bytes.
  [[nodiscard]] Buffer<std::uint32_t> changed_in_fixed(Bytes* old_rows = nullptr) const;
  /// The same for any bytes.
  [[nodiscard]] Buffer<std::uint32_t> changed() const;

  SectionRows* before = nullptr;  ///< It has no rows if the base has no such pool, or one of another schema.
  SectionRows* after = nullptr;
  bool same = false;  ///< Their blocks are the same, and mean the same. Otherwise both have been scanned.
  Runs rows = {};
  std::optional<std::uint32_t> order_of = {};  ///< An earlier section whose owners are these, on both sides.
  KeyTable keys = {};                          ///< Of both, those of `before` first.
  std::size_t keys_before = 0;
};

/// It borrows both worlds. The pointers of the earlier get the numbers that their objects have in the later.
class WorldMatch {
 public:
  /// `before` may be null. Fails if a row that has to be scanned is malformed, or is past the limits.
  [[nodiscard]] Result<void> run(WorldRows* before, WorldRows& after, const Limits& limits);
  /// Scans a section that is `same`, for its pointers.
  [[nodiscard]] Result<void> scan(SectionMatch& one);

  std::deque<SectionMatch> sections;
  NumberMatcher numbers;

 private:
  Result<void> match_objects();
  void match_owners(SectionMatch& one);

  const Catalog* catalog_ = nullptr;
  std::deque<SectionRows> absent_;
  std::vector<bool> renewed_;  // For each slot, whether it has another generation.
  std::optional<Budget> reading_before_;
  std::optional<Budget> reading_after_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> last_of_size_;
};

/// For each shared object of a base, its number in the result, from 1.
class ObjectNumbers {
 public:
  /// `objects` must lie within a base of `count`.
  ObjectNumbers(const Runs& objects, std::size_t count);
  /// A pointer to an object that has gone gets a number that no object has.
  void apply(const SectionRows& scanned) const noexcept;

 private:
  std::vector<std::uint32_t> numbers_;
};

/// Pairs the shared objects, whose numbers shift whenever an earlier one comes or goes. Every `numbered` section must
/// have been scanned.
[[nodiscard]] Runs pair_objects(const std::deque<SectionMatch>& sections);

}  // namespace ecsnap::detail
