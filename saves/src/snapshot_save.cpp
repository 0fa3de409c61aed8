#include "saves/snapshot_save.hpp"

#include "progress_filter.hpp"
#include "snapshots/attachments.hpp"
#include "worlds/stager.hpp"

namespace ecsnap::detail {
namespace {

// Only a limit fails a save: a snapshot that this program cannot load for another reason may still be converted for one
// that can.
Result<void> check_within_limits(const Result<void>& counted) {
  if (!counted && counted.error().code == ErrorCode::limit) return counted;
  return {};
}

}  // namespace

Result<WriterSettings> settings_for(const SnapshotterState& state, const SaveOptions& options) {
  const WriterSettings settings{options.codec, options.level, state.threads_for(options.threads), options.parity};
  ECSNAP_TRY(check_settings(settings));
  return settings;
}

Result<SnapshotSave> SnapshotSave::of(const SnapshotterState& state, const Snapshot& snapshot,
                                      const SaveOptions& options) {
  ECSNAP_TRY_VALUE(save, without_trial(state, snapshot, options));
  if (!save.uncounted || save.uncounted->exact()) return std::move(save);
  // Only a load shows all that registered types charge.
  save.uncounted.reset();
  SnapshotSource source(snapshot);
  StagePolicy everything;
  Stager trial(state.registries.components, options.context, save.budget);
  ECSNAP_TRY(check_within_limits(trial.stage(source, everything)));
  return std::move(save);
}

Result<SnapshotSave> SnapshotSave::without_trial(const SnapshotterState& state, const Snapshot& snapshot,
                                                 const SaveOptions& options) {
  const SnapshotData& data = data_of(snapshot);
  ECSNAP_TRY(state.registries.check());
  if (data.catalogs.empty()) return fail(ErrorCode::invalid_argument, "the snapshot holds no world");
  if (!rules_of(options.subset).whole()) {
    return fail(ErrorCode::invalid_argument, "a snapshot is saved whole; give the subset to capture or to load");
  }
  ECSNAP_TRY_VALUE(settings, settings_for(state, options));
  SnapshotSave save{.snapshot = snapshot,
                    .settings = settings,
                    .format = options.format,
                    .budget = Budget(state.registries.limits),
                    .overwrite_partial_source = options.overwrite_partial_source,
                    .metadata = options.metadata,
                    .attachments = options.attachments};
  if (data.spent && data.spent->limits() == state.registries.limits) {
    save.budget = *data.spent;
  } else {
    save.uncounted.emplace(data, table_of(state.registries.components));
  }
  return save;
}

Result<SnapshotSave> SnapshotSave::of(const SnapshotterState& state, const Worlds& worlds, const SaveOptions& options) {
  ECSNAP_TRY_VALUE(settings, settings_for(state, options));
  std::unique_ptr<SnapshotData> warm = state.warm_capture.take();
  const std::shared_ptr<SnapshotData> data(warm ? warm.release() : new SnapshotData, [&state](SnapshotData* used) {
    state.warm_capture.give(std::unique_ptr<SnapshotData>(used));
  });
  const SourceLoan save(state);
  ECSNAP_TRY(save->capture(worlds, options, *data));
  return SnapshotSave{.snapshot = Snapshot(data),
                      .settings = settings,
                      .budget = data->spent.value_or(Budget(state.registries.limits)),
                      .overwrite_partial_source = options.overwrite_partial_source,
                      .entities = std::move(save->result.entities)};
}

Background<SaveResult> SnapshotSave::start(const SnapshotterState& state, TaskPlace place,
                                           std::function<Result<SaveResult>(SnapshotSave&, Task*)> finish) && {
  for (Attachment& one : attachments) one.bytes = owned.emplace_back(one.bytes.begin(), one.bytes.end());
  const Threads threads = settings.threads;
  auto work = [save = std::make_shared<SnapshotSave>(std::move(*this)), finish = std::move(finish)](
                  Task& task, const Threads& workers) {
    save->settings.threads = workers;
    return finish(*save, &task);
  };
  return state.tasks.start<SaveResult>(std::move(place), threads, std::move(work));
}

Result<void> SnapshotSave::check_may_replace(const Location& target) const {
  return overwrite_partial_source ? Result<void>() : check_keeps_source(target, snapshot);
}

Result<SaveResult> SnapshotSave::write(const Location& target, Task* task) {
  const SnapshotData& data = data_of(snapshot);
  ECSNAP_TRY(check_may_replace(target));
  if (uncounted) ECSNAP_TRY(check_within_limits(uncounted->charge(data, budget)));
  Attachments added;
  ECSNAP_TRY(added.assign(attachments));
  AmendedSource amended(data, metadata, added, budget);
  ProgressFilter source(amended, task);
  // Made first, since nothing may fail once the file is replaced.
  SaveResult result{0, data.dropped, std::move(entities)};
  ECSNAP_TRY_VALUE(size, write_file(target, settings, format, budget, source));
  result.bytes = size;
  return result;
}

}  // namespace ecsnap::detail
