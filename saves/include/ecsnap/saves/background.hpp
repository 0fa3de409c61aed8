#pragma once

#include <chrono>
#include <memory>

#include "ecsnap/core/error.hpp"

namespace ecsnap {
namespace detail {
template <class T>
class TaskOf;
}

/// A handle to a save or a read that goes on elsewhere. Copies share the work, and all calls are safe from many
/// threads. Dropping it neither waits nor cancels, and it may outlive its `Snapshotter`.
template <class T>
class Background {
 public:
  /// Has no work: it is ready, and `wait` fails.
  Background() = default;
  explicit Background(std::shared_ptr<detail::TaskOf<T>> task) noexcept : task_(std::move(task)) {}

  /// Whether `wait` would return at once.
  [[nodiscard]] bool ready() const noexcept;
  /// From 0 to 1. It never falls, and is 1 only once the work has succeeded.
  [[nodiscard]] double progress() const noexcept;
  /// Does the work itself if no other thread has begun it.
  [[nodiscard]] Result<T> wait() const noexcept;
  /// Waits no longer than this, and says whether it is ready.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds time) const noexcept;
  /// Does not wait. True if the work will now end in an error, which is `cancelled` unless it fails first, and leave a
  /// path as it was. False if it is too late.
  bool cancel() const noexcept;

 private:
  std::shared_ptr<detail::TaskOf<T>> task_;
};

}  // namespace ecsnap
