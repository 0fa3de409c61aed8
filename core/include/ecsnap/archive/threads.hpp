#pragma once

#include <functional>

namespace ecsnap {

/// An engine's own threads. With one, ecsnap starts none. It must outlive the calls and the background work that use
/// it.
class IJobSystem {
 public:
  virtual ~IJobSystem() = default;

  /// Has `job` run once, on any thread, now or later. It is called from any thread, and from jobs too. A job never
  /// throws, and never waits for one that has not started; that of background work waits for the disk. A thread that
  /// waits for a job's result does the work itself, but one that only polls relies on the job.
  virtual void submit(std::function<void()> job) = 0;
};

/// Who does the work of a call: `1`, `4`, `engine_jobs` or `{engine_jobs, 4}`. The bytes do not depend on it.
struct Threads {
  Threads() = default;
  Threads(unsigned how_many) noexcept : count(how_many) {}
  Threads(IJobSystem& system, unsigned how_many = 0) noexcept : count(how_many), jobs(&system) {}

  /// How many work at once, the caller's among them, so 1 uses no other. 0 chooses by the number of cores.
  unsigned count = 0;
  /// Null to start threads of ecsnap's own.
  IJobSystem* jobs = nullptr;
};

}  // namespace ecsnap
