#pragma once

#include <memory>
#include <mutex>

namespace ecsnap::detail {

/// Keeps one object between uses, for the sake of its warm memory. Safe from many threads.
template <class T>
class Reusable {
 public:
  /// Null if there is none.
  [[nodiscard]] std::unique_ptr<T> take() noexcept { return exchange(nullptr); }
  void give(std::unique_ptr<T> used) noexcept { exchange(std::move(used)); }

 private:
  std::unique_ptr<T> exchange(std::unique_ptr<T> other) noexcept {
    const std::lock_guard lock(mutex_);
    kept_.swap(other);
    return other;
  }

  std::mutex mutex_;
  std::unique_ptr<T> kept_;
};

}  // namespace ecsnap::detail
