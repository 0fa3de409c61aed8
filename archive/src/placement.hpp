#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>
#include <thread>
#include <utility>

namespace ecsnap::detail {

/// Lets workers copy payloads straight into a backend's memory, while the bytes are still in their cache. A payload's
/// place is known once those before it have their sizes, so workers take turns for just that step.
class Placement {
 public:
  /// Only while no job is running.
  void restart(std::span<std::byte> room) noexcept {
    next_ = room.data();
    unclaimed_ = room.size();
  }
  /// The turn of a chunk of at most this size, if there is room for it.
  std::optional<std::size_t> claim(std::size_t most) noexcept {
    if (most > unclaimed_) return std::nullopt;
    unclaimed_ -= most;
    return claimed_++;
  }
  /// Every turn must be taken, in a job that failed too. Jobs start in order, so the one before is running or done.
  std::byte* take_turn(std::size_t turn, std::size_t size) noexcept {
    while (turn_.load(std::memory_order_acquire) != turn) std::this_thread::yield();
    std::byte* const place = std::exchange(next_, next_ + size);
    turn_.store(turn + 1, std::memory_order_release);
    return place;
  }

 private:
  std::byte* next_ = nullptr;
  std::size_t unclaimed_ = 0;
  std::size_t claimed_ = 0;
  std::atomic<std::size_t> turn_ = 0;
};

}  // namespace ecsnap::detail
