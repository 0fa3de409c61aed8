// The calls of Snapshotter that read.
#include "ecsnap/saves/detail/document.hpp"
#include "load.hpp"
#include "slot_keys.hpp"
#include "source.hpp"

namespace ecsnap {

Result<LoadResult> Snapshotter::load(const WorldRef& world, const LoadSource& source,
                                     const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(), [&] {
    return replace_world(*state_, detail::adapter_of(world), source, options, Operation::load);
  });
}

Result<LoadResult> Snapshotter::restore(const WorldRef& world, const Snapshot& snapshot,
                                        const LoadOptions& options) const noexcept {
  return detail::guarded(
      [&] { return replace_world(*state_, detail::adapter_of(world), snapshot, options, Operation::restore); });
}

Result<LoadResult> Snapshotter::load(Model& model, const LoadSource& source,
                                     const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(), [&]() -> Result<LoadResult> {
    detail::Load load(*state_, options, true);
    ECSNAP_TRY(load.stage(source));
    ECSNAP_TRY(load.commit(model));
    return std::move(load.stager.result);
  });
}

Result<Snapshot> Snapshotter::read(const LoadSource& source, const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(), [&]() -> Result<Snapshot> {
    if (source.snapshot() != nullptr) return *source.snapshot();
    return detail::read_snapshot(source.location(), state_->budget_for(options), state_->threads_for(options.threads),
                                 nullptr);
  });
}

Result<Manifest> Snapshotter::read_manifest(const LoadSource& source, const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(), [&] {
    detail::Budget budget = state_->budget_for(options);
    Result<Manifest> manifest = detail::read_source_manifest(source, budget);
    if (manifest) detail::erase_slot_keys(manifest->metadata);
    return manifest;
  });
}

Result<std::vector<std::byte>> Snapshotter::read_attachment(const LoadSource& source, std::string_view name,
                                                            const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(), [&]() -> Result<std::vector<std::byte>> {
    detail::Budget budget = state_->budget_for(options);
    return detail::read_source_attachment(source, name, budget, state_->threads_for(options.threads));
  });
}

Result<SnapshotInfo> Snapshotter::inspect(const Location& file, const LoadOptions& options) const noexcept {
  return state_->call_on(file, [&] {
    detail::Budget budget = state_->budget_for(options);
    detail::IgnoringSink sink;
    Result<SnapshotInfo> info = detail::read_file(file, sink, budget, state_->threads_for(options.threads));
    if (info) detail::erase_slot_keys(info->manifest.metadata);
    return info;
  });
}

Result<SnapshotInfo> Snapshotter::verify(const Location& file, const LoadOptions& options) const noexcept {
  return state_->call_on(file, [&]() -> Result<SnapshotInfo> {
    detail::Budget budget = state_->budget_for(options);
    const ComponentRegistry none;
    detail::Stager stager(none, {}, budget);
    ECSNAP_TRY_VALUE(info, detail::read_file(file, stager, budget, state_->threads_for(options.threads)));
    for (const detail::Stager::Staged& staged : stager.worlds) {
      ECSNAP_TRY(detail::in_world(detail::check_parents(staged.world), info.manifest.worlds[staged.number].name,
                                  stager.worlds.size()));
    }
    detail::erase_slot_keys(info.manifest.metadata);
    return std::move(info);
  });
}

}  // namespace ecsnap
