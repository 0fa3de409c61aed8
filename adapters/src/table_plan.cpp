// Each entity walks a tree whose edges are columns, as the pools give it one after another. Entities that end at one
// node have one table.
#include <algorithm>
#include <map>
#include <set>

#include "ecsnap/core/errors.hpp"
#include "table_checks.hpp"

namespace ecsnap::tables {
namespace {

using errors::concat;
using errors::fail;
using errors::quote;

// About what a table, each of its columns, and a column that no other table has take in flecs.
constexpr std::uint64_t table_bytes = 1024;
constexpr std::uint64_t table_column_bytes = 256;
constexpr std::uint64_t column_bytes = 1024;

class Planner {
 public:
  Planner(World& staged, const Commit& how, IStore& store, const Known& known)
      : staged_(staged),
        how_(how),
        store_(store),
        known_(known),
        cast_(staged.entities(), how, store, known),
        node_of_(staged.entities().slot_count()),
        nodes_(1) {}

  Result<TablePlan> plan() {
    std::vector<std::pair<PoolRows, Place>> pools;
    ECSNAP_TRY(find_places(pools));
    for (const auto& [rows, place] : pools) note_structure(rows, place);
    ECSNAP_TRY(read_parents());
    ECSNAP_TRY(read_names());
    for (const auto& [rows, place] : pools) ECSNAP_TRY(read_pool(rows, place));
    ECSNAP_TRY(read_terms());
    ECSNAP_TRY(make_tables());
    for (auto& [relation, edges] : edges_) {
      if (const auto fits = check_chains(std::move(edges), known_.deepest); !fits)
        return failure(fits.error().within("the acyclic relation " + cast_.label(relation)));
    }
    if (const TableOrder* order = staged_.resource<TableOrder>()) ECSNAP_TRY(follow(*order));
    make_links();
    for (const auto& [relation, count] : dropped_) {
      how_.warn(concat(count, count == 1 ? " pair" : " pairs", relation ? " of " + cast_.label(relation) : "",
                       " named an entity that is not alive, and could not be loaded"));
    }
    return std::move(plan_);
  }

 private:
  static constexpr std::uint32_t none = Cast::none;

  struct Node {
    std::uint32_t before = 0;
    std::uint32_t column = 0;
    std::uint32_t table = none;
    std::uint32_t last_column = none;  // With `last_next`, the step that was last taken from here.
    std::uint32_t last_next = 0;
  };
  struct ColumnState {
    std::uint32_t set = none;  // Its place in the plan's sets, if it is loose.
    bool acyclic = false;
    bool singleton = false;
    Entity value_type;
  };

  template <class T>
  static bool is(const PoolRows& rows) {
    return rows.pool.type == TypeId::of<T>();
  }
  template <class T>
  PoolRows rows_of() {
    return staged_.find_pool({TypeId::of<T>()}).value_or(PoolRows{{TypeId::of<T>()}, {}, nullptr, {}});
  }

  Result<void> find_places(std::vector<std::pair<PoolRows, Place>>& pools) {
    std::vector<PoolRows> all;
    staged_.each_pool([&](const PoolRows& rows) { all.push_back(rows); });
    for (const PoolRows& rows : all) {
      if (rows.owners.empty() || is<SceneParent>(rows) || is<SceneName>(rows) || is<Terms>(rows) ||
          is<TableOrder>(rows))
        continue;
      if (is<NamedTag>(rows) && rows.pool.instance == keeps_order_tag && !rows.pool.resource) {
        for (const std::uint32_t slot : rows.owners) cast_.staged[slot].ordered = true;
        continue;
      }
      ECSNAP_TRY_VALUE(place,
                       is<SceneInactive>(rows) ? Result<Place>(Place{known_.disabled}) : store_.place_of(rows.pool));
      if (place.type) pools.emplace_back(rows, place);
    }
    return {};
  }

  // What the other pools' columns depend on.
  void note_structure(const PoolRows& rows, const Place& place) {
    const auto flag = place.pairs != nullptr         ? (place.type == known_.slot_of ? &Cast::Staged::slot : nullptr)
                      : place.type == known_.parent  ? &Cast::Staged::by_component
                      : place.type == known_.prefab  ? &Cast::Staged::prefab
                      : place.type == known_.ordered ? &Cast::Staged::ordered
                                                     : nullptr;
    for (std::size_t row = 0; flag != nullptr && !rows.pool.resource && row < rows.owners.size(); ++row) {
      bool has = place.pairs == nullptr;
      for (std::size_t i = 0; !has && i < place.pairs->size(rows.value(row)); ++i)
        has = static_cast<bool>(cast_.resolve(place.pairs->target(rows.value(row), i)));
      if (has) cast_.staged[rows.owners[row]].*flag = true;
    }
  }

  Result<void> read_parents() {
    const PoolRows rows = rows_of<SceneParent>();
    cast_.staged.reserve(cast_.staged.size() + rows.owners.size());
    for (std::size_t row = 0; row < rows.owners.size(); ++row) {
      const auto& link = *static_cast<const SceneParent*>(rows.value(row));
      Cast::Staged& child = cast_.staged[rows.owners[row]];
      child.parent = cast_.resolve(link.entity);
      child.order = link.order;
      if (const std::uint32_t slot = cast_.slot_of(child.parent); slot != none)
        cast_.staged[slot].ordered |= link.order != 0 || child.by_component;
    }
    for (const std::uint32_t slot : rows.owners) ECSNAP_TRY(find_depth(slot));
    for (const std::uint32_t slot : rows.owners) {
      const Cast::Staged& child = cast_.staged[slot];
      if (!child.parent) continue;
      ECSNAP_TRY_VALUE(pair, column_of({known_.child_of, child.parent}));
      ECSNAP_TRY_VALUE(column, child.by_component ? column_of({known_.parent}) : Result<std::uint32_t>(pair));
      step(slot, column);
    }
    return {};
  }

  Result<void> find_depth(std::uint32_t start) {
    way_.clear();
    std::uint32_t depth = 0;
    for (Cast::Staged* at = &cast_.staged[start]; at->parent && (depth = at->depth) == 0;) {
      way_.push_back(at);
      if (way_.size() > known_.deepest) break;
      const std::uint32_t slot = cast_.slot_of(at->parent);
      if (slot == none) {
        depth = cast_.facts_of(at->parent).depth;
        break;
      }
      at = &cast_.staged[slot];
    }
    if (depth + way_.size() > known_.deepest) {
      return fail(ErrorCode::incompatible, cast_.label(cast_.live(start)), " has more than ", known_.deepest,
                  " ancestors, or is its own");
    }
    for (auto at = way_.rbegin(); at != way_.rend(); ++at) (*at)->depth = ++depth;
    return {};
  }

  Result<void> read_names() {
    const PoolRows rows = rows_of<SceneName>();
    if (rows.owners.empty()) return {};
    ECSNAP_TRY_VALUE(column, column_of(known_.name));
    std::vector<std::pair<Entity, std::string_view>> taken;
    for (std::size_t row = 0; row < rows.owners.size(); ++row) {
      const std::string& name = static_cast<const SceneName*>(rows.value(row))->text;
      const Entity entity = cast_.live(rows.owners[row]);
      const Entity parent = cast_.facts_of(entity).parent;
      if (name.find('\0') != std::string::npos)
        return fail(ErrorCode::incompatible, "the name ", quote(name), " of ", cast_.label(entity), " holds a zero");
      if (store_.has_child(parent, name)) {
        return fail(ErrorCode::incompatible, cast_.label(entity), " is named ", quote(name),
                    ", as is a sibling that the world keeps; rename one of them");
      }
      taken.emplace_back(parent, name);
      step(rows.owners[row], column);
    }
    std::ranges::sort(taken);
    const auto twice = std::ranges::adjacent_find(taken);
    if (twice == taken.end()) return {};
    return fail(ErrorCode::incompatible, "two ", twice->first ? "children of " + cast_.label(twice->first) : "roots",
                " are named ", quote(twice->second));
  }

  Result<void> read_pool(const PoolRows& rows, const Place& place) {
    if (place.type == known_.parent && place.pairs == nullptr && !rows.pool.resource) return {};
    const bool is_structure = place.pairs != nullptr ? place.type == known_.slot_of
                                                     : place.type == known_.prefab || place.type == known_.ordered;
    const Entity value_type = place.has_values ? place.type : Entity();
    std::uint32_t column = none;
    for (std::size_t row = 0; row < rows.owners.size(); ++row) {
      const std::size_t count = place.pairs == nullptr ? 1 : place.pairs->size(rows.value(row));
      for (std::size_t i = 0; i < count; ++i) {
        if (place.pairs != nullptr || column == none) {
          const std::optional<Column> wanted = place.pairs == nullptr
                                                   ? Column{place.type}
                                                   : alive(pair_column(place, rows.pool, rows.value(row), i), true);
          if (!wanted) continue;
          ECSNAP_TRY_VALUE(checked, saved_column(*wanted, value_type, is_structure && !rows.pool.resource));
          column = checked;
        }
        ECSNAP_TRY(rows.pool.resource ? add_singleton(place.type, column) : add(rows.owners[row], column));
      }
    }
    return {};
  }

  Result<void> read_terms() {
    const PoolRows rows = rows_of<Terms>();
    for (std::size_t row = 0; row < rows.owners.size(); ++row) {
      for (const Term& term : *static_cast<const Terms*>(rows.value(row))) {
        if (term.role > Term::Role::overrides) return fail(ErrorCode::incompatible, "a term has an unknown role");
        const Term::Role role = term.role == Term::Role::switched_off ? Term::Role::switched_on : term.role;
        const std::optional<Column> wanted =
            alive({term.first, term.second.value_or(Entity()), role}, term.second.has_value());
        if (!wanted) continue;
        ECSNAP_TRY_VALUE(column, saved_column(*wanted, {}, false));
        ECSNAP_TRY(add(rows.owners[row], column));
        if (role == Term::Role::switched_on)
          plan_.switches.push_back({cast_.live(rows.owners[row]), column, term.role == role});
      }
    }
    return {};
  }

  std::optional<Column> alive(Column column, bool is_pair) {
    column.first = cast_.resolve(column.first);
    column.second = cast_.resolve(column.second);
    if (column.first && (column.second || !is_pair)) return column;
    ++dropped_[column.first];
    return std::nullopt;
  }

  Result<std::uint32_t> saved_column(const Column& column, Entity value_type, bool is_structure) {
    ECSNAP_TRY_VALUE(place, column_of(column));
    if (!is_structure && cast_.facts_of(column.first).reserved)
      return fail(ErrorCode::incompatible, cast_.label(column), " is not for an entity of the game");
    if (states_[place].value_type == value_type) return place;
    return fail(ErrorCode::incompatible, cast_.label(column), " has ", value_type ? "other" : "no",
                " values in the file than in this program, so it needs a migration");
  }

  Result<std::uint32_t> column_of(const Column& column) {
    if (const auto found = places_.find(column); found != places_.end()) return found->second;
    if (const char* fault = cast_.fault_of(column))
      return fail(ErrorCode::incompatible, cast_.label(column), " ", fault);
    ECSNAP_TRY(how_.charge(column_bytes));
    const auto place = static_cast<std::uint32_t>(plan_.columns.size());
    places_.emplace(column, place);
    plan_.columns.push_back(column);
    const Facts first = cast_.facts_of(column.first);
    const bool has = column.role == Term::Role::has;
    ColumnState state{none, has && column.second && first.acyclic, has && first.singleton, cast_.value_type(column)};
    if (cast_.is_loose(column)) {
      state.set = static_cast<std::uint32_t>(plan_.sets.size());
      plan_.sets.push_back({place, {}});
    }
    states_.push_back(state);
    if (const std::uint32_t slot = cast_.slot_of(column.second); slot != none && state.acyclic)
      cast_.staged[slot].target = true;
    return place;
  }

  Result<void> add_singleton(Entity type, std::uint32_t column) {
    std::vector<Column> together = {plan_.columns[column]};
    for (const auto& [other_type, other] : plan_.singletons)
      if (other_type == type) together.push_back(plan_.columns[other]);
    std::ranges::sort(together);
    plan_.singletons.emplace_back(type, column);
    if (plan_.columns[column].first != type || (states_[column].acyclic && plan_.columns[column].second == type))
      return fail(ErrorCode::incompatible, cast_.label(plan_.columns[column]), " cannot be a singleton");
    return cast_.check_together(together).map_error(
        [&](const Error& error) { return error.within(cast_.label(type)); });
  }

  Result<void> add(std::uint32_t slot, std::uint32_t column) {
    const ColumnState& state = states_[column];
    if (state.singleton) {
      return fail(ErrorCode::incompatible, cast_.label(cast_.live(slot)), " has ", cast_.label(plan_.columns[column]),
                  ", which is a singleton");
    }
    if (state.acyclic) edges_[plan_.columns[column].first].push_back({cast_.live(slot), plan_.columns[column].second});
    if (state.set != none) plan_.sets[state.set].members.push_back(cast_.live(slot));
    step(slot, column);
    return {};
  }

  void step(std::uint32_t slot, std::uint32_t column) {
    const std::uint32_t from = node_of_[slot];
    if (nodes_[from].last_column != column) {
      const auto [next, added] =
          next_.try_emplace(std::uint64_t{from} << 32 | column, static_cast<std::uint32_t>(nodes_.size()));
      if (added) nodes_.push_back({from, column});
      nodes_[from].last_column = column;
      nodes_[from].last_next = next->second;
    }
    node_of_[slot] = nodes_[from].last_next;
  }

  Result<void> check_table(std::span<const std::uint32_t> places) {
    together_.clear();
    for (const std::uint32_t place : places) together_.push_back(plan_.columns[place]);
    std::ranges::sort(together_);
    return cast_.check_together(together_);
  }

  // Loose columns are checked with the others, and then left out, so several nodes may have one table.
  Result<void> make_tables() {
    TableOrderWriter distinct({});
    for (const std::uint32_t slot : staged_.entities().live()) {
      std::uint32_t& table = nodes_[node_of_[slot]].table;
      if (table == none) {
        std::vector<std::uint32_t> columns;
        for (std::uint32_t at = node_of_[slot]; at != 0; at = nodes_[at].before) columns.push_back(nodes_[at].column);
        if (const auto fits = check_table(columns); !fits)
          return failure(fits.error().within(cast_.label(cast_.live(slot))));
        ECSNAP_TRY(how_.charge(table_bytes + table_column_bytes * columns.size()));
        std::erase_if(columns, [&](std::uint32_t column) { return states_[column].set != none; });
        table = static_cast<std::uint32_t>(distinct.add_table(std::move(columns)));
        plan_.tables.resize(distinct.order.tables.size());
      }
      plan_.tables[table].entities.push_back(cast_.live(slot));
    }
    for (std::size_t i = 0; i < plan_.tables.size(); ++i) plan_.tables[i].columns = std::move(distinct.order.tables[i]);
    return {};
  }

  // The order is only a hint, so what this build cannot have is passed over.
  Result<void> follow(const TableOrder& order) {
    std::vector<Entity> parts;
    parts.reserve(order.parts.size());
    for (const TableOrder::Part& part : order.parts)
      parts.push_back(part.name.empty() ? cast_.resolve(part.entity) : store_.named(part.name));
    const auto part_at = [&](std::uint32_t place) { return place < parts.size() ? parts[place] : Entity(); };
    std::vector<std::uint32_t> columns;
    for (const TableOrder::Column& one : order.columns) {
      const Column column{part_at(one.first), one.second ? part_at(*one.second) : Entity(), one.role, one.number};
      const bool usable = column.first && (column.second || !one.second) && one.role <= Term::Role::overrides &&
                          one.role != Term::Role::switched_off && cast_.fault_of(column) == nullptr;
      ECSNAP_TRY_VALUE(place, usable ? column_of(column) : Result<std::uint32_t>(none));
      columns.push_back(place);
    }
    const auto column_at = [&](std::uint32_t place) { return place < columns.size() ? columns[place] : none; };
    for (std::vector<std::uint32_t> table : order.tables) {
      for (std::uint32_t& column : table) column = column_at(column);
      const auto is_unusable = [&](std::uint32_t column) { return column == none || states_[column].set != none; };
      if (std::ranges::any_of(table, is_unusable) || !check_table(table)) continue;
      ECSNAP_TRY(how_.charge(table_bytes + table_column_bytes * table.size()));
      plan_.first_tables.push_back(std::move(table));
    }
    for (const Entity parent : order.parents) {
      const auto staged = cast_.staged.find(cast_.slot_of(parent));
      if (staged != cast_.staged.end() && (staged->second.target || staged->second.ordered))
        plan_.parents.push_back(parent);
    }
    order_sets(order.sets, column_at);
    return {};
  }

  template <class ColumnAt>
  void order_sets(const std::vector<TableOrder::Set>& saved, ColumnAt column_at) {
    std::vector<std::size_t> ranks(plan_.columns.size(), saved.size());
    for (std::size_t rank = 0; rank < saved.size(); ++rank) {
      const std::uint32_t column = column_at(saved[rank].column);
      if (column == none || states_[column].set == none || ranks[column] != saved.size()) continue;
      ranks[column] = rank;
      std::unordered_map<Entity, std::size_t> places;
      for (const Entity member : saved[rank].members) places.try_emplace(member, places.size());
      const auto place_of = [&](Entity member) { return places.contains(member) ? places[member] : places.size(); };
      std::ranges::stable_sort(plan_.sets[states_[column].set].members, {}, place_of);
    }
    std::ranges::stable_sort(plan_.sets, {}, [&](const TableOrder::Set& set) { return ranks[set.column]; });
  }

  void make_links() {
    std::vector<std::tuple<std::uint32_t, std::uint64_t, std::uint32_t>> linked;
    for (const auto& [slot, one] : cast_.staged) {
      const auto parent = cast_.staged.find(cast_.slot_of(one.parent));
      const bool joins_list = one.parent && (parent == cast_.staged.end() || parent->second.ordered);
      if (joins_list || one.target || one.ordered || one.slot) linked.emplace_back(one.depth, one.order, slot);
    }
    // Siblings without an order come in that of their rows.
    std::vector<std::uint32_t> rows(linked.empty() ? 0 : node_of_.size());
    const std::span<const std::uint32_t> live = staged_.entities().live();
    for (std::uint32_t row = 0; !linked.empty() && row < live.size(); ++row) rows[live[row]] = row;
    for (auto& [depth, order, slot] : linked) slot = rows[slot];
    std::ranges::sort(linked);
    for (const auto& [depth, order, row] : linked) {
      const Cast::Staged& one = cast_.staged[live[row]];
      plan_.links.push_back({cast_.live(live[row]), one.parent, nodes_[node_of_[live[row]]].table, one.by_component,
                             one.prefab, one.ordered, one.slot, one.target});
    }
  }

  struct ColumnHash {
    std::size_t operator()(const Column& column) const noexcept {
      const std::uint64_t key = std::uint64_t{column.first.index} << 32 | column.number.value_or(column.second.index);
      return static_cast<std::size_t>(key * 0x9E37'79B9'7F4A'7C15 >> 16);
    }
  };

  World& staged_;
  const Commit& how_;
  IStore& store_;
  const Known& known_;
  Cast cast_;
  TablePlan plan_;
  std::unordered_map<Column, std::uint32_t, ColumnHash> places_;
  std::vector<ColumnState> states_;
  std::vector<std::uint32_t> node_of_;  // For each staged slot.
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, std::uint32_t> next_;
  std::map<Entity, std::vector<Edge>> edges_;
  std::map<Entity, std::uint64_t> dropped_;  // By relation.
  std::vector<Cast::Staged*> way_;
  std::vector<Column> together_;
};

}  // namespace

Column pair_column(const Place& place, const PoolRef& pool, const void* row, std::size_t index) {
  const Entity target = place.pairs->target(row, index);
  return place.has_values && pool.instance == second_instance ? Column{target, place.type} : Column{place.type, target};
}

Result<TablePlan> plan_tables(World& staged, const Commit& how, IStore& store, const Known& known) {
  return Planner(staged, how, store, known).plan();
}

}  // namespace ecsnap::tables
