#pragma once

#include <map>

#include "comparison.hpp"
#include "value_meaning.hpp"

namespace ecsnap::detail {

/// Compares the rows of one pool in two worlds, field by field. A value is the same whatever kind it is stored as, and
/// all the rows that differ only in that make one difference.
class RowComparer {
 public:
  struct Side {
    const EntityTable& entities;
    const Schema* schema;  ///< Null where the world has no such pool.
    IndexedPool rows;
  };
  /// Empty on a side that has no such row.
  using Row = std::optional<std::size_t>;

  RowComparer(Side a, Side b, Comparison& run);

  /// True where the bytes alone show that the rows are the same.
  [[nodiscard]] bool same_bytes(Row a, Row b);
  /// Reports how two rows differ. `place` says whose they are.
  void compare(Difference place, Row a, Row b);
  /// Reports the rows that are only stored differently. Call it after the last row.
  void finish();

 private:
  class Level;
  /// Whether to ask that two values mean the same, or that they are stored alike but for hints on one side.
  enum class Likeness : std::uint8_t { meaning, storage };

  [[nodiscard]] bool same_bytes(const ValueBytes& a, const ValueBytes& b);
  [[nodiscard]] bool keys_agree(const ValueBytes& a, const ValueBytes& b);
  [[nodiscard]] bool pay_for(const ValueView& a, const ValueView& b);
  [[nodiscard]] bool settled_by_bytes(const ValueView& a, const ValueView& b);

  [[nodiscard]] bool alike(const ValueView& a, const ValueView& b, Likeness likeness);
  [[nodiscard]] bool parts_alike(const ValueView& a, const ValueView& b, Likeness likeness);
  [[nodiscard]] std::size_t common_start(const ValueView& a, const ValueView& b);
  [[nodiscard]] std::size_t common_end(const ValueView& a, const ValueView& b, std::size_t most);

  void compare_values(const ValueView& a, const ValueView& b);
  void compare_records(const ValueView& a, const ValueView& b);
  void compare_members(const ValueView& a, const ValueView& b);
  void compare_members_by_name(const ValueView& a, const ValueView& b, std::size_t first);
  void compare_items(const ValueView& a, const ValueView& b);
  void report_items(const ValueView& list, std::size_t first, std::size_t end, Difference::Side& side);
  void report(Difference::Side a, Difference::Side b);

  void note_storage(ValueView a, ValueView b);
  [[nodiscard]] bool step_to_unlike_part(ValueView& a, ValueView& b, FieldPath& path);

  Side a_;
  Side b_;
  Comparison& run_;
  bool same_type_;
  Difference place_;
  std::uint64_t depth_ = 0;
  std::uint64_t held_members_ = 0;
  std::optional<Difference> storage_;
  std::string storage_name_;  // What `storage_` borrows as its name.
  /// By the keys of a block of each side.
  std::map<std::pair<const void*, const void*>, bool> agreements_;
};

}  // namespace ecsnap::detail
