#include "journal_backlog.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/workers.hpp"

namespace ecsnap::detail {

JournalBacklog::JournalBacklog(JournalWriter writer, std::vector<Tick> ticks, const JournalOptions& options,
                               const Threads& threads)
    : writer_(std::move(writer)),
      patience_(Clock::duration(options.sync_interval) / 2),
      most_bytes_(options.backlog_bytes),
      threads_(threads),
      written_(std::move(ticks)),
      ticks_(written_) {
  if (!written_.empty()) durable_ = written_.back();
}

void JournalBacklog::start() noexcept {
  if (threads_.count == 1 || threads_.jobs != nullptr || !can_start_threads()) return;
  const std::lock_guard lock(mutex_);
  (void)guarded([&]() -> Result<void> {
    thread_ = std::thread([this] { serve(); });
    has_timer_ = true;
    return {};
  });
}

void JournalBacklog::stop() noexcept {
  Lock lock(mutex_);
  flushing_ = stopping_ = true;
  work_or_wait(lock, [&] { return !has_work() && !working_; });
  changed_.notify_all();
  writer_.reset();
  lock.unlock();
  if (thread_.joinable()) thread_.join();
}

void JournalBacklog::serve() noexcept {
  for (Lock lock(mutex_); !stopping_;) {
    if (!working_ && has_work()) {
      work(lock);
    } else if (!working_ && sync_due_) {
      changed_.wait_until(lock, Clock::time_point(*sync_due_));
    } else {
      changed_.wait(lock);
    }
  }
}

template <class Done>
void JournalBacklog::work_or_wait(Lock& lock, Done done) noexcept {
  while (!done()) {
    if (working_) {
      changed_.wait(lock);
    } else {
      work(lock);
    }
  }
}

bool JournalBacklog::sync_is_due() const noexcept {
  return sync_due_ && (Clock::now() >= *sync_due_ || (waiting_.empty() && (flushing_ || !has_timer_)));
}

void JournalBacklog::work(Lock& lock) noexcept {
  working_ = true;
  while (has_work()) {
    if (sync_is_due()) {
      sync(lock);
    } else {
      write_next(lock);
    }
    changed_.notify_all();
  }
  working_ = false;
  changed_.notify_all();
}

void JournalBacklog::write_next(Lock& lock) noexcept {
  const Waiting& next = waiting_.front();
  lock.unlock();
  const Result<bool> afresh = guarded([&] { return writer_->write(next.state, next.tick, next.extra); });
  lock.lock();
  const Tick tick = next.tick;
  // Ticks that have had to wait are overdue already, and would otherwise each get a sync, which would hold up the rest.
  const Clock::time_point due = std::max(next.due, Clock::now() + patience_ / 2);
  waiting_bytes_ -= next.state.size_bytes() + next.extra.size();
  waiting_.pop_front();
  newest_is_lost_ = !afresh;
  if (!afresh) {
    if (reported_) lost_tick_ = tick;
    return note_failure(afresh.error());
  }
  if (*afresh) {
    written_.assign(1, tick);
    durable_ = tick;
    sync_due_.reset();
    return list_ticks();
  }
  add_tick(written_, tick, std::identity());
  if (!sync_due_) sync_due_ = due;
}

void JournalBacklog::sync(Lock& lock) noexcept {
  lock.unlock();
  const Result<void> synced = guarded([&] { return writer_->sync(); });
  lock.lock();
  sync_due_.reset();
  if (!synced) return note_failure(synced.error());
  durable_ = written_.back();
}

void JournalBacklog::note_failure(const Error& error) noexcept {
  if (reported_ || writer_->broken) failure_ = error;
  reported_ = false;
  broken_ = writer_->broken;
  if (broken_) {
    waiting_.clear();
    waiting_bytes_ = 0;
    sync_due_.reset();
  }
  list_ticks();
}

// `add` has made room in both lists.
void JournalBacklog::list_ticks() noexcept {
  ticks_.assign(written_.begin(), written_.end());
  for (const Waiting& one : waiting_) add_tick(ticks_, one.tick, std::identity());
}

Result<void> JournalBacklog::report() {
  if (!failure_ || (std::exchange(reported_, true) && !broken_)) return {};
  return failure(broken_ ? failure_->within("the journal takes no more ticks until it is opened again")
                         : failure_->within(concat("tick ", lost_tick_, " was not written")));
}

Result<void> JournalBacklog::make_room() {
  Lock lock(mutex_);
  work_or_wait(
      lock, [&] { return waiting_.empty() || (waiting_bytes_ < most_bytes_ && Clock::now() < waiting_.front().due); });
  return broken_ ? report() : Result<void>();
}

std::shared_ptr<SnapshotData> JournalBacklog::spare_data() {
  // The base of the next delta, the tick that is being written, and the one that is being captured.
  constexpr std::size_t most_spares = 3;
  std::unique_ptr<SnapshotData> data;
  {
    const std::lock_guard lock(spares_->mutex);
    spares_->data.reserve(most_spares);
    if (!spares_->data.empty()) {
      data = std::move(spares_->data.back());
      spares_->data.pop_back();
    }
  }
  return {data ? data.release() : new SnapshotData, [spares = spares_](SnapshotData* used) {
            std::unique_ptr<SnapshotData> owned(used);
            const std::lock_guard lock(spares->mutex);
            if (spares->data.size() < most_spares) spares->data.push_back(std::move(owned));
          }};
}

Result<void> JournalBacklog::add(Snapshot state, Tick tick, ByteSpan extra) {
  Waiting added{std::move(state), tick, {}, Clock::now() + patience_};
  added.extra.assign(extra);
  const std::size_t size = added.state.size_bytes() + extra.size();
  Lock lock(mutex_);
  if (broken_) return report();
  for (std::vector<Tick>* list : {&written_, &ticks_})
    list->reserve(std::bit_ceil(written_.size() + waiting_.size() + 1));
  waiting_.push_back(std::move(added));
  waiting_bytes_ += size;
  add_tick(ticks_, tick, std::identity());
  changed_.notify_all();
  if (has_timer_ || working_ || job_submitted_) return report();
  if (threads_.count != 1 && threads_.jobs != nullptr) {
    job_submitted_ = true;
    lock.unlock();
    const Result<void> submitted = guarded([&]() -> Result<void> {
      threads_.jobs->submit([self = shared_from_this()] {
        Lock own(self->mutex_);
        self->job_submitted_ = false;
        if (!self->working_) self->work(own);
      });
      return {};
    });
    lock.lock();
    if (submitted) return report();
    job_submitted_ = false;
  }
  work_or_wait(lock, [&] { return !has_work(); });
  return report();
}

Result<void> JournalBacklog::flush() {
  Lock lock(mutex_);
  flushing_ = true;
  work_or_wait(lock, [&] { return waiting_.empty() && !sync_due_; });
  flushing_ = false;
  if (newest_is_lost_) reported_ = false;
  return report();
}

void JournalBacklog::wait_until_written() noexcept {
  Lock lock(mutex_);
  work_or_wait(lock, [&] { return waiting_.empty(); });
}

std::optional<Tick> JournalBacklog::durable() const noexcept {
  const std::lock_guard lock(mutex_);
  return durable_;
}

}  // namespace ecsnap::detail
