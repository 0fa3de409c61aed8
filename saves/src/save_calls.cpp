// The calls of Snapshotter that write, capture or hash.
#include "hasher.hpp"
#include "save.hpp"
#include "source.hpp"
#include "write.hpp"

namespace ecsnap {

Result<SaveResult> Snapshotter::save(const Worlds& worlds, const Location& target,
                                     const SaveOptions& options) const noexcept {
  return state_->call_on(target, [&]() -> Result<SaveResult> {
    const detail::SaveLoan save(*state_);
    ECSNAP_TRY(save->survey(worlds, options));
    for (const std::string_view source : save->partial_sources)
      ECSNAP_TRY(detail::check_not_source(target, options.overwrite_partial_source, source));
    ECSNAP_TRY_VALUE(settings, detail::settings_for(*state_, options));
    const auto encode = [&](detail::IBlockSink& sink) { return save->encode(sink); };
    ECSNAP_TRY_VALUE(size, detail::write_file(target, settings, options.format, save->budget, encode));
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
    ECSNAP_TRY(detail::SaveLoan(*state_)->capture(worlds, options, *data));
    return Snapshot(std::move(data));
  });
}

Result<std::uint64_t> Snapshotter::hash(const Worlds& worlds, const SaveOptions& options) const noexcept {
  return detail::guarded([&]() -> Result<std::uint64_t> {
    const detail::SaveLoan save(*state_);
    ECSNAP_TRY(save->survey(worlds, options));
    detail::Budget counted(detail::no_limits);
    detail::Hasher hasher(counted);
    ECSNAP_TRY(save->encode(hasher));
    return hasher.value();
  });
}

Result<std::uint64_t> Snapshotter::hash(const LoadSource& source, const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(), [&]() -> Result<std::uint64_t> {
    if (!detail::rules_of(options.subset).whole())
      return detail::fail(ErrorCode::invalid_argument, "a save is hashed whole; load the subset, and hash that world");
    detail::Budget budget = state_->budget_for(options);
    detail::Hasher hasher(budget, options.world);
    ECSNAP_TRY(detail::read_source(source, hasher, budget, state_->threads_for(options.threads)));
    return hasher.value();
  });
}

}  // namespace ecsnap
