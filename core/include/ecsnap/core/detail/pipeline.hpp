#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "ecsnap/core/workers.hpp"

namespace ecsnap::detail {

/// A ring of jobs that workers run in any order, and that the owning thread gets back in the order in which it
/// submitted them. That thread works too while it waits, so every job gets done even if no worker can be started.
/// Declare it after all that its jobs use: destroying it waits for the jobs that are running, and drops the rest.
class Pipeline {
 public:
  /// Runs the job in a slot. `worker` is below `threads()`, and no two threads have the same. It must not throw.
  using Work = std::function<void(std::size_t slot, std::size_t worker)>;

  Pipeline(const Threads& threads, Work work);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  [[nodiscard]] std::size_t threads() const noexcept { return threads_; }
  [[nodiscard]] std::size_t slots() const noexcept { return done_.size(); }
  [[nodiscard]] bool empty() const noexcept { return taken_ == submitted_; }
  [[nodiscard]] bool full() const noexcept { return submitted_ - taken_ == slots(); }
  /// The slot to fill before `submit`. The ring must not be full.
  [[nodiscard]] std::size_t next_slot() const noexcept { return submitted_ % slots(); }
  /// Whether `take` would return at once.
  [[nodiscard]] bool ready() const noexcept { return !empty() && done_[taken_ % slots()]; }

  /// Workers start only once enough `bytes` have come to pay for them.
  void submit(std::size_t bytes);
  /// The slot of the oldest job, once that is done. The ring must not be empty.
  std::size_t take();

 private:
  struct Gate;

  void recruit();
  static void help(Gate& gate) noexcept;
  bool run_one(std::size_t worker);
  void serve(std::size_t worker);
  template <class Condition>
  void wait_until(Condition condition);
  void wake();

  std::size_t threads_;
  IJobSystem* jobs_;
  Work work_;
  std::vector<std::atomic<bool>> done_;
  std::size_t bytes_ = 0;
  std::size_t taken_ = 0;
  std::atomic<std::size_t> submitted_ = 0;
  std::atomic<std::size_t> claimed_ = 0;
  std::atomic<std::size_t> sleepers_ = 0;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::thread> workers_;
  std::shared_ptr<Gate> gate_;
};

}  // namespace ecsnap::detail
