// Entities and rows as values.
#include "calls.hpp"

namespace ecsnap::c {
namespace {

Value pair_of(Value first, Value second) {
  Value::List both;
  both.reserve(2);
  both.push_back(std::move(first));
  both.push_back(std::move(second));
  return both;
}

Result<Entity> living(const WorldView& world, Entity wanted) {
  ECSNAP_TRY_VALUE(found, world.entity_at(wanted.index));
  if (found && (wanted.generation == Entity::any_generation || wanted == found)) return found;
  return fail(
      ErrorCode::not_found, "there is no entity ",
      wanted.generation == Entity::any_generation ? concat(wanted.index) : concat(wanted.index, "v", wanted.generation),
      found ? concat("; that slot is at generation ", found.generation) : "");
}

Result<Value> entity_rows(const WorldView& world, std::size_t batch) {
  constexpr std::size_t batch_rows = 65'536;
  ECSNAP_TRY_VALUE(entities, world.entities());
  const std::span<const std::uint32_t> live = entities->live();
  Value::List rows;
  if (batch > live.size() / batch_rows) return Value(std::move(rows));
  for (std::size_t row = batch * batch_rows; row < live.size() && rows.size() < batch_rows; ++row)
    rows.push_back(pair_of(entities->at(live[row]), Value()));
  return Value(std::move(rows));
}

Result<Value> object_rows(const WorldView& world, std::size_t batch, ValueMaker& maker) {
  ECSNAP_TRY_VALUE(objects, batch == 0 ? world.shared_objects() : IndexedPool());
  Value::List rows;
  for (std::uint32_t row = 0; row < objects.size(); ++row) {
    ECSNAP_TRY_VALUE(value, maker.make(objects.value(row)));
    rows.push_back(pair_of(Value::Shared{row + 1}, std::move(value)));
  }
  return Value(std::move(rows));
}

Result<Value> pool_rows(const WorldView& world, const StoredPool& pool, std::size_t position, ValueMaker& maker) {
  Value::List rows;
  if (position >= pool.batch_count()) return Value(std::move(rows));
  ECSNAP_TRY_VALUE(batch, pool.batch(position));
  ECSNAP_TRY_VALUE(entities, world.entities());
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const Entity owner = pool.info().resource ? Entity() : entities->at(batch.owners()[row]);
    if (owner && !entities->alive(owner))
      return fail(ErrorCode::corrupt, quote(pool.info().key()), ": a row belongs to entity ", owner.index,
                  ", which is not alive");
    ECSNAP_TRY_VALUE(value, maker.make(batch.value(row)));
    rows.push_back(pair_of(owner, std::move(value)));
  }
  return Value(std::move(rows));
}

Value describe_outline_node(Entity entity, const Outline& outline) {
  const Outline::Node& node = outline.node(entity.index);
  const auto named = [&](Entity reference) {
    const auto outsider = outline.outsiders().find(reference);
    const bool has_name = outsider != outline.outsiders().end() && !outsider->second.name.empty();
    return has_name ? Value(outsider->second.name) : Value(reference);
  };
  Value::List tags;
  for (const std::string_view tag : node.tags) tags.emplace_back(std::string(tag));
  Value::List pairs;
  for (const Outline::Pair& pair : node.pairs)
    pairs.push_back(
        pair_of(pair.relation.empty() ? named(pair.first) : Value(std::string(pair.relation)), named(pair.target)));
  return Value::Object{{"entity", entity},         {"parent", node.parent},
                       {"order", node.order},      {"name", node.name ? Value(*node.name) : Value()},
                       {"tags", std::move(tags)},  {"pairs", std::move(pairs)},
                       {"inactive", node.inactive}};
}

}  // namespace
}  // namespace ecsnap::c

using namespace ecsnap;
using namespace ecsnap::c;

ecsnap_code ecsnap_get(const ecsnap_save* save, size_t world, size_t pool, ecsnap_entity entity, const char* field,
                       ecsnap_value** value) {
  return call({save, field, value}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(own, pool_at(save->view, world, pool));
    const auto give_field = [&](const ValueView& row) {
      return give(row.at(field).and_then([&](const ValueView& part) { return part.to_value(save->view.limits()); }),
                  value);
    };
    if (own.info().resource)
      return own.batch(0).and_then([&](const BatchView& batch) { return give_field(batch.value(0)); });
    ECSNAP_TRY_VALUE(owner, living(save->view.world(world), entity_of(entity)));
    ECSNAP_TRY_VALUE(row, own.find(owner.index));
    if (!row) return fail(ErrorCode::not_found, "entity ", owner.index, " has no ", quote(own.info().key()));
    return give_field(row->value());
  });
}

ecsnap_code ecsnap_components(const ecsnap_save* save, size_t world, ecsnap_entity entity, ecsnap_value** found) {
  return call({save, found}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(own, world_at(save->view, world));
    ECSNAP_TRY_VALUE(owner, living(own, entity_of(entity)));
    ECSNAP_TRY_VALUE(components, own.components_of(owner));
    ValueMaker maker(save->view.limits());
    Value::List all;
    for (const auto& [pool, row] : components) {
      ECSNAP_TRY_VALUE(value, maker.make(row.value()));
      all.push_back(pair_of(&pool.info() - own.pools().data(), std::move(value)));
    }
    Value::Object both = {{"entity", owner}};
    both.emplace_back("components", std::move(all));
    return give(Value(std::move(both)), found);
  });
}

ecsnap_code ecsnap_outline(const ecsnap_save* save, size_t world, ecsnap_value** nodes) {
  return call({save, nodes}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(own, world_at(save->view, world));
    ECSNAP_TRY_VALUE(entities, own.entities());
    ECSNAP_TRY_VALUE(outline, Outline::of(own));
    ValueMaker maker(save->view.limits());
    Value::List all;
    for (const std::uint32_t slot : entities->live())
      ECSNAP_TRY(maker.charge(all.emplace_back(describe_outline_node(entities->at(slot), outline))));
    return give(Value(std::move(all)), nodes);
  });
}

ecsnap_code ecsnap_rows(const ecsnap_save* save, size_t world, size_t pool, size_t batch, ecsnap_value** rows) {
  return call({save, rows}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(own, world_at(save->view, world));
    ValueMaker maker(save->view.limits());
    if (pool == ECSNAP_ENTITIES) return give(entity_rows(own, batch), rows);
    if (pool == ECSNAP_SHARED_OBJECTS) return give(object_rows(own, batch, maker), rows);
    ECSNAP_TRY_VALUE(stored, pool_at(save->view, world, pool));
    return give(pool_rows(own, stored, batch, maker), rows);
  });
}
