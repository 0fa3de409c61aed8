// The first half of WorldEncoder: what is to be written.
#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/saves/scene.hpp"
#include "key_field.hpp"
#include "scene_fields.hpp"
#include "selection.hpp"
#include "snapshots/block_cuts.hpp"
#include "snapshots/format_filter.hpp"
#include "snapshots/snapshot_data.hpp"
#include "snapshots/staging_costs.hpp"
#include "worlds/world_encoder.hpp"

namespace ecsnap::detail {
namespace {

void set_key(PoolInfo& info, const PoolKey& key) {
  info.id = key.id;
  info.instance = key.instance;
  info.resource = key.resource;
}

}  // namespace

PoolKey WorldEncoder::Source::key() const noexcept {
  if (!aside.empty()) return {aside_id, aside, view.resource};
  if (live == nullptr) return view.kept->info.pool_key();
  const std::optional<std::string>& id = live->stored().id;
  return {id ? std::string_view(*id) : std::string_view(), view.instance, view.resource};
}

// Member by member, so that each keeps its memory.
void WorldEncoder::Source::describe(PoolInfo& info) const {
  if (live == nullptr) {
    info = view.kept->info;
  } else {
    const Component& stored = live->stored();
    set_key(info, key());
    info.owner = stored.owner;
    info.version = stored.formatter->version();
    info.schema = stored.schema;
    info.references_unknown = false;
    info.role = stored.role;
    info.role_field = stored.role_field;
  }
  if (!aside.empty()) {
    set_key(info, key());
    info.role = SceneRole::none;
    info.role_field.clear();
  }
  info.rows = static_cast<std::uint32_t>(rows);
  info.holes.assign(view.holes.begin(), view.holes.end());
}

Result<void> WorldEncoder::survey(IWorldAdapter& world, const SaveOptions& options, std::uint32_t number,
                                  Manifest& manifest, SaveResult& result, Dropped& dropped, Budget& budget) {
  world_ = &world;
  options_ = &options;
  ECSNAP_TRY(choose_entities(result, dropped));
  catalog_.world = number;
  past_.update(*registries_, world);
  if (!std::ranges::is_sorted(sources_, {}, &Source::key)) std::ranges::sort(sources_, {}, &Source::key);
  ECSNAP_TRY(join_sources());
  ECSNAP_TRY(fill_catalog(budget));
  if (options.format == Format::v1_0) ECSNAP_TRY(check_fits_format_1_0(catalog_));

  manifest.worlds[number].entities = catalog_.live;
  manifest.worlds[number].migrations = past_.migrations;
  if (number == 0) {
    manifest.plugins = past_.plugins;
  } else {
    add_plugins(past_.plugins, manifest.plugins);
  }
  return {};
}

Result<void> WorldEncoder::choose_entities(SaveResult& result, Dropped& dropped) {
  const SubsetRules& rules = rules_of(options_->subset);
  if (rules.compact) {
    ECSNAP_TRY(choose_members());
    result.entities.insert(result.entities.end(), members_.begin(), members_.end());
    return add_pools_of_members(dropped);
  }
  ECSNAP_TRY_VALUE(table, world_->entities(table_room_));
  entities_ = table;
  finder_.emplace(*world_, table);
  if (rules.limits_entities()) {
    ECSNAP_TRY_VALUE(chosen, select_entities(rules, *world_, *table, registries_->components, false));
    chosen_ = std::move(chosen);
    entities_ = &chosen_;
    std::ranges::copy(live_entities(chosen_), std::back_inserter(result.entities));
  }
  return add_pools(*table, dropped);
}

Result<void> WorldEncoder::fill_catalog(Budget& budget) {
  count_entities(*entities_, catalog_);
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, entity_table_cost(catalog_)));
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, world_->memory_for({catalog_.slot_count, 0, catalog_.slot_count})));
  resize_pools(catalog_.pools, static_cast<std::size_t>(std::ranges::count(sources_, false, &Source::follows)),
               unused_pools_);
  stretches_.clear();
  std::size_t end = 0;
  for (PoolInfo& pool : catalog_.pools) {
    const std::size_t first = end++;
    const Source& source = sources_[first];
    source.describe(pool);
    for (; end < sources_.size() && sources_[end].follows; ++end) {
      pool.rows += static_cast<std::uint32_t>(sources_[end].rows);
      pool.references_unknown |= sources_[end].view.kept->info.references_unknown;
      pool.holes.clear();
    }
    add_stretches(first, end);
    auto paid = budget.charge(Cost::memory_bytes, pool_cost(catalog_, pool, source.codec->value_cost()));
    if (const auto& type = source.view.type; paid && type && source.view.kept == nullptr && !pool.resource)
      paid = budget.charge(Cost::memory_bytes,
                           world_->memory_for({pool.rows + pool.holes.size(), type->size(), catalog_.slot_count}));
    if (!paid) return failure(paid.error().within(name_of(pool)));
  }
  return {};
}

Result<void> WorldEncoder::add_pools(const EntityTable& own_table, Dropped& dropped) {
  release();
  ECSNAP_TRY(world_->pools(registries_->components, views_));
  for (PoolView& view : views_) ECSNAP_TRY(add_pool(view, entities_ == &own_table ? nullptr : &own_table, dropped));
  if (world_->capabilities().is_own_annex) return {};
  // The annex does not hear of destroyed entities, so its rows are checked against the generations that it knows.
  views_.clear();
  ECSNAP_TRY(WorldAdapter(&world_->annex()).pools(registries_->components, views_));
  for (PoolView& view : views_) ECSNAP_TRY(add_pool(view, &world_->annex().entities(), dropped));
  return {};
}

bool WorldEncoder::takes(const Source& source, std::uint32_t owner) const noexcept {
  if (!source.replaced.empty() && std::ranges::binary_search(source.replaced, owner)) return false;
  return source.owners == nullptr || (source.owners->occupied(owner) && entities_->alive(source.owners->at(owner)));
}

bool WorldEncoder::is_chosen(const PoolView& view) const {
  const SubsetRules& rules = rules_of(options_->subset);
  if (view.kept != nullptr) return selects_stored(rules, registries_->components, view.kept->info);
  return selects_pool(rules, registries_->components, view.type, "", view.resource) &&
         !(view.type && table_of(registries_->components).is_transient(*view.type));
}

Result<void> WorldEncoder::check_roles(const Source& source) {
  const PoolView& view = source.view;
  if (source.live == nullptr || source.live->role == SceneRole::none || view.resource || !view.instance.empty())
    return {};
  if (view.type == TypeId::of<SceneParent>() && !rules_of(options_->subset).compact)
    return check_hierarchy(view, *entities_, ErrorCode::invalid_argument, hierarchy_room_);
  const auto field = source.live->role == SceneRole::key ? KeyField::of(registries_->components) : std::nullopt;
  const auto entity_of = [&](std::uint32_t owner) { return takes(source, owner) ? entity_at(owner) : Entity{}; };
  return field ? check_keys_distinct(*field, view, std::cref(entity_of), key_room_) : Result<void>();
}

Result<void> WorldEncoder::add_pool(PoolView& view, const EntityTable* owners, Dropped& dropped) {
  if (!is_chosen(view)) return {};
  const Component* live = view.type ? table_of(registries_->components).find(*view.type) : nullptr;
  const bool kept = view.kept != nullptr;
  Source source;
  source.owners = view.resource ? nullptr : owners;
  std::size_t rows = source.owners == nullptr ? view.size : 0;
  for (std::size_t row = 0; source.owners != nullptr && row < view.size;) {
    const RowSpan span = view.rows(row);
    rows += static_cast<std::size_t>(
        std::ranges::count_if(span.owners, [&](std::uint32_t owner) { return takes(source, owner); }));
    row += std::max<std::size_t>(span.owners.size(), 1);
  }
  if (rows != view.size) view.holes = {};
  if (rows == 0 && view.holes.empty()) return {};

  if (kept) {
    source.codec = make_kept_codec(*view.kept);
  } else if (live != nullptr && live->stored().codec) {
    const Component& stored = live->stored();
    source.live = live;
    source.codec = stored.codec;
    if (view.type && registries_->is_stale(*view.type, *live)) {
      return fail(ErrorCode::plugin, name_of(PoolKey{stored.id.value_or(""), view.instance, view.resource}),
                  " was made by an earlier build of ", owner_name(stored.owner),
                  "; pass the world to reload_plugin or unload_plugin");
    }
  } else {
    if (rows != 0) dropped.emplace(dropped_name(view), advice_for(view, registries_->components));
    return {};
  }
  source.rows = rows;
  source.view = std::move(view);
  ECSNAP_TRY(check_roles(source));
  sources_.push_back(std::move(source));
  return {};
}

Result<void> check_dropped(const Dropped& dropped, const SaveOptions& options, SaveResult& result) {
  for (const auto& [name, advice] : dropped) result.dropped.push_back(name);
  if (dropped.empty() || options.allow_dropped) return {};
  std::string names;
  for (const std::string& name : result.dropped) names += (names.empty() ? "" : ", ") + printable(name);
  const auto& [first, advice] = *dropped.begin();
  return fail(ErrorCode::no_formatter, "nothing can save ", names, ": ",
              dropped.size() == 1 ? "" : concat("for ", printable(first), ", "), printable(advice),
              dropped.size() == 1 ? "" : "; ecsnap::audit has advice for the others",
              "; or set the option allow_dropped to go on without saving it");
}

}  // namespace ecsnap::detail
