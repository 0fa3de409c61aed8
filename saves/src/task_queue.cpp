// How background work is run.
//
// One list holds the tasks that have not ended, oldest first, under one lock. A task is blocked while an earlier one in
// the list has an overlapping place. When a task is no longer blocked it is *offered*: a job is submitted, or a thread
// started, to run it. Whichever thread gets there first *claims* the task and runs it with the lock released. That may
// be a thread that waits for the task, or for a task that it blocks, so nothing depends on a job ever starting. A job
// that finds its task claimed just returns.
//
// A task that fails moves to a second list, where it stays until its handle or `finish` has reported the failure.
#include "saves/task_queue.hpp"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/core/workers.hpp"

namespace ecsnap::detail {

/// What a queue shares with its tasks, which may outlast it.
class Schedule {
 public:
  using Lock = std::unique_lock<std::mutex>;
  using TaskPointer = std::shared_ptr<Task>;

  static void add(const std::shared_ptr<Schedule>& self, const TaskPointer& task, TaskPlace place,
                  const Threads& threads) {
    task->schedule_ = self;
    task->place_ = std::move(place);
    task->threads_ = threads;
    task->offered_ = threads.count == 1;
    Lock lock(self->mutex_);
    self->thin_failures();
    self->tasks_.push_back(task);
    ++self->count_;
    if (threads.count == 1) {
      self->complete(*task, lock);
    } else {
      self->offer_next(lock);
    }
  }

  void wait(Task& task) noexcept {
    Lock lock(mutex_);
    complete(task, lock);
  }

  bool wait_for(const Task& task, std::chrono::nanoseconds time) noexcept {
    constexpr std::chrono::nanoseconds longest = std::chrono::hours(24 * 365);  // So that the deadline cannot overflow.
    Lock lock(mutex_);
    const auto ready = [&] { return task.done_ && !task.offering_; };
    return time.count() <= 0 ? ready() : changed_.wait_for(lock, std::min(time, longest), ready);
  }

  void wait_for(const TaskPlace& place) noexcept {
    Lock lock(mutex_);
    std::uint64_t left = tasks_.size();  // So that other threads cannot keep it waiting with new tasks.
    for (; left != 0; --left) {
      const auto first = std::ranges::find_if(tasks_, [&](const auto& one) { return one->place_.overlaps(place); });
      if (first == tasks_.end()) return;
      const TaskPointer task = *first;  // NOLINT(performance-unnecessary-copy-initialization): it may leave the list
      complete(*task, lock);
    }
  }

  /// A cancelled task does nothing, so it need not wait for its turn.
  void drop(Task& task) noexcept {
    Lock lock(mutex_);
    if (!task.claimed_) run(task, lock);
  }

  void wait_for_all() noexcept {
    Lock lock(mutex_);
    while (!tasks_.empty() || offers_ != 0 || !runners_.empty()) {
      if (!tasks_.empty()) {
        const TaskPointer task = tasks_.front();
        complete(*task, lock);
      } else if (offers_ != 0) {
        changed_.wait(lock);
      } else {
        std::list<Runner> ending;
        ending.swap(runners_);
        lock.unlock();
        for (Runner& runner : ending) runner.thread.join();
        lock.lock();
      }
    }
  }

  Result<void> take_failures() {
    std::list<TaskPointer> failed;
    std::uint64_t count = 0;
    {
      const Lock lock(mutex_);
      failed.swap(failed_);
      count = std::exchange(further_failures_, 0);
    }
    failed.remove_if([](const TaskPointer& one) { return one->reported.exchange(true); });
    if (failed.empty()) return {};
    const Error& first = *failed.front()->error();
    count += failed.size();
    if (count == 1) return failure(first.within("a background save failed"));
    return failure(first.within(concat(count, " background saves failed; the first")));
  }

  [[nodiscard]] bool idle() const noexcept { return count_ == 0; }

 private:
  struct Runner {
    std::thread thread;
    std::atomic<bool> ended = false;
  };

  // A failure that no handle can report any more need only be counted, once an earlier such one is kept.
  void thin_failures() noexcept {
    bool kept_one = false;
    failed_.remove_if([&](const TaskPointer& one) {
      const bool has_handle = one.use_count() > 1;
      if (one->reported) return true;
      if (has_handle || !std::exchange(kept_one, true)) return false;
      ++further_failures_;
      return true;
    });
  }

  [[nodiscard]] Task* blocker_of(const Task& task) const noexcept {
    for (auto one = tasks_.begin(); one->get() != &task; ++one)
      if ((*one)->place_.overlaps(task.place_)) return one->get();
    return nullptr;
  }

  void complete(Task& task, Lock& lock) noexcept {
    while (!task.done_ || task.offering_) {
      Task* next = &task;
      while (Task* blocker = next->claimed_ ? nullptr : blocker_of(*next)) next = blocker;
      if (next->claimed_) {
        changed_.wait(lock);
      } else {
        run(*next, lock);
      }
    }
  }

  void run(Task& task, Lock& lock) noexcept {
    task.claimed_ = true;
    lock.unlock();
    task.run();
    lock.lock();
    auto open = Task::Course::open;
    task.course_.compare_exchange_strong(open, Task::Course::committed);
    task.done_ = true;
    const Error* error = task.error();
    std::list<TaskPointer> ended;
    const bool keep = error != nullptr && error->code != ErrorCode::cancelled;
    std::list<TaskPointer>& to = keep && !task.reported ? failed_ : ended;
    to.splice(to.end(), tasks_, std::ranges::find(tasks_, &task, &TaskPointer::get));
    --count_;
    changed_.notify_all();
    offer_next(lock);
  }

  // Asks for a thread for each task whose turn has come. Where there is none to be had, this one runs the task.
  void offer_next(Lock& lock) noexcept {
    const auto due = [&](const TaskPointer& one) { return !one->offered_ && !one->claimed_ && !blocker_of(*one); };
    for (auto next = tasks_.end(); (next = std::ranges::find_if(tasks_, due)) != tasks_.end();) {
      const TaskPointer task = *next;  // NOLINT(performance-unnecessary-copy-initialization): it may leave the list
      task->offered_ = task->offering_ = true;
      ++offers_;
      lock.unlock();
      const bool offered = guarded([&] { return offer(task); }).has_value();
      lock.lock();
      task->offering_ = false;
      --offers_;
      changed_.notify_all();
      if (!offered && !task->claimed_) run(*task, lock);
    }
  }

  Result<void> offer(const TaskPointer& task) {
    const auto job = [task] {
      Lock lock(task->schedule_->mutex_);
      if (!task->claimed_) task->schedule_->run(*task, lock);
    };
    if (task->threads_.jobs != nullptr) {
      task->threads_.jobs->submit(job);
      return {};
    }
    if (!can_start_threads()) return fail(ErrorCode::io, "this platform has no threads");
    std::list<Runner> started(1);
    started.front().thread = std::thread([job, &ended = started.front().ended] {
      job();
      ended = true;
    });
    const Lock lock(mutex_);
    for (Runner& runner : runners_)
      if (runner.ended) runner.thread.join();
    runners_.remove_if([](const Runner& runner) { return !runner.thread.joinable(); });
    runners_.splice(runners_.end(), started);
    return {};
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<TaskPointer> tasks_;  // Those that have not ended, oldest first.
  std::list<TaskPointer> failed_;
  std::uint64_t further_failures_ = 0;  // Unreported, and no longer in `failed_`.
  std::list<Runner> runners_;
  std::size_t offers_ = 0;
  std::atomic<std::size_t> count_ = 0;
};

TaskPlace TaskPlace::of(const Location& target) {
  if (target.backend() != nullptr) return {target.backend(), {}, {}};
  std::filesystem::path file = resolved_path(target.path());
  // The folder of its own name, since a slot may be a link to a file elsewhere.
  return {nullptr, std::move(file), resolved_path(absolute_path(target.path()).parent_path())};
}

TaskPlace TaskPlace::of_folder(const std::filesystem::path& folder) { return {nullptr, {}, resolved_path(folder)}; }

bool TaskPlace::overlaps(const TaskPlace& other) const noexcept {
  if (backend != nullptr || other.backend != nullptr) return backend == other.backend;
  return file.empty() || other.file.empty() ? same_name(folder, other.folder) : same_name(file, other.file);
}

Result<void> Task::check_not_cancelled() const {
  if (course_ != Course::cancelled) return {};
  return failure(ErrorCode::cancelled, "it was cancelled");
}

Result<void> Task::commit() {
  auto open = Course::open;
  course_.compare_exchange_strong(open, Course::committed);
  return check_not_cancelled();
}

void Task::wait() noexcept { schedule_->wait(*this); }

bool Task::wait_for(std::chrono::nanoseconds time) noexcept { return schedule_->wait_for(*this, time); }

bool Task::cancel() noexcept {
  auto before = Course::open;
  if (!course_.compare_exchange_strong(before, Course::cancelled)) return before == Course::cancelled;
  schedule_->drop(*this);
  return true;
}

TaskQueue::TaskQueue() : schedule_(std::make_shared<Schedule>()) {}

// Taking the failures breaks their cycle with the schedule.
TaskQueue::~TaskQueue() {
  (void)guarded([&] { return finish(); });
}

Threads TaskQueue::workers_among(Threads threads) noexcept {
  threads.count = std::max(thread_count(threads), 2U) - 1;
  return threads;
}

void TaskQueue::add(const std::shared_ptr<Task>& task, TaskPlace place, const Threads& threads) {
  Schedule::add(schedule_, task, std::move(place), threads);
}

void TaskQueue::wait_for(const TaskPlace& place) { schedule_->wait_for(place); }

void TaskQueue::wait_for(const Location& target) {
  if (!schedule_->idle() && (target.backend() != nullptr || !target.path().empty())) wait_for(TaskPlace::of(target));
}

Result<void> TaskQueue::finish() {
  schedule_->wait_for_all();
  return schedule_->take_failures();
}

}  // namespace ecsnap::detail
