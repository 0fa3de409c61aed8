#include "write.hpp"

#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/saves/detail/document.hpp"
#include "format_filter.hpp"
#include "save.hpp"
#include "stager.hpp"
#include "watched_sink.hpp"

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
  const WriterSettings settings{options.codec, options.level, state.threads_for(options.threads)};
  ECSNAP_TRY(check_settings(settings));
  return settings;
}

Result<void> check_not_source(const Location& target, bool allowed, std::string_view partial_source) {
  if (allowed || target.backend() != nullptr || !same_file(target.path(), partial_source)) return {};
  return fail(ErrorCode::invalid_argument,
              "the world was loaded from only a part of this file, and would replace all of ",
              "it; save elsewhere, or set SaveOptions::overwrite_partial_source");
}

Result<void> check_keeps_source(const Location& target, const Snapshot& snapshot) {
  for (const std::string& source : data_of(snapshot).partial_sources)
    ECSNAP_TRY(check_not_source(target, false, source));
  return {};
}

Result<void> write_whole(const Location& target, const std::function<Result<void>(ISnapshotBackend&)>& write) {
  std::optional<FileWriter> file;
  if (target.backend() == nullptr) {
    ECSNAP_TRY_VALUE(created, AtomicFile::create(target.path()));
    file.emplace(std::move(created));
  }
  ISnapshotBackend& out = file ? *file : *target.backend();
  if (const auto& error = out.error()) return failure(*error);
  const std::uint64_t start = out.position();
  Result<void> written = guarded([&] { return write(out); });
  if (written) return out.flush();
  if (out.position() != start) out.fail({written.error().code, "a save failed"});
  return written;
}

Result<std::uint64_t> write_file(const Location& target, const WriterSettings& settings, std::optional<Format> format,
                                 Budget& budget, const std::function<Result<void>(IBlockSink&)>& encode) {
  std::uint64_t size = 0;
  ECSNAP_TRY(write_whole(target, [&](ISnapshotBackend& out) {
    const std::uint64_t start = out.position();
    const std::unique_ptr<IBlockSink> writer = make_archive_writer(out, settings, budget);
    FormatFilter filter(*writer, format, budget.limits());
    Result<void> written = encode(filter);
    size = out.position() - start;
    return written;
  }));
  return size;
}

Result<SnapshotSave> SnapshotSave::of(const SnapshotterState& state, const Snapshot& snapshot,
                                      const SaveOptions& options) {
  ECSNAP_TRY_VALUE(save, without_trial(state, snapshot, options));
  if (!save.uncounted || save.uncounted->exact()) return std::move(save);
  // Only a load shows all that registered types charge.
  save.uncounted.reset();
  Stager trial(state.components, options.context, save.budget);
  ECSNAP_TRY(check_within_limits(data_of(snapshot).replay(trial)));
  return std::move(save);
}

Result<SnapshotSave> SnapshotSave::without_trial(const SnapshotterState& state, const Snapshot& snapshot,
                                                 const SaveOptions& options) {
  const SnapshotData& data = data_of(snapshot);
  ECSNAP_TRY(state.check());
  if (data.catalogs.empty()) return fail(ErrorCode::invalid_argument, "the snapshot holds no world");
  if (!rules_of(options.subset).whole()) {
    return fail(ErrorCode::invalid_argument, "a snapshot is saved whole; give the subset to capture or to load");
  }
  ECSNAP_TRY_VALUE(settings, settings_for(state, options));
  SnapshotSave save{.snapshot = snapshot,
                    .settings = settings,
                    .format = options.format,
                    .budget = Budget(state.limits),
                    .overwrite_partial_source = options.overwrite_partial_source,
                    .metadata = options.metadata,
                    .attachments = options.attachments};
  if (data.spent && data.spent->limits() == state.limits) {
    save.budget = *data.spent;
  } else {
    save.uncounted.emplace(data, table_of(state.components));
  }
  return save;
}

Result<SnapshotSave> SnapshotSave::of(const SnapshotterState& state, const Worlds& worlds, const SaveOptions& options) {
  ECSNAP_TRY_VALUE(settings, settings_for(state, options));
  std::unique_ptr<SnapshotData> warm = state.warm_capture.take();
  const std::shared_ptr<SnapshotData> data(warm ? warm.release() : new SnapshotData, [&state](SnapshotData* used) {
    state.warm_capture.give(std::unique_ptr<SnapshotData>(used));
  });
  const SaveLoan save(state);
  ECSNAP_TRY(save->capture(worlds, options, *data));
  return SnapshotSave{.snapshot = Snapshot(data),
                      .settings = settings,
                      .budget = data->spent.value_or(Budget(state.limits)),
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
  Manifest manifest = data.manifest;
  for (const auto& [key, value] : metadata) manifest.metadata[key] = value;
  Attachments all;
  ECSNAP_TRY(all.add(attachments));
  ECSNAP_TRY(all.list_in(manifest, budget));  // The snapshot's own are counted already.
  ECSNAP_TRY_VALUE(own, data.attachment_bytes());
  for (std::size_t i = 0; i < own.size(); ++i) all.all.emplace(data.manifest.attachments[i].name, own[i]);
  Budget counted(no_limits);
  ECSNAP_TRY(all.list_in(manifest, counted));
  const auto encode = [&](IBlockSink& writer) -> Result<void> {
    WatchedSink sink(writer, task);
    ECSNAP_TRY(sink.begin(manifest));
    ECSNAP_TRY(data.replay_blocks(sink, false));
    ECSNAP_TRY(all.encode(sink, data.catalogs.size()));
    return sink.finish();
  };
  // Made first, since nothing may fail once the file is replaced.
  SaveResult result{0, data.dropped, std::move(entities)};
  ECSNAP_TRY_VALUE(size, write_file(target, settings, format, budget, encode));
  result.bytes = size;
  return result;
}

}  // namespace ecsnap::detail
