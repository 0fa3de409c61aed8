#include "save.hpp"

#include <algorithm>

#include "load.hpp"

namespace ecsnap::detail {

Result<void> Attachments::add(const std::vector<Attachment>& given) {
  std::set<std::string_view> seen;
  for (const Attachment& one : given) {
    if (!seen.insert(one.name).second)
      return fail(ErrorCode::invalid_argument, "two attachments are named ", quote(one.name));
    all[one.name] = one.bytes;
  }
  return {};
}

Result<void> Attachments::list_in(Manifest& manifest, Budget& budget) const {
  manifest.attachments.clear();
  for (const auto& [name, bytes] : all) {
    manifest.attachments.push_back({std::string(name), bytes.size()});
    ECSNAP_TRY(budget.charge(Cost::memory_bytes, bytes.size()));
  }
  return {};
}

Result<void> Attachments::encode(IBlockSink& sink, std::size_t worlds) const {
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

Result<void> Save::survey(const Worlds& given, const SaveOptions& options) {
  ECSNAP_TRY(state_.check());
  budget = Budget(state_.limits);
  result = {};
  list_worlds(given, worlds_);
  if (worlds_.empty()) return fail(ErrorCode::invalid_argument, "there is no world to save");
  const auto twice = std::ranges::adjacent_find(worlds_, {}, &NamedWorld::name);
  if (twice != worlds_.end()) return fail(ErrorCode::invalid_argument, "two worlds are named ", quote(twice->name));
  for (const NamedWorld& one : worlds_) {
    const HookCall call{Operation::save, native_of(one.world), options.context, one.name};
    ECSNAP_TRY(run_hooks(lists_of(state_.hooks).before_save, call, "a before_save hook"));
  }
  manifest_.metadata = options.metadata;
  manifest_.format = options.format.value_or(default_format);
  manifest_.worlds.resize(worlds_.size());
  while (encoders_.size() > worlds_.size()) encoders_.pop_back();
  while (encoders_.size() < worlds_.size()) encoders_.emplace_back(state_);
  for (std::uint32_t i = 0; i < worlds_.size(); ++i) {
    const NamedWorld& one = worlds_[i];
    manifest_.worlds[i].name = one.name;
    ECSNAP_TRY(in_world(encoders_[i].survey(adapter_of(one.world), options, i, manifest_, result, budget), one.name,
                        worlds_.size()));
    const std::string& source = state_of(adapter_of(one.world).annex()).provenance.partial_source;
    if (!source.empty()) partial_sources.push_back(source);
  }
  ECSNAP_TRY(attachments_.add(options.attachments));
  ECSNAP_TRY(attachments_.list_in(manifest_, budget));
  return check_dropped(result.dropped, state_.components, options);
}

Result<void> Save::encode(IBlockSink& sink) {
  ECSNAP_TRY(sink.begin(manifest_));
  for (std::size_t i = 0; i < encoders_.size(); ++i)
    ECSNAP_TRY(in_world(encoders_[i].encode(sink, budget), worlds_[i].name, worlds_.size()));
  ECSNAP_TRY(attachments_.encode(sink, encoders_.size()));
  return sink.finish();
}

Result<void> Save::capture(const Worlds& given, const SaveOptions& options, SnapshotData& data) {
  ECSNAP_TRY(survey(given, options));
  SnapshotBuilder builder(data);
  ECSNAP_TRY(encode(builder));
  data.dropped = std::move(result.dropped);
  data.partial_sources.assign(partial_sources.begin(), partial_sources.end());
  data.slot_records.resize(worlds_.size());
  for (std::size_t i = 0; i < worlds_.size(); ++i)
    data.slot_records[i] = state_of(adapter_of(worlds_[i].world).annex()).provenance.slot_record;
  data.spent = budget;
  return charge_snapshot(data, budget);  // So that it can be restored.
}

void Save::release() noexcept {
  for (WorldEncoder& encoder : encoders_) encoder.release();
  worlds_.clear();
  attachments_.all.clear();
  partial_sources.clear();
}

void Save::trim() noexcept {
  for (WorldEncoder& encoder : encoders_) encoder.trim();
}

SaveLoan::SaveLoan(const SnapshotterState& state) : state_(state), save_(state.warm_save.take()) {
  if (!save_) save_ = std::make_unique<Save>(state);
}

SaveLoan::~SaveLoan() {
  save_->release();
  save_->trim();
  state_.warm_save.give(std::move(save_));
}

}  // namespace ecsnap::detail
