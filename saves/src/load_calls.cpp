// The calls of Snapshotter that read.
#include "saves/state.hpp"
#include "snapshots/checker.hpp"
#include "snapshots/slot_keys.hpp"
#include "snapshots/sources.hpp"
#include "worlds/load.hpp"

namespace ecsnap {
namespace detail {
namespace {

// Runs `body(blocks, budget)` as a public call, once it is the source's turn.
template <class Body>
auto with_source(const SnapshotterState& state, const LoadSource& source, const LoadOptions& options,
                 Body body) noexcept {
  return state.call_on(source.location(), [&] {
    Budget budget = state.registries.budget_for(options);
    return body(OpenedSource(source, budget, state.threads_for(options.threads)).blocks(), budget);
  });
}

// The same for a file, and gives what the file holds.
template <class Body>
Result<SnapshotInfo> describe_file(const SnapshotterState& state, const Location& file, const LoadOptions& options,
                                   Body body) noexcept {
  return state.call_on(file, [&]() -> Result<SnapshotInfo> {
    Budget budget = state.registries.budget_for(options);
    ArchiveSource source(file, budget, state.threads_for(options.threads), Reading::measured);
    ECSNAP_TRY(body(source, budget));
    erase_slot_keys(source.info.manifest.metadata);
    return std::move(source.info);
  });
}

}  // namespace

Result<LoadResult> replace_world(const SnapshotterState& state, const WorldRef& world, IBlockSource& blocks,
                                 const LoadOptions& options, Budget& budget, Operation operation,
                                 const ComponentRegistry* unloaded) {
  if (options.in_place && unloaded != nullptr)
    return fail(ErrorCode::invalid_argument,
                "in_place would leave values whose code is going, so a plugin's call refuses it");
  Load load(state.registries, options, budget, Load::Purpose::one_world);
  if (options.in_place) load.planner = state.warm_planner.take();
  ECSNAP_TRY(load.stage(blocks, adapter_of(world).native()));
  ECSNAP_TRY(load.commit(adapter_of(world), operation, unloaded));
  if (load.planner) state.warm_planner.give(std::move(load.planner));
  return std::move(load.staging().result);
}

}  // namespace detail

using detail::Budget;
using detail::describe_file;
using detail::IBlockSource;
using detail::with_source;

Result<LoadResult> Snapshotter::load(const WorldRef& world, const LoadSource& source,
                                     const LoadOptions& options) const noexcept {
  return with_source(*state_, source, options, [&](IBlockSource& blocks, Budget& budget) {
    return detail::replace_world(*state_, world, blocks, options, budget, Operation::load);
  });
}

Result<LoadResult> Snapshotter::restore(const WorldRef& world, const Snapshot& snapshot,
                                        const LoadOptions& options) const noexcept {
  return detail::guarded([&] {
    Budget budget = state_->registries.budget_for(options);
    detail::SnapshotSource blocks(snapshot, &budget);
    return detail::replace_world(*state_, world, blocks, options, budget, Operation::restore);
  });
}

Result<LoadResult> Snapshotter::load(Model& model, const LoadSource& source,
                                     const LoadOptions& options) const noexcept {
  return with_source(*state_, source, options, [&](IBlockSource& blocks, Budget& budget) -> Result<LoadResult> {
    detail::Load load(state_->registries, options, budget, detail::Load::Purpose::every_world);
    ECSNAP_TRY(load.stage(blocks));
    ECSNAP_TRY(load.commit(model));
    return std::move(load.staging().result);
  });
}

Result<MergeResult> Snapshotter::merge(const WorldRef& world, const LoadSource& source,
                                       const LoadOptions& options) const noexcept {
  return with_source(*state_, source, options, [&](IBlockSource& blocks, Budget& budget) {
    return merge_into(state_->registries, detail::adapter_of(world), blocks, options, budget);
  });
}

Result<Snapshot> Snapshotter::read(const LoadSource& source, const LoadOptions& options) const noexcept {
  if (source.snapshot() != nullptr) return *source.snapshot();
  return with_source(*state_, source, options, [](IBlockSource& blocks, Budget&) { return collect_snapshot(blocks); });
}

Result<Manifest> Snapshotter::read_manifest(const LoadSource& source, const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(), [&] {
    detail::Budget budget = state_->registries.budget_for(options);
    Result<Manifest> manifest = detail::read_source_manifest(source, budget);
    if (manifest) detail::erase_slot_keys(manifest->metadata);
    return manifest;
  });
}

Result<std::vector<std::byte>> Snapshotter::read_attachment(const LoadSource& source, std::string_view name,
                                                            const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(), [&]() -> Result<std::vector<std::byte>> {
    detail::Budget budget = state_->registries.budget_for(options);
    return detail::read_source_attachment(source, name, budget, state_->threads_for(options.threads));
  });
}

Result<SnapshotInfo> Snapshotter::inspect(const Location& file, const LoadOptions& options) const noexcept {
  return describe_file(*state_, file, options, [](IBlockSource& blocks, Budget&) {
    detail::IgnoringSink sink;
    return blocks.send(sink);
  });
}

Result<SnapshotInfo> Snapshotter::verify(const Location& file, const LoadOptions& options) const noexcept {
  return describe_file(*state_, file, options,
                       [](IBlockSource& blocks, Budget& budget) { return check_by_schema(blocks, budget); });
}

}  // namespace ecsnap
