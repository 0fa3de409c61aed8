// A merge stages its source as a load does, and then passes it through blocks once more, where every reference can be
// found by schema. So it needs nothing from a type, and a map keyed by entities is built again under its new keys.
#include <algorithm>
#include <map>

#include "ecsnap/formatters/detail/scanner.hpp"
#include "load.hpp"
#include "provenance.hpp"
#include "selection.hpp"
#include "source.hpp"
#include "world_encoder.hpp"

namespace ecsnap {
namespace detail {
namespace {

/// Gives another sink the same blocks with their references translated. Owners stay as they are.
class Translator final : public IBlockSink {
 public:
  Translator(IBlockSink& next, const EntityTable& source, const EntityTable& live, std::uint32_t shared_offset,
             Budget& budget)
      : targets(source.slot_count()), next_(next), paid_({budget}), source_(source), shared_offset_(shared_offset) {
    for (std::size_t i = 0; i < source.live().size(); ++i) targets[source.live()[i]] = live.upcoming(i);
    first_dead_ = std::uint64_t{live.slot_count()} + source.live().size() -
                  std::min(source.live().size(), live.free_slots().size());
  }

  Result<void> begin(const Manifest& manifest) override { return next_.begin(manifest); }
  Result<void> begin_world(const Catalog& catalog) override {
    catalog_ = &catalog;
    return next_.begin_world(catalog);
  }
  Result<void> put(Block& block) override {
    const std::uint32_t section_number = block.place.section;
    return pass_on(block).map_error([&](const Error& error) { return error.within(catalog_->name(section_number)); });
  }
  Result<void> finish() override {
    if (first_dead_ + dead_.size() >= Entity::null_index)
      return fail(ErrorCode::limit, "the world has no slots left for the copy");
    return next_.finish();
  }

  [[nodiscard]] std::uint32_t retired() const noexcept { return static_cast<std::uint32_t>(dead_.size()); }

  std::vector<Entity> targets;
  std::uint64_t dead_references = 0;

 private:
  Result<void> pass_on(Block& block) {
    const PoolInfo* pool = catalog_->pool(block.place.section);
    const Schema& schema = pool != nullptr ? pool->schema : shared_schema_;
    const auto refers = [&](Kind kind) { return schema.contains(kind); };
    if (block.place.section < section::shared ||
        std::ranges::none_of(std::array{Kind::entity, Kind::shared, Kind::keyed, Kind::opaque}, refers)) {
      return next_.put(block);
    }
    if (!in_.begin(block, schema.layout().fixed_size)) return failure(in_.take_error());
    out_.begin(block.place);
    out_.block.owners().lend(block.owners().view());
    Scanner scanner(schema, in_);
    for (std::uint32_t row = 0; row < block.place.rows; ++row) {
      if (!scanner.copy_row(out_)) return failure(in_.take_error());
      for (const Scanner::Reference& reference : scanner.references())
        if (!translate(reference)) return failure(paid_.take_error());
    }
    return next_.put(out_.end());
  }

  bool translate(const Scanner::Reference& reference) {
    const auto first = load<std::uint32_t>(reference.at);
    if (reference.kind == Kind::shared) {
      store(reference.at, first == 0 ? 0 : first + shared_offset_);
      return true;
    }
    const Entity from{first, load<std::uint32_t>(reference.at + 4)};
    if (!from) return true;
    Entity to;
    if (const Entity member = source_.resolve(from)) {
      to = targets[member.index];
    } else {
      ++dead_references;
      const auto [entry, added] = dead_.try_emplace(from, static_cast<std::uint32_t>(first_dead_ + dead_.size()));
      if (!paid_.charge(Cost::work, added ? 256 : 64)) return false;
      if (added && !(paid_.charge(Cost::entities, 1) && paid_.charge(Cost::memory_bytes, 80))) return false;
      to = {entry->second, 0};
    }
    store(reference.at, to.index);
    store(reference.at + 4, from.generation == Entity::any_generation ? from.generation : to.generation);
    return true;
  }

  IBlockSink& next_;
  ValueStream paid_;  // For the slots that dead references take.
  const EntityTable& source_;
  std::uint32_t shared_offset_;
  std::uint64_t first_dead_ = 0;
  std::map<Entity, std::uint32_t> dead_;
  const Catalog* catalog_ = nullptr;
  const Schema shared_schema_ = keyed_schema();
  Budget unlimited_{no_limits};  // The stager behind it counts.
  ValueReader in_{{unlimited_}};
  ValueWriter out_{{unlimited_}};
};

bool is_unknown(const Pool& pool) {
  return pool.kept && pool.size() != 0 && !pool.kept->held && !is_marks(pool.kept->info);
}

// Nothing here can convert kept rows, so both sides must be of one version.
Result<void> check_kept(const WorldState& live, const WorldState& added) {
  const auto alike = [](const PoolInfo& a, const PoolInfo& b) {
    return a.id == b.id && a.version == b.version &&
           (a.schema == b.schema || a.schema.without_hints() == b.schema.without_hints());
  };
  // If any of a group is at odds with a pool, one of the first two that differ is. So no more are held.
  std::map<std::string_view, std::vector<const PoolInfo*>> by_id;
  std::map<std::string_view, std::vector<const PoolInfo*>> only_live;  // By stem.
  for (const auto& pool : live.pools.all()) {
    if (!is_unknown(*pool)) continue;
    const PoolInfo& info = pool->kept->info;
    if (auto& same = by_id[info.id]; same.empty() || (same.size() == 1 && !alike(*same[0], info)))
      same.push_back(&info);
    if (added.pools.find_kept(info.id, info.instance, false) != nullptr) continue;
    auto& kin = only_live[split_version(info.id).first];
    if (kin.empty() || (kin.size() == 1 && kin[0]->id != info.id)) kin.push_back(&info);
  }
  for (const auto& pool : added.pools.all()) {
    if (!is_unknown(*pool)) continue;
    const PoolInfo& ours = pool->kept->info;
    std::vector<const PoolInfo*> rivals = by_id[ours.id];
    std::ranges::copy_if(only_live[split_version(ours.id).first], std::back_inserter(rivals),
                         [&](const PoolInfo* one) { return one->id != ours.id; });
    for (const PoolInfo* rival : rivals) {
      const PoolInfo& theirs = *rival;
      if (alike(theirs, ours)) continue;
      const auto describe = [](const PoolInfo& one) {
        return concat(quote(one.id), ", version ", one.version, ", ", one.schema.text());
      };
      return fail(ErrorCode::incompatible, "kept data of different versions cannot be merged: the source has ",
                  describe(ours), ", and the world has ", describe(theirs), "; merge them where ",
                  owner_name(ours.owner), " has registered the type");
    }
  }
  return {};
}

void describe_copy(World& source, const ComponentRegistry& components, MergeResult& result) {
  PoolSet& pools = state_of(source).pools;
  for (const auto& pool : pools.all()) {
    if (pool->size() == 0 || (pool->kept && is_marks(pool->kept->info))) continue;
    const std::string key = pool->kept ? pool->kept->info.key()
                                       : PoolInfo{std::string(components.id_of(pool->id())), pool->instance()}.key();
    if (pool->resource()) result.skipped_resources.push_back(key);
    if (!pool->resource() && pool->references_unknown) result.untranslated.push_back(key);
  }
  for (std::vector<std::string>* keys : {&result.skipped_resources, &result.untranslated}) {
    std::set<std::string> seen;
    std::erase_if(*keys, [&](const std::string& key) { return !seen.insert(key).second; });
  }
  pools.erase_if([](const Pool& pool) { return pool.resource() || pool.size() == 0; });
  result.sources = live_entities(source.entities());
  places_of(result).assign(source.entities().slot_count(), Entity::null_index);
  for (std::uint32_t i = 0; i < result.sources.size(); ++i) places_of(result)[result.sources[i].index] = i;
}

Result<MergeResult> merge_into(const SnapshotterState& state, IWorldAdapter& world, const LoadSource& from,
                               const LoadOptions& options) {
  Load load(state, options, false);
  load.keeps_records = true;
  ECSNAP_TRY(load.stage(from));
  World& source = load.stager.worlds.front().world;
  WorldState& annex = state_of(world.annex());
  MergeResult result;
  static_cast<LoadResult&>(result) = std::move(load.stager.result);
  describe_copy(source, state.components, result);
  ECSNAP_TRY(check_kept(annex, state_of(source)));
  ECSNAP_TRY(load.charge_adapter(world, source));
  EntityTable room;
  ECSNAP_TRY_VALUE(live, world.entities(room));
  ECSNAP_TRY_VALUE(provenance, merged_past(state, world, live->live().empty(), source, load.budget));
  // Another owner is a merge whose hook called this one, and its numbers must stay.
  if (annex.shared.use_count() == 1) ECSNAP_TRY(annex.shared->collect(annex.pools));

  Budget budget = state.budget_for(options);
  Stager copy(state.components, options.context, budget);
  copy.joining = &world.annex();
  if (state_of(source).shared) copy.shared_store = annex.shared;
  const std::size_t shared_before = copy.shared_store ? copy.shared_store->objects.size() : 0;
  Rollback undo([&] {
    if (copy.shared_store) copy.shared_store->objects.resize(shared_before);
  });
  Translator translator(copy, source.entities(), *live, static_cast<std::uint32_t>(shared_before), load.budget);

  const SaveOptions save_options{.context = options.context};
  WorldAdapter source_adapter(&source);
  WorldEncoder encoder(state);
  Budget save_budget = state.budget_for(options);
  Manifest manifest;
  manifest.worlds.resize(1);
  SaveResult saved;
  ECSNAP_TRY(encoder.survey(source_adapter, save_options, 0, manifest, saved, save_budget));
  ECSNAP_TRY(check_dropped(saved.dropped, state.components, save_options));
  ECSNAP_TRY(translator.begin(manifest));
  ECSNAP_TRY(encoder.encode(translator, save_budget));
  ECSNAP_TRY(translator.finish());

  result.dead_references = translator.dead_references;
  result.entities.clear();
  for (const Entity entity : result.sources) result.entities.push_back(translator.targets[entity.index]);
  Arrival arrival{world,
                  copy.worlds.front().world,
                  {Operation::merge, state.components, translator.targets, translator.retired()},
                  load.stager.manifest.worlds[load.stager.worlds.front().number].name,
                  &provenance,
                  live->slot_count()};
  const Result<void> committed = commit_all(state, options.context, {&arrival, 1}, load.wakings);
  if (committed || committed.error().code == ErrorCode::changed) undo.dismiss();
  ECSNAP_TRY(Result<void>(committed));
  return result;
}

}  // namespace
}  // namespace detail

Entity MergeResult::translate(Entity source) const noexcept {
  const std::uint32_t place = source.index < places_.size() ? places_[source.index] : Entity::null_index;
  return place < sources.size() && place < entities.size() && sources[place] == source ? entities[place] : Entity{};
}

Result<MergeResult> Snapshotter::merge(const WorldRef& world, const LoadSource& source,
                                       const LoadOptions& options) const noexcept {
  return state_->call_on(source.location(),
                         [&] { return detail::merge_into(*state_, detail::adapter_of(world), source, options); });
}

}  // namespace ecsnap
