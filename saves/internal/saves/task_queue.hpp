// Background work, and the order that it keeps.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "ecsnap/archive/threads.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/saves/background.hpp"
#include "ecsnap/snapshots/location.hpp"

namespace ecsnap::detail {

/// What a task works on: a backend, a file, or every file of a folder.
struct TaskPlace {
  [[nodiscard]] static TaskPlace of(const Location& target);
  [[nodiscard]] static TaskPlace of_folder(const std::filesystem::path& folder);
  [[nodiscard]] bool overlaps(const TaskPlace& other) const noexcept;

  const ISnapshotBackend* backend = nullptr;
  std::filesystem::path file;  ///< Empty for a whole folder.
  std::filesystem::path folder;
};

class Schedule;

class Task {
 public:
  virtual ~Task() = default;

  // For the thread that does the work.
  [[nodiscard]] Result<void> check_not_cancelled() const;
  /// Fails if it was cancelled. Otherwise it no longer can be.
  [[nodiscard]] Result<void> commit();
  std::atomic<double> progress = 0;

  // For a handle.
  void wait() noexcept;
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds time) noexcept;
  bool cancel() noexcept;
  std::atomic<bool> reported = false;  ///< Its outcome has been given to the user, or need not be.

 private:
  friend class Schedule;
  enum class Course : std::uint8_t { open, cancelled, committed };

  /// Does the work, and then frees all that the work held.
  virtual void run() noexcept = 0;
  /// Null for a success.
  [[nodiscard]] virtual const Error* error() const noexcept = 0;

  std::atomic<Course> course_ = Course::open;
  std::shared_ptr<Schedule> schedule_;
  TaskPlace place_;
  Threads threads_;
  // Under the schedule's lock.
  bool offered_ = false;   // A thread has been asked to run it.
  bool offering_ = false;  // That request has not returned, so the job system is still in use.
  bool claimed_ = false;
  bool done_ = false;
};

template <class T>
class TaskOf final : public Task {
 public:
  explicit TaskOf(std::function<Result<T>(Task&)> work) : work_(std::move(work)) {}

  Result<T> result;  ///< Once it is done.

 private:
  void run() noexcept override {
    result = guarded([&] { return check_not_cancelled().and_then([&] { return work_(*this); }); });
    work_ = nullptr;
    if (result) progress = 1;
  }
  [[nodiscard]] const Error* error() const noexcept override { return result ? nullptr : &result.error(); }

  std::function<Result<T>(Task&)> work_;
};

/// A task starts once every earlier one whose place overlaps its own has ended. No thread is ever given a task that has
/// to wait, and a thread that waits runs what it is waiting for, so any job system will do. Safe from many threads.
class TaskQueue {
 public:
  TaskQueue();
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;
  ~TaskQueue();

  /// The caller counts as one of `threads`, and `work` is given the others. With no other, it is done on return.
  template <class T>
  Background<T> start(TaskPlace place, const Threads& threads, std::function<Result<T>(Task&, const Threads&)> work) {
    auto task = std::make_shared<TaskOf<T>>(
        [work = std::move(work), others = workers_among(threads)](Task& self) { return work(self, others); });
    task->reported = std::is_same_v<T, Snapshot>;  // A read that nobody looks at loses nothing.
    add(task, std::move(place), threads);
    return Background<T>(std::move(task));
  }

  /// Waits for the tasks that are there now, and whose place overlaps this one.
  void wait_for(const TaskPlace& place);
  void wait_for(const Location& target);
  /// Waits for all, and fails if any has failed and was not reported.
  [[nodiscard]] Result<void> finish();

 private:
  static Threads workers_among(Threads threads) noexcept;
  void add(const std::shared_ptr<Task>& task, TaskPlace place, const Threads& threads);

  std::shared_ptr<Schedule> schedule_;
};

}  // namespace ecsnap::detail
