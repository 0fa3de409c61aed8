// The ticks that a journal has yet to write, and who writes them. One thread at a time does the work, with the lock
// released: the journal's own, a job, or a caller that would otherwise wait for it.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "journal_writer.hpp"
#include "snapshots/snapshot_data.hpp"

namespace ecsnap::detail {

class JournalBacklog : public std::enable_shared_from_this<JournalBacklog> {
 public:
  JournalBacklog(JournalWriter writer, std::vector<Tick> ticks, const JournalOptions& options, const Threads& threads);

  /// Starts its thread, if it may have one.
  void start() noexcept;
  /// Flushes, ends the thread and lets go of the file. A job may still hold the rest.
  void stop() noexcept;

  /// Waits until there is room for a tick, and reports a failure that has not been.
  [[nodiscard]] Result<void> make_room();
  /// Gives data to capture into, whose memory is used again once nothing holds it.
  [[nodiscard]] std::shared_ptr<SnapshotData> spare_data();
  /// With no other thread, it fails if the tick cannot be written.
  [[nodiscard]] Result<void> add(Snapshot state, Tick tick, ByteSpan extra);
  [[nodiscard]] Result<void> flush();
  void wait_until_written() noexcept;

  [[nodiscard]] std::optional<Tick> durable() const noexcept;
  /// Gives what `look` makes of the ticks, which are in ascending order.
  template <class Look>
  auto with_ticks(Look look) const noexcept {
    const std::lock_guard lock(mutex_);
    return look(std::span<const Tick>(ticks_));
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;
  struct Waiting {
    Snapshot state;
    Tick tick;
    Bytes extra;
    Clock::time_point due;
  };
  /// It has a lock of its own, since the last holder of a snapshot may be anyone.
  struct Spares {
    std::mutex mutex;
    std::vector<std::unique_ptr<SnapshotData>> data;
  };

  [[nodiscard]] bool sync_is_due() const noexcept;
  [[nodiscard]] bool has_work() const noexcept { return !waiting_.empty() || sync_is_due(); }
  template <class Done>
  void work_or_wait(Lock& lock, Done done) noexcept;
  void work(Lock& lock) noexcept;
  void write_next(Lock& lock) noexcept;
  void sync(Lock& lock) noexcept;
  void serve() noexcept;
  void note_failure(const Error& error) noexcept;
  void list_ticks() noexcept;
  Result<void> report();

  std::optional<JournalWriter> writer_;  // For the thread that is `working_`.
  const Clock::duration patience_;       // Half of the time that a tick may take, so that the sync has the other half.
  const std::size_t most_bytes_;
  const Threads threads_;
  const std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
  std::thread thread_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::vector<Tick> written_;
  std::vector<Tick> ticks_;  // With those that are waiting.
  std::optional<Tick> durable_;
  std::optional<Clock::time_point> sync_due_;  // Set while a written tick is not synced.
  std::optional<Error> failure_;
  Tick lost_tick_ = 0;  // To that failure.
  bool reported_ = true;
  bool newest_is_lost_ = false;
  bool broken_ = false;
  bool working_ = false;
  bool has_timer_ = false;
  bool flushing_ = false;
  bool job_submitted_ = false;
  bool stopping_ = false;
};

}  // namespace ecsnap::detail
