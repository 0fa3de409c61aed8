// The calls of Snapshotter that write, capture, hash or salvage.
#include "saves/snapshot_save.hpp"
#include "snapshots/hasher.hpp"
#include "snapshots/salvage.hpp"
#include "snapshots/sources.hpp"

namespace ecsnap {

Result<SaveResult> Snapshotter::save(const Worlds& worlds, const Location& target,
                                     const SaveOptions& options) const noexcept {
  return state_->call_on(target, [&]() -> Result<SaveResult> {
    const detail::SourceLoan save(*state_);
    save->threads = state_->threads_for(options.threads);
    ECSNAP_TRY(save->survey(worlds, options));
    for (const std::string_view source : save->partial_sources)
      ECSNAP_TRY(detail::check_not_source(target, options.overwrite_partial_source, source));
    ECSNAP_TRY_VALUE(settings, detail::settings_for(*state_, options));
    std::unique_ptr<detail::WriterMemory> memory = state_->warm_writer.take();
    if (!memory) memory = std::make_unique<detail::WriterMemory>();
    ECSNAP_TRY_VALUE(size, detail::write_file(target, settings, options.format, save->budget, *save, memory.get()));
    state_->warm_writer.give(std::move(memory));
    save->result.bytes = size;
    return std::move(save->result);
  });
}

Result<SaveResult> Snapshotter::save(const Snapshot& snapshot, const Location& target,
                                     const SaveOptions& options) const noexcept {
  return state_->call_on(target, [&]() -> Result<SaveResult> {
    ECSNAP_TRY_VALUE(save, detail::SnapshotSave::of(*state_, snapshot, options));
    return save.write(target, nullptr);
  });
}

Result<Snapshot> Snapshotter::capture(const Worlds& worlds, const SaveOptions& options) const noexcept {
  return detail::guarded([&]() -> Result<Snapshot> {
    auto data = std::make_shared<detail::SnapshotData>();
    ECSNAP_TRY(detail::SourceLoan(*state_)->capture(worlds, options, *data));
    return Snapshot(std::move(data));
  });
}

Result<std::uint64_t> Snapshotter::hash(const Worlds& worlds, const SaveOptions& options) const noexcept {
  return detail::guarded([&]() -> Result<std::uint64_t> {
    const detail::SourceLoan save(*state_);
    ECSNAP_TRY(save->survey(worlds, options));
    detail::Budget counted(detail::no_limits);
    detail::Hasher hasher(counted);
    ECSNAP_TRY(save->send(hasher));
    return hasher.value();
  });
}

Result<std::uint64_t> Snapshotter::hash(const LoadSource& source, const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(), [&]() -> Result<std::uint64_t> {
    if (!detail::rules_of(options.subset).whole())
      return detail::fail(ErrorCode::invalid_argument, "a save is hashed whole; load the subset, and hash that world");
    detail::Budget budget = state_->registries.budget_for(options);
    detail::Hasher hasher(budget, options.world);
    ECSNAP_TRY(detail::OpenedSource(source, budget, state_->threads_for(options.threads)).blocks().send(hasher));
    return hasher.value();
  });
}

Result<SalvageResult> Snapshotter::salvage(const Location& damaged, const Location& out,
                                           const SalvageOptions& options) const noexcept {
  return detail::guarded([&]() -> Result<SalvageResult> {
    const detail::WriterSettings settings{options.codec, options.level, state_->threads_for(options.threads)};
    ECSNAP_TRY(check_settings(settings));
    detail::Salvage salvage(options.limits.value_or(state_->registries.limits));
    ECSNAP_TRY(state_->call_on(damaged, [&] { return salvage.recover(damaged, out); }));
    ECSNAP_TRY(state_->call_on(out, [&] { return salvage.write(damaged, out, settings, options.format); }));
    return std::move(salvage.result);
  });
}

}  // namespace ecsnap
