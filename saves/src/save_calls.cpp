#include <algorithm>

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/saves/detail/document.hpp"
#include "hasher.hpp"
#include "load.hpp"
#include "snapshot_data.hpp"
#include "source.hpp"
#include "world_encoder.hpp"

namespace ecsnap {
namespace detail {
namespace {

/// The attachments of one file, in the order of their names.
class Attachments {
 public:
  Result<void> add(const std::vector<Attachment>& given) {
    std::set<std::string_view> seen;
    for (const Attachment& one : given) {
      if (!seen.insert(one.name).second)
        return fail(ErrorCode::invalid_argument, "two attachments are named ", quote(one.name));
      all[one.name] = one.bytes;
    }
    return {};
  }

  Result<void> list_in(Manifest& manifest, Budget& budget) const {
    manifest.attachments.clear();
    for (const auto& [name, bytes] : all) {
      manifest.attachments.push_back({std::string(name), bytes.size()});
      ECSNAP_TRY(budget.charge(Cost::memory_bytes, bytes.size()));
    }
    return {};
  }

  Result<void> encode(IBlockSink& sink, std::size_t worlds) const {
    Block block;
    std::uint32_t number = 0;
    for (const auto& entry : all) {
      std::uint32_t row = 0;
      for (ByteSpan rest = entry.second; !rest.empty();) {
        const ByteSpan part =
            rest.first(std::min(rest.size(), block_bytes / attachment_row_bytes * attachment_row_bytes));
        const auto rows = static_cast<std::uint32_t>(attachment_rows(part.size()));
        block.reset({static_cast<std::uint32_t>(worlds), number, std::exchange(row, row + rows), rows});
        block.side().lend(part);
        ECSNAP_TRY(sink.put(block));
        rest = rest.subspan(part.size());
      }
      ++number;
    }
    return {};
  }

  std::map<std::string_view, ByteSpan> all;
};

/// The worlds of one save, capture or hash.
class Save {
 public:
  Save(const SnapshotterState& state, const SaveOptions& options)
      : budget(state.limits), state_(state), options_(options) {}

  Result<void> survey(const Worlds& given) {
    ECSNAP_TRY(state_.check());
    worlds_ = given.sorted();
    if (worlds_.empty()) return fail(ErrorCode::invalid_argument, "there is no world to save");
    const auto twice = std::ranges::adjacent_find(worlds_, {}, &NamedWorld::name);
    if (twice != worlds_.end()) return fail(ErrorCode::invalid_argument, "two worlds are named ", quote(twice->name));
    for (const NamedWorld& one : worlds_) {
      const HookCall call{Operation::save, one.world.native(), options_.context, one.name};
      ECSNAP_TRY(run_hooks(lists_of(state_.hooks).before_save, call, "a before_save hook"));
    }
    manifest_.metadata = options_.metadata;
    encoders_.reserve(worlds_.size());
    for (const NamedWorld& one : worlds_) {
      WorldEncoder& encoder = encoders_.emplace_back(state_, options_, one.world.adapter());
      ECSNAP_TRY(in_world(encoder.survey(one.name, manifest_, result, budget), one.name, worlds_.size()));
      const std::string& source = state_of(one.world.adapter().annex()).provenance.partial_source;
      if (!source.empty()) partial_sources.push_back(source);
    }
    ECSNAP_TRY(attachments_.add(options_.attachments));
    ECSNAP_TRY(attachments_.list_in(manifest_, budget));
    return check_dropped(result.dropped, options_);
  }

  Result<void> encode(IBlockSink& sink) {
    ECSNAP_TRY(sink.begin(manifest_));
    for (std::size_t i = 0; i < encoders_.size(); ++i)
      ECSNAP_TRY(in_world(encoders_[i].encode(sink, budget), worlds_[i].name, worlds_.size()));
    ECSNAP_TRY(attachments_.encode(sink, encoders_.size()));
    return sink.finish();
  }

  Budget budget;
  SaveResult result;
  std::vector<std::string> partial_sources;

 private:
  const SnapshotterState& state_;
  const SaveOptions& options_;
  std::vector<NamedWorld> worlds_;
  Manifest manifest_;
  Attachments attachments_;
  std::vector<WorldEncoder> encoders_;
};

Result<void> check_not_source(const SaveTarget& target, const SaveOptions& options, std::string_view partial_source) {
  if (options.overwrite_partial_source || target.backend() != nullptr || !same_file(target.path(), partial_source))
    return {};
  return fail(ErrorCode::invalid_argument,
              "the world was loaded from only a part of this file, and would replace all of ",
              "it; save elsewhere, or set SaveOptions::overwrite_partial_source");
}

template <class Encode>
Result<SaveResult> write_file(const SaveTarget& target, const SaveOptions& options, Budget& budget, SaveResult result,
                              Encode encode) {
  const WriterSettings settings{options.codec, options.level, options.threads};
  ECSNAP_TRY(check_settings(settings));
  ECSNAP_TRY(write_whole(target, [&](ISnapshotBackend& out) {
    const std::uint64_t start = out.position();
    Result<void> written = encode(*make_archive_writer(out, settings, budget));
    result.bytes = out.position() - start;
    return written;
  }));
  return result;
}

// What loading the snapshot's values takes of these limits. Only a limit fails it: a snapshot that this program cannot
// load for another reason may still be converted for one that can.
Result<Budget> cost_of_values(const SnapshotData& data, const SnapshotterState& state, const SaveOptions& options) {
  if (data.spent && data.spent->limits() == state.limits) return *data.spent;
  Budget budget(state.limits);
  Stager trial(state.components, options.context, budget);
  const Result<void> staged = data.replay(trial);
  if (!staged && staged.error().code == ErrorCode::limit) return failure(staged.error());
  return budget;
}

Result<SaveResult> save_snapshot(const SnapshotterState& state, const SnapshotData& data, const SaveTarget& target,
                                 const SaveOptions& options) {
  ECSNAP_TRY(state.check());
  if (data.catalogs.empty()) return fail(ErrorCode::invalid_argument, "the snapshot holds no world");
  if (!rules_of(options.subset).whole()) {
    return fail(ErrorCode::invalid_argument, "a snapshot is saved whole; give the subset to capture or to load");
  }
  if (data.partial) ECSNAP_TRY(check_not_source(target, options, data.source_path));
  ECSNAP_TRY_VALUE(budget, cost_of_values(data, state, options));
  Manifest manifest = data.manifest;
  for (const auto& [key, value] : options.metadata) manifest.metadata[key] = value;
  Attachments attachments;
  ECSNAP_TRY(attachments.add(options.attachments));
  ECSNAP_TRY(attachments.list_in(manifest, budget));  // The snapshot's own are counted already.
  ECSNAP_TRY_VALUE(own, data.attachment_bytes());
  for (std::size_t i = 0; i < own.size(); ++i) attachments.all.emplace(data.manifest.attachments[i].name, own[i]);
  Budget counted(no_limits);
  ECSNAP_TRY(attachments.list_in(manifest, counted));
  return write_file(target, options, budget, {0, data.dropped, {}}, [&](IBlockSink& sink) -> Result<void> {
    ECSNAP_TRY(sink.begin(manifest));
    ECSNAP_TRY(data.replay_blocks(sink, false));
    ECSNAP_TRY(attachments.encode(sink, data.catalogs.size()));
    return sink.finish();
  });
}

}  // namespace

Result<void> check_keeps_source(const SaveTarget& target, const Snapshot& snapshot) {
  const SnapshotData& data = data_of(snapshot);
  return data.partial ? check_not_source(target, {}, data.source_path) : Result<void>();
}

Result<void> write_whole(const SaveTarget& target, const std::function<Result<void>(ISnapshotBackend&)>& write) {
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

}  // namespace detail

std::vector<NamedWorld> Worlds::sorted() const {
  std::vector<NamedWorld> all(list_.begin(), list_.end());
  if (one_) all.push_back(*one_);
  if (model_ != nullptr) {
    for (const auto& [name, world] : *model_) {
      all.push_back({name, const_model_ ? ConstWorldRef(world) : ConstWorldRef(const_cast<World&>(world))});
    }
  }
  std::ranges::sort(all, {}, &NamedWorld::name);
  return all;
}

Result<SaveResult> Snapshotter::save(const Worlds& worlds, const SaveTarget& target,
                                     const SaveOptions& options) const noexcept {
  return detail::public_call(target.path(), [&]() -> Result<SaveResult> {
    detail::Save save(*state_, options);
    ECSNAP_TRY(save.survey(worlds));
    for (const std::string& source : save.partial_sources)
      ECSNAP_TRY(detail::check_not_source(target, options, source));
    return detail::write_file(target, options, save.budget, std::move(save.result),
                              [&](detail::IBlockSink& sink) { return save.encode(sink); });
  });
}

Result<SaveResult> Snapshotter::save(const Snapshot& snapshot, const SaveTarget& target,
                                     const SaveOptions& options) const noexcept {
  return detail::public_call(target.path(),
                             [&] { return detail::save_snapshot(*state_, data_of(snapshot), target, options); });
}

Result<Snapshot> Snapshotter::capture(const Worlds& worlds, const SaveOptions& options) const noexcept {
  return detail::guarded([&]() -> Result<Snapshot> {
    detail::Save save(*state_, options);
    ECSNAP_TRY(save.survey(worlds));
    auto data = std::make_shared<detail::SnapshotData>();
    detail::SnapshotBuilder builder(*data);
    ECSNAP_TRY(save.encode(builder));
    data->dropped = std::move(save.result.dropped);
    data->partial = !save.partial_sources.empty();
    if (data->partial) data->source_path = save.partial_sources.front();
    data->spent = save.budget;
    ECSNAP_TRY(detail::charge_snapshot(*data, save.budget));  // So that it can be restored.
    return Snapshot(std::move(data));
  });
}

Result<std::uint64_t> Snapshotter::hash(const Worlds& worlds, const SaveOptions& options) const noexcept {
  return detail::guarded([&]() -> Result<std::uint64_t> {
    detail::Save save(*state_, options);
    ECSNAP_TRY(save.survey(worlds));
    detail::Budget counted(detail::no_limits);
    detail::Hasher hasher(counted);
    ECSNAP_TRY(save.encode(hasher));
    return hasher.value();
  });
}

Result<std::uint64_t> Snapshotter::hash(const LoadSource& source, const LoadOptions& options) const noexcept {
  return detail::public_call(source.path(), [&]() -> Result<std::uint64_t> {
    if (!rules_of(options.subset).whole())
      return detail::fail(ErrorCode::invalid_argument, "a save is hashed whole; load the subset, and hash that world");
    detail::Budget budget = state_->budget_for(options);
    detail::Hasher hasher(budget, options.world);
    ECSNAP_TRY(detail::read_source(source, hasher, budget, options.threads));
    return hasher.value();
  });
}

}  // namespace ecsnap
