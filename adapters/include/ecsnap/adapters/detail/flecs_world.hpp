// The adapter itself.
#pragma once

#include "ecsnap/adapters/detail/flecs_clearing.hpp"
#include "ecsnap/adapters/detail/flecs_facts.hpp"
#include "ecsnap/adapters/detail/flecs_filling.hpp"
#include "ecsnap/adapters/detail/flecs_observers.hpp"
#include "ecsnap/adapters/detail/flecs_survey.hpp"

namespace ecsnap::flecs_adapter {

class FlecsAdapter final : public IWorldAdapter {
 public:
  /// Takes a world or one of its stages. A const one is only read.
  explicit FlecsAdapter(const ecs_world_t& world)
      : world_(const_cast<ecs_world_t*>(ecs_get_world(&world))), wrapped_(world_) {}
  explicit FlecsAdapter(const flecs::world& world) : FlecsAdapter(*world.c_ptr()) {}

  template <class T>
  static void bind(BindingSlot slot, const FlecsOptions& options = {}) {
    // The world keeps the hooks of a type that this binding registers.
    BindingSlot::keep_code_loaded();
    slot.built_with("flecs", FLECS_VERSION);
    set_binding(slot, std::make_shared<TypedBinding<T, false>>(options));
    if constexpr (Relatable<T>) {
      if (const std::optional<BindingSlot> pairs = slot.add_companion<Relation<T>>("pairs"))
        set_binding(*pairs, std::make_shared<TypedBinding<T, true>>(options));
    }
  }

  AdapterCapabilities capabilities() override { return {.has_program_entities = true}; }
  Context native() override { return &wrapped_; }
  World& annex() override {
    State* state = find_state(world_);
    return state == nullptr ? no_annex_ : state->annex;
  }
  void use_components(const ComponentRegistry& components) noexcept override { components_ = &components; }

  Result<const EntityTable*> entities(EntityTable& room) override {
    if (Result<void> usable = check_ids(); !usable) return failure(std::move(usable).error());
    static const ComponentRegistry none;
    const ComponentRegistry* components = std::exchange(components_, nullptr);
    survey_.emplace(world_, components == nullptr ? none : *components);
    survey_is_fresh_ = components != nullptr;
    return survey_->fill(room).map([&] { return &std::as_const(room); });
  }

  Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) override {
    if (!survey_is_fresh_ || !survey_) survey_.emplace(world_, components);
    return survey_->list(out);
  }

  void* find(const ComponentRegistry& components, const PoolRef& pool, Entity handle) override {
    const std::optional<RegisteredType> type = components.find_type(pool.type);
    const Binding* binding = type ? type->binding<Binding>() : nullptr;
    const ecs_entity_t own = binding == nullptr ? 0 : binding->find(world_);
    const ecs_entity_t entity = pool.resource ? own : id_of(handle);
    if (entity == 0 || handle.generation > last_generation || !ecs_is_alive(world_, entity)) return nullptr;
    if (binding == nullptr) return find_built_in(components, pool, entity);
    found_ = binding->make_copies();
    if (own == 0 || (binding->pairs == nullptr && (!pool.instance.empty() || !ecs_owns_id(world_, entity, own))))
      return nullptr;
    const ecs_type_info_t* info = ecs_get_type_info(world_, own);
    if (!found_ || info == nullptr)
      return info == nullptr ? &no_value_ : const_cast<void*>(ecs_get_id(world_, entity, own));
    found_->append();
    void* const row = found_->at(0);
    if (binding->pairs == nullptr)
      return binding->read(world_, *info, ecs_get_id(world_, entity, own), row) ? row : nullptr;
    const bool is_second = pool.instance == tables::second_instance;
    for (const ecs_id_t id : pairs_of(entity)) {
      if (ecs_get_typeid(world_, id) != own || is_pair_of(id, own) == is_second) continue;
      binding->pairs->append(row, entity_of(is_second ? ecs_pair_first(world_, id) : ecs_pair_second(world_, id)));
      if (!binding->read(world_, *info, ecs_get_id(world_, entity, id),
                         binding->pairs->value(row, binding->pairs->size(row) - 1)))
        return nullptr;
    }
    return binding->pairs->size(row) == 0 ? nullptr : row;
  }

  bool finds_copies(const ComponentRegistry& components, const PoolRef& pool) override {
    const std::optional<RegisteredType> type = components.find_type(pool.type);
    const Binding* binding = type ? type->binding<Binding>() : nullptr;
    return binding == nullptr || binding->make_copies() != nullptr;
  }

  bool holds(const ComponentRegistry& components, const PoolRef& pool) override {
    if (pool.type == TypeId::of<NamedTag>() || pool.type == TypeId::of<Relation<void>>()) return !pool.instance.empty();
    if (pool.type == TypeId::of<TableOrder>()) return pool.resource && pool.instance.empty();
    for (const TypeId type :
         {TypeId::of<SceneParent>(), TypeId::of<SceneName>(), TypeId::of<SceneInactive>(), TypeId::of<Terms>()})
      if (pool.type == type) return !pool.resource && pool.instance.empty();
    const std::optional<RegisteredType> type = components.find_type(pool.type);
    const Binding* binding = type ? type->binding<Binding>() : nullptr;
    return binding != nullptr && !type->transient() &&
           (pool.instance.empty() || (binding->pairs != nullptr && pool.instance == tables::second_instance));
  }

  [[nodiscard]] std::uint64_t memory_for(const PoolSize& size) const override {
    // A column grows twofold. An entity has a record, a place in two lists and one in the plan.
    return size.places * (size.value_size == 0 ? 64 : 2 * size.value_size);
  }

  Result<NextIds> next_ids(std::size_t count, EntityTable& /*room*/) override {
    const ecs_entities_t all = ecs_get_entities(world_);
    NextIds next{{}, ecs_get_max_id(world_) + 1, game_entities(Program(world_)).empty()};
    for (const ecs_entity_t dead : std::span(all.ids + all.alive_count, all.ids + all.count)) {
      if (next.ids.size() == count) break;
      if (slot_of(dead) >= first_game_slot) next.ids.push_back(entity_of(dead));
    }
    while (next.ids.size() < count) next.ids.push_back({static_cast<std::uint32_t>(next.slot_count++), 0});
    return next;
  }

  Result<ProgramEntities> program_entities(const ComponentRegistry& components) override {
    if (ecs_is_deferred(world_) || ecs_stage_is_readonly(world_))
      return fail(
          ErrorCode::invalid_argument,
          "a flecs world cannot be loaded while it is deferred, as in a system or an observer; load between frames");
    Result<void> outcome = check_ids();
    const Unscoped unscoped(world_);
    components.each_type([&](const RegisteredType& type) {
      if (const Binding* binding = type.binding<Binding>(); binding != nullptr && outcome)
        outcome = binding->assure(world_);
    });
    if (!outcome) return failure(std::move(outcome).error());
    assure_state(world_);
    for (const char* name : {retired_tag_name, scaffold_tag_name}) assure_own(world_, name);
    survey_.reset();
    survey_is_fresh_ = false;
    catalogue_.emplace(world_, components);
    program_.emplace(world_);
    ProgramEntities program{{}, first_game_slot};
    std::ranges::transform(program_->all, std::back_inserter(program.all), entity_of);
    return program;
  }

  Result<std::vector<SameEntity>> match_entities(const World& staged,
                                                 const std::function<Entity(Entity)>& in_program) override {
    if (!program_) return fail(ErrorCode::invalid_argument, "program_entities must come before match_entities");
    return Matching(world_, *program_, staged, in_program).find();
  }

  Result<std::string> program_name(const ComponentRegistry& /*components*/, Entity reference) override {
    // A plain `ecs_entity_t` has 0 for none.
    if (reference == Entity{0, 0}) return std::string(no_entity_name);
    const ecs_entity_t entity = id_of(reference);
    if (!survey_ || reference.generation > last_generation || !survey_->program.has(entity) ||
        !ecs_is_alive(world_, entity))
      return std::string();
    std::string name = survey_->catalogue.name_of(entity);
    if (!name.empty()) return name;
    return fail(ErrorCode::invalid_argument, "it refers to entity ", to_string(reference),
                ", which belongs to the program; give that entity and its ancestors names");
  }

  Entity find_program_entity(const ComponentRegistry& /*components*/, std::string_view name) override {
    if (name == no_entity_name) return {0, 0};
    return catalogue_ && program_ ? WorldFacts(world_, *catalogue_, *program_, Operation::load).named(name) : Entity();
  }

  Result<void> prepare(World& staged, const Commit& how) override {
    if (!catalogue_ || !program_) return fail(ErrorCode::invalid_argument, "program_entities must come before prepare");
    const EntityTable& table = staged.entities();
    if (how.operation != Operation::merge) {
      if (table.slot_count() >= slot_limit)
        return fail(ErrorCode::incompatible, "it has more slots than the pairs of flecs can name");
      for (const auto slots : {table.live(), table.free_slots()})
        for (const std::uint32_t slot : slots)
          if (const auto fits = checked_id_of(table.at(slot)); !fits) return failure(fits.error());
      if (Result<void> safe = Clearing(world_, *catalogue_, table, false).find_needed(*program_); !safe) return safe;
    }
    const auto check = [&](const Catalogue::Bound& bound, ecs_entity_t /*owner*/, const Column& /*column*/,
                           void* value) {
      return bound.binding->check(value).map_error(
          [&](const Error& error) { return error.within(quote(bound.type.stable_id())); });
    };
    if (Result<void> fits = each_value(
            staged, how, *catalogue_, [](const Binding& one) { return one.checks_values; }, check);
        !fits)
      return fits;
    WorldFacts facts(world_, *catalogue_, *program_, how.operation);
    return tables::plan_tables(staged, how, facts, known_entities()).map([&](tables::TablePlan plan) {
      plan_ = std::move(plan);
    });
  }

  Result<void> commit(World& staged, const Commit& how) override {
    State& state = assure_state(world_);
    state.loading = true;
    const ScopeExit done([&] { state.loading = false; });
    const Unscoped unscoped(world_);
    const tables::TablePlan plan = std::exchange(plan_, {});
    const Catalogue catalogue(world_, how.components);
    // A hook may have changed the world since `prepare`.
    const Program program(world_);
    Observers observers(world_, catalogue, program, how.operation);
    Clearing clearing(world_, catalogue, staged.entities(), how.operation == Operation::restore);
    const auto stays = [&](ecs_entity_t entity, ecs_id_t id) { return clearing.stays(entity, id); };
    std::vector<std::pair<ecs_entity_t, ecs_id_t>> singletons;
    for (const auto& [type, column] : plan.singletons)
      singletons.emplace_back(id_of(type), id_of(plan.columns[column]));

    if (how.operation == Operation::merge) {
      observers.before({}, {}, stays);
      for (const std::uint32_t slot : staged.entities().live()) ecs_make_alive(world_, id_of(how.targets[slot]));
      for (std::uint32_t i = 0; i < how.retired; ++i) Clearing::retire(world_, slot_of(ecs_get_max_id(world_)) + 1);
    } else {
      const std::vector<std::pair<ecs_entity_t, ecs_id_t>> old = saved_singletons(catalogue, program);
      observers.before(game_entities(program), old, stays);
      const Program left(world_);
      for (const ecs_entity_t entity : left.all) {
        if (staged.entities().occupied(slot_of(entity)))
          return fail(ErrorCode::conflict, "a hook or an observer has made ", quote(label_of(world_, entity)),
                      " in the slot of a saved entity");
      }
      if (Result<void> safe = clearing.find_needed(left); !safe) return safe;
      for (const auto& one : old)
        if (ECS_IS_PAIR(one.second) || std::ranges::count(singletons, one) == 0)
          ecs_remove_id(world_, one.first, one.second);
      clearing.clear(left);
      if (Result<void> set = clearing.set_ids(); !set) return set;
    }
    Filling filling(world_, plan);
    filling.place_entities();
    filling.set_values(staged, how, catalogue);
    std::vector<ecs_entity_t> arrived;
    for (const tables::TablePlan::Table& table : plan.tables)
      for (const Entity entity : table.entities) arrived.push_back(id_of(entity));
    observers.after(arrived, singletons, stays);
    return {};
  }

  Result<void> find_gaps(const ComponentRegistry& components, std::vector<Error>& gaps) override {
    const Survey survey(world_, components);
    for (const ecs_entity_t entity : survey.program.all) {
      if (const ecs_id_t lost = survey.lost_with(entity)) gaps.push_back(survey.loss_of(entity, lost));
      if (survey.program.is_flecs(entity) || entity == find_own(world_, state_name)) continue;
      if (!ecs_owns_id(world_, entity, ecs_id(EcsComponent)) || ecs_owns_id(world_, entity, EcsModule) ||
          ecs_owns_id(world_, entity, EcsPrefab))
        continue;
      if (is_only_a_member(entity)) continue;
      if (const Meaning meaning = meaning_of(world_, survey.catalogue, survey.program, entity);
          meaning.kind == Meaning::Kind::unsaved)
        gaps.emplace_back(ErrorCode::no_formatter, concat("nothing can save ", meaning.name, ": ", meaning.advice));
    }
    // What is in use is found a second time. A failure here has been listed.
    std::vector<Error> in_use;
    (void)IWorldAdapter::find_gaps(components, in_use);
    for (Error& gap : in_use)
      if (std::ranges::none_of(gaps, [&](const Error& known) { return known.message() == gap.message(); }))
        gaps.push_back(std::move(gap));
    return {};
  }

 private:
  static constexpr std::string_view no_entity_name = "#0";

  /// While it lasts, what is made gets no parent and no id from the game's `scope` and `with`.
  class Unscoped {
   public:
    explicit Unscoped(ecs_world_t* world)
        : world_(world), scope_(ecs_set_scope(world, 0)), with_(ecs_set_with(world, 0)) {}
    Unscoped(const Unscoped&) = delete;
    Unscoped& operator=(const Unscoped&) = delete;
    ~Unscoped() {
      if (scope_ != 0 && ecs_is_alive(world_, scope_)) ecs_set_scope(world_, scope_);
      if (with_ != 0 && ecs_id_is_valid(world_, with_)) ecs_set_with(world_, with_);
    }

   private:
    ecs_world_t* world_;
    ecs_entity_t scope_;
    ecs_id_t with_;
  };

  /// Reflection makes a component of each member's type, though no entity is meant to have one.
  [[nodiscard]] bool is_only_a_member([[maybe_unused]] ecs_entity_t type) const {
#ifdef FLECS_META
    if (ecs_has_id(world_, type, ecs_id(EcsVector)) || ecs_has_id(world_, type, ecs_id(EcsArray)) ||
        ecs_has_id(world_, type, ecs_id(EcsOpaque)))
      return true;
    for (const ecs_entity_t outer : owners_of(world_, ecs_id(EcsStruct))) {
      const ecs_vec_t& members = static_cast<const EcsStruct*>(ecs_get_id(world_, outer, ecs_id(EcsStruct)))->members;
      const auto* first = static_cast<const ecs_member_t*>(members.array);
      if (std::ranges::count(first, first + members.count, type, &ecs_member_t::type) != 0) return true;
    }
#endif
    return false;
  }

  [[nodiscard]] Result<void> check_ids() const {
#if FLECS_VERSION_PATCH >= 6
    const bool has_range = ecs_entity_range_get(world_) != nullptr;
#else
    const bool has_range = ecs_get_world_info(world_)->min_id != 0 || ecs_get_world_info(world_)->max_id != 0;
#endif
    if (!has_range && ecs_get_max_id(world_) < slot_limit) return {};
    return fail(ErrorCode::invalid_argument, "the flecs world has ",
                has_range ? "a range of ids" : "an id of more than 28 bits", ", which no file can hold");
  }

  [[nodiscard]] std::vector<std::pair<ecs_entity_t, ecs_id_t>> saved_singletons(const Catalogue& catalogue,
                                                                                const Program& program) const {
    std::vector<std::pair<ecs_entity_t, ecs_id_t>> all;
    const LooseIds loose(world_);
    for (const ecs_entity_t type : program.all) {
      if (program.is_flecs(type)) continue;
      for (const ecs_id_t id : singletons_on(world_, loose, type)) {
        const Meaning::Kind kind = meaning_of(world_, catalogue, program, id).kind;
        if (kind != Meaning::Kind::left_out && kind != Meaning::Kind::unsaved) all.emplace_back(type, id);
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<ecs_id_t> pairs_of(ecs_entity_t entity) const {
    std::vector<ecs_id_t> pairs;
    const auto take = [&](ecs_id_t id) {
      if ((id & ECS_ID_FLAGS_MASK) == ECS_PAIR) pairs.push_back(id);
    };
    std::ranges::for_each(ids_of(ecs_get_table(world_, entity)), take);
    LooseIds(world_).each(entity, take);
    return pairs;
  }

  template <class T>
  T* lend(T value) {
    found_ = std::make_unique<tables::CopiesOf<T>>();
    found_->append();
    return &(*static_cast<T*>(found_->at(0)) = std::move(value));
  }

  void* find_built_in(const ComponentRegistry& components, const PoolRef& pool, ecs_entity_t entity) {
    if (pool.type == TypeId::of<SceneInactive>())
      return ecs_owns_id(world_, entity, EcsDisabled) ? &no_value_ : nullptr;
    if (pool.type == TypeId::of<SceneName>())
      return ecs_get_name(world_, entity) == nullptr ? nullptr : lend(SceneName{ecs_get_name(world_, entity)});
    if (pool.type == TypeId::of<SceneParent>())
      return ecs_get_parent(world_, entity) == 0 ? nullptr
                                                 : lend(SceneParent{entity_of(ecs_get_parent(world_, entity))});
    const ecs_entity_t type = pool.instance.empty() ? 0 : Catalogue(world_, components).named(pool.instance);
    if (pool.type == TypeId::of<NamedTag>())
      return type != 0 && ecs_owns_id(world_, entity, type) ? &no_value_ : nullptr;
    Relation<void> targets;
    for (const ecs_id_t id : pairs_of(entity))
      if (is_pair_of(id, type) && ecs_get_typeid(world_, id) == 0)
        targets.push_back({entity_of(ecs_pair_second(world_, id))});
    return pool.type == TypeId::of<Relation<void>>() && !targets.empty() ? lend(std::move(targets)) : nullptr;
  }

  ecs_world_t* world_;
  flecs::world wrapped_;
  World no_annex_;  // Until the first load.
  const ComponentRegistry* components_ = nullptr;
  std::optional<Survey> survey_;
  bool survey_is_fresh_ = false;  // It was made for the save that is going on.
  std::optional<Catalogue> catalogue_;
  std::optional<Program> program_;
  tables::TablePlan plan_;
  std::unique_ptr<tables::Copies> found_;
  std::max_align_t no_value_ = {};  // The address of every tag.
};

}  // namespace ecsnap::flecs_adapter
