#include "pipeline.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// Each thread holds a few megabytes, and more than this many mostly wait for the one that runs the formatters.
constexpr unsigned most_by_default = 6;
constexpr unsigned most_threads = 64;
constexpr std::size_t bytes_per_worker = std::size_t{256} << 10;

unsigned thread_count(unsigned wanted) {
  static const unsigned cores = std::clamp(std::thread::hardware_concurrency(), 1U, most_by_default);
  return wanted == 0 ? cores : std::min(wanted, most_threads);
}

}  // namespace

Pipeline::Pipeline(unsigned threads, Work work)
    : threads_(thread_count(threads)), work_(std::move(work)), done_(threads_ == 1 ? 1 : threads_ + 4) {}

Pipeline::~Pipeline() {
  stopping_ = true;
  wake();
  for (std::thread& worker : workers_) worker.join();
}

// A job can be shorter than the time that it takes to wake a thread, so a thread looks for a while before it sleeps.
template <class Condition>
void Pipeline::wait_until(Condition condition) {
  for (int tries = 0; tries < 400; ++tries) {
    if (condition()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  ++sleepers_;
  changed_.wait(lock, condition);
  --sleepers_;
}

void Pipeline::wake() {
  if (sleepers_ == 0) return;
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
}

void Pipeline::submit(std::size_t bytes) {
  done_[next_slot()] = false;
  ++submitted_;
  wake();
  bytes_ += bytes;
  if (workers_.size() + 1 >= threads_ || bytes_ < bytes_per_worker) return;
  bytes_ = 0;
  (void)guarded([&]() -> Result<void> {
    workers_.emplace_back([this, worker = workers_.size() + 1] { serve(worker); });
    return {};
  });
}

bool Pipeline::run_one(std::size_t worker) {
  std::size_t job = claimed_;
  do {
    if (job == submitted_) return false;
  } while (!claimed_.compare_exchange_weak(job, job + 1));
  work_(job % slots(), worker);
  done_[job % slots()] = true;
  wake();
  return true;
}

void Pipeline::serve(std::size_t worker) {
  while (!stopping_)
    if (!run_one(worker)) wait_until([&] { return stopping_ || claimed_ != submitted_; });
}

std::size_t Pipeline::take() {
  while (!ready())
    if (!run_one(0)) wait_until([&] { return ready(); });
  return taken_++ % slots();
}

}  // namespace ecsnap::detail
