#include "snapshot_data.hpp"
#include "source.hpp"
#include "stager.hpp"

namespace ecsnap {
namespace detail {
namespace {

Result<LoadResult> replace(const SnapshotterState& state, IWorldAdapter& world, const Source& source,
                           const LoadOptions& options, Commit::Mode mode) {
  ECSNAP_TRY(state.check());
  Budget budget = state.budget_for(options);
  Stager stager(state.components, options, budget);
  ECSNAP_TRY(read_source(source, stager, budget, options.threads));
  if (stager.worlds.size() != 1) return fail(ErrorCode::not_found, "it holds ", stager.worlds.size(), " worlds");
  World& staged = stager.worlds.front();
  ECSNAP_TRY_VALUE(ran, MigrationAccess::run_pending(state.migrations, staged));
  stager.result.migrations = std::move(ran);
  ECSNAP_TRY(world.commit(staged, {mode, state.components}));
  return std::move(stager.result);
}

}  // namespace
}  // namespace detail

Result<LoadResult> Snapshotter::load(const WorldRef& world, const Source& source,
                                     const LoadOptions& options) const noexcept {
  return detail::public_call(
      source, [&] { return detail::replace(*state_, world.adapter(), source, options, Commit::Mode::load); });
}

Result<LoadResult> Snapshotter::restore(const WorldRef& world, const Snapshot& snapshot,
                                        const LoadOptions& options) const noexcept {
  return detail::guarded(
      [&] { return detail::replace(*state_, world.adapter(), snapshot, options, Commit::Mode::restore); });
}

Result<Snapshot> Snapshotter::read(const Source& source, const LoadOptions& options) const noexcept {
  return detail::public_call(source, [&]() -> Result<Snapshot> {
    if (source.snapshot() != nullptr) return *source.snapshot();
    detail::Budget budget = state_->budget_for(options);
    auto data = std::make_shared<detail::SnapshotData>();
    detail::SnapshotBuilder builder(*data);
    ECSNAP_TRY(detail::read_file(source, builder, budget, options.threads));
    return Snapshot(std::move(data));
  });
}

Result<Manifest> Snapshotter::read_manifest(const Source& source, const LoadOptions& options) const noexcept {
  return detail::public_call(source, [&] {
    detail::Budget budget = state_->budget_for(options);
    return detail::read_source_manifest(source, budget);
  });
}

Result<SnapshotInfo> Snapshotter::inspect(const Target& file, const LoadOptions& options) const noexcept {
  return detail::public_call(file, [&] {
    detail::Budget budget = state_->budget_for(options);
    detail::IgnoringSink sink;
    return detail::read_file(file, sink, budget, options.threads);
  });
}

Result<SnapshotInfo> Snapshotter::verify(const Target& file, const LoadOptions& options) const noexcept {
  return detail::public_call(file, [&] {
    detail::Budget budget = state_->budget_for(options);
    const ComponentRegistry none;
    detail::Stager stager(none, options, budget);
    return detail::read_file(file, stager, budget, options.threads);
  });
}

}  // namespace ecsnap
