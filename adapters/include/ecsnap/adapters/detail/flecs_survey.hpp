// Reads a world for a save: its entities in the order of their tables, and a pool for each kind of id.
#pragma once

#include <map>

#include "ecsnap/adapters/detail/flecs_bindings.hpp"
#include "ecsnap/adapters/detail/flecs_program.hpp"

namespace ecsnap::flecs_adapter {

/// What a save does with one id.
struct Meaning {
  enum class Kind : std::uint8_t { left_out, unsaved, component, relation, name, parent, term };

  Kind kind = Kind::left_out;
  Column column = {};
  const Catalogue::Bound* bound = nullptr;  ///< Set if there are values, or the id is a bound tag.
  bool is_second = false;                   ///< The values are of the pair's second half.
  std::string name = {};                    ///< Of a pool without values, or of what cannot be saved.
  std::string advice = {};
};

/// Gives the meaning of an id on an entity of the game, or of a singleton.
[[nodiscard]] inline Meaning meaning_of(ecs_world_t* world, const Catalogue& catalogue, const Program& program,
                                        ecs_id_t id) {
  using Kind = Meaning::Kind;
  const Column column = column_of(world, id);
  if (id == name_id()) return {Kind::name, column};
  if (id == ecs_id(EcsParent) || is_pair_of(id, EcsChildOf)) return {Kind::parent, column};
  if (id == ecs_id(EcsTreeSpawner) || id == EcsExclusive || id == EcsDontFragment || is_pair_of(id, EcsParentDepth))
    return {Kind::left_out, column};
  const ecs_entity_t first = id_of(column.first);
  const ecs_entity_t values = column.role == Term::Role::has && !column.number ? ecs_get_typeid(world, id) : 0;
  if (catalogue.is_transient(first) || (values != 0 && catalogue.is_transient(values))) return {};

  if (is_transient_target(world, catalogue, id)) return {};

  const auto unsaved = [&](std::string name, std::string advice) {
    return Meaning{Kind::unsaved, column, nullptr, false, std::move(name), std::move(advice)};
  };
  if (column.number || first == ecs_id(EcsIdentifier) || !column.first || ((id & ECS_PAIR) != 0 && !column.second))
    return unsaved(label_of(world, id), "no file holds an alias or a pair with a number, so remove it");
  const ecs_entity_t target = target_type_of(world, id);
  const bool checks_target =
      target != 0 && !program.is_flecs(target) && !program.is_marked(target) && !catalogue.is_transient(target);
  // A script tags what it has made with a pair.
  const bool of_script = first == script_id() && column.second;
  for (const ecs_entity_t type : {of_script ? 0 : first, values, checks_target ? target : 0}) {
    if (type == 0 || catalogue.component(type) != nullptr || !ecs_owns_id(world, type, ecs_id(EcsComponent))) continue;
    const std::string name = catalogue.cpp_name(type);
    return unsaved(name,
                   concat("register it with add<", name,
                          ">(id).bind<flecs::world>() or ecsnap::add_reflected, or call transient(\"", name, "\")"));
  }
  if (values != 0) {
    const std::string name = catalogue.cpp_name(values);
    const Catalogue::Bound* bound = column.second ? catalogue.relation(values) : catalogue.component(values);
    if (bound == nullptr)
      return unsaved(name + " in pairs",
                     "describe it with ECSNAP_FIELDS, and give it no stand-in and no formatter of its own");
    if ((ecs_get_type_info(world, values)->hooks.flags & ECS_TYPE_HOOK_CTOR_ILLEGAL) != 0)
      return unsaved(name, "give it a default constructor, which flecs needs to take it back");
    return {column.second ? Kind::relation : Kind::component, column, bound, values != first};
  }
  if (column.role != Term::Role::has || !program.has(first)) return {Kind::term, column};
  const Kind kind = column.second ? Kind::relation : Kind::component;
  if (const Catalogue::Bound* tag = column.second ? nullptr : catalogue.component(first)) return {kind, column, tag};
  std::string name = catalogue.name_of(first);
  if (name.empty()) return unsaved(label_of(world, first), "give the tag or relation a name");
  return {kind, column, nullptr, false, std::move(name)};
}

/// It is right until the world changes, and borrows the registry.
class Survey {
 public:
  Survey(ecs_world_t* world, const ComponentRegistry& components)
      : catalogue(world, components), program(world), world_(world), loose_(world), order_([this](Entity entity) {
          return program.has(id_of(entity)) ? catalogue.name_of(id_of(entity)) : "";
        }) {
    find_runs();
  }
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  [[nodiscard]] Result<void> fill(EntityTable& table) const {
    EntityTable::Parts parts = table.recycle();
    const ecs_entities_t all = ecs_get_entities(world_);
    std::span<const ecs_entity_t> dead(all.ids + all.alive_count, all.ids + all.count);
    // Ids that have never been used, and would come in this order anyway, are left to be made anew.
    auto count = static_cast<std::uint32_t>(ecs_get_max_id(world_) + 1);
    for (std::uint32_t slot = count - 1; !dead.empty() && (dead.back() == slot || program.has(slot)); --slot) {
      if (dead.back() != slot) continue;
      dead = dead.first(dead.size() - 1);
      count = slot;
    }
    parts.generations.extend_zeroed(count);
    parts.live.append(std::span<const std::uint32_t>(slots_));
    for (const Run& run : runs_)
      for (const ecs_entity_t entity : run.entities) parts.generations[slot_of(entity)] = entity_of(entity).generation;
    for (auto id = dead.rbegin(); id != dead.rend(); ++id) {
      if (slot_of(*id) < first_game_slot) continue;
      parts.generations[slot_of(*id)] = entity_of(*id).generation;
      parts.free.push_back(slot_of(*id));
    }
    return table.assign(std::move(parts));
  }

  [[nodiscard]] Result<void> list(std::vector<PoolView>& out) {
    if (!std::exchange(gathered_, true)) outcome_ = gather();
    if (!outcome_) return outcome_;
    for (const auto& [key, pool] : pools_) out.push_back(pool.view());
    return {};
  }

  /// Says whether the entity is a system, a query, an observer, a phase, a type or a module. Any other entity of the
  /// program, such as one with a timer, may well hold state of the game.
  [[nodiscard]] bool is_code(ecs_entity_t entity) const {
    const auto owns = [&](ecs_id_t id) { return ecs_owns_id(world_, entity, id); };
    return owns(ecs_id(EcsComponent)) || owns(EcsModule) || owns(ecs_pair(ecs_id(EcsPoly), EcsWildcard)) ||
           owns(EcsPhase);
  }
  /// Gives an id of one of the program's entities that is state of the game, and that a save would leave out; or 0.
  [[nodiscard]] ecs_id_t lost_with(ecs_entity_t entity) const {
    if (program.is_flecs(entity) || ecs_owns_id(world_, entity, EcsPrefab) || program.is_marked(entity)) return 0;
    const ecs_entity_t parent = ecs_get_parent(world_, entity);
    ecs_id_t lost = 0;
    const auto judge = [&](ecs_id_t id) {
      const ecs_entity_t first = id_of(column_of(world_, id).first);
      // An enumerator has its value as a pair.
      if (lost != 0 || first == 0 || first == entity || first == parent || program.is_flecs(first)) return;
      if (const Catalogue::Bound* bound = catalogue.component(first)) {
        if (!bound->type.transient()) lost = id;
      } else if (!is_code(entity) && !is_code(first) && !catalogue.is_transient(first)) {
        lost = id;
      }
    };
    std::ranges::for_each(ids_of(ecs_get_table(world_, entity)), judge);
    loose_.each(entity, judge);
#ifdef FLECS_TIMER
    if (lost == 0 && parent != 0 && !program.has(parent) && !is_code(entity) &&
        ecs_owns_id(world_, entity, ecs_id(EcsTickSource)))
      return ecs_childof(parent);
#endif
    return lost;
  }
  [[nodiscard]] Error loss_of(ecs_entity_t entity, ecs_id_t lost) const {
    const ecs_id_t cause = program.makes_program(ecs_get_table(world_, entity));
    return {ErrorCode::invalid_argument,
            concat(quote(label_of(world_, entity)), " has ", quote(label_of(world_, lost)),
                   ", which is not saved, since ", cause == 0 ? "its place or its id" : quote(label_of(world_, cause)),
                   " makes it an entity of the program; to save that, keep it on an ordinary entity, and to leave it "
                   "out, call ecsnap::mark_as_program")};
  }

  Catalogue catalogue;
  Program program;

 private:
  using Kind = Meaning::Kind;

  /// Entities of the game that lie together in a table.
  struct Run {
    std::size_t rank;
    ecs_table_t* table;
    std::int32_t row;
    std::span<const ecs_entity_t> entities;
    std::size_t first_cell;
    std::size_t end_cell;
  };
  struct Use;
  /// One id of one table. Its values are null unless the table has them in a column.
  struct Cell {
    Use* use;
    const std::byte* values;
  };
  struct Use {
    ecs_id_t id = 0;
    Meaning meaning;
    bool in_order = false;  // Tables with it are in the saved order.
    std::optional<std::uint32_t> place = {};
    tables::SavedPool* pool = nullptr;
    const ecs_type_info_t* type = nullptr;
    bool seen = false;  // For a loose id.
  };

  Use& use_of(ecs_id_t id) {
    const auto [known, added] = uses_.try_emplace(id);
    Use& use = known->second;
    if (!added) return use;
    use.id = id;
    use.meaning = meaning_of(world_, catalogue, program, id);
    if (is_pair_of(id, EcsChildOf)) table_parents_.push_back(ECS_PAIR_SECOND(id));
    const Column& column = use.meaning.column;
    const auto has_name = [&](Entity part) {
      return !part || !program.has(id_of(part)) || !catalogue.name_of(id_of(part)).empty();
    };
    use.in_order = column.first && use.meaning.kind != Kind::unsaved && id != ecs_id(EcsTreeSpawner) &&
                   has_name(column.first) && has_name(column.second);
    if (use.meaning.bound != nullptr) use.type = ecs_get_type_info(world_, use.meaning.bound->entity);
    if (id == name_id()) use.type = ecs_get_type_info(world_, ecs_id(EcsIdentifier));
    return use;
  }
  std::uint32_t place_of(Use& use) {
    return use.place ? *use.place : use.place.emplace(order_.add(use.meaning.column));
  }

  // Tables that differ only in what is not saved will be one table after a load.
  void find_runs() {
    std::vector<std::uint32_t> columns;
    const auto is_program = [&](ecs_entity_t entity) { return program.has(entity); };
    for (ecs_table_t* table : program.tables) {
      std::span<const ecs_entity_t> all = entities_of(table);
      // A load leaves such a table where it is.
      if (!all.empty() && !ids_of(table).empty() && std::ranges::all_of(all, is_program)) continue;
      columns.clear();
      const std::size_t first_cell = cells_.size();
      std::int32_t index = 0;
      for (const ecs_id_t id : ids_of(table)) {
        Use& use = use_of(id);
        if (use.in_order) columns.push_back(place_of(use));
        const std::int32_t column =
            use.type == nullptr || all.empty() ? -1 : ecs_table_type_to_column_index(table, index);
        const void* values = column < 0 ? nullptr : ecs_table_get_column(table, column, 0);
        if (!all.empty() && use.meaning.kind != Kind::left_out)
          cells_.push_back({&use, static_cast<const std::byte*>(values)});
        ++index;
      }
      const std::size_t rank = order_.add_table(columns);
      if (ids_of(table).empty()) {
        // No query sees the order of entities that have nothing, and a load cannot keep it.
        bare_.assign(all.begin(), all.end());
        std::ranges::sort(bare_, {}, slot_of);
        all = bare_;
      }
      for (auto first = all.begin(); (first = std::find_if_not(first, all.end(), is_program)) != all.end();) {
        const auto end = std::find_if(first, all.end(), is_program);
        runs_.push_back(
            {rank, table, static_cast<std::int32_t>(first - all.begin()), {first, end}, first_cell, cells_.size()});
        first = end;
      }
    }
    if (!std::ranges::is_sorted(runs_, {}, &Run::rank)) std::ranges::stable_sort(runs_, {}, &Run::rank);
    slots_.reserve(static_cast<std::size_t>(ecs_get_entities(world_).alive_count));
    for (const Run& run : runs_) std::ranges::transform(run.entities, std::back_inserter(slots_), slot_of);
  }

  tables::SavedPool& pool(std::optional<TypeId> type, std::string_view name, bool resource) {
    tables::SavedPool& found = pools_[{type ? type->hash() : 0, std::string(name), resource}];
    found.type = type;
    (type ? found.instance : found.name) = name;
    found.resource = resource;
    return found;
  }
  template <class T>
  tables::SavedPool& pool_of_copies(std::string_view name = {}, bool resource = false) {
    tables::SavedPool& found = pool(TypeId::of<T>(), name, resource);
    if (!found.copies) found.copies = std::make_unique<tables::CopiesOf<T>>();
    return found;
  }
  tables::SavedPool& pool_for(const Meaning& meaning, bool resource) {
    if (meaning.kind == Kind::name) return pool_of_copies<SceneName>();
    if (meaning.kind == Kind::parent) return pool_of_copies<SceneParent>();
    if (meaning.kind == Kind::term) return pool_of_copies<Terms>();
    if (meaning.kind == Kind::unsaved) {
      tables::SavedPool& found = pool({}, meaning.name, resource);
      found.advice = meaning.advice;
      return found;
    }
    if (meaning.bound != nullptr) {
      tables::SavedPool& found =
          pool(meaning.bound->type.id(), meaning.is_second ? tables::second_instance : "", resource);
      if (!found.copies) found.copies = meaning.bound->binding->make_copies();
      return found;
    }
    if (meaning.kind == Kind::relation) return pool_of_copies<Relation<void>>(meaning.name, resource);
    if (id_of(meaning.column.first) == EcsDisabled) return pool(TypeId::of<SceneInactive>(), {}, false);
    return pool(TypeId::of<NamedTag>(), meaning.name, resource);
  }

  tables::SavedPool& pool_of(Use& use) {
    return *(use.pool != nullptr ? use.pool : use.pool = &pool_for(use.meaning, false));
  }

  static const void* value_in(const Cell& cell, std::size_t row) noexcept {
    return cell.values == nullptr ? nullptr : cell.values + row * static_cast<std::size_t>(cell.use->type->size);
  }

  /// `live` is the value, if that is known.
  Result<void> add_row(const Use& use, tables::SavedPool& to, ecs_entity_t entity, const void* live,
                       std::uint32_t owner) {
    const Meaning& meaning = use.meaning;
    const ecs_id_t id = use.id;
    if (live == nullptr && use.type != nullptr) live = ecs_get_id(world_, entity, id);
    if (!to.copies) {
      to.lend({&owner, 1}, live);
      return {};
    }
    void* row = to.row_of(owner);
    const Column& column = meaning.column;
    if (meaning.kind == Kind::name) {
      const char* name = static_cast<const EcsIdentifier*>(live)->value;
      static_cast<SceneName*>(row)->text = name == nullptr ? "" : name;
    } else if (meaning.kind == Kind::parent) {
      const ecs_entity_t parent = column.second ? id_of(column.second) : ecs_get_parent(world_, entity);
      *static_cast<SceneParent*>(row) = {entity_of(parent), order_among_siblings(entity, parent)};
    } else if (meaning.kind == Kind::term) {
      const bool off = column.role == Term::Role::switched_on && !ecs_is_enabled_id(world_, entity, id & ~ECS_TOGGLE);
      static_cast<Terms*>(row)->push_back({column.first, column.second ? std::optional(column.second) : std::nullopt,
                                           off ? Term::Role::switched_off : column.role});
    } else if (meaning.bound == nullptr) {
      static_cast<Relation<void>*>(row)->push_back({column.second});
    } else {
      const Binding& binding = *meaning.bound->binding;
      if (binding.pairs != nullptr) {
        binding.pairs->append(row, meaning.is_second ? column.first : column.second);
        row = binding.pairs->value(row, binding.pairs->size(row) - 1);
      }
      return binding.read(world_, *use.type, live, row);
    }
    return {};
  }

  std::uint64_t order_among_siblings(ecs_entity_t entity, ecs_entity_t parent) {
    if (parent == 0) return 0;
    if (parent != last_parent_) last_keeps_order_ = keeps_order(world_, parent);
    last_parent_ = parent;
    if (!last_keeps_order_) return 0;
    if (!orders_.contains(entity)) {
      std::uint64_t order = 0;
      for (const ecs_entity_t child : sources_of(world_, EcsChildOf, parent))
        orders_[child] = program.has(child) || !ecs_is_alive(world_, child) ? 0 : ++order;
    }
    return orders_[entity];
  }

  Result<void> gather_run(const Run& run, std::span<const std::uint32_t> owners) {
    one_by_one_.clear();
    const auto first_row = static_cast<std::size_t>(run.row);
    for (const Cell& cell : std::span(cells_).first(run.end_cell).subspan(run.first_cell)) {
      if (cell.use->id == ecs_id(EcsParent))
        pool(TypeId::of<NamedTag>(), catalogue.name_of(cell.use->id), false).lend(owners, nullptr);
      tables::SavedPool& to = pool_of(*cell.use);
      if (!to.copies && (cell.use->type == nullptr || cell.values != nullptr)) {
        to.lend(owners, value_in(cell, first_row));
      } else {
        one_by_one_.push_back(cell);
      }
    }
    const bool may_order =
        ecs_table_has_traversable(run.table) && !ecs_table_has_id(world_, run.table, EcsOrderedChildren);
    if (one_by_one_.empty() && loose_.types.empty() && !may_order) return {};
    const std::size_t in_table = one_by_one_.size();
    for (std::size_t i = 0; i < owners.size(); ++i) {
      const ecs_entity_t entity = run.entities[i];
      one_by_one_.resize(in_table);
      loose_.each(entity, [&](ecs_id_t id) {
        Use& use = use_of(id);
        if (use.meaning.kind == Kind::left_out) return;
        if (!std::exchange(use.seen, true) && use.in_order) loose_in_use_.push_back(id);
        one_by_one_.push_back({&use, nullptr});
      });
      for (const Cell& cell : one_by_one_) {
        Result<void> added = add_row(*cell.use, pool_of(*cell.use), entity, value_in(cell, first_row + i), owners[i]);
        if (!added) return added;
      }
      if (may_order && keeps_order(world_, entity) && ecs_get_ordered_children(world_, entity).count == 0)
        pool(TypeId::of<NamedTag>(), tables::keeps_order_tag, false).lend(owners.subspan(i, 1), nullptr);
    }
    return {};
  }

  Result<void> gather_singletons(ecs_entity_t type) {
    if (program.is_flecs(type) || type == find_own(world_, state_name)) return {};
    if (ecs_owns_id(world_, type, EcsModule) && catalogue.component(type) == nullptr) return {};
    for (const ecs_id_t id : singletons_on(world_, loose_, type)) {
      const Use& use = use_of(id);
      if (use.meaning.kind == Kind::left_out) continue;
      if (Result<void> added = add_row(use, pool_for(use.meaning, true), type, nullptr, 0); !added) return added;
    }
    return {};
  }

  /// Gives the entities and ids that a query for an id finds, oldest first.
  std::vector<std::pair<ecs_entity_t, ecs_id_t>> matches_of(ecs_id_t id, bool one_of_each = false) const {
    ecs_query_desc_t wanted = {};
    wanted.terms[0].id = id;
    wanted.terms[0].src.id = EcsSelf;
    wanted.flags = EcsQueryMatchPrefab | EcsQueryMatchDisabled;
    ecs_query_t* const query = ecs_query_init(world_, &wanted);
    std::vector<std::pair<ecs_entity_t, ecs_id_t>> found;
    if (query == nullptr) return found;
    const ScopeExit release([&] { ecs_query_fini(query); });
    for (ecs_iter_t it = ecs_query_iter(world_, query); ecs_query_next(&it);) {
      // An empty list of ordered children is a result too.
      if (one_of_each) found.emplace_back(0, ecs_field_id(&it, 0));
      for (std::int32_t i = 0; !one_of_each && i < it.count; ++i)
        found.emplace_back(it.entities[i], ecs_field_id(&it, 0));
    }
    std::ranges::reverse(found);
    return found;
  }

  void order_loose_ids() {
    // The pairs of one relation come in the order in which they were first used.
    std::map<ecs_id_t, std::size_t> ranks;
    std::map<ecs_entity_t, std::size_t> types;
    const auto first_of = [](ecs_id_t id) { return ECS_IS_PAIR(id) ? ECS_PAIR_FIRST(id) : slot_of(id); };
    for (const ecs_id_t id : loose_in_use_) {
      if (!types.try_emplace(first_of(id), types.size()).second) continue;
      for (const auto& [entity, pair] : matches_of(ecs_pair(first_of(id), EcsWildcard), true))
        ranks.try_emplace(pair, ranks.size() + 1);
    }
    std::ranges::stable_sort(loose_in_use_, {}, [&](ecs_id_t id) { return std::pair(types[first_of(id)], ranks[id]); });
    for (const ecs_id_t id : loose_in_use_) {
      Use& use = use_of(id);
      TableOrder::Set& set = order_.order.sets.emplace_back(TableOrder::Set{place_of(use), {}});
      const auto add = [&](ecs_entity_t entity) {
        if (!program.has(entity)) set.members.push_back(entity_of(entity));
      };
      if (ECS_IS_PAIR(id)) {
        for (const ecs_entity_t entity : sources_of(world_, ECS_PAIR_FIRST(id), ECS_PAIR_SECOND(id)))
          add(ecs_get_alive(world_, slot_of(entity)));
      } else {
        for (const auto& [entity, same] : matches_of(id)) add(entity);
      }
    }
  }

  // A query shows the order of those that have children. The tables tell where most of the others belong.
  void order_parents() {
    std::unordered_map<ecs_entity_t, std::size_t> ranks;
    for (const auto& [child, pair] : matches_of(ecs_childof(EcsWildcard), true))
      ranks.try_emplace(ECS_PAIR_SECOND(pair), 2 * ranks.size() + 1);
    // A load gives these a list of children, though `ecs_shrink` may have taken theirs.
    for (const ecs_entity_t parent : owners_of(world_, EcsOrderedChildren))
      ranks.try_emplace(slot_of(parent), 2 * ranks.size() + 1);
    std::size_t next = 2 * ranks.size();
    for (auto parent = table_parents_.rbegin(); parent != table_parents_.rend(); ++parent)
      next = ranks.try_emplace(*parent, next).first->second / 2 * 2;
    std::vector<ecs_entity_t> all = table_parents_;
    for (const auto& [parent, rank] : ranks)
      if (!uses_.contains(ecs_childof(parent))) all.push_back(parent);
    std::ranges::stable_sort(all, {}, [&](ecs_entity_t parent) { return ranks[parent]; });
    for (const ecs_entity_t parent : all)
      if (!program.has(parent)) order_.order.parents.push_back(entity_of(ecs_get_alive(world_, parent)));
  }

  Result<void> gather() {
    std::span<const std::uint32_t> left = slots_;
    for (const Run& run : runs_) {
      if (Result<void> added = gather_run(run, left.first(run.entities.size())); !added) return added;
      left = left.subspan(run.entities.size());
    }
    for (const ecs_entity_t entity : program.all) {
      if (Result<void> added = gather_singletons(entity); !added) return added;
      if (const ecs_id_t lost = is_code(entity) ? 0 : lost_with(entity)) return failure(loss_of(entity, lost));
    }
    order_loose_ids();
    order_parents();
    *static_cast<TableOrder*>(pool_of_copies<TableOrder>({}, true).row_of(0)) = std::move(order_.order);
    return {};
  }

  ecs_world_t* world_;
  LooseIds loose_;
  tables::TableOrderWriter order_;
  std::unordered_map<ecs_id_t, Use> uses_;
  std::vector<ecs_entity_t> bare_;
  std::vector<Run> runs_;
  std::vector<std::uint32_t> slots_;  // Of every run.
  std::map<std::tuple<std::uint64_t, std::string, bool>, tables::SavedPool> pools_;
  std::vector<Cell> cells_;  // Of the tables that have runs.
  std::vector<Cell> one_by_one_;
  std::vector<ecs_id_t> loose_in_use_;
  std::vector<ecs_entity_t> table_parents_;  // Slots, in the order of their first tables.
  std::unordered_map<ecs_entity_t, std::uint64_t> orders_;
  ecs_entity_t last_parent_ = 0;
  bool last_keeps_order_ = false;
  bool gathered_ = false;
  Result<void> outcome_;
};

}  // namespace ecsnap::flecs_adapter
