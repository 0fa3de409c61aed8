#include "world_builder.hpp"

#include <algorithm>

#include "brine2d.hpp"
#include "ecsnap/formatters/detail/shared_store.hpp"
#include "json_ids.hpp"
#include "json_numbers.hpp"
#include "json_schema.hpp"
#include "near_misses.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::uint32_t no_row = Pool::absent;

std::span<Json> parts_of(Json& object, std::string_view name) {
  const Json* found = member(object, name);
  return found == nullptr ? std::span<Json>()
                          : object.items[static_cast<std::size_t>(found - object.items.data())].items;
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
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, 4096 + 4 * entry->first.size() + 256 * info.schema.nodes().size()));
  entry->second.pool = &assure_kept_pool(world_, info, budget_.limits());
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
  const std::string key = literal ? value.key : unescape_key(value.key);
  if (const auto known = pools.find(key); known != pools.end()) return &known->second;
  for (const BuiltIn which : {BuiltIn::parent, BuiltIn::name, BuiltIn::tags, BuiltIn::inactive})
    if (!resource && built_in_pool(which).id == key) return add_pool(value, built_in_pool(which));
  return add_pool_by_shape(value, {.id = key, .resource = resource}, literal);
}

Result<void> WorldBuilder::parse_into(Record& record, KeptData& kept, const Json& value, bool literal) {
  ECSNAP_TRY_VALUE(parsed, parser_.parse(kept, value, literal));
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, 2 * sizeof(Record) + parser_.bare_ids().size() * sizeof(BareId)));
  record = std::move(parsed);
  for (const std::size_t offset : parser_.bare_ids()) bare_ids_.push_back({&record, offset});
  return {};
}

Result<void> WorldBuilder::add_row(Json& value, std::uint32_t owner, bool resource, bool literal) {
  ECSNAP_TRY_VALUE(rows, rows_for(value, resource, literal));
  if (!rows->owners.empty() && rows->owners.back() == owner)
    return refuse(value, name_of(rows->pool->kept->info), " is given twice");
  rows->kinds.wrap(value);
  rows->owners.push_back(owner);
  ECSNAP_TRY(parse_into(rows->records.emplace_back(), *rows->pool->kept, value, literal));
  // Only a type can tell an id from any other number, so a merge must not claim to have translated this pool.
  if (rows->by_shape && parser_.may_hold_ids()) {
    rows->pool->references_unknown = true;
    rows->pool->kept->info.references_unknown = true;
  }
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

Result<void> WorldBuilder::add_members(Json& entity, std::uint32_t id) {
  const auto add_built_in = [&](BuiltIn which, const Json& source, std::vector<Json> fields) {
    const PoolInfo& info = built_in_pool(which);
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i].key = info.schema.node().members[i].name;
    Json value{Json::Type::object, {}, std::move(fields), info.id, source.line};
    return add_row(value, id, false);
  };
  if (const Json* parent = member(entity, "parentId")) {
    ECSNAP_TRY_VALUE(parent_id, count_in(parent, Entity::null_index - 1));
    ECSNAP_TRY_VALUE(order, count_in(member(entity, "siblingOrder"), UINT64_MAX));
    // Null for now, since it may come later in the file, or turn out to mean no parent.
    ECSNAP_TRY(add_built_in(BuiltIn::parent, *parent, {Json(), Json::number(order)}));
    const Rows& rows = components_[built_in_pool(BuiltIn::parent).id];
    if (find_built_in(world_, BuiltIn::parent) != rows.pool)
      return refuse(*parent, "'parentId' needs the built-in schema of 'ecsnap.parent'");
    links_.push_back({rows.owners.size() - 1, static_cast<std::uint32_t>(parent_id), parent->line});
  }
  const Json* name = member(entity, "name");
  ECSNAP_TRY_VALUE(name_text, text_in(name));
  if (!name_text.empty()) ECSNAP_TRY(add_built_in(BuiltIn::name, *name, {*name}));
  const Json* tags = member(entity, "tags");
  ECSNAP_TRY_VALUE(tag_list, items_in(tags, Json::Type::array));
  if (!tag_list.empty()) ECSNAP_TRY(add_built_in(BuiltIn::tags, *tags, {*tags}));
  ECSNAP_TRY_VALUE(engine_active, flag_in(member(entity, "active"), true));
  ECSNAP_TRY_VALUE(active, flag_in(member(entity, "isActive"), engine_active));
  if (member(entity, "active") != nullptr && active != engine_active)
    return refuse(entity, "'active' and 'isActive' disagree");
  if (!active) ECSNAP_TRY(add_built_in(BuiltIn::inactive, entity, {}));

  ECSNAP_TRY(items_in(member(entity, "components"), Json::Type::object));
  for (Json& component : parts_of(entity, "components"))
    ECSNAP_TRY(add_row(component, id, false, drop_owner_dump(component, id)));
  return {};
}

Result<void> WorldBuilder::add_shared(Json& world) {
  ECSNAP_TRY_VALUE(objects, items_in(member(world, "sharedObjects"), Json::Type::array));
  if (objects.empty()) return {};
  UsualKinds kinds;
  if (const Json* usual = member(world, "sharedKinds")) ECSNAP_TRY(kinds.read(*usual));
  SharedStore& store = *(state_of(world_).shared = std::make_shared<SharedStore>(budget_.limits()));
  for (Json& object : parts_of(world, "sharedObjects")) {
    if (object.type != Json::Type::object || object.items.size() != 1)
      return must_be(object, "an object of one member");
    kinds.wrap(object);
    ECSNAP_TRY(parse_into(store.objects.emplace_back().record, store.rows, object, false));
  }
  return {};
}

Result<void> WorldBuilder::check_links(bool foreign) {
  if (links_.empty()) return {};
  Rows& rows = components_[built_in_pool(BuiltIn::parent).id];
  for (const ParentLink& link : links_) {
    if (link.id == 0 && foreign && !slots_.live(0)) {
      rows.owners[link.row] = no_row;
    } else if (slots_.live(link.id)) {
      auto* const stored = reinterpret_cast<std::byte*>(rows.records[link.row].bytes.data());
      store(stored, link.id);
      store(stored + 4, slots_.generation(link.id));
    } else {
      return fail(ErrorCode::corrupt, "entity ", rows.owners[link.row], ": line ", link.line, ": its parent, ", link.id,
                  ", is unknown", link.id == 0 ? "; for a root, leave out 'parentId'" : "");
    }
  }
  return {};
}

void WorldBuilder::find_near_misses() {
  if (!lacks_schemas) return;
  std::vector<IdUse> uses;
  for (const Pools* pools : {&components_, &resources_}) {
    for (const auto& [key, rows] : *pools)
      uses.push_back({rows.pool->kept->info.id, !rows.by_shape, rows.owners.size(), rows.line});
  }
  warnings = near_misses(std::move(uses));
}

// Rows that the order does not list follow those that it does. Holes that no longer fit are dropped.
Result<void> WorldBuilder::fill_pool(Rows& rows, const Json* order, const Json* holes) {
  Pool& pool = *rows.pool;
  const std::uint32_t slots = pool.resource() ? 1 : world_.entities().slot_count();
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, Pool::memory_for(rows.owners.size(), 0, slots)));
  ECSNAP_TRY_VALUE(listed, ids_from_json(order, budget_));
  pool.reserve(rows.owners.size());
  if (!listed.empty()) {
    row_of_.resize(slots, no_row);
    for (std::uint32_t row = 0; row < rows.owners.size(); ++row)
      if (rows.owners[row] != no_row) row_of_[rows.owners[row]] = row;
    for (const Entity one : listed) {
      const std::uint32_t row = one.index < slots ? std::exchange(row_of_[one.index], no_row) : no_row;
      if (row != no_row) pool.put(std::exchange(rows.owners[row], no_row), &rows.records[row]);
    }
  }
  for (std::size_t row = 0; row < rows.owners.size(); ++row) {
    if (rows.owners[row] == no_row) continue;
    if (!listed.empty()) row_of_[rows.owners[row]] = no_row;
    pool.put(rows.owners[row], &rows.records[row]);
  }
  rows = {};

  ECSNAP_TRY_VALUE(places, ids_from_json(holes, budget_));
  std::vector<bool> seen(pool.size() + places.size());
  for (const Entity place : places) {
    if (place.index >= seen.size() || seen[place.index]) return pool.holes.clear(), Result<void>();
    seen[place.index] = true;
    pool.holes.push_back(place.index);
  }
  return {};
}

Result<Document::Part> WorldBuilder::finish(Json& world, bool foreign) {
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
  for (const BareId& bare : bare_ids_) {
    std::byte* const stored = reinterpret_cast<std::byte*>(bare.record->bytes.data()) + bare.offset;
    ECSNAP_TRY(slots_.refer_to(load<std::uint32_t>(stored)));
    store(stored + 4, slots_.generation(load<std::uint32_t>(stored)));
  }
  ECSNAP_TRY(parser_.check_keys([&](std::uint32_t id) { return slots_.generation(id); }));
  ECSNAP_TRY(slots_.finish(world, state_of(world_).entities));

  ECSNAP_TRY_VALUE(orders, by_pool(member(world, "orders")));
  ECSNAP_TRY_VALUE(holes, by_pool(member(world, "holes")));
  for (auto& [key, rows] : components_) ECSNAP_TRY(fill_pool(rows, orders[key], holes[key]));
  for (auto& [key, rows] : resources_) ECSNAP_TRY(fill_pool(rows, nullptr, nullptr));
  state_of(world_).pools.erase_if([](const Pool& pool) { return pool.size() == 0 && pool.holes.empty(); });
  if (const auto tree = check_parents(world_); !tree) return failure(tree.error().within("the parents form a cycle"));
  return Document::Part{std::move(name), std::move(world_), std::move(migrations)};
}

}  // namespace ecsnap::detail
