#include "table_checks.hpp"

#include <algorithm>

#include "ecsnap/core/errors.hpp"

namespace ecsnap::tables {

using errors::concat;
using errors::fail;

Cast::Cast(const EntityTable& entities, const Commit& how, IStore& store, const Known& known)
    : entities_(entities), how_(how), store_(store), known_(known) {
  if (how.operation != Operation::merge) return;
  for (const std::uint32_t slot : entities.live()) merged_slots_.emplace(live(slot), slot);
}

std::uint32_t Cast::slot_of(Entity entity) const noexcept {
  if (how_.operation != Operation::merge) return entities_.alive(entity) ? entity.index : none;
  const auto found = merged_slots_.find(entity);
  return found == merged_slots_.end() ? none : found->second;
}

const Facts& Cast::outside_facts(Entity entity) {
  const auto [known, added] = outside_.try_emplace(entity);
  if (added) known->second = store_.facts_of(entity);
  return known->second;
}

Entity Cast::resolve(Entity reference) {
  if (reference.generation == Entity::any_generation && how_.operation != Operation::merge)
    return entities_.resolve(reference);
  return reference && (slot_of(reference) != none || outside_facts(reference).alive) ? reference : Entity();
}

Facts Cast::facts_of(Entity entity) {
  const std::uint32_t slot = slot_of(entity);
  if (slot == none) return outside_facts(entity);
  const auto found = staged.find(slot);
  const Staged own = found == staged.end() ? Staged() : found->second;
  // flecs takes a relation that has the parent component to be traversable.
  return {.alive = true,
          .loose = own.slot,
          .exclusive = own.slot,
          .acyclic = own.by_component,
          .parent = own.parent,
          .depth = own.depth};
}

std::string Cast::label(Entity entity) const {
  return slot_of(entity) == none ? errors::quote(store_.label(entity)) : "entity " + to_string(entity);
}

std::string Cast::label(const Column& column) const {
  return column.second ? concat("(", label(column.first), ", ", label(column.second), ")") : label(column.first);
}

Entity Cast::value_type(const Column& column) {
  const Facts first = facts_of(column.first);
  if (column.role != Term::Role::has || (column.second && first.pair_is_tag)) return {};
  if (first.has_values) return column.first;
  return column.second && facts_of(column.second).has_values ? column.second : Entity();
}

bool Cast::is_loose(const Column& column) { return column.role == Term::Role::has && facts_of(column.first).loose; }

const char* Cast::fault_of(const Column& column) {
  const Facts first = facts_of(column.first);
  const Facts second = column.second ? facts_of(column.second) : Facts();
  if (first.wildcard || second.wildcard) return "is a wildcard";
  if (column.role == Term::Role::switched_on && !first.can_switch) return "has a switch, and its type cannot have one";
  if (column.number.has_value() != (column.first == known_.parent_depth)) return "is the store's own";
  if (column.number) return column.second || column.role != Term::Role::has ? "is the store's own" : nullptr;
  if (first.only_target) return "may only be a target";
  if (!column.second) return first.only_relation ? "may only be a relation" : nullptr;
  if (second.only_relation && !first.trait) return "has a target that may only be a relation";
  if (first.one_of && second.parent != first.one_of) return "has a target that is not one of the relation's own";
  if (column.first == known_.is_a && second.final) return "has a base that is final";
  return column.first == known_.child_of && second.depth >= known_.deepest ? "is too deep in the hierarchy" : nullptr;
}

Result<void> Cast::check_together(std::span<const Column> columns) {
  constexpr std::size_t most_columns = 8000;  // A table counts its records in 16 bits, and a pair has three.
  if (columns.size() > most_columns)
    return fail(ErrorCode::incompatible, "it has more than ", most_columns, " components, tags and pairs");
  int parents = 0;
  const Column* last_pair = nullptr;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i];
    if (i != 0 && column == columns[i - 1]) return fail(ErrorCode::incompatible, "it has ", label(column), " twice");
    if (column.role != Term::Role::has) continue;
    parents += column.first == known_.child_of || column.first == known_.parent ? 1 : 0;
    if (!column.second && !column.number) continue;
    if (last_pair != nullptr && last_pair->first == column.first && facts_of(column.first).exclusive)
      return fail(ErrorCode::incompatible, "it has two targets of the exclusive relation ", label(column.first));
    last_pair = &column;
  }
  if (parents > 1) return fail(ErrorCode::incompatible, "it has two parents");
  return {};
}

Result<void> check_chains(std::vector<Edge> edges, std::uint32_t longest) {
  std::ranges::sort(edges);
  const auto first_from = [&](Entity from) {
    const auto found = std::ranges::lower_bound(edges, from, {}, &Edge::from);
    return static_cast<std::size_t>((found != edges.end() && found->from == from ? found : edges.end()) -
                                    edges.begin());
  };
  // The length of the longest chain from an entity, at its first edge. It is 0 until that entity has been visited.
  constexpr std::uint32_t on_the_way = UINT32_MAX;
  std::vector<std::uint32_t> lengths(edges.size());
  struct Step {
    std::size_t first;
    std::size_t next;
    std::uint32_t length;
  };
  std::vector<Step> way;
  for (std::size_t start = 0; start < edges.size(); ++start) {
    if (lengths[start] != 0 || (start != 0 && edges[start - 1].from == edges[start].from)) continue;
    way.push_back({start, start, 0});
    while (!way.empty()) {
      Step& step = way.back();
      const Entity from = edges[step.first].from;
      lengths[step.first] = on_the_way;
      if (step.next == edges.size() || edges[step.next].from != from) {
        if (step.length > longest)
          return fail(ErrorCode::incompatible, "entity ", to_string(from), " starts a chain of more than ", longest);
        lengths[step.first] = step.length;
        way.pop_back();
        continue;
      }
      const std::size_t onward = first_from(edges[step.next].to);
      const std::uint32_t rest = onward == edges.size() ? 0 : lengths[onward];
      if (rest == on_the_way) return fail(ErrorCode::incompatible, "entity ", to_string(from), " is on a cycle");
      if (onward != edges.size() && rest == 0) {
        way.push_back({onward, onward, 0});
      } else {
        step.length = std::max(step.length, rest + 1);
        ++step.next;
      }
    }
  }
  return {};
}

}  // namespace ecsnap::tables
