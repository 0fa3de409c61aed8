#pragma once

#include "ecsnap/core/detail/block_source.hpp"
#include "saves/task_queue.hpp"

namespace ecsnap::detail {

/// Passes blocks on, tells a task how far they have come, and fails once the task is cancelled.
class ProgressFilter final : public BlockFilter {
 public:
  /// With no task, it only passes them on.
  ProgressFilter(IBlockSource& source, Task* task) noexcept : BlockFilter(source), task_(task) {}

 private:
  Result<void> begin(const Manifest& manifest) override;
  Result<void> begin_world(const Catalog& catalog) override;
  Result<void> put(Block& block) override;
  Result<void> finish() override;

  Task* task_;
  std::size_t worlds_ = 0;
  // In entities, which are all that a manifest says of a world's size.
  double total_ = 0;
  double done_ = 0;
  double per_row_ = 0;
};

}  // namespace ecsnap::detail
