// The two ways in which a `History` keeps its ticks.
#pragma once

#include <functional>
#include <memory>

#include "snapshots/snapshot_data.hpp"

namespace ecsnap::detail {

/// States by their place, from the oldest on. A call that fails changes nothing.
class IHistoryFrames {
 public:
  using Capture = std::function<Result<void>(SnapshotData&)>;

  virtual ~IHistoryFrames() = default;
  /// Keeps the states from `first` to `end`, and adds after them the one that `capture` gives.
  [[nodiscard]] virtual Result<void> add(std::size_t first, std::size_t end, const Capture& capture) = 0;
  /// With `lasting`, its memory is never used again for another state.
  [[nodiscard]] virtual Result<Snapshot> get(std::size_t place, bool lasting) = 0;
  /// With `in_use`, a state is being read or filled.
  virtual void clear(bool in_use) noexcept = 0;
  [[nodiscard]] virtual std::size_t capacity_bytes() const noexcept = 0;
};

/// Each state is a snapshot, and the memory of one that goes is used again.
[[nodiscard]] std::unique_ptr<IHistoryFrames> make_whole_frames();
/// One state is a snapshot, and deltas lead from that to the rest. It borrows the limits.
[[nodiscard]] std::unique_ptr<IHistoryFrames> make_delta_frames(const Limits& limits);

}  // namespace ecsnap::detail
