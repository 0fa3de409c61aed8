#include <algorithm>

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/backends/detail/file_backend.hpp"
#include "snapshot_data.hpp"
#include "source.hpp"
#include "stager.hpp"
#include "world_encoder.hpp"

namespace ecsnap {
namespace detail {
namespace {

/// The worlds of one save or capture.
class Save {
 public:
  Save(const SnapshotterState& state, const SaveOptions& options) noexcept
      : budget(state.limits), state_(state), options_(options) {}

  Result<void> survey(IWorldAdapter& world) {
    ECSNAP_TRY(state_.check());
    manifest_.metadata = options_.metadata;
    ECSNAP_TRY(encoders_.emplace_back(state_, options_, world).survey(manifest_, dropped, budget));
    std::ranges::sort(dropped);
    dropped.erase(std::unique(dropped.begin(), dropped.end()), dropped.end());
    if (dropped.empty() || options_.allow_dropped) return {};
    std::string names;
    for (const std::string& name : dropped) names += (names.empty() ? "" : ", ") + printable(name);
    return fail(ErrorCode::no_formatter, "nothing can save ", names,
                ": describe and register it, declare it transient, or set SaveOptions::allow_dropped");
  }

  Result<void> encode(IBlockSink& sink) {
    ECSNAP_TRY(sink.begin(manifest_));
    for (WorldEncoder& encoder : encoders_) ECSNAP_TRY(encoder.encode(sink, budget));
    return sink.finish();
  }

  Budget budget;
  std::vector<std::string> dropped;

 private:
  const SnapshotterState& state_;
  const SaveOptions& options_;
  Manifest manifest_;
  std::vector<WorldEncoder> encoders_;
};

template <class Encode>
Result<std::uint64_t> write_to(ISnapshotBackend& out, const WriterSettings& settings, Budget& budget, Encode encode) {
  if (const auto& error = out.error()) return failure(*error);
  const std::uint64_t start = out.position();
  auto written = guarded([&] { return encode(*make_archive_writer(out, settings, budget)); });
  if (!written) {
    // Half a snapshot must never be flushed over a whole one.
    if (out.position() != start) out.fail({written.error().code, "a save failed"});
    return failure(std::move(written).error());
  }
  ECSNAP_TRY(out.flush());
  return out.position() - start;
}

template <class Encode>
Result<SaveResult> write_file(const Target& target, const SaveOptions& options, Budget& budget,
                              std::vector<std::string> dropped, Encode encode) {
  const WriterSettings settings{options.codec, options.level, options.threads};
  ECSNAP_TRY(check_settings(settings));
  std::optional<FileWriter> file;
  if (target.backend() == nullptr) {
    ECSNAP_TRY_VALUE(created, AtomicFile::create(target.path()));
    file.emplace(std::move(created));
  }
  ECSNAP_TRY_VALUE(bytes, write_to(file ? *file : *target.backend(), settings, budget, encode));
  return SaveResult{bytes, std::move(dropped)};
}

// What loading the snapshot's values takes of these limits. Only a limit fails it: a snapshot that this program cannot
// load for another reason may still be converted for one that can.
Result<Budget> cost_of_values(const SnapshotData& data, const SnapshotterState& state, const SaveOptions& options) {
  if (data.spent && data.spent->limits() == state.limits) return *data.spent;
  Budget budget(state.limits);
  Stager trial(state.components, {.context = options.context}, budget);
  const Result<void> staged = data.replay(trial, data.manifest);
  if (!staged && staged.error().code == ErrorCode::limit) return failure(staged.error());
  return budget;
}

}  // namespace
}  // namespace detail

Result<SaveResult> Snapshotter::save(const ConstWorldRef& world, const Target& target,
                                     const SaveOptions& options) const noexcept {
  return detail::public_call(target, [&]() -> Result<SaveResult> {
    detail::Save save(*state_, options);
    ECSNAP_TRY(save.survey(world.adapter()));
    return detail::write_file(target, options, save.budget, save.dropped,
                              [&](detail::IBlockSink& sink) { return save.encode(sink); });
  });
}

Result<SaveResult> Snapshotter::save(const Snapshot& snapshot, const Target& target,
                                     const SaveOptions& options) const noexcept {
  return detail::public_call(target, [&]() -> Result<SaveResult> {
    ECSNAP_TRY(state_->check());
    const detail::SnapshotData& data = data_of(snapshot);
    if (data.catalogs.empty()) return failure(ErrorCode::invalid_argument, "the snapshot holds no world");
    ECSNAP_TRY_VALUE(budget, detail::cost_of_values(data, *state_, options));
    Manifest manifest = data.manifest;
    for (const auto& [key, value] : options.metadata) manifest.metadata[key] = value;
    return detail::write_file(target, options, budget, data.dropped,
                              [&](detail::IBlockSink& sink) { return data.replay(sink, manifest); });
  });
}

Result<Snapshot> Snapshotter::capture(const ConstWorldRef& world, const SaveOptions& options) const noexcept {
  return detail::guarded([&]() -> Result<Snapshot> {
    detail::Save save(*state_, options);
    ECSNAP_TRY(save.survey(world.adapter()));
    auto data = std::make_shared<detail::SnapshotData>();
    detail::SnapshotBuilder builder(*data);
    ECSNAP_TRY(save.encode(builder));
    data->dropped = std::move(save.dropped);
    data->spent = save.budget;
    ECSNAP_TRY(detail::charge_snapshot(*data, save.budget));  // So that it can be restored.
    return Snapshot(std::move(data));
  });
}

}  // namespace ecsnap
