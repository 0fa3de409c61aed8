#include "history_frames.hpp"

#include <bit>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/snapshots/delta.hpp"

namespace ecsnap::detail {
namespace {

class WholeFrames final : public IHistoryFrames {
 public:
  Result<void> add(std::size_t first, std::size_t end, const Capture& capture) override {
    if (idle_.empty()) {
      const std::size_t room = std::bit_ceil(frames_.size() + 1);
      frames_.reserve(room);
      idle_.reserve(room);
      idle_.push_back(std::make_shared<SnapshotData>());
    }
    ECSNAP_TRY(capture(*idle_.back()));
    Frame frame{std::move(idle_.back())};
    idle_.pop_back();
    // A hook may have cleared them.
    drop(std::min(end, frames_.size()), frames_.size());
    drop(0, std::min(first, frames_.size()));
    frames_.push_back(std::move(frame));
    return {};
  }

  Result<Snapshot> get(std::size_t place, bool lasting) override {
    frames_[place].shared |= lasting;
    return Snapshot(frames_[place].data);
  }

  void clear(bool in_use) noexcept override {
    if (in_use) return frames_.clear();
    drop(0, frames_.size());
  }

  [[nodiscard]] std::size_t capacity_bytes() const noexcept override {
    std::size_t total = 0;
    for (const Frame& frame : frames_) total += frame.data->lanes.capacity();
    for (const auto& data : idle_) total += data->lanes.capacity();
    return total;
  }

 private:
  struct Frame {
    std::shared_ptr<SnapshotData> data;
    bool shared = false;  ///< A user's `Snapshot` may hold it, so it is never filled again.
  };

  void drop(std::size_t first, std::size_t end) noexcept {
    for (std::size_t i = first; i < end; ++i)
      if (!frames_[i].shared) idle_.push_back(std::move(frames_[i].data));
    frames_.erase(frames_.begin() + static_cast<std::ptrdiff_t>(first),
                  frames_.begin() + static_cast<std::ptrdiff_t>(end));
  }

  std::vector<Frame> frames_;
  std::vector<std::shared_ptr<SnapshotData>> idle_;  // With room for every buffer.
};

// The snapshot is that of the state which was used last, so a step of undo or redo takes one patch.
class DeltaFrames final : public IHistoryFrames {
 public:
  explicit DeltaFrames(const Limits& limits) noexcept : limits_(limits) {}

  Result<void> add(std::size_t first, std::size_t end, const Capture& capture) override {
    const auto data = std::make_shared<SnapshotData>();
    data->lanes.reserve(held_.size_bytes() + held_.size_bytes() / 64);
    ECSNAP_TRY(capture(*data));
    if (first == end || !place_) {
      steps_.clear();
    } else {
      ECSNAP_TRY_VALUE(earlier, get(end - 1, false));
      ECSNAP_TRY_VALUE(back, Delta::between(Snapshot(data), earlier, limits_));
      steps_.reserve(std::bit_ceil(end));
      steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(end - 1), steps_.end());
      steps_.push_back({back, std::nullopt});
      steps_.erase(steps_.begin(), steps_.begin() + static_cast<std::ptrdiff_t>(first));
    }
    held_ = Snapshot(data);
    place_ = steps_.size();
    return {};
  }

  Result<Snapshot> get(std::size_t place, bool /*lasting*/) override {
    for (std::size_t& now = place_.value(); now != place; now = now < place ? now + 1 : now - 1) {
      Step& step = steps_[now < place ? now : now - 1];
      ECSNAP_TRY_VALUE(next, (now < place ? step.forward.value() : step.back).patch(held_));
      if (!step.forward) {
        ECSNAP_TRY_VALUE(forward, Delta::between(next, held_, limits_));
        step.forward = forward;
      }
      held_ = next;
    }
    return held_;
  }

  void clear(bool /*in_use*/) noexcept override {
    steps_.clear();
    held_ = {};
    place_.reset();
  }

  [[nodiscard]] std::size_t capacity_bytes() const noexcept override {
    std::size_t total = data_of(held_).lanes.capacity();
    for (const Step& step : steps_)
      total += step.back.bytes().size() + (step.forward ? step.forward->bytes().size() : 0);
    return total;
  }

 private:
  /// Between one state and the next.
  struct Step {
    Delta back;
    std::optional<Delta> forward;  ///< Made on the first way back.
  };

  const Limits& limits_;
  std::vector<Step> steps_;
  Snapshot held_;
  std::optional<std::size_t> place_;
};

}  // namespace

std::unique_ptr<IHistoryFrames> make_whole_frames() { return std::make_unique<WholeFrames>(); }
std::unique_ptr<IHistoryFrames> make_delta_frames(const Limits& limits) {
  return std::make_unique<DeltaFrames>(limits);
}

}  // namespace ecsnap::detail
