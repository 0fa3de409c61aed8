#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "ecsnap/core/binding.hpp"
#include "ecsnap/core/detail/access.hpp"
#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/core/detail/pool.hpp"
#include "ecsnap/core/formatter.hpp"

namespace ecsnap {

/// Specialise it, with `using type = YourAdapter;`, so that a `Store` can be passed wherever a world can. The adapter
/// is made from a `Store&` for each call, or from a `const Store&` for a call that only reads. A `History` keeps one.
template <class Store>
struct AdapterFor;

template <class Store, class... Arguments>
class BoundRegistrations;

/// A registered type, as `ComponentRegistry::list` gives it.
struct ComponentInfo {
  TypeId type;
  std::string id;     ///< Empty for a transient type.
  std::string owner;  ///< The plugin that registered it, or empty.
  bool transient = false;
  const IBoxedFormatter* formatter = nullptr;  ///< The registry owns it. Null if there is none.
};

/// What `add_derived` can say about a class.
struct ClassOptions {
  /// Saves that have one of these ids load as this class. The next save has today's id.
  std::vector<std::string> formerly = {};
};

/// The types that are saved, with their stable ids and formatters. Components and resources register alike.
///
/// A registration never fails: a conflict is recorded, `validate` lists it, and saves and loads refuse while it
/// stands. Repeating a registration is harmless. Register before other threads use the registry.
class ComponentRegistry {
 public:
  /// Registers `T` under a stable id, with the formatter that `ECSNAP_FIELDS` or `serialize` gives it, or with one that
  /// is added apart.
  template <class T>
  Registration<T> add(std::string_view id) {
    return {*this, add_type(detail::value_type<T>(), id, &detail::DefaultFormatter<T>::make)};
  }
  /// Registers `T` with a hand-written formatter.
  template <class T, class Formatter>
  Registration<T> add(std::string_view id, std::unique_ptr<Formatter> formatter) {
    detail::Component& component = add_type(detail::value_type<T>(), id, nullptr);
    set_formatter(component, std::move(formatter), TypeId::of<Formatter>(), {});
    return {*this, component};
  }
  /// Registers several types, with an id for each: `add<Position, Velocity>("position.v1", "velocity.v1")`.
  template <class First, class Second, class... Rest, class... Ids>
  ComponentRegistry& add(std::string_view first, std::string_view second, const Ids&... rest) {
    static_assert(sizeof...(Rest) == sizeof...(Ids), "ecsnap: give one id for each type");
    add<First>(first);
    add<Second>(second);
    (add<Rest>(rest), ...);
    return *this;
  }
  /// Registers a type that a `TypeRegistry` built. Any other is a conflict.
  ComponentRegistry& add(std::string_view id, const TypeInfo& built);
  /// Gives the binding slot of a registered type, for an adapter that binds types at run time. Empty if it is not
  /// registered.
  [[nodiscard]] std::optional<BindingSlot> binding_slot_of(TypeId type);
  /// Registers a class that a smart pointer to it, or to any of `Bases`, may point to. This makes one default object.
  template <class Derived, class... Bases>
  ComponentRegistry& add_derived(std::string_view id, const ClassOptions& options = {}) {
    table_.add_derived(detail::DerivedEntry<Derived>::template make<Derived>(), id, options.formerly);
    (table_.add_derived(detail::DerivedEntry<Derived>::template make<Bases>(), id, options.formerly), ...);
    return *this;
  }
  /// Gives a type its formatter, before or after the type is registered. `declared_id` does what the formatter's own
  /// `stable_id` does.
  template <class Formatter>
  ComponentRegistry& add_formatter(std::unique_ptr<Formatter> formatter, std::string_view declared_id = {}) {
    add_loose_formatter(std::move(formatter), TypeId::of<Formatter>(), declared_id);
    return *this;
  }
  /// Declares that `T` is never saved, on purpose.
  template <class T>
  Registration<T> transient() {
    return {*this, add_transient(detail::named_value_type<T>())};
  }
  /// Does the same for a type that cannot be named here, by its C++ name with its namespaces, as `audit` gives it.
  ComponentRegistry& transient(std::string_view cpp_name);
  /// Starts registrations that are all bound to another ECS, with these arguments of `bind`.
  template <class Store, class... Arguments>
  [[nodiscard]] BoundRegistrations<Store, Arguments...> bind_each(Arguments... arguments) {
    return BoundRegistrations<Store, Arguments...>(*this, std::move(arguments)...);
  }

  /// Lists every conflict. Empty when there is none.
  [[nodiscard]] std::vector<Error> validate() const;

  /// Lists the types in the order of their ids, without the built-in scene components.
  [[nodiscard]] std::vector<ComponentInfo> list() const;
  /// Gives the type that has this id, or had it formerly. Empty if there is none.
  [[nodiscard]] std::optional<TypeId> type_of(std::string_view id) const;
  /// Gives a type's stable id. Empty if it has none.
  [[nodiscard]] std::string_view id_of(TypeId type) const;
  template <class T>
  [[nodiscard]] std::string_view id_of() const {
    return id_of(TypeId::of<T>());
  }
  /// Gives a type's formatter, which the registry owns. Null if there is none.
  [[nodiscard]] const IBoxedFormatter* formatter(TypeId type) const;
  [[nodiscard]] const IBoxedFormatter* formatter(std::string_view id) const;
  /// Also null for a type that is immovable or has no default value, since `read` could not return it.
  template <class T>
  [[nodiscard]] const IComponentFormatter<T>* formatter() const {
    const IBoxedFormatter* found = formatter(TypeId::of<T>());
    const bool typed = found != nullptr && detail::FormatterAccess::typed(*found) && found->type() == TypeId::of<T>();
    return typed ? static_cast<const IComponentFormatter<T>*>(found) : nullptr;
  }

  /// Calls `visit(RegisteredType)` for each type in the order of registration, the scene's and transient ones too.
  template <class Visit>
  void each_type(Visit&& visit) const {
    for (const auto& component : table_.all()) visit(RegisteredType(*component));
  }
  /// Gives one of those types. Empty if it is not registered.
  [[nodiscard]] std::optional<RegisteredType> find_type(TypeId type) const noexcept;
  /// Does the same by a C++ name, as any compiler spells it. It searches every type.
  [[nodiscard]] std::optional<RegisteredType> find_type_named(std::string_view spelling) const;
  /// Says whether the type of this C++ name was declared transient, by type or by name. It searches every type.
  [[nodiscard]] bool is_transient(std::string_view spelling) const;
  /// Gives a number that grows with every change, so that what was worked out from the registry can be kept until then.
  [[nodiscard]] std::uint64_t revision() const noexcept { return table_.revision; }

 private:
  friend detail::RegistryAccess;
  template <class T>
  friend class Registration;

  detail::Component& add_type(const detail::ValueType& type, std::string_view id, detail::MakeFormatter make_default);
  detail::Component& add_transient(const detail::ValueType& type);
  void add_loose_formatter(std::unique_ptr<IBoxedFormatter> formatter, TypeId its_class, std::string_view declared_id);
  void set_formatter(detail::Component& component, std::unique_ptr<IBoxedFormatter> formatter, TypeId its_class,
                     std::string_view declared_id);

  detail::ComponentTable table_;
};

/// What a registration returns: more to say about `T`, and the next registration. It borrows the registry, so use it
/// at once. The functions that it takes are kept, and run on any thread that saves or loads, perhaps on several at
/// once.
template <class T>
class Registration {
 public:
  Registration(ComponentRegistry& registry, detail::Component& component) noexcept
      : registry_(&registry), component_(&component) {}

  /// Lets saves that have this id load as `T`. The next save has today's id.
  Registration formerly(std::string_view id) {
    registry_->table_.add_former_id(*component_, id);
    return *this;
  }

  /// Makes `T` the plain stand-in of `Live`, a type that holds handles such as a texture or a physics body. A world
  /// holds `Live`, and files and migrations see `T`. `save(const Live&, const Context&)` gives the `T`. At commit,
  /// once nothing else can fail, `build(T&, const HookCall&)` gives the `Live` or a `Result<Live>`.
  template <class Live, class Save, class Build>
  Registration<Live> stands_for(Save save, Build build) {
    detail::Component::StandIn how;
    how.save = [save = std::move(save)](const void* live, const Context& context, detail::Visitor visit) mutable {
      T stand_in = save(*static_cast<const Live*>(live), context);
      return visit(std::addressof(stand_in));
    };
    how.build = [build = std::move(build)](void* stand_in, const HookCall& call, detail::Pool& to,
                                           std::uint32_t owner) mutable -> Result<void> {
      Result<Live> live = build(*static_cast<T*>(stand_in), call);
      if (!live) return failure(std::move(live).error());
      to.put(owner, std::addressof(*live));
      return {};
    };
    detail::Component& live = registry_->table_.assure(detail::value_type<Live>());
    registry_->table_.set_stand_in(live, *component_, std::move(how));
    return {*registry_, live};
  }

  /// Sets a hook for each value that arrives. After commit, every `awake` hook runs, and then every `start` hook. A
  /// hook is a function of `(T&, const HookCall&)` or a member of `T`, and returns a `Result<void>` or nothing.
  template <class Hook>
  Registration on_awake(Hook hook) {
    changed().awake = erased(std::move(hook));
    return *this;
  }
  template <class Hook>
  Registration on_start(Hook hook) {
    changed().start = erased(std::move(hook));
    return *this;
  }

  /// Names `T` as the game's own parent or name component, in place of the built-in one. A field that is not described,
  /// or is of another kind, is a conflict.
  Registration as_parent(std::string_view entity_field) {
    registry_->table_.set_role(*component_, SceneRole::parent, entity_field);
    return *this;
  }
  Registration as_name(std::string_view string_field) {
    registry_->table_.set_role(*component_, SceneRole::name, string_field);
    return *this;
  }

  /// Names the field of `T` that tells entities apart wherever they are, for links and merges: an integer, a string or
  /// an array of 16 bytes. Any other field, or a second such type, is a conflict.
  Registration as_key(std::string_view key_field) {
    registry_->table_.set_role(*component_, SceneRole::key, key_field);
    return *this;
  }

  /// Gives `T` a place in another ECS. Its adapter says which arguments there are.
  template <class Store, class... Arguments>
  Registration bind(Arguments&&... arguments) {
    using Adapter = typename AdapterFor<Store>::type;
    if constexpr (binds_component<Adapter, Arguments...>) {
      Adapter::template bind<T>(changed(), std::forward<Arguments>(arguments)...);
    } else {
      Adapter::template bind<T>(BindingSlot(registry_->table_, changed()), std::forward<Arguments>(arguments)...);
    }
    return *this;
  }

  /// Go on to the next registration, as the registry's own functions do.
  template <class Next, class... More, class... Arguments>
  decltype(auto) add(Arguments&&... arguments) {
    return registry_->add<Next, More...>(std::forward<Arguments>(arguments)...);
  }
  template <class Derived, class... Bases>
  ComponentRegistry& add_derived(std::string_view id, const ClassOptions& options = {}) {
    return registry_->add_derived<Derived, Bases...>(id, options);
  }
  template <class Formatter>
  ComponentRegistry& add_formatter(std::unique_ptr<Formatter> formatter, std::string_view declared_id = {}) {
    return registry_->add_formatter(std::move(formatter), declared_id);
  }
  template <class Next>
  Registration<Next> transient() {
    return registry_->transient<Next>();
  }
  ComponentRegistry& transient(std::string_view cpp_name) { return registry_->transient(cpp_name); }

 private:
  // An adapter that was written for release 1.0 takes the entry itself.
  template <class Adapter, class... Arguments>
  static constexpr bool binds_component = requires(detail::Component& entry, Arguments&&... arguments) {
    Adapter::template bind<T>(entry, std::forward<Arguments>(arguments)...);
  };

  detail::Component& changed() noexcept {
    ++registry_->table_.revision;
    return *component_;
  }
  template <class Hook>
  static detail::ComponentHook erased(Hook hook) {
    return [hook = std::move(hook)](void* value, const HookCall& call) mutable {
      return detail::call_for_result(hook, *static_cast<T*>(value), call);
    };
  }

  ComponentRegistry* registry_;
  detail::Component* component_;
};

/// What `bind_each` returns. It borrows the registry. To say more about a type, register the type again.
template <class Store, class... Arguments>
class BoundRegistrations {
 public:
  explicit BoundRegistrations(ComponentRegistry& registry, Arguments... arguments)
      : registry_(&registry), arguments_(std::move(arguments)...) {}

  /// Registers and binds one or more types, with an id for each.
  template <class... Types, class... Ids>
  BoundRegistrations& add(const Ids&... ids) {
    static_assert(sizeof...(Types) == sizeof...(Ids), "ecsnap: give one id for each type");
    (bind(registry_->add<Types>(ids), std::index_sequence_for<Arguments...>()), ...);
    return *this;
  }
  /// Declares types transient, and binds them.
  template <class... Types>
  BoundRegistrations& transient() {
    (bind(registry_->transient<Types>(), std::index_sequence_for<Arguments...>()), ...);
    return *this;
  }

 private:
  template <class T, std::size_t... Index>
  void bind(Registration<T> registration, std::index_sequence<Index...> /*arguments*/) {
    registration.template bind<Store>(std::get<Index>(arguments_)...);
  }

  ComponentRegistry* registry_;
  std::tuple<Arguments...> arguments_;
};

namespace detail {

struct RegistryAccess {
  static ComponentTable& table(ComponentRegistry& registry) noexcept { return registry.table_; }
  static const ComponentTable& table(const ComponentRegistry& registry) noexcept { return registry.table_; }
};
inline ComponentTable& table_of(ComponentRegistry& registry) noexcept { return RegistryAccess::table(registry); }
inline const ComponentTable& table_of(const ComponentRegistry& registry) noexcept {
  return RegistryAccess::table(registry);
}

}  // namespace detail
}  // namespace ecsnap
