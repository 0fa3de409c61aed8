// A pool is a sparse set. Its values lie packed in row order, and `owners_` has the slot of each row. A look-up table
// leads back from a slot to its row. The table is in pages, so that a few rows among many slots take little memory.
// Removing a row moves the last one into its place.
//
// Rows arrive in three ways:
// - one at a time, through `put`;
// - in bulk, from a load, which constructs the values in place and then has `adopt` check and enter their owners;
// - over the rows of an earlier state, from a `History`. Between `begin_reuse` and `end_reuse` the old owners stay in
//   the look-up table, and `readopt` touches only the entries that differ.
//
// Two kinds of index can follow a pool row by row: its world's `RowIndex`, and a `Scene`, through `changes_since`. A
// pool that nothing follows keeps no record for either.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/detail/kept_data.hpp"
#include "ecsnap/core/detail/scope_exit.hpp"
#include "ecsnap/core/detail/value_type.hpp"
#include "ecsnap/core/entity_table.hpp"

namespace ecsnap::detail {

class RowIndex;

/// The values of one type, packed in order, with the slot that owns each. A resource is one row owned by slot 0.
class Pool {
 public:
  static constexpr std::uint32_t absent = 0xFFFF'FFFF;

  Pool(const ValueType& type, std::string_view instance, bool resource);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  [[nodiscard]] const ValueType& type() const noexcept { return *type_; }
  [[nodiscard]] TypeId id() const noexcept { return id_; }
  [[nodiscard]] const std::string& instance() const noexcept { return instance_; }
  [[nodiscard]] bool resource() const noexcept { return resource_; }
  [[nodiscard]] std::size_t size() const noexcept { return owners_.size(); }
  [[nodiscard]] std::span<const std::uint32_t> owners() const noexcept { return owners_; }
  [[nodiscard]] void* at(std::size_t row) const noexcept { return values_ + row * stride_; }
  /// Changes whenever a row is added, replaced or removed. Two pools start far apart.
  [[nodiscard]] std::uint64_t revision() const noexcept { return revision_; }

  [[nodiscard]] std::uint32_t row_of(std::uint32_t index) const noexcept {
    const std::size_t page = index / page_size;
    if (page < pages_.size()) return rows_[std::size_t{pages_[page]} * page_size + index % page_size] - 1;
    for (std::uint32_t row = 0; !has_table() && row < size(); ++row)
      if (owners_[row] == index) return row;
    return absent;
  }
  [[nodiscard]] void* find(std::uint32_t index) const noexcept {
    const std::uint32_t row = row_of(index);
    return row == absent ? nullptr : at(row);
  }

  /// Gives the slots whose rows have been put, touched or erased since the pool had this revision, perhaps with
  /// repeats. Empty if the pool cannot tell: it keeps a log only from the first such call, only of single rows, and
  /// only of about as many changes as it has rows. Safe from many threads.
  [[nodiscard]] std::optional<std::span<const std::uint32_t>> changes_since(std::uint64_t revision) const noexcept;
  /// Counts a value that was changed in place as replaced.
  void touch(std::uint32_t index) noexcept;
  /// Tells `index` of each row that is added from now on.
  void report_rows_to(RowIndex& index, std::uint32_t position);
  void stop_reporting_rows() noexcept;

  /// Moves `value` in, as a new last row or over the slot's present one. If that throws, no row is added.
  void* put(std::uint32_t index, void* value);
  /// Removes a slot's row, and the last takes its place. If that assignment throws, no row is removed.
  bool erase(std::uint32_t index);
  /// Removes the rows from `rows` on.
  void truncate(std::size_t rows) noexcept;
  /// Removes the rows for whose slots `keep` is false, and keeps the order of the rest. If an assignment throws, the
  /// rows that were still to move are removed too.
  template <class Keep>
  void filter(Keep keep) {
    std::size_t staying = 0;
    std::size_t row = 0;
    const ScopeExit drop_the_rest([&] {
      for (; row < size(); ++row) set_entry(owners_[row], 0);
      drop_tail(staying);
    });
    for (; row < size(); ++row) {
      if (keep(owners_[row])) {
        move_row(staying, row);
        ++staying;
      } else {
        set_entry(owners_[row], 0);
      }
    }
  }
  void reserve(std::size_t rows);
  /// Takes all the memory that `put` needs for these slots, as long as the pool stays within this many rows.
  void make_room(std::size_t rows, std::span<const std::uint32_t> slots);
  /// Moves the rows into the order of `owners`, which passes over those that have none. `spare` is room for one value.
  void arrange(std::span<const std::uint32_t> owners, void* spare);
  /// Gives each row the slot that `slots` has at its present one. The new slots must be distinct.
  void reown(std::span<const Entity> slots);

  /// Adds rows in bulk. After `reserve`, construct values from `at(size())` on, then hand over their owners as
  /// little-endian numbers. Gives the first owner that is not alive or has a row already, and then, as when it
  /// throws, has destroyed the new values. `entities` is null for a resource.
  [[nodiscard]] Result<void> adopt(ByteSpan owners, const EntityTable* entities);

  /// Empties it, for rows that will be much like the present ones. Their owners stay behind in the look-up table, and
  /// their values too if that is asked, so until `end_reuse` only the calls that add rows in bulk may be used.
  void begin_reuse(bool keep_values) noexcept;
  /// How many of the next `count` values exist already. They become the caller's.
  [[nodiscard]] std::size_t take_old_values(std::size_t count) noexcept;
  /// Like `adopt`, for owners that are known to be alive and distinct. It works only on those that have changed.
  [[nodiscard]] Result<void> readopt(ByteSpan owners, std::uint32_t slot_count);
  void end_reuse() noexcept;

  /// Sizes the look-up table once, for this many rows among this many slots.
  void expect(std::size_t rows, std::size_t slot_count);
  /// An upper bound on the memory of a pool of that size.
  [[nodiscard]] static std::uint64_t memory_for(std::uint64_t rows, std::uint64_t value_size, std::uint64_t slot_count);

  /// Makes the caller's object the one row. The pool never destroys it.
  void borrow(void* object);
  [[nodiscard]] bool borrowed() const noexcept { return borrowed_; }

  /// Carried for an ECS that deletes in place. They are forgotten when a row is added or removed.
  std::vector<std::uint32_t> holes;
  /// As in `PoolInfo`, for the file that the rows came from.
  bool references_unknown = false;
  /// Set where the values are `Record`s.
  std::unique_ptr<KeptData> kept;

 private:
  static constexpr std::size_t page_size = 1024;

  struct Followers {
    RowIndex* index = nullptr;
    std::uint32_t position = 0;    // By which `index` knows the pool.
    std::uint64_t log_begins = 0;  // The revision before the first change in `log`.
    Buffer<std::uint32_t> log;     // The slot of each change.
  };

  std::uint32_t& row_entry(std::uint32_t index) noexcept {
    return rows_[std::size_t{pages_[index / page_size]} * page_size + index % page_size];
  }
  [[nodiscard]] bool has_table() const noexcept { return !pages_.empty(); }
  void set_entry(std::uint32_t index, std::size_t entry) noexcept {
    if (has_table()) row_entry(index) = static_cast<std::uint32_t>(entry);
  }
  void make_table();
  void cover(std::size_t slot_count);
  void add_page(std::size_t page);
  [[nodiscard]] std::size_t index_in_order(const std::uint32_t* added, std::size_t count,
                                           const EntityTable* entities) noexcept;
  void move_row(std::size_t to, std::size_t from);
  void drop_tail(std::size_t rows) noexcept;
  void log_change(std::uint32_t index) noexcept;
  void leave_index() noexcept;

  TypePin pin_;
  const ValueType* type_;
  TypeId id_;
  std::size_t stride_;
  std::string instance_;
  bool resource_;
  bool borrowed_ = false;
  bool pages_in_order_ = false;  // Then slot i, if `expect` covered it, is at `page_size + i` in `rows_`.
  mutable std::atomic<bool> log_wanted_ = false;
  std::unique_ptr<Followers> followers_;
  std::uint64_t revision_ = 0;
  Allocation memory_;
  std::byte* values_ = nullptr;
  Buffer<std::uint32_t> owners_;
  // Slot to row + 1, in pages that exist only where needed. Page 0 stays zero, and stands for all that do not.
  // The table takes 8 KB at least, so a pool that has only ever been given a few rows has none.
  Buffer<std::uint32_t> pages_;
  Buffer<std::uint32_t> rows_;
  // While it is being reused: the rows from `size()` on that have an old owner, and those that have an old value.
  std::size_t old_owners_end_ = 0;
  std::size_t old_values_begin_ = 0;
  std::size_t old_values_end_ = 0;
};

}  // namespace ecsnap::detail
