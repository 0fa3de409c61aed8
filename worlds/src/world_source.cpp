#include "worlds/world_source.hpp"

#include <algorithm>

namespace ecsnap::detail {

Result<void> WorldSource::survey(const Worlds& given, const SaveOptions& options) {
  ECSNAP_TRY(registries_.check());
  budget = Budget(registries_.limits);
  result = {};
  list_worlds(given, worlds_);
  if (worlds_.empty()) return fail(ErrorCode::invalid_argument, "there is no world to save");
  const auto twice = std::ranges::adjacent_find(worlds_, {}, &NamedWorld::name);
  if (twice != worlds_.end()) return fail(ErrorCode::invalid_argument, "two worlds are named ", quote(twice->name));
  for (const NamedWorld& one : worlds_) {
    const HookCall call{Operation::save, native_of(one.world), options.context, one.name};
    ECSNAP_TRY(run_hooks(lists_of(registries_.hooks).before_save, call, "a before_save hook"));
  }
  return survey_worlds(options);
}

Result<void> WorldSource::survey_without_hooks(const Worlds& given, const SaveOptions& options, const Limits& limits) {
  budget = Budget(limits);
  result = {};
  list_worlds(given, worlds_);
  return survey_worlds(options);
}

Result<void> WorldSource::survey_worlds(const SaveOptions& options) {
  const SubsetRules& rules = rules_of(options.subset);
  is_part_ = rules.compact || ((rules.limits_entities() || rules.limits_types) &&
                               table_of(registries_.components).find(SceneRole::key) != nullptr);
  manifest_.metadata = options.metadata;
  manifest_.format = options.format.value_or(default_format);
  manifest_.worlds.resize(worlds_.size());
  while (encoders_.size() > worlds_.size()) encoders_.pop_back();
  while (encoders_.size() < worlds_.size()) encoders_.emplace_back(registries_);
  Dropped dropped;
  for (std::uint32_t i = 0; i < worlds_.size(); ++i) {
    const NamedWorld& one = worlds_[i];
    manifest_.worlds[i].name = one.name;
    is_part_ |= adapter_of(one.world).capabilities().has_program_entities;
    adapter_of(one.world).use_threads(threads);
    adapter_of(one.world).use_components(registries_.components);
    ECSNAP_TRY(in_world(encoders_[i].survey(adapter_of(one.world), options, i, manifest_, result, dropped, budget),
                        one.name, worlds_.size()));
    const std::string& source = state_of(adapter_of(one.world).annex()).provenance.partial_source;
    if (!source.empty()) partial_sources.push_back(source);
  }
  ECSNAP_TRY(attachments_.assign(options.attachments));
  ECSNAP_TRY(attachments_.list_in(manifest_, budget));
  return check_dropped(dropped, options, result);
}

Result<void> WorldSource::send(IBlockSink& sink) {
  if (!is_part_) return send_as_encoded(sink);
  SnapshotBuilder builder(part_);
  ECSNAP_TRY(send_as_encoded(builder));
  origins_.clear();
  for (const WorldEncoder& encoder : encoders_) origins_.push_back(encoder.origin());
  return part_source_.emplace(part_, origins_, budget).send(sink);
}

Result<void> WorldSource::send_as_encoded(IBlockSink& sink) {
  ECSNAP_TRY(sink.begin(manifest_));
  for (std::size_t i = 0; i < encoders_.size(); ++i)
    ECSNAP_TRY(in_world(encoders_[i].encode(sink, budget), worlds_[i].name, worlds_.size()));
  ECSNAP_TRY(attachments_.send_blocks(sink, encoders_.size()));
  return sink.finish();
}

Result<void> WorldSource::capture(const Worlds& given, const SaveOptions& options, SnapshotData& data) {
  ECSNAP_TRY(survey(given, options));
  SnapshotBuilder builder(data);
  ECSNAP_TRY(send(builder));
  data.captured = trusted();
  data.dropped = std::move(result.dropped);
  data.partial_sources.assign(partial_sources.begin(), partial_sources.end());
  data.slot_records.resize(worlds_.size());
  for (std::size_t i = 0; i < worlds_.size(); ++i)
    data.slot_records[i] = state_of(adapter_of(worlds_[i].world).annex()).provenance.slot_record;
  data.spent = budget;
  return charge_snapshot(data, budget);  // So that it can be restored.
}

void WorldSource::release() noexcept {
  for (WorldEncoder& encoder : encoders_) encoder.release();
  part_source_.reset();
  origins_.clear();
  worlds_.clear();
  attachments_.all.clear();
  partial_sources.clear();
  threads = 1;
}

void WorldSource::trim() noexcept {
  for (WorldEncoder& encoder : encoders_) encoder.trim();
  if (part_.lanes.capacity() > 8 * block_bytes) part_.lanes = {};
}

}  // namespace ecsnap::detail
