#include "ecsnap/snapshots/outline.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/past_pools.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"
#include "ecsnap/snapshots/special_pools.hpp"

namespace ecsnap {
namespace {

/// Gives a part without the optionals and variants around it.
std::optional<ValueView> inner_part(const ValueView& whole, std::string_view name) {
  std::optional<ValueView> part = whole.part(name);
  while (part && (part->kind() == Kind::optional || part->kind() == Kind::variant)) part = part->part(std::size_t{0});
  return part;
}

Entity entity_in(const ValueView& whole, std::string_view name) {
  const std::optional<ValueView> part = inner_part(whole, name);
  return part ? part->as<Entity>().value_or(Entity()) : Entity();
}

/// Gives text of any width, an enumerator or a number as text, and nothing for any other value.
std::string as_name(const std::optional<ValueView>& value) {
  if (!value) return {};
  if (const auto text = value->as<std::string_view>()) return std::string(*text);
  const Result<Value> tree = value->scalar_kind() || value->decimal() ? value->to_value() : Value();
  if (!tree) return {};
  if (tree->as<double>() || tree->as<bool>()) return tree->text();
  return tree->as<std::string>().value_or("");
}

std::string as_key(const std::optional<ValueView>& key) {
  if (!key || key->kind() != Kind::array) return as_name(key);
  std::string digits;
  for (const std::byte one : key->bytes())
    digits += {"0123456789abcdef"[static_cast<int>(one) >> 4], "0123456789abcdef"[static_cast<int>(one) & 15]};
  return digits;
}

bool has_place_role(const PoolInfo& pool) {
  return (pool.role == SceneRole::parent || pool.role == SceneRole::name) && pool.instance.empty();
}

bool is_outlined(const PoolInfo& pool) {
  if (pool.resource) return detail::is_outside_table(pool);
  return has_place_role(pool) || !relation_of(pool).empty() || !detail::named_tag_of(pool).empty() ||
         detail::is_built_in(pool, detail::BuiltIn::tags) || detail::is_built_in(pool, detail::BuiltIn::inactive) ||
         detail::is_built_in(pool, detail::BuiltIn::terms);
}

}  // namespace

Result<Outline> Outline::of(const WorldView& world) noexcept {
  return detail::guarded([&]() -> Result<Outline> {
    Outline outline(world);
    for (std::size_t i = 0; i < world.pools().size(); ++i) {
      const PoolInfo& pool = world.pools()[i];
      if (!is_outlined(pool)) continue;
      ECSNAP_TRY_VALUE(rows, world.pool(i).read_all());
      for (std::size_t row = 0; row < rows.size(); ++row) {
        if (pool.resource) outline.take_outsiders(rows.value(row));
        if (!pool.resource) outline.take(pool, rows.value(row), rows.owners()[row]);
      }
      outline.pools_.push_back(std::move(rows));
    }
    return outline;
  });
}

const Outline::Node& Outline::node(std::uint32_t slot) const noexcept {
  static const Node empty;
  const auto found = nodes_.find(slot);
  return found == nodes_.end() ? empty : found->second;
}

void Outline::take(const PoolInfo& pool, const ValueView& row, std::uint32_t owner) {
  Node& node = nodes_[owner];
  if (has_place_role(pool) && pool.role == SceneRole::name) {
    const std::optional<ValueView> field = inner_part(row, pool.role_field);
    if (field && (!detail::is_built_in(pool, detail::BuiltIn::name) || node.name.value_or("").empty()))
      node.name = as_name(field);
  } else if (has_place_role(pool)) {
    const Entity parent = entity_in(row, pool.role_field);
    const bool built_in = detail::is_built_in(pool, detail::BuiltIn::parent);
    if (parent && (!built_in || !node.parent)) node.parent = parent;
    if (parent && built_in) node.order = *row.part("order")->as<std::uint64_t>();
  } else if (const std::string_view tag = detail::named_tag_of(pool); !tag.empty()) {
    node.tags.push_back(tag);
  } else if (const std::string_view relation = relation_of(pool); !relation.empty()) {
    for (ValueCursor pair = row.parts(); pair.next();)
      node.pairs.push_back({relation, {}, entity_in(pair.value(), "target")});
  } else if (detail::is_built_in(pool, detail::BuiltIn::terms)) {
    for (ValueCursor term = row.parts(); term.next();) {
      const Entity target = entity_in(term.value(), "second");
      if (target && term.value().part("role")->as<int>() == 0)
        node.pairs.push_back({{}, entity_in(term.value(), "first"), target});
    }
  } else if (detail::is_built_in(pool, detail::BuiltIn::tags)) {
    for (ValueCursor one = row.part("names")->parts(); one.next();)
      node.tags.push_back(*one.value().as<std::string_view>());
  } else {
    node.inactive = true;
  }
}

void Outline::take_outsiders(const ValueView& table) {
  const std::optional<ValueView> list = table.part("entities");
  if (!list) return;
  for (ValueCursor one = list->parts(); one.next();) {
    // Each item that has a reference has bytes, so a file cannot make this long.
    const std::optional<ValueView> reference = one.value().part("reference");
    if (!reference || reference->kind() != Kind::entity) return;
    const std::optional<ValueView> link = one.value().part("link");
    Outsider outsider{as_name(one.value().part("program")), link ? as_key(inner_part(*link, "key")) : ""};
    if (!outsider.name.empty() || !outsider.key.empty())
      outsiders_.emplace(*reference->as<Entity>(), std::move(outsider));
  }
}

}  // namespace ecsnap
