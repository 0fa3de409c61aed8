#pragma once

#include <cstddef>
#include <functional>

#include "ecsnap/archive/threads.hpp"

namespace ecsnap {

/// Calls `job` with each number below `count`, and returns once all are done. The calls may come from several of
/// `threads` at once, unless `bytes`, the memory that they go through in all, is too little to pay for a thread. A job
/// must not throw. Running out of memory throws before any job has run.
void share_out(const Threads& threads, std::size_t count, std::size_t bytes,
               const std::function<void(std::size_t)>& job);

namespace detail {
/// Never 0.
[[nodiscard]] unsigned thread_count(const Threads& threads) noexcept;
/// False where trying to start a thread would end the program.
[[nodiscard]] bool can_start_threads() noexcept;
}  // namespace detail

}  // namespace ecsnap
