#include "ecsnap/core/workers.hpp"

#include <algorithm>

#include "ecsnap/core/detail/pipeline.hpp"

namespace ecsnap {

bool detail::can_start_threads() noexcept {
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
  return false;
#else
  return true;
#endif
}

unsigned detail::thread_count(const Threads& threads) noexcept {
  if (!can_start_threads()) return 1;
  // Each thread holds a few megabytes, and more than this many mostly wait for the one that runs the formatters.
  constexpr unsigned most_by_default = 6;
  constexpr unsigned most_threads = 64;
  static const unsigned cores = std::clamp(std::thread::hardware_concurrency(), 1U, most_by_default);
  return threads.count == 0 ? cores : std::min(threads.count, most_threads);
}

void share_out(const Threads& threads, std::size_t count, std::size_t bytes,
               const std::function<void(std::size_t)>& job) {
  constexpr std::size_t bytes_per_thread = std::size_t{2} << 20;
  Threads used = threads;
  used.count =
      static_cast<unsigned>(std::min({std::size_t{detail::thread_count(threads)}, count, bytes / bytes_per_thread}));
  if (used.count < 2) {
    for (std::size_t number = 0; number < count; ++number) job(number);
    return;
  }
  std::atomic<std::size_t> next = 0;
  detail::Pipeline pipeline(used, [&](std::size_t /*slot*/, std::size_t /*worker*/) {
    for (std::size_t number = next++; number < count; number = next++) job(number);
  });
  for (unsigned i = 0; i < used.count; ++i) pipeline.submit(bytes_per_thread);
  while (!pipeline.empty()) pipeline.take();
}

}  // namespace ecsnap
