// Job systems and a backend with which a test decides when other threads go on.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "support/test.hpp"

namespace ecsnap::test {

/// With no threads, it keeps its jobs until `run_kept`.
class Jobs final : public IJobSystem {
 public:
  explicit Jobs(unsigned threads = 0) {
    for (unsigned i = 0; i < threads; ++i) workers_.emplace_back([this] { serve(true); });
  }
  ~Jobs() override {
    change([&] { ending_ = true; });
    for (std::thread& worker : workers_) worker.join();
  }

  void submit(std::function<void()> job) override {
    ++submitted;
    change([&] { jobs_.push_back(std::move(job)); });
  }
  void run_kept() { serve(false); }

  std::atomic<int> submitted = 0;

 private:
  void change(const std::function<void()>& how) {
    const std::lock_guard lock(mutex_);
    how();
    changed_.notify_all();
  }
  void serve(bool waiting) {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
      changed_.wait(lock, [&] { return !waiting || ending_ || !jobs_.empty(); });
      if (jobs_.empty()) return;
      const std::function<void()> job = std::move(jobs_.back());  // Newest first, which no order may rely on.
      jobs_.pop_back();
      lock.unlock();
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  bool ending_ = false;
  std::vector<std::thread> workers_;
};

struct InlineJobs final : IJobSystem {
  void submit(std::function<void()> job) override { job(); }
};

struct RefusingJobs final : IJobSystem {
  void submit(std::function<void()> /*job*/) override { throw std::runtime_error("the queue is full"); }
};

/// A sink that takes `allowed` bytes, and then blocks until it is opened.
class Dam final : public ISnapshotBackend {
 public:
  explicit Dam(std::size_t allowed = 0) : allowed_(allowed) {}

  void wait_until_blocked() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return blocked_; });
  }
  void open() {
    const std::lock_guard lock(mutex_);
    allowed_ = SIZE_MAX;
    changed_.notify_all();
  }

  std::string bytes;

 private:
  Result<std::size_t> write_some(std::span<const std::byte> more) override {
    std::unique_lock lock(mutex_);
    blocked_ |= bytes.size() >= allowed_;
    changed_.notify_all();
    changed_.wait(lock, [&] { return bytes.size() < allowed_; });
    bytes += as_string(more);
    return more.size();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t allowed_;
  bool blocked_ = false;
};

}  // namespace ecsnap::test
