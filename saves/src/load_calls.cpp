// The calls of Snapshotter that read.
#include <algorithm>
#include <deque>

#include "ecsnap/saves/detail/document.hpp"
#include "load.hpp"
#include "snapshot_data.hpp"
#include "source.hpp"

namespace ecsnap {

Result<LoadResult> Snapshotter::load(const WorldRef& world, const LoadSource& source,
                                     const LoadOptions& options) const noexcept {
  return detail::public_call(source.path(),
                             [&] { return replace_world(*state_, world.adapter(), source, options, Operation::load); });
}

Result<LoadResult> Snapshotter::restore(const WorldRef& world, const Snapshot& snapshot,
                                        const LoadOptions& options) const noexcept {
  return detail::guarded(
      [&] { return replace_world(*state_, world.adapter(), snapshot, options, Operation::restore); });
}

Result<LoadResult> Snapshotter::load(Model& model, const LoadSource& source,
                                     const LoadOptions& options) const noexcept {
  return detail::public_call(source.path(), [&]() -> Result<LoadResult> {
    detail::Load load(*state_, options, true);
    ECSNAP_TRY(load.stage(source));
    // New worlds are made aside, and join the model with their addresses once nothing can fail.
    Model created;
    std::set<std::string_view> names;
    std::deque<detail::WorldAdapter> adapters;
    std::vector<detail::Arrival> arrivals;
    for (detail::Stager::Staged& staged : load.stager.worlds) {
      const std::string& name = load.stager.manifest.worlds[staged.number].name;
      names.insert(name);
      World& live = model.contains(name) ? model[name] : created[name];
      arrivals.push_back({adapters.emplace_back(&live), staged.world, {Operation::load, state_->components}, name});
    }
    ECSNAP_TRY(commit_all(*state_, options.context, arrivals, [&] {
      model.merge(created);
      if (!options.world) std::erase_if(model, [&](const auto& entry) { return !names.contains(entry.first); });
    }));
    return std::move(load.stager.result);
  });
}

Result<Snapshot> Snapshotter::read(const LoadSource& source, const LoadOptions& options) const noexcept {
  return detail::public_call(source.path(), [&]() -> Result<Snapshot> {
    if (source.snapshot() != nullptr) return *source.snapshot();
    detail::Budget budget = state_->budget_for(options);
    auto data = std::make_shared<detail::SnapshotData>();
    detail::SnapshotBuilder builder(*data);
    ECSNAP_TRY(detail::read_file(source, builder, budget, options.threads));
    if (source.backend() == nullptr) data->source_path = detail::lasting_name(source.path());
    return Snapshot(std::move(data));
  });
}

Result<Manifest> Snapshotter::read_manifest(const LoadSource& source, const LoadOptions& options) const noexcept {
  return detail::public_call(source.path(), [&] {
    detail::Budget budget = state_->budget_for(options);
    return detail::read_source_manifest(source, budget);
  });
}

Result<std::vector<std::byte>> Snapshotter::read_attachment(const LoadSource& source, std::string_view name,
                                                            const LoadOptions& options) const noexcept {
  return detail::public_call(source.path(), [&]() -> Result<std::vector<std::byte>> {
    detail::Budget budget = state_->budget_for(options);
    detail::Stager stager(state_->components, {}, budget);
    stager.on_manifest = [&](const Manifest& manifest) -> Result<void> {
      if (std::ranges::count(manifest.attachments, name, &AttachmentInfo::name) != 0) return {};
      return detail::fail(ErrorCode::not_found, "it has no attachment ", detail::quote(name));
    };
    stager.takes_world = [](std::uint32_t) { return false; };
    stager.takes_attachment = [&](const AttachmentInfo& attachment) { return attachment.name == name; };
    ECSNAP_TRY(detail::read_source(source, stager, budget, options.threads, detail::read_archive_indexed));
    return std::move(stager.result.attachments.begin()->second);
  });
}

Result<SnapshotInfo> Snapshotter::inspect(const SaveTarget& file, const LoadOptions& options) const noexcept {
  return detail::public_call(file.path(), [&] {
    detail::Budget budget = state_->budget_for(options);
    detail::IgnoringSink sink;
    return detail::read_file(file, sink, budget, options.threads);
  });
}

Result<SnapshotInfo> Snapshotter::verify(const SaveTarget& file, const LoadOptions& options) const noexcept {
  return detail::public_call(file.path(), [&]() -> Result<SnapshotInfo> {
    detail::Budget budget = state_->budget_for(options);
    const ComponentRegistry none;
    detail::Stager stager(none, {}, budget);
    ECSNAP_TRY_VALUE(info, detail::read_file(file, stager, budget, options.threads));
    for (const detail::Stager::Staged& staged : stager.worlds) {
      ECSNAP_TRY(detail::in_world(detail::check_parents(staged.world), info.manifest.worlds[staged.number].name,
                                  stager.worlds.size()));
    }
    return std::move(info);
  });
}

}  // namespace ecsnap
