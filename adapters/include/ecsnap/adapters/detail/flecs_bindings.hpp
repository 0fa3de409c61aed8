// Which flecs component each registered type is, and the names that files have for the program's entities.
#pragma once

#include <algorithm>
#include <map>

#include "ecsnap/adapters/detail/flecs_basics.hpp"
#include "ecsnap/adapters/flecs_options.hpp"

namespace ecsnap::flecs_adapter {

/// What the adapter knows of one registered type: a component, or the relation that has its values.
class Binding {
 public:
  virtual ~Binding() = default;

  /// Gives the component's entity, or 0 if the world does not have it yet.
  [[nodiscard]] virtual ecs_entity_t find(ecs_world_t* world) const = 0;
  /// Registers the component if it can. Fails if the world's is not the one that was bound.
  [[nodiscard]] virtual Result<void> assure(ecs_world_t* world) const = 0;
  /// Gives an array for a save's rows. Null where flecs has the values as they are saved.
  [[nodiscard]] virtual std::unique_ptr<tables::Copies> make_copies() const { return nullptr; }
  /// Sets a default value among those rows from flecs's.
  [[nodiscard]] virtual Result<void> read(const ecs_world_t* world, const ecs_type_info_t& type, const void* live,
                                          void* saved) const = 0;
  /// Fails for a staged value that `write` could not give to flecs.
  [[nodiscard]] virtual Result<void> check(const void* /*staged*/) const { return {}; }
  virtual void write(ecs_world_t* world, ecs_entity_t type, void* staged, void* live) const = 0;

  FlecsOptions options;
  const tables::PairAccess* pairs = nullptr;  ///< Set for a relation.
  bool checks_values = false;
};

/// Binds a type, with what `binding` leaves unset taken from the type's earlier binding.
inline void set_binding(BindingSlot slot, const std::shared_ptr<Binding>& binding) {
  if (const Binding* earlier = slot.get<Binding>(); earlier != nullptr && !binding->options.listeners)
    binding->options.listeners = earlier->options.listeners;
  slot.set<Binding>(binding);
}

template <class T, bool IsRelation>
class TypedBinding final : public Binding {
 public:
  explicit TypedBinding(const FlecsOptions& given) {
    options = given;
    if constexpr (IsRelation) pairs = &access_;
  }

  ecs_entity_t find(ecs_world_t* world) const override {
    const flecs::world wrapped(world);
    // Another library's copy of the type, or C code, may have registered it.
    if (const ecs_entity_t known = flecs::_::type<T>::registered(world) ? wrapped.id<T>().raw_id() : 0) return known;
    return ecs_lookup_symbol(world, flecs::_::component_symbol_name<T>(), false, false);
  }
  Result<void> assure(ecs_world_t* world) const override {
    // `id` leaves a registered component as it is, wherever the game has put it.
    if (find(world) == 0) flecs::world(world).component<T>();
    return {};
  }
  std::unique_ptr<tables::Copies> make_copies() const override {
    if constexpr (IsRelation) return std::make_unique<tables::CopiesOf<Relation<T>>>();
    return nullptr;
  }
  Result<void> read(const ecs_world_t* world, const ecs_type_info_t& type, const void* live,
                    void* saved) const override {
    if ((type.hooks.flags & ECS_TYPE_HOOK_COPY_ILLEGAL) != 0)
      return fail(ErrorCode::no_formatter, "a save copies the values of pairs, and ",
                  quote(label_of(world, type.component)), " cannot be copied");
    ecs_value_copy_w_type_info(world, &type, saved, live);
    return {};
  }
  void write(ecs_world_t* /*world*/, ecs_entity_t /*type*/, [[maybe_unused]] void* staged,
             [[maybe_unused]] void* live) const override {
    if constexpr (adapter_support::Holdable<T>)
      adapter_support::move_into(*static_cast<T*>(live), *static_cast<T*>(staged));
  }

 private:
  tables::PairsOf<std::conditional_t<IsRelation, T, void>> access_;
};

/// The bound types of one world, for one call. It borrows the registry.
class Catalogue {
 public:
  struct Bound {
    RegisteredType type;
    const Binding* binding;
    ecs_entity_t entity;
  };

  Catalogue(ecs_world_t* world, const ComponentRegistry& components) : world_(world), components_(components) {
    components.each_type([&](const RegisteredType& type) {
      const Binding* binding = type.binding<Binding>();
      const ecs_entity_t entity = binding == nullptr ? 0 : binding->find(world);
      if (entity != 0) (binding->pairs == nullptr ? plain_ : relations_).emplace(entity, Bound{type, binding, entity});
    });
  }

  /// Give null for an entity that is not such a type.
  [[nodiscard]] const Bound* component(ecs_entity_t entity) const { return find_in(plain_, entity); }
  [[nodiscard]] const Bound* relation(ecs_entity_t entity) const { return find_in(relations_, entity); }
  /// Takes a live type or its stand-in.
  [[nodiscard]] const Bound* of_pool(TypeId type) const {
    const std::string_view id = components_.id_of(type);
    for (const auto* all : {&plain_, &relations_})
      for (const auto& [entity, bound] : *all)
        if (!id.empty() && bound.type.stable_id() == id) return &bound;
    return nullptr;
  }

  /// Gives the name that `transient` takes for a type.
  [[nodiscard]] std::string cpp_name(ecs_entity_t type) const {
    const char* symbol = ecs_get_symbol(world_, type);
    if (symbol == nullptr) return take_string(ecs_get_path_w_sep(world_, 0, type, "::", ""));
    std::string name;
    for (const char one : std::string_view(symbol)) name += one == '.' ? "::" : std::string(1, one);
    return name;
  }
  [[nodiscard]] bool is_transient(ecs_entity_t type) const {
    if (const Bound* bound = component(type)) return bound->type.transient();
    if (ecs_get_name(world_, type) == nullptr) return false;
    const auto [known, added] = transient_.try_emplace(type);
    if (added)
      known->second = components_.is_transient(cpp_name(type)) ||
                      components_.is_transient(take_string(ecs_get_path_w_sep(world_, 0, type, "::", "")));
    return known->second;
  }

  /// Gives a stable id, that and "/" and a path below the type, or a path from the root. Empty without a name.
  [[nodiscard]] std::string name_of(ecs_entity_t entity) const {
    const Bound* bound = component(entity);
    if (bound != nullptr && !bound->type.stable_id().empty()) return std::string(bound->type.stable_id());
    const char* own = ecs_get_name(world_, entity);
    const ecs_entity_t parent = ecs_get_parent(world_, entity);
    std::string name = parent == 0 ? "" : name_of(parent);
    if (own == nullptr || (parent != 0 && name.empty())) return {};
    if (parent != 0) name += component(parent) != nullptr && !component(parent)->type.stable_id().empty() ? '/' : '.';
    tables::append_escaped(name, own);
    return name;
  }
  /// Gives the entity of such a name, or 0. A type answers to its former ids, and to those of its other versions.
  [[nodiscard]] ecs_entity_t named(std::string_view name) const {
    for (std::size_t end = name.size(); end != std::string_view::npos && end != 0; end = name.rfind('/', end - 1)) {
      const ecs_entity_t type = with_id(name.substr(0, end));
      if (type != 0) return end == name.size() ? type : below(type, name.substr(end + 1));
    }
    return below(0, name);
  }

 private:
  using Map = std::map<ecs_entity_t, Bound>;

  static const Bound* find_in(const Map& all, ecs_entity_t entity) {
    const auto found = all.find(entity);
    return found == all.end() ? nullptr : &found->second;
  }
  [[nodiscard]] ecs_entity_t with_id(std::string_view id) const {
    const std::optional<TypeId> type = components_.type_of(id);
    if (const Bound* bound = type ? of_pool(*type) : nullptr) return bound->entity;
    for (const auto& [entity, bound] : plain_)
      if (adapter_support::split_version(id).second != 0 && tables::same_but_for_version(bound.type.stable_id(), id))
        return entity;
    return 0;
  }
  [[nodiscard]] ecs_entity_t below(ecs_entity_t entity, std::string_view path) const {
    for (const std::string& name : tables::split_path(path)) {
      // flecs reads "#7" as an id.
      entity = name.empty() || name[0] == '#' ? 0 : ecs_lookup_child(world_, entity, name.c_str());
      if (entity == 0) break;
    }
    return entity;
  }

  ecs_world_t* world_;
  const ComponentRegistry& components_;
  Map plain_;
  Map relations_;
  mutable std::map<ecs_entity_t, bool> transient_;
};

/// Gives the component or tag type that is a pair's target, or 0. Prefabs and modules have types, and are not such.
[[nodiscard]] inline ecs_entity_t target_type_of(const ecs_world_t* world, ecs_id_t id) {
  const ecs_entity_t target = is_pair_of(id, EcsChildOf) ? 0 : id_of(column_of(world, id).second);
  const auto owns = [&](ecs_id_t one) { return ecs_owns_id(world, target, one); };
  return target != 0 && owns(ecs_id(EcsComponent)) && !owns(EcsPrefab) && !owns(EcsModule) ? target : 0;
}
[[nodiscard]] inline bool is_transient_target(const ecs_world_t* world, const Catalogue& catalogue, ecs_id_t id) {
  const ecs_entity_t type = target_type_of(world, id);
  return type != 0 && ecs_get_typeid(world, id) == 0 && catalogue.is_transient(type);
}

}  // namespace ecsnap::flecs_adapter
