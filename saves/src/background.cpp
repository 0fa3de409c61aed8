// The calls of Snapshotter that go on in the background, and their handles.
#include "progress_filter.hpp"
#include "saves/snapshot_save.hpp"
#include "snapshots/sources.hpp"

namespace ecsnap {
namespace detail {
namespace {

/// A target that stays the same when the working folder changes, and that errors name as it was given.
struct HeldTarget {
  explicit HeldTarget(const Location& given)
      : target(given.backend() != nullptr ? given : absolute_path(given.path())), name(given.path()) {}

  Location target;
  std::filesystem::path name;
};

template <class Prepare>
Result<Background<SaveResult>> start_save(const SnapshotterState& state, const Location& target,
                                          Prepare prepare) noexcept {
  return public_call(target.path(), [&]() -> Result<Background<SaveResult>> {
    ECSNAP_TRY_VALUE(prepared, prepare());
    return std::move(prepared).start(state, TaskPlace::of(target),
                                     [held = HeldTarget(target)](SnapshotSave& save, Task* task) {
                                       return public_call(held.name, [&] { return save.write(held.target, task); });
                                     });
  });
}

}  // namespace
}  // namespace detail

template <class T>
bool Background<T>::ready() const noexcept {
  return wait_for({});
}

template <class T>
double Background<T>::progress() const noexcept {
  return task_ ? task_->progress.load() : 0;
}

template <class T>
Result<T> Background<T>::wait() const noexcept {
  return detail::guarded([&]() -> Result<T> {
    if (!task_) return failure(ErrorCode::invalid_argument, "the handle has no work");
    task_->wait();
    task_->reported = true;
    if (!task_->result) return failure(task_->result.error());
    return T(*task_->result);
  });
}

template <class T>
bool Background<T>::wait_for(std::chrono::nanoseconds time) const noexcept {
  return !task_ || task_->wait_for(time);
}

template <class T>
bool Background<T>::cancel() const noexcept {
  return task_ && task_->cancel();
}

template class Background<SaveResult>;
template class Background<Snapshot>;

Result<Background<SaveResult>> Snapshotter::save_in_background(const Worlds& worlds, const LastingLocation& target,
                                                               const SaveOptions& options) const noexcept {
  return detail::start_save(*state_, target, [&] { return detail::SnapshotSave::of(*state_, worlds, options); });
}

Result<Background<SaveResult>> Snapshotter::save_in_background(const Snapshot& snapshot, const LastingLocation& target,
                                                               const SaveOptions& options) const noexcept {
  return detail::start_save(*state_, target,
                            [&] { return detail::SnapshotSave::without_trial(*state_, snapshot, options); });
}

Result<Background<Snapshot>> Snapshotter::read_in_background(const LastingLocation& source,
                                                             const LoadOptions& options) const noexcept {
  using namespace detail;
  return public_call(source.path(), [&]() -> Result<Background<Snapshot>> {
    return state_->tasks.start<Snapshot>(
        TaskPlace::of(source), state_->threads_for(options.threads),
        [held = HeldTarget(source), limits = state_->registries.budget_for(options).limits()](Task& task,
                                                                                              const Threads& threads) {
          return public_call(held.name, [&] {
            Budget budget(limits);
            ArchiveSource file(held.target, budget, threads);
            ProgressFilter watched(file, &task);
            return collect_snapshot(watched);
          });
        });
  });
}

Result<void> Snapshotter::finish_background() const noexcept {
  return detail::guarded([&] { return state_->tasks.finish(); });
}

}  // namespace ecsnap
