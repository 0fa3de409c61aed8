#include "worlds/load.hpp"

#include <algorithm>
#include <deque>

#include "catch_up.hpp"
#include "ecsnap/saves/scene.hpp"
#include "key_field.hpp"
#include "renumbering.hpp"
#include "row_marks.hpp"
#include "scene_fields.hpp"
#include "selection.hpp"
#include "snapshots/slot_keys.hpp"
#include "worlds/provenance.hpp"

namespace ecsnap::detail {
namespace {

Result<void> check_not_forgotten(const ComponentRegistry& components, const PoolInfo& pool) {
  const auto [stem, version] = split_version(pool.id);
  const std::string* newest = nullptr;
  for (const auto& component : table_of(components).all()) {
    if (!component->id || split_version(*component->id).first != stem) continue;
    if (newest == nullptr || split_version(*component->id).second > split_version(*newest).second)
      newest = &*component->id;
  }
  if (newest == nullptr) return {};
  if (const std::uint64_t own = split_version(*newest).second; version > own) {
    return fail(ErrorCode::newer, name_of(pool), " is of version ", version,
                ", and this build knows only up to version ", own, ", ", quote(*newest));
  }
  return fail(
      ErrorCode::unknown_component, name_of(pool), " differs from the registered ", quote(*newest),
      " only in its version, so a migration was forgotten; add an upgrade from it, or declare it as a former id");
}

Result<void> refuse_outside(const LoadOptions& options) {
  if (options.outside == Outside::dead) return {};
  return fail(ErrorCode::invalid_argument, "outside is for a merge, or for a store whose program has entities");
}

// A captured world keeps the slot that it was loaded from.
std::string_view slot_record_of(const CaptureNotes& notes, const Manifest& manifest, std::size_t world) {
  const std::string_view own = slot_record_in(manifest.metadata);
  if (!own.empty() || world >= notes.slot_records.size()) return own;
  return notes.slot_records[world];
}

// An id of `Subset::only` that nothing has is likely to be mistyped, but may be that of an absent mod.
void warn_of_unmet_ids(const SubsetRules& rules, const ComponentRegistry& components, LoadResult& result) {
  for (const std::string& id : rules.ids) {
    const auto is_its = [&](const std::string& key) { return key == id || key.starts_with(id + '#'); };
    if (table_of(components).find(id) != nullptr || std::ranges::any_of(result.unknown_pools, is_its)) continue;
    result.warnings.push_back(concat("the subset names ", quote(id), ", which is neither registered nor in the save"));
  }
}

}  // namespace

Load::Load(const Registries& registries, const LoadOptions& options, Budget& budget, Purpose purpose)
    : registries_(registries),
      options_(options),
      budget_(budget),
      purpose_(purpose),
      stager_(registries.components, options.context, budget) {
  unknown_classes = options.unknown_classes;
}

void Load::recycle() noexcept {
  stager_.recycle();
  chosen_.clear();
  migrates_.clear();
  passed_over_.clear();
}

// Says whether migrations are due.
Result<bool> Load::check_past(const Manifest& manifest, const WorldInfo& world) {
  if (known_.revision == registries_.revision() && known_.migrations == world.migrations &&
      known_.plugins == manifest.plugins && manifest.worlds.size() == 1) {
    return known_.pending;
  }
  known_.revision.reset();
  ECSNAP_TRY(check_not_newer(registries_, world, options_.allow_newer_migrations));
  const bool pending = has_pending(registries_, world);
  if (manifest.worlds.size() == 1)
    known_ = {registries_.revision(), world.migrations, manifest.plugins, provenance_of(registries_, manifest, 0),
              pending};
  return pending;
}

Result<void> Load::check(const Manifest& manifest) {
  for (const WorldInfo& world : manifest.worlds) {
    chosen_.push_back(options_.world ? world.name == *options_.world
                                     : purpose_ == Purpose::every_world || manifest.worlds.size() == 1);
    ECSNAP_TRY_VALUE(pending, chosen_.back() ? check_past(manifest, world) : Result<bool>(false));
    migrates_.push_back(pending);
  }
  passed_over_.resize(chosen_.size());
  if (std::find(chosen_.begin(), chosen_.end(), true) != chosen_.end()) return {};
  if (chosen_.empty()) return fail(ErrorCode::not_found, "it holds no world");
  std::string names;
  for (const WorldInfo& world : manifest.worlds)
    if (names.size() < 400) names += (names.empty() ? "" : ", ") + quote(world.name);
  if (options_.world) return fail(ErrorCode::not_found, "it has no world ", quote(*options_.world), ", only ", names);
  return fail(ErrorCode::invalid_argument, "it holds the worlds ", names,
              "; name one in LoadOptions::world, or load a Model");
}

// As `check_past`, for the values that have had other migrations than their world.
Result<void> Load::check(const Catalog& catalog) {
  WorldInfo had;
  std::vector<MigrationInfo> named;
  for (const PoolInfo& pool : catalog.pools) {
    if (auto marked = marked_migration(pool)) {
      (pool.id == done_marks ? had.migrations : named).push_back(std::move(*marked));
    } else if (auto aside = read_aside(pool)) {
      std::ranges::move(aside->past.done, std::back_inserter(had.migrations));
      std::ranges::move(aside->past.due, std::back_inserter(named));
    }
  }
  named.insert(named.end(), had.migrations.begin(), had.migrations.end());
  if (named.empty()) return {};
  named = under_todays_ids(registries_, std::move(named));
  if (std::ranges::any_of(registries_.migrations.list(),
                          [&](const MigrationInfo& one) { return includes(named, one); }))
    migrates_[catalog.world] = true;
  return check_not_newer(registries_, had, options_.allow_newer_migrations);
}

bool Load::takes_pool(std::uint32_t world, const PoolInfo& pool) {
  if (migrates_[world] || is_bookkeeping(pool)) return true;
  const SubsetRules& rules = rules_of(options_.subset);
  const Component* component = table_of(registries_.components).find(pool.id);
  const bool chosen = selects_stored(rules, registries_.components, pool);
  if (component != nullptr && component->role == SceneRole::key && purpose_ == Purpose::merge) return true;
  if (component != nullptr) return chosen || selection_reads(rules, registries_.components, *component);
  const bool kept = chosen && options_.unknown == UnknownPools::keep;
  if (!kept && pool.rows != 0) passed_over_[world].push_back(pool);
  return kept;
}

Result<void> Load::read(IBlockSource& source) {
  Result<void> done = stager_.stage(source, *this);
  if (!done && staging().stopped_at_class) {
    return fail(done.error().code, done.error().message(),
                "; set LoadOptions::unknown_classes to keep, which holds the row out of play until the class returns, "
                "or to skip, which leaves a null pointer");
  }
  const std::vector<FieldName>& skipped = staging().result.skipped_fields;
  if (!done || options_.allow_skipped_fields || skipped.empty()) return done;
  return fail(ErrorCode::incompatible, "component ", quote(skipped.front().component), ": field ",
              quote(skipped.front().path), skipped.size() == 1 ? "" : concat(" (and ", skipped.size() - 1, " more)"),
              " has no place in today's type, so the next save would lose it; load the file with the build that saved "
              "it, or set LoadOptions::allow_skipped_fields");
}

Result<void> Load::check_options() const {
  if (options_.in_place && purpose_ != Purpose::one_world)
    return fail(ErrorCode::invalid_argument, "in_place is for a load of one world, and not for a merge or a Model");
  if (purpose_ == Purpose::merge) return {};
  if (rules_of(options_.subset).compact)
    return fail(ErrorCode::invalid_argument, "a load keeps every handle, so its subset cannot be compact; merge it");
  if (options_.outside == Outside::keep || options_.keys != MergeKeys::unique || options_.new_key ||
      options_.merge_resources) {
    return fail(ErrorCode::invalid_argument, "Outside::keep, keys, new_key and merge_resources are for a merge");
  }
  return {};
}

Result<void> Load::stage(IBlockSource& source, const Context& world) {
  stager_.set_context(ContextAccess::with_world(options_.context, world));
  ECSNAP_TRY(registries_.check());
  ECSNAP_TRY(check_options());
  ECSNAP_TRY(read(source));
  threads_ = source.threads();
  unmigrated_ = std::ranges::count(migrates_, true) == 0 ? source.snapshot() : nullptr;
  const bool partial = !rules_of(options_.subset).whole() || staging().worlds.size() != chosen_.size();
  partial_source_.clear();
  const CaptureNotes notes = source.notes();
  if (!notes.partial_sources.empty()) {
    partial_source_ = notes.partial_sources.front();
  } else if (partial) {
    partial_source_ = source.file();
  }
  for (StagedWorld& staged : staging().worlds) {
    ECSNAP_TRY(in_world(settle(staged), staging().manifest.worlds[staged.number].name, chosen_.size()));
    if (!source.trusted()) ECSNAP_TRY(check_keys(staged.world));
    state_of(staged.world).provenance.slot_record = slot_record_of(notes, staging().manifest, staged.number);
  }
  LoadResult& result = staging().result;
  std::ranges::sort(result.unknown_pools);
  result.unknown_pools.erase(std::unique(result.unknown_pools.begin(), result.unknown_pools.end()),
                             result.unknown_pools.end());
  warn_of_unmet_ids(rules_of(options_.subset), registries_.components, result);
  std::ranges::copy_if(staging().manifest.plugins, std::back_inserter(result.missing_plugins),
                       [&](const PluginInfo& plugin) { return registries_.plugin(plugin.id) == nullptr; });
  return {};
}

Result<void> Load::settle(StagedWorld& staged) {
  World& world = staged.world;
  // Before any migration can walk it. A scene has no use for a named pool.
  for (const auto& pool : state_of(world).pools.all()) {
    if (pool->id() != TypeId::of<SceneParent>() || pool->resource() || !pool->instance().empty()) continue;
    ECSNAP_TRY(check_hierarchy(view_of(*pool), world.entities(), ErrorCode::corrupt, hierarchy_room_));
  }
  Provenance& provenance = state_of(world).provenance;
  if (known_.revision) {
    provenance = known_.provenance;
  } else {
    provenance = provenance_of(registries_, staging().manifest, staged.number);
  }
  provenance.partial_source = partial_source_;
  if (migrates_[staged.number]) {
    ECSNAP_TRY(catch_up(registries_, staged, budget_, options_, stager_.context(), staging().result));
  }
  // What is left differs from the world only in migrations that this program does not have.
  RowMarks marks(registries_.components, budget_);
  for (Layer& layer : staged.layers) ECSNAP_TRY(marks.join(world, layer));
  staged.layers.clear();
  forget_deleted_marks(registries_, world);
  ECSNAP_TRY(settle_unknown(world, staged.number));
  ECSNAP_TRY(narrow(world));
  return marks.tidy(state_of(world).pools);
}

// Only an edit gives a file two entities with one key. It still loads, so that the game can mend it.
Result<void> Load::check_keys(const World& world) {
  const std::optional<KeyField> field = KeyField::of(registries_.components);
  const Pool* pool = field ? state_of(world).pools.find(field->pool().type, {}, false) : nullptr;
  if (!field || pool == nullptr || options_.keys == MergeKeys::renew) return {};
  Buffer<std::uint64_t> room;
  const auto entity_of = [&](std::uint32_t owner) { return world.entities().at(owner); };
  Result<void> distinct = check_keys_distinct(*field, view_of(*pool), entity_of, room);
  if (distinct || purpose_ == Purpose::merge) return distinct;
  staging().result.warnings.push_back(distinct.error().message() + "; no save can be made until one of them changes");
  return {};
}

Result<void> Load::settle_unknown(World& world, std::uint32_t number) {
  std::vector<PoolInfo> unknown = world.unknown_pools();
  const auto registered = [&](const PoolInfo& pool) {
    return table_of(registries_.components).find(pool.id) != nullptr;
  };
  const bool holds_rows = std::erase_if(unknown, registered) != 0;
  std::ranges::move(passed_over_[number], std::back_inserter(unknown));
  for (const PoolInfo& pool : unknown) {
    // An old version of a chosen type has another id, so this holds for the unchosen too.
    ECSNAP_TRY(check_not_forgotten(registries_.components, pool));
    if (!selects_pool(rules_of(options_.subset), registries_.components, std::nullopt, pool.id, pool.resource))
      continue;
    if (options_.unknown == UnknownPools::fail) {
      return fail(ErrorCode::unknown_component, name_of(pool), " is not registered; it belongs to ",
                  owner_name(pool.owner));
    }
    staging().result.unknown_pools.push_back(pool.key());
  }
  const bool skips = options_.unknown == UnknownPools::skip;
  // A held row may have the objects of any absent plugin, which have had its migrations.
  if (skips && !holds_rows && purpose_ != Purpose::merge) forget_absent_plugins(registries_, world);
  state_of(world).pools.erase_if([&](const Pool& pool) {
    if (!pool.kept) return false;
    return (skips && !pool.kept->held && !is_bookkeeping(pool.kept->info)) || (pool.size() == 0 && pool.holes.empty());
  });
  return {};
}

Result<void> Load::narrow(World& world) {
  const SubsetRules& rules = rules_of(options_.subset);
  WorldState& state = state_of(world);
  if (rules.limits_entities()) {
    WorldAdapter adapter(&world);
    ECSNAP_TRY_VALUE(chosen, select_entities(rules, adapter, state.entities, registries_.components, true));
    if (purpose_ == Purpose::merge) note_left_out(state, chosen);
    state.entities = std::move(chosen);
    for (const auto& pool : state.pools.all())
      if (!pool->resource()) pool->filter([&](std::uint32_t owner) { return state.entities.occupied(owner); });
    std::ranges::copy(live_entities(state.entities), std::back_inserter(staging().result.entities));
  }
  if (rules.whole()) return {};
  const Component* key =
      options_.keys == MergeKeys::replace ? table_of(registries_.components).find(SceneRole::key) : nullptr;
  state.pools.erase_if([&](const Pool& pool) {
    if (key != nullptr && pool.id() == key->type->id && !pool.resource()) return false;
    if (pool.kept) return !selects_stored(rules, registries_.components, pool.kept->info);
    return !selects_pool(rules, registries_.components, pool.id(), "", pool.resource());
  });
  return {};
}

void Load::note_left_out(const WorldState& whole, const EntityTable& chosen) {
  const std::optional<KeyField> field = KeyField::of(registries_.components);
  const Pool* keys = field ? whole.pools.find(field->pool().type, {}, false) : nullptr;
  for (std::size_t row = 0; field && keys != nullptr && row < keys->size(); ++row) {
    if (const Entity entity = whole.entities.at(keys->owners()[row]); !chosen.alive(entity))
      left_out.entities.push_back({entity, entity.index, entity.generation, field->read(keys->at(row))});
  }
}

Result<void> Load::charge_adapter(const IWorldAdapter& live, const World& staged) {
  const std::uint32_t slots = staged.entities().slot_count();
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, live.memory_for({slots, 0, slots})));
  for (const auto& pool : state_of(staged).pools.all()) {
    const std::size_t places = pool->size() + pool->holes.size();
    if (pool->kept || pool->resource() || places == 0) continue;
    const Component* stored = table_of(registries_.components).find(pool->id());
    const TypeId type = stored != nullptr && stored->stands_for != nullptr ? stored->stands_for->type->id : pool->id();
    if (const auto paid = budget_.charge(Cost::memory_bytes, live.memory_for({places, type.size(), slots})); !paid) {
      return failure(paid.error().within(name_of(PoolKey{registries_.components.id_of(pool->id()), pool->instance()})));
    }
  }
  return {};
}

Result<void> Load::commit(IWorldAdapter& world, Operation operation, const ComponentRegistry* unloaded) {
  StagedWorld& staged = staging().worlds.front();
  if (world.capabilities().has_program_entities) {
    ECSNAP_TRY(make_way_for_program(registries_, world, staged.world, options_, budget_, staging().result));
    unmigrated_ = nullptr;
  } else {
    ECSNAP_TRY(refuse_outside(options_));
  }
  ECSNAP_TRY(charge_adapter(world, staged.world));
  Arrival arrival{world,
                  staged.world,
                  {.operation = operation, .components = registries_.components, .unloaded = unloaded},
                  staging().manifest.worlds[staged.number].name};
  if (options_.in_place) {
    if (!planner) planner = std::make_unique<InPlacePlanner>(registries_);
    arrival.plan = [&] { return planner->plan(world, staged.world, unmigrated_, options_, staging().result.changes); };
  }
  return commit(arrival);
}

Result<void> Load::commit(Arrival& arrival) {
  arrival.threads = threads_;
  arrival.how.budget = &budget_;
  if (arrival.how.warnings == nullptr) arrival.how.warnings = &staging().result.warnings;
  return commit_all(registries_, options_.context, {&arrival, 1}, pending_hooks_);
}

Result<void> Load::commit(Model& model) {
  ECSNAP_TRY(refuse_outside(options_));
  // New worlds are made aside, and join the model with their addresses once nothing can fail.
  Model created;
  std::set<std::string_view> names;
  std::deque<WorldAdapter> adapters;
  std::vector<Arrival> arrivals;
  for (StagedWorld& staged : staging().worlds) {
    const std::string& name = staging().manifest.worlds[staged.number].name;
    names.insert(name);
    World& live = model.contains(name) ? model[name] : created[name];
    arrivals.push_back({adapters.emplace_back(&live), staged.world, {Operation::load, registries_.components}, name});
  }
  return commit_all(registries_, options_.context, arrivals, pending_hooks_, [&] {
    model.merge(created);
    if (!options_.world) std::erase_if(model, [&](const auto& entry) { return !names.contains(entry.first); });
  });
}

}  // namespace ecsnap::detail
