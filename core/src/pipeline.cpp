#include "ecsnap/core/detail/pipeline.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t bytes_per_worker = std::size_t{256} << 10;

}  // namespace

/// How a job system's helpers reach the pipeline. They share it, since one may start after the pipeline has ended.
struct Pipeline::Gate {
  std::mutex mutex;
  std::condition_variable left;
  Pipeline* pipeline = nullptr;
  std::vector<std::size_t> idle_workers;
  std::size_t recruited = 0;  ///< Submitted, and not finished.
  std::size_t inside = 0;
};

Pipeline::Pipeline(const Threads& threads, Work work)
    : threads_(thread_count(threads)),
      jobs_(threads.jobs),
      work_(std::move(work)),
      done_(threads_ == 1 ? 1 : threads_ + 4) {}

Pipeline::~Pipeline() {
  stopping_ = true;
  wake();
  for (std::thread& worker : workers_) worker.join();
  if (!gate_) return;
  std::unique_lock lock(gate_->mutex);
  gate_->pipeline = nullptr;
  gate_->left.wait(lock, [&] { return gate_->inside == 0; });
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
    recruit();
    return {};
  });
}

void Pipeline::recruit() {
  if (jobs_ == nullptr) return void(workers_.emplace_back([this, worker = workers_.size() + 1] { serve(worker); }));
  if (!gate_) {
    auto gate = std::make_shared<Gate>();
    gate->pipeline = this;
    for (std::size_t worker = threads_; --worker != 0;) gate->idle_workers.push_back(worker);
    gate_ = std::move(gate);
  }
  {
    const std::lock_guard lock(gate_->mutex);
    if (gate_->recruited + 1 == threads_) return;
    ++gate_->recruited;
  }
  jobs_->submit([gate = gate_] { help(*gate); });
}

// It leaves as soon as there is nothing to do, since its thread is the engine's.
void Pipeline::help(Gate& gate) noexcept {
  std::unique_lock lock(gate.mutex);
  Pipeline* const pipeline = gate.pipeline;
  if (pipeline == nullptr) return;
  const std::size_t worker = gate.idle_workers.back();
  gate.idle_workers.pop_back();
  ++gate.inside;
  lock.unlock();
  while (!pipeline->stopping_ && pipeline->run_one(worker)) continue;
  lock.lock();
  gate.idle_workers.push_back(worker);
  --gate.inside;
  --gate.recruited;
  gate.left.notify_all();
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
