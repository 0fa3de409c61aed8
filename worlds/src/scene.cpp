#include "ecsnap/saves/scene.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/described_formatter.hpp"
#include "ecsnap/formatters/detail/values.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"
#include "scene_fields.hpp"

namespace ecsnap {
namespace detail {
namespace {

template <class T>
T role_value(const Component& component, const void* value) {
  const Field& field = role_field_of(component);
  T found{};
  visit_stored(field.type(), static_cast<const std::byte*>(value) + field.offset, [&](void* stored) {
    found = *static_cast<const T*>(stored);
    return true;
  });
  return found;
}

Result<void> set_role_value(World& world, Entity entity, const Component& component, const Value& value) {
  const TypeInfo& type = *component.formatter->type_info();
  const ComponentTable none;
  if (void* present = world.get(entity, type.id())) {
    state_of(world).pools.find(type.id(), {}, false)->touch(entity.index);
    return set_field(type, present, component.role_field, value, none);
  }
  Box fresh = type.make();
  ECSNAP_TRY(set_field(type, fresh.data(), component.role_field, value, none));
  state_of(world).pools.assure(*component.type, {}, false).put(entity.index, fresh.data());
  return {};
}

Result<void> check_alive(const World& world, Entity entity) {
  if (world.alive(entity)) return {};
  return fail(ErrorCode::invalid_argument, "entity ", to_string(entity), " is not alive");
}

const Component* own_component(const ComponentRegistry& components, SceneRole role) {
  const Component* found = table_of(components).find(role);
  return found != nullptr && !found->built_in ? found : nullptr;
}

}  // namespace

const Field& role_field_of(const Component& component) {
  return *component.formatter->type_info()->field(component.role_field);
}

bool visit_stored(const TypeInfo& type, const void* value, Visitor visit) {
  const TypeData& data = type.data();
  if (data.proxy.save == nullptr) return visit(const_cast<void*>(value));
  return data.proxy.save(value, {}, [&](void* stand_in) { return visit_stored(data.item.get(), stand_in, visit); })
      .value_or(false);
}

Entity parent_in(const Component& component, const void* value, const EntityTable& entities) {
  return value == nullptr ? Entity{} : entities.resolve(role_value<Entity>(component, value));
}

std::vector<std::uint32_t> parent_slots(const Component& component, IWorldAdapter& world,
                                        const ComponentRegistry& components, const EntityTable& entities) {
  std::vector<std::uint32_t> parents(entities.slot_count(), Entity::null_index);
  for (const std::uint32_t index : entities.live()) {
    parents[index] =
        parent_in(component, world.find(components, {component.type->id}, entities.at(index)), entities).index;
  }
  return parents;
}

Result<void> check_hierarchy(const PoolView& view, const EntityTable& entities, ErrorCode code,
                             Buffer<std::uint32_t>& room) {
  room.resize(std::size_t{2} * entities.slot_count());
  std::ranges::fill(room, Entity::null_index);
  const std::span parents(room.data(), entities.slot_count());
  for (std::size_t row = 0; row < view.size;) {
    const RowSpan span = view.rows(row);
    for (std::size_t i = 0; i < span.owners.size() && span.owners[i] < parents.size(); ++i) {
      parents[span.owners[i]] = entities.resolve(static_cast<const SceneParent*>(span.values)[i].entity).index;
    }
    row += std::max<std::size_t>(span.owners.size(), 1);
  }
  return check_no_cycle(
      parents, {room.data() + parents.size(), parents.size()}, [&](std::uint32_t slot) { return entities.at(slot); },
      code);
}

}  // namespace detail

Scene::Scene(World& world, const ComponentRegistry& components) noexcept
    : world_(world),
      own_parent_(detail::own_component(components, SceneRole::parent)),
      own_name_(detail::own_component(components, SceneRole::name)) {}

const detail::Pool* Scene::parent_pool() const noexcept {
  return detail::state_of(world_).pools.find(own_parent_ != nullptr ? own_parent_->type->id : TypeId::of<SceneParent>(),
                                             {}, false);
}

Entity Scene::parent(Entity child) const {
  if (own_parent_ != nullptr)
    return parent_in(*own_parent_, world_.get(child, own_parent_->type->id), world_.entities());
  const auto* link = world_.get<SceneParent>(child);
  return link == nullptr ? Entity{} : world_.entities().resolve(link->entity);
}

// The game's own component has no order but that of its pool.
std::uint64_t Scene::order_in(const void* link) const noexcept {
  return own_parent_ != nullptr ? 0 : static_cast<const SceneParent*>(link)->order;
}

void Scene::index_row(std::uint32_t child, const void* link) {
  const Entity above = own_parent_ != nullptr ? detail::role_value<Entity>(*own_parent_, link)
                                              : static_cast<const SceneParent*>(link)->entity;
  if (above) index_.add(child, above, order_in(link));
}

void Scene::refresh() {
  // It stays empty until the index is in step again, in case this throws.
  const std::optional<std::uint64_t> indexed = std::exchange(indexed_revision_, std::nullopt);
  const detail::Pool* pool = parent_pool();
  if (pool == nullptr) return index_.clear();

  const auto changes = indexed ? pool->changes_since(*indexed) : std::nullopt;
  if (changes) {
    for (const std::uint32_t child : *changes) {
      index_.remove(child);
      if (const void* link = pool->find(child)) index_row(child, link);
    }
  } else {
    index_.clear();
    for (std::size_t row = 0; row < pool->size(); ++row) index_row(pool->owners()[row], pool->at(row));
  }
  indexed_revision_ = pool->revision();
}

Result<void> Scene::set_parent(Entity child, Entity new_parent) {
  ECSNAP_TRY(detail::check_alive(world_, child));
  if (new_parent) ECSNAP_TRY(detail::check_alive(world_, new_parent));
  refresh();
  // Only an entity with children can be an ancestor. The count ends a walk through a cycle that the game made itself.
  std::size_t steps = index_.has_children(child) ? world_.size() : 1;
  for (Entity above = new_parent; above && steps-- != 0; above = parent(above)) {
    if (above == child)
      return detail::fail(ErrorCode::invalid_argument, "entity ", to_string(child), " would be its own ancestor");
  }

  if (own_parent_ != nullptr) return detail::set_role_value(world_, child, *own_parent_, new_parent);
  if (new_parent) {
    const std::optional<std::uint64_t> last = index_.last_order(new_parent, child.index);
    world_.add(child, SceneParent{new_parent, last ? *last + 1 : 0});
  } else {
    world_.remove<SceneParent>(child);
  }
  return {};
}

std::vector<Entity> Scene::children(Entity above) {
  if (!world_.alive(above)) return {};
  refresh();
  // Rows move whenever another is removed, so they are looked up now and not kept in the index.
  const detail::Pool* pool = parent_pool();
  std::vector<std::pair<std::uint64_t, std::uint32_t>> orders_and_rows;
  for (const std::uint32_t child : index_.children(above))
    orders_and_rows.emplace_back(order_in(pool->find(child)), pool->row_of(child));
  std::ranges::sort(orders_and_rows);
  std::vector<Entity> found;
  found.reserve(orders_and_rows.size());
  for (const auto& one : orders_and_rows) found.push_back(world_.entities().at(pool->owners()[one.second]));
  return found;
}

std::vector<Entity> Scene::roots() const {
  std::vector<Entity> found;
  world_.each_entity([&](Entity entity) {
    if (!parent(entity)) found.push_back(entity);
  });
  return found;
}

Result<void> Scene::set_name(Entity entity, std::string new_name) {
  ECSNAP_TRY(detail::check_alive(world_, entity));
  if (own_name_ != nullptr) return detail::set_role_value(world_, entity, *own_name_, std::move(new_name));
  world_.add(entity, SceneName{std::move(new_name)});
  return {};
}

std::string Scene::name(Entity entity) const {
  const void* value = world_.get(entity, own_name_ != nullptr ? own_name_->type->id : TypeId::of<SceneName>());
  if (value == nullptr) return {};
  return own_name_ != nullptr ? detail::role_value<std::string>(*own_name_, value)
                              : static_cast<const SceneName*>(value)->text;
}

Entity Scene::find(std::string_view wanted) const {
  for (const std::uint32_t index : world_.entities().live())
    if (!wanted.empty() && name(world_.entities().at(index)) == wanted) return world_.entities().at(index);
  return {};
}

Result<void> Scene::add_tag(Entity entity, std::string_view tag) {
  ECSNAP_TRY(detail::check_alive(world_, entity));
  if (has_tag(entity, tag)) return {};
  auto* tags = world_.get<SceneTags>(entity);
  (tags != nullptr ? tags : world_.add<SceneTags>(entity))->names.emplace_back(tag);
  return {};
}

bool Scene::remove_tag(Entity entity, std::string_view tag) {
  auto* tags = world_.get<SceneTags>(entity);
  if (tags == nullptr || std::erase(tags->names, tag) == 0) return false;
  if (tags->names.empty()) world_.remove<SceneTags>(entity);
  return true;
}

bool Scene::has_tag(Entity entity, std::string_view tag) const {
  const auto* tags = world_.get<SceneTags>(entity);
  return tags != nullptr && std::ranges::count(tags->names, tag) != 0;
}

std::vector<Entity> Scene::find_tagged(std::string_view tag) const {
  std::vector<Entity> found;
  world_.each<SceneTags>([&](Entity entity, const SceneTags& tags) {
    if (std::ranges::count(tags.names, tag) != 0) found.push_back(entity);
  });
  return found;
}

Result<void> Scene::set_active(Entity entity, bool is_active) {
  ECSNAP_TRY(detail::check_alive(world_, entity));
  if (is_active) {
    world_.remove<SceneInactive>(entity);
  } else {
    world_.add<SceneInactive>(entity);
  }
  return {};
}

}  // namespace ecsnap
