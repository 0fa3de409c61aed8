#include "world_builder.hpp"

#include <algorithm>

#include "brine2d.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"
#include "json_ids.hpp"
#include "json_numbers.hpp"
#include "json_schema.hpp"
#include "near_misses.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::uint32_t no_row = UINT32_MAX;
// In bytes of `Limits::memory_bytes`, beside those of a row itself.
constexpr std::uint64_t row_cost = 32;
constexpr std::uint64_t pool_draft_cost = 2048;
constexpr std::uint64_t schema_node_cost = 256;

Json* member_to_change(Json& object, std::string_view name) { return const_cast<Json*>(member(object, name)); }

// An object that is absent has none.
std::span<Json> parts_of(Json& object, std::string_view name) {
  Json* found = member_to_change(object, name);
  return found == nullptr ? std::span<Json>() : found->items;
}

Result<std::vector<MigrationInfo>> read_migrations(const Json& world) {
  ECSNAP_TRY_VALUE(entries, items_in(member(world, "migrations"), Json::Type::array));
  std::vector<MigrationInfo> migrations;
  for (const Json& entry : entries) {
    ECSNAP_TRY(check_members(entry, {"id", "order", "owner"}));
    ECSNAP_TRY_VALUE(id, text_in(member(entry, "id")));
    ECSNAP_TRY_VALUE(owner, text_in(member(entry, "owner")));
    std::array<std::byte, 4> order{};
    const Json* given = member(entry, "order");
    if (given != nullptr && !number_from_json(*given, Kind::i32, order.data())) return must_be(*given, "an i32");
    migrations.push_back({owner, id, load<std::int32_t>(order.data())});
  }
  return migrations;
}

Result<std::map<std::string, const Json*>> by_pool(const Json* lists) {
  ECSNAP_TRY_VALUE(all, items_in(lists, Json::Type::object));
  std::map<std::string, const Json*> found;
  for (const Json& one : all) found[unescape_key(one.key)] = &one;
  return found;
}

}  // namespace

Result<void> WorldBuilder::begin(const Json& world) {
  has_schemas = member(world, "schemas") != nullptr;
  return add_schemas(member(world, "schemas"), false);
}

Result<void> WorldBuilder::add_schemas(const Json* schemas, bool resources) {
  ECSNAP_TRY_VALUE(entries, items_in(schemas, Json::Type::object));
  for (const Json& entry : entries) {
    PoolInfo info{.id = unescape_key(entry.key), .resource = resources};
    ECSNAP_TRY(pool_from_json(entry, info));
    has_hints |= info.schema != info.schema.without_hints();
    ECSNAP_TRY_VALUE(rows, add_pool(entry, std::move(info)));
    if (const Json* kinds = member(entry, "kinds")) ECSNAP_TRY(rows->kinds.read(*kinds));
  }
  return {};
}

// `info.id` is the whole key at first.
Result<WorldBuilder::Rows*> WorldBuilder::add_pool(const Json& named, PoolInfo info) {
  const auto [entry, added] = (info.resource ? resources_ : components_).try_emplace(info.id);
  if (!added) return refuse(named, "the key ", quote(info.id), " is repeated");
  const std::size_t mark = info.id.find('#');
  if (info.id.empty() || mark == 0 || mark == info.id.size() - 1)
    return refuse(named, quote(info.id), " is not a stable id, or one with '#' and an instance name");
  if (mark != std::string::npos) info.instance = info.id.substr(mark + 1);
  info.id.resize(std::min(mark, info.id.size()));
  ECSNAP_TRY(budget_.charge(Cost::pools, 1));
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes,
                            pool_draft_cost + 4 * entry->first.size() + schema_node_cost * info.schema.nodes().size()));
  entry->second.pool.info = std::move(info);
  entry->second.line = named.line;
  return &entry->second;
}

// A pool with no schema takes its form from its first value.
Result<WorldBuilder::Rows*> WorldBuilder::add_pool_by_shape(const Json& value, PoolInfo info, bool literal) {
  const bool opaque = !literal && member(value, "$hex") != nullptr;
  ECSNAP_TRY_VALUE(schema, Schema::make({{.kind = opaque ? Kind::opaque : Kind::keyed}}));
  info.schema = std::move(schema);
  info.references_unknown = opaque && member(value, "$entities") == nullptr;
  ECSNAP_TRY_VALUE(rows, add_pool(value, std::move(info)));
  rows->by_shape = true;
  lacks_schemas = true;
  return rows;
}

Result<WorldBuilder::Rows*> WorldBuilder::rows_for(const Json& value, bool resource, bool literal) {
  Pools& pools = resource ? resources_ : components_;
  const bool escaped = !literal && value.key.starts_with('$');
  const std::string unescaped = escaped ? unescape_key(value.key) : std::string();
  const std::string& key = escaped ? unescaped : value.key;
  if (const auto known = pools.find(key); known != pools.end()) return &known->second;
  for (const BuiltIn which : {BuiltIn::parent, BuiltIn::name, BuiltIn::tags, BuiltIn::inactive})
    if (!resource && built_in_pool(which).id == key) return add_pool(value, built_in_pool(which));
  return add_pool_by_shape(value, {.id = key, .resource = resource}, literal);
}

Result<void> WorldBuilder::parse_row(const RowParser::Target& target, const Json& value, bool literal) {
  ECSNAP_TRY(parser_.parse(target, value, literal));
  return budget_.charge(Cost::memory_bytes, row_cost + parser_.bare_ids().size() * 2 * sizeof(std::byte*));
}

void WorldBuilder::note_bare_ids(std::byte* side) {
  for (const std::size_t offset : parser_.bare_ids()) bare_ids_.push_back(side + offset);
}

Result<void> WorldBuilder::add_row(Json& value, std::uint32_t owner, bool resource, bool literal) {
  ECSNAP_TRY_VALUE(rows, rows_for(value, resource, literal));
  PoolDraft& pool = rows->pool;
  if (!pool.owners.empty() && pool.owners.back() == owner) return refuse(value, name_of(pool.info), " is given twice");
  rows->kinds.wrap(value);
  ECSNAP_TRY(parse_row({pool.info.schema, 0, world_->keys, &pool.info}, value, literal));
  pool.owners.push_back(owner);
  pool.rows.push_back(world_->store.add(parser_.lanes().side, parser_.lanes().shape));
  if (!parser_.bare_ids().empty()) note_bare_ids(RowStore::lanes_of(pool.rows.back()).side.data());
  // Only a type can tell an id from any other number, so a merge must not claim to have translated this pool.
  if (rows->by_shape && parser_.may_hold_ids()) pool.info.references_unknown = true;
  return {};
}

Result<void> WorldBuilder::add_entity(Json& entity) {
  ECSNAP_TRY(check_members(
      entity, {"id", "generation", "parentId", "siblingOrder", "name", "isActive", "active", "tags", "components"}));
  if (member(entity, "id") == nullptr) return refuse(entity, "an entity has no 'id'");
  ECSNAP_TRY_VALUE(index, count_in(member(entity, "id"), Entity::null_index - 1));
  const Json* stated = member(entity, "generation");
  ECSNAP_TRY_VALUE(generation, count_in(stated, UINT32_MAX));
  const auto id = static_cast<std::uint32_t>(index);
  if (const auto added = slots_.add_live({id, static_cast<std::uint32_t>(generation)}, stated != nullptr); !added)
    return failure(added.error().within(concat("line ", entity.line)));
  const Result<void> added = add_members(entity, id);
  return added ? added : failure(added.error().within(concat("entity ", id)));
}

Result<void> WorldBuilder::add_built_in(BuiltIn which, const Json& source, std::initializer_list<Json> fields,
                                        std::uint32_t owner) {
  const PoolInfo& info = built_in_pool(which);
  Json value{Json::Type::object, {}, fields, info.id, source.line};
  for (std::size_t i = 0; i < fields.size(); ++i) value.items[i].key = info.schema.node().members[i].name;
  return add_row(value, owner, false);
}

Result<void> WorldBuilder::add_parent(const Json& entity, const Json& parent, std::uint32_t id) {
  ECSNAP_TRY_VALUE(parent_id, count_in(&parent, Entity::null_index - 1));
  ECSNAP_TRY_VALUE(order, count_in(member(entity, "siblingOrder"), UINT64_MAX));
  // Null for now, since it may come later in the file, or turn out to mean no parent.
  ECSNAP_TRY(add_built_in(BuiltIn::parent, parent, {Json(), Json::number(order)}, id));
  const PoolDraft& pool = components_[built_in_pool(BuiltIn::parent).id].pool;
  if (links_.empty() && !is_built_in(pool.info, BuiltIn::parent))
    return refuse(parent, "'parentId' needs the built-in schema of 'ecsnap.parent'");
  links_.push_back({pool.owners.size() - 1, static_cast<std::uint32_t>(parent_id), parent.line});
  return {};
}

Result<void> WorldBuilder::add_members(Json& entity, std::uint32_t id) {
  if (const Json* parent = member(entity, "parentId")) ECSNAP_TRY(add_parent(entity, *parent, id));
  if (const Json* name = member(entity, "name")) {
    ECSNAP_TRY_VALUE(text, text_in(name));
    if (!text.empty()) ECSNAP_TRY(add_built_in(BuiltIn::name, *name, {*name}, id));
  }
  if (const Json* tags = member(entity, "tags")) {
    if (tags->type != Json::Type::array) return must_be(*tags, "a list");
    if (item_count(*tags) != 0) ECSNAP_TRY(add_built_in(BuiltIn::tags, *tags, {*tags}, id));
  }
  ECSNAP_TRY_VALUE(engine_active, flag_in(member(entity, "active"), true));
  ECSNAP_TRY_VALUE(active, flag_in(member(entity, "isActive"), engine_active));
  if (member(entity, "active") != nullptr && active != engine_active)
    return refuse(entity, "'active' and 'isActive' disagree");
  if (!active) ECSNAP_TRY(add_built_in(BuiltIn::inactive, entity, {}, id));

  ECSNAP_TRY(items_in(member(entity, "components"), Json::Type::object));
  for (Json& component : parts_of(entity, "components"))
    ECSNAP_TRY(add_row(component, id, false, drop_owner_dump(component, id)));
  return {};
}

Result<void> WorldBuilder::add_shared(Json& world) {
  Json* objects = member_to_change(world, "sharedObjects");
  if (objects != nullptr && objects->type != Json::Type::array) return must_be(*objects, "a list");
  if (objects == nullptr || item_count(*objects) == 0) return {};
  UsualKinds kinds;
  if (const Json* usual = member(world, "sharedKinds")) ECSNAP_TRY(kinds.read(*usual));
  world_->shared = std::make_unique<SharedStore>(budget_.limits());
  Result<void> added;
  each_item(*objects, [&](Json& object) {
    added = add_shared_object(object, kinds);
    return added.has_value();
  });
  return added;
}

Result<void> WorldBuilder::add_shared_object(Json& object, const UsualKinds& kinds) {
  if (object.type != Json::Type::object || object.items.size() != 1) return must_be(object, "an object of one member");
  kinds.wrap(object);
  KeptData& kept = world_->shared->rows;
  ECSNAP_TRY(parse_row({kept.info.schema, 0, kept.keys, &kept.info}, object, false));
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, sizeof(Record)));
  ValueWriter& lanes = parser_.lanes();
  std::string& record = (world_->shared->objects.emplace_back().record = close_record(lanes, kept.info.schema)).bytes;
  lanes.block.fixed().clear();
  note_bare_ids(reinterpret_cast<std::byte*>(record.data()) + record.size() - lanes.side.size());
  return {};
}

Result<void> WorldBuilder::check_links(bool foreign) {
  if (links_.empty()) return {};
  PoolDraft& pool = components_[built_in_pool(BuiltIn::parent).id].pool;
  for (const ParentLink& link : links_) {
    if (link.id == 0 && foreign && !slots_.live(0)) {
      pool.owners[link.row] = no_row;
    } else if (slots_.live(link.id)) {
      std::byte* const stored = RowStore::lanes_of(pool.rows[link.row]).side.data();
      store(stored, link.id);
      store(stored + 4, slots_.generation(link.id));
    } else {
      return fail(ErrorCode::corrupt, "entity ", pool.owners[link.row], ": line ", link.line, ": its parent, ", link.id,
                  ", is unknown", link.id == 0 ? "; for a root, leave out 'parentId'" : "");
    }
  }
  return {};
}

Result<void> WorldBuilder::check_parents() const {
  const EntityTable& entities = world_->entities;
  for (const PoolDraft& pool : world_->pools) {
    if (!is_built_in(pool.info, BuiltIn::parent)) continue;
    std::vector<std::uint32_t> parents(entities.slot_count(), Entity::null_index);
    std::vector<std::uint32_t> passed_by = parents;
    for (std::size_t row = 0; row < pool.rows.size(); ++row) {
      const std::byte* const stored = RowStore::lanes_of(pool.rows[row]).side.data();
      parents[pool.owners[row]] =
          entities.resolve({load<std::uint32_t>(stored), load<std::uint32_t>(stored + 4)}).index;
    }
    const Result<void> tree = check_no_cycle(
        parents, passed_by, [&](std::uint32_t slot) { return entities.at(slot); }, ErrorCode::corrupt);
    if (!tree) return failure(tree.error().within("the parents form a cycle"));
  }
  return {};
}

void WorldBuilder::find_near_misses() {
  if (!lacks_schemas) return;
  std::vector<IdUse> uses;
  for (const Pools* pools : {&components_, &resources_}) {
    for (const auto& [key, rows] : *pools)
      uses.push_back({rows.pool.info.id, !rows.by_shape, rows.pool.owners.size(), rows.line});
  }
  warnings = near_misses(std::move(uses));
}

// Rows that the order does not list follow those that it does.
Result<void> WorldBuilder::put_in_order(PoolDraft& pool, const Json* order) {
  ECSNAP_TRY_VALUE(listed, ids_from_json(order, budget_));
  if (listed.empty() && std::ranges::count(pool.owners, no_row) == 0) return {};
  Buffer<std::uint32_t> owners = std::move(pool.owners);
  const Buffer<RowStore::Row> rows = std::move(pool.rows);
  const auto take = [&](std::size_t row) {
    if (owners[row] == no_row) return;
    row_of_[owners[row]] = no_row;
    pool.owners.push_back(std::exchange(owners[row], no_row));
    pool.rows.push_back(rows[row]);
  };
  row_of_.resize(world_->entities.slot_count(), no_row);
  for (std::uint32_t row = 0; row < owners.size(); ++row)
    if (owners[row] != no_row) row_of_[owners[row]] = row;
  for (const Entity one : listed)
    if (one.index < row_of_.size() && row_of_[one.index] != no_row) take(row_of_[one.index]);
  for (std::size_t row = 0; row < owners.size(); ++row) take(row);
  return {};
}

// Holes that no longer fit are dropped.
Result<void> WorldBuilder::add_holes(PoolDraft& pool, const Json* holes) {
  ECSNAP_TRY_VALUE(places, ids_from_json(holes, budget_));
  std::vector<bool> seen(pool.rows.size() + places.size());
  for (const Entity place : places) {
    if (place.index >= seen.size() || seen[place.index]) return {};
    seen[place.index] = true;
  }
  for (const Entity place : places) pool.info.holes.push_back(place.index);
  return {};
}

Result<void> WorldBuilder::take_pools(const Json& world) {
  ECSNAP_TRY_VALUE(orders, by_pool(member(world, "orders")));
  ECSNAP_TRY_VALUE(holes, by_pool(member(world, "holes")));
  world_->pools.reserve(components_.size() + resources_.size());
  for (Pools* pools : {&components_, &resources_}) {
    while (!pools->empty()) {
      const Pools::node_type entry = pools->extract(pools->begin());
      PoolDraft& pool = entry.mapped().pool;
      if (!pool.info.resource) {
        ECSNAP_TRY(put_in_order(pool, orders[entry.key()]));
        ECSNAP_TRY(add_holes(pool, holes[entry.key()]));
      }
      if (!pool.rows.empty() || !pool.info.holes.empty()) world_->pools.push_back(std::move(pool));
    }
  }
  return {};
}

Result<std::unique_ptr<WorldDraft>> WorldBuilder::finish(Json& world, bool foreign) {
  ECSNAP_TRY_VALUE(name, text_in(member(world, "name")));
  ECSNAP_TRY_VALUE(migrations, read_migrations(world));
  ECSNAP_TRY(add_schemas(member(world, "resourceSchemas"), true));
  ECSNAP_TRY(items_in(member(world, "resources"), Json::Type::object));
  for (Json& resource : parts_of(world, "resources")) ECSNAP_TRY(add_row(resource, 0, true));
  ECSNAP_TRY(add_shared(world));
  has_hints |= parser_.met_hints();
  find_near_misses();

  ECSNAP_TRY(slots_.read_dead(world));
  ECSNAP_TRY(check_links(foreign));
  for (std::byte* const stored : bare_ids_) {
    ECSNAP_TRY(slots_.refer_to(load<std::uint32_t>(stored)));
    store(stored + 4, slots_.generation(load<std::uint32_t>(stored)));
  }
  ECSNAP_TRY(parser_.check_keys([&](std::uint32_t id) { return slots_.generation(id); }));
  ECSNAP_TRY(slots_.finish(world, world_->entities));
  ECSNAP_TRY(take_pools(world));
  ECSNAP_TRY(check_parents());
  world_->name = std::move(name);
  world_->migrations = std::move(migrations);
  return std::move(world_);
}

}  // namespace ecsnap::detail
