#pragma once

#include "ecsnap/core/detail/block.hpp"
#include "task_queue.hpp"

namespace ecsnap::detail {

/// Passes blocks on, tells a task how far they have come, and fails once the task is cancelled.
class WatchedSink final : public IBlockSink {
 public:
  /// With no task, it only passes them on.
  WatchedSink(IBlockSink& next, Task* task) noexcept : next_(next), task_(task) {}

  Result<void> begin(const Manifest& manifest) override;
  Result<void> begin_world(const Catalog& catalog) override;
  Result<void> put(Block& block) override;
  Result<void> finish() override;

 private:
  IBlockSink& next_;
  Task* task_;
  std::size_t worlds_ = 0;
  // In entities, which are all that a manifest says of a world's size.
  double total_ = 0;
  double done_ = 0;
  double per_row_ = 0;
};

}  // namespace ecsnap::detail
