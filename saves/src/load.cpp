#include "load.hpp"

#include <algorithm>

#include "ecsnap/saves/scene.hpp"
#include "history.hpp"
#include "scene_fields.hpp"
#include "selection.hpp"
#include "snapshot_data.hpp"
#include "source.hpp"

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

}  // namespace

Load::Load(const SnapshotterState& state, const LoadOptions& options, bool every_world)
    : budget(state.budget_for(options)),
      stager(state.components, options.context, budget),
      state_(state),
      options_(options),
      every_world_(every_world) {
  stager.on_manifest = [this](const Manifest& manifest) { return choose_worlds(manifest); };
  stager.takes_world = [this](std::uint32_t world) -> bool { return chosen_[world]; };
  stager.takes_pool = [this](std::uint32_t world, const PoolInfo& pool) { return takes_pool(world, pool); };
  stager.takes_attachment = [this](const AttachmentInfo&) { return options_.attachments; };
}

Result<void> Load::choose_worlds(const Manifest& manifest) {
  std::string names;
  for (const WorldInfo& world : manifest.worlds) {
    if (names.size() < 400) names += (names.empty() ? "" : ", ") + quote(world.name);
    chosen_.push_back(options_.world ? world.name == *options_.world : every_world_ || manifest.worlds.size() == 1);
    migrates_.push_back(chosen_.back() && has_pending(state_, world));
    if (chosen_.back()) ECSNAP_TRY(check_not_newer(state_, world, options_.allow_newer_migrations));
  }
  passed_over_.resize(chosen_.size());
  if (std::find(chosen_.begin(), chosen_.end(), true) != chosen_.end()) return {};
  if (chosen_.empty()) return fail(ErrorCode::not_found, "it holds no world");
  if (options_.world) return fail(ErrorCode::not_found, "it has no world ", quote(*options_.world), ", only ", names);
  return fail(ErrorCode::invalid_argument, "it holds the worlds ", names,
              "; name one in LoadOptions::world, or load a Model");
}

bool Load::takes_pool(std::uint32_t world, const PoolInfo& pool) {
  if (migrates_[world]) return true;
  const SubsetRules& rules = rules_of(options_.subset);
  const Component* component = table_of(state_.components).find(pool.id);
  const auto type = component == nullptr ? std::nullopt : std::optional(component->type->id);
  const bool chosen = selects_pool(rules, state_.components, type, pool.id, pool.resource);
  if (component != nullptr) return chosen || selection_reads(rules, state_.components, *component);
  const bool kept = chosen && options_.unknown == UnknownPools::keep;
  if (!kept && pool.rows != 0) passed_over_[world].push_back(pool);
  return kept;
}

Result<void> Load::stage(const LoadSource& source) {
  ECSNAP_TRY(state_.check());
  ECSNAP_TRY(read_source(source, stager, budget, options_.threads));
  const bool partial = !rules_of(options_.subset).whole() || stager.worlds.size() != chosen_.size();
  std::string partial_source;
  if (const Snapshot* snapshot = source.snapshot()) {
    const SnapshotData& data = data_of(*snapshot);
    if (partial || data.partial) partial_source = data.source_path;
  } else if (partial && source.backend() == nullptr) {
    partial_source = lasting_name(source.path());
  }
  for (Stager::Staged& staged : stager.worlds) {
    ECSNAP_TRY(in_world(settle(staged, partial_source), stager.manifest.worlds[staged.number].name, chosen_.size()));
  }
  LoadResult& result = stager.result;
  std::ranges::sort(result.unknown_components);
  result.unknown_components.erase(std::unique(result.unknown_components.begin(), result.unknown_components.end()),
                                  result.unknown_components.end());
  std::ranges::copy_if(stager.manifest.plugins, std::back_inserter(result.missing_plugins),
                       [&](const PluginInfo& plugin) { return state_.plugin(plugin.id) == nullptr; });
  return {};
}

Result<void> Load::settle(Stager::Staged& staged, const std::string& source_path) {
  World& world = staged.world;
  // Before any migration can walk it. A scene has no use for a named pool.
  for (const auto& pool : state_of(world).pools.all()) {
    if (pool->id() != TypeId::of<SceneParent>() || pool->resource() || !pool->instance().empty()) continue;
    ECSNAP_TRY(check_hierarchy(view_of(*pool), world.entities(), ErrorCode::corrupt));
  }
  state_of(world).provenance = provenance_of(state_, stager.manifest, staged.number);
  state_of(world).provenance.partial_source = source_path;
  if (migrates_[staged.number]) {
    ECSNAP_TRY_VALUE(ran, MigrationAccess::run_pending(state_.migrations, world));
    std::ranges::move(ran, std::back_inserter(stager.result.migrations));
  }
  ECSNAP_TRY(settle_unknown(world, staged.number));
  return narrow(world);
}

Result<void> Load::settle_unknown(World& world, std::uint32_t number) {
  std::vector<PoolInfo> unknown = world.unknown_pools();
  std::ranges::move(passed_over_[number], std::back_inserter(unknown));
  for (const PoolInfo& pool : unknown) {
    // An old version of a chosen type has another id, so this holds for the unchosen too.
    ECSNAP_TRY(check_not_forgotten(state_.components, pool));
    if (!selects_pool(rules_of(options_.subset), state_.components, std::nullopt, pool.id, pool.resource)) continue;
    if (options_.unknown == UnknownPools::fail) {
      return fail(ErrorCode::unknown_component, name_of(pool), " is not registered; it belongs to ",
                  owner_name(pool.owner));
    }
    stager.result.unknown_components.push_back(pool.key());
  }
  const bool skips = options_.unknown == UnknownPools::skip;
  state_of(world).pools.erase_if(
      [&](const Pool& pool) { return pool.kept && (skips || (pool.size() == 0 && pool.holes.empty())); });
  if (skips) forget_absent_plugins(state_, state_of(world).provenance);
  return {};
}

Result<void> Load::narrow(World& world) {
  const SubsetRules& rules = rules_of(options_.subset);
  WorldState& state = state_of(world);
  if (rules.limits_entities()) {
    WorldAdapter adapter(&world);
    ECSNAP_TRY_VALUE(chosen, select_entities(rules, adapter, state.entities, state_.components, true));
    state.entities = std::move(chosen);
    for (const auto& pool : state.pools.all())
      if (!pool->resource()) pool->filter([&](std::uint32_t owner) { return state.entities.occupied(owner); });
    std::ranges::copy(live_entities(state.entities), std::back_inserter(stager.result.entities));
  }
  if (rules.whole()) return {};
  state.pools.erase_if([&](const Pool& pool) {
    return !selects_pool(rules, state_.components, pool.kept ? std::nullopt : std::optional(pool.id()),
                         pool.kept ? std::string_view(pool.kept->info.id) : "", pool.resource());
  });
  return {};
}

Result<void> Load::charge_adapter(const IWorldAdapter& live, const World& staged) {
  const std::uint32_t slots = staged.entities().slots();
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, live.memory_for(slots, 0, slots)));
  for (const auto& pool : state_of(staged).pools.all()) {
    const std::size_t places = pool->size() + pool->holes.size();
    if (pool->kept || pool->resource() || places == 0) continue;
    const Component* stored = table_of(state_.components).find(pool->id());
    const TypeId type = stored != nullptr && stored->stands_for != nullptr ? stored->stands_for->type->id : pool->id();
    if (const auto paid = budget.charge(Cost::memory_bytes, live.memory_for(places, type.size(), slots)); !paid) {
      const PoolInfo info{std::string(state_.components.id_of(pool->id())), pool->instance()};
      return failure(paid.error().within(name_of(info)));
    }
  }
  return {};
}

Result<LoadResult> replace_world(const SnapshotterState& state, IWorldAdapter& world, const LoadSource& source,
                                 const LoadOptions& options, Operation operation, const ComponentRegistry* unloaded) {
  Load load(state, options, false);
  ECSNAP_TRY(load.stage(source));
  Stager::Staged& staged = load.stager.worlds.front();
  ECSNAP_TRY(load.charge_adapter(world, staged.world));
  Arrival arrival{world,
                  staged.world,
                  {.operation = operation, .components = state.components, .unloaded = unloaded},
                  load.stager.manifest.worlds[staged.number].name};
  ECSNAP_TRY(commit_all(state, options.context, {&arrival, 1}));
  return std::move(load.stager.result);
}

}  // namespace ecsnap::detail
