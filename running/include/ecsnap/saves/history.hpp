#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "ecsnap/saves/snapshotter.hpp"

namespace ecsnap {

struct HistoryOptions {
  /// How many ticks are kept. At least 1.
  std::size_t capacity = 8;
  /// For formatters and hooks.
  Context context = {};
  /// Leaves out the pools that nothing can save, where a capture would otherwise fail. A restore empties them.
  bool allow_dropped = false;
  /// As in `LoadOptions`: a restore touches only the rows that differ.
  bool in_place = false;
  /// Keeps one snapshot, and a delta for each other tick. That suits a long undo, and is slower than a rollback wants.
  bool deltas = false;
};

/// The last few states of one world, by tick, for rollback and undo. It uses its memory again, so once each of its
/// `capacity + 1` buffers has held the world, and two restores have run, fixed-size components allocate nothing.
/// That does not hold with `in_place` or `deltas`.
///
/// It borrows the `Snapshotter` and the world, and the world must not move. One thread uses it at a time.
class History {
 public:
  using Tick = std::int64_t;

  History(const Snapshotter& snap, const WorldRef& world, const HistoryOptions& options = {});
  History(const Snapshotter& snap, IWorldAdapter&& temporary, const HistoryOptions& options = {}) = delete;
  /// The one moved from may only be assigned to or destroyed.
  History(History&& other) noexcept;
  History& operator=(History&& other) noexcept;
  ~History();

  /// Keeps the world as that of `tick`. What was kept for that tick or a later one goes, since the world has taken
  /// another course, and the oldest goes if there is no room. A failure changes nothing.
  [[nodiscard]] Result<void> capture(Tick tick) noexcept;
  /// As `Snapshotter::restore`. Every tick stays, so one can be restored again, and a later one is a redo.
  [[nodiscard]] Result<void> restore(Tick tick) noexcept;
  /// With `in_place`, gives what the last restore that succeeded has changed.
  [[nodiscard]] const Changes& changes() const noexcept;
  /// Shares a tick's state without a copy, to save or to hash it. It stays as it is, and the history makes a new
  /// buffer.
  [[nodiscard]] Result<Snapshot> snapshot(Tick tick) noexcept;
  /// Forgets every tick, and keeps the memory.
  void clear() noexcept;

  [[nodiscard]] bool contains(Tick tick) const noexcept;
  [[nodiscard]] std::optional<Tick> oldest() const noexcept;
  [[nodiscard]] std::optional<Tick> newest() const noexcept;
  /// The nearest that is kept, on either side of `tick`.
  [[nodiscard]] std::optional<Tick> before(Tick tick) const noexcept;
  [[nodiscard]] std::optional<Tick> after(Tick tick) const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;
  /// What its buffers have room for, whether they hold a tick or not.
  [[nodiscard]] std::size_t capacity_bytes() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ecsnap
