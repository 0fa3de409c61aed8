#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/core/detail/pool.hpp"
#include "ecsnap/core/formatter.hpp"

namespace ecsnap {

template <class T>
class Registration;

/// Specialise it, with `using type = YourAdapter;`, so that a `Store` can be passed wherever a world can. The adapter
/// is made from a `Store&` for each call, or from a `const Store&` for a call that only reads. A `History` keeps one.
template <class Store>
struct AdapterFor;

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

class ComponentRegistry;
namespace detail {
inline ComponentTable& table_of(ComponentRegistry& registry) noexcept;
inline const ComponentTable& table_of(const ComponentRegistry& registry) noexcept;
}  // namespace detail

/// The types that are saved, with their stable ids and formatters. Components and resources register alike.
///
/// A registration never fails: a conflict is recorded, `validate` lists it, and saves and loads refuse while it
/// stands. Repeating a registration is harmless. Register before other threads use the registry.
class ComponentRegistry {
 public:
  /// With the formatter that `ECSNAP_FIELDS` or `serialize` gives `T`, or with one that is added apart.
  template <class T>
  Registration<T> add(std::string_view id) {
    return {*this, add_type(detail::value_type<T>(), id, &detail::DefaultFormatter<T>::make)};
  }
  template <class T, class Formatter>
  Registration<T> add(std::string_view id, std::unique_ptr<Formatter> formatter) {
    detail::Component& component = add_type(detail::value_type<T>(), id, nullptr);
    set_formatter(component, std::move(formatter), TypeId::of<Formatter>(), {});
    return {*this, component};
  }
  /// Several types at once, with an id for each: `add<Position, Velocity>("position.v1", "velocity.v1")`.
  template <class First, class Second, class... Rest, class... Ids>
  ComponentRegistry& add(std::string_view first, std::string_view second, const Ids&... rest) {
    static_assert(sizeof...(Rest) == sizeof...(Ids), "ecsnap: give one id for each type");
    add<First>(first);
    add<Second>(second);
    (add<Rest>(rest), ...);
    return *this;
  }
  /// A type that a `TypeRegistry` built. Defined in formatters/.
  ComponentRegistry& add(std::string_view id, const TypeInfo& built);
  /// A class that a smart pointer to it, or to any of `Bases`, may point to. This makes one default object.
  template <class Derived, class... Bases>
  ComponentRegistry& add_derived(std::string_view id, const ClassOptions& options = {}) {
    table_.add_derived(detail::DerivedEntry<Derived>::template make<Derived>(), id, options.formerly);
    (table_.add_derived(detail::DerivedEntry<Derived>::template make<Bases>(), id, options.formerly), ...);
    return *this;
  }
  /// Before or after its type. `declared_id` does what the formatter's own `stable_id` does.
  template <class Formatter>
  ComponentRegistry& add_formatter(std::unique_ptr<Formatter> formatter, std::string_view declared_id = {}) {
    add_loose_formatter(std::move(formatter), TypeId::of<Formatter>(), declared_id);
    return *this;
  }
  /// Declares that `T` is never saved, on purpose.
  template <class T>
  Registration<T> transient() {
    return {*this, add_transient(detail::value_type<T>())};
  }

  /// Every conflict. Empty when there is none.
  [[nodiscard]] std::vector<Error> validate() const;

  /// In the order of their ids, without the built-in scene components.
  [[nodiscard]] std::vector<ComponentInfo> list() const;
  [[nodiscard]] std::optional<TypeId> type_of(std::string_view id) const;
  /// Empty if the type has no stable id.
  [[nodiscard]] std::string_view id_of(TypeId type) const;
  template <class T>
  [[nodiscard]] std::string_view id_of() const {
    return id_of(TypeId::of<T>());
  }
  /// Null if there is none. The registry owns it.
  [[nodiscard]] const IBoxedFormatter* formatter(TypeId type) const;
  [[nodiscard]] const IBoxedFormatter* formatter(std::string_view id) const;
  template <class T>
  [[nodiscard]] const IComponentFormatter<T>* formatter() const {
    const IBoxedFormatter* found = formatter(TypeId::of<T>());
    return found != nullptr && found->type() == TypeId::of<T>() ? static_cast<const IComponentFormatter<T>*>(found)
                                                                : nullptr;
  }

 private:
  friend detail::ComponentTable& detail::table_of(ComponentRegistry& registry) noexcept;
  friend const detail::ComponentTable& detail::table_of(const ComponentRegistry& registry) noexcept;

  detail::Component& add_type(const detail::ValueType& type, std::string_view id, detail::MakeFormatter make_default);
  detail::Component& add_transient(const detail::ValueType& type);
  void add_loose_formatter(std::unique_ptr<IBoxedFormatter> formatter, TypeId its_class, std::string_view declared_id);
  void set_formatter(detail::Component& component, std::unique_ptr<IBoxedFormatter> formatter, TypeId its_class,
                     std::string_view declared_id);

  detail::ComponentTable table_;
};

inline detail::ComponentTable& detail::table_of(ComponentRegistry& registry) noexcept { return registry.table_; }
inline const detail::ComponentTable& detail::table_of(const ComponentRegistry& registry) noexcept {
  return registry.table_;
}

/// What a registration returns: more to say about `T`, and the next registration. It borrows the registry, so use it
/// at once. The functions that it takes are kept, and run on any thread that saves or loads, perhaps on several at
/// once.
template <class T>
class Registration {
 public:
  Registration(ComponentRegistry& registry, detail::Component& component) noexcept
      : registry_(&registry), component_(&component) {}

  /// Saves that have this id load as `T`. The next save has today's id.
  Registration formerly(std::string_view id) {
    detail::table_of(*registry_).add_former_id(*component_, id);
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
    detail::Component& live = detail::table_of(*registry_).assure(detail::value_type<Live>());
    detail::table_of(*registry_).set_stand_in(live, *component_, std::move(how));
    return {*registry_, live};
  }

  /// After commit, every `awake` hook runs, and then every `start` hook, on each value that arrived. A hook is a
  /// function of `(T&, const HookCall&)` or a member of `T`, and returns a `Result<void>` or nothing.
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

  /// Names `T` as the game's own parent or name component, in place of the built-in one.
  Registration as_parent(std::string_view entity_field) {
    detail::table_of(*registry_).set_role(*component_, SceneRole::parent, entity_field);
    return *this;
  }
  Registration as_name(std::string_view string_field) {
    detail::table_of(*registry_).set_role(*component_, SceneRole::name, string_field);
    return *this;
  }

  /// Gives `T` a place in another ECS. Its adapter says which arguments there are.
  template <class Store, class... Arguments>
  Registration bind(Arguments&&... arguments) {
    AdapterFor<Store>::type::template bind<T>(changed(), std::forward<Arguments>(arguments)...);
    return *this;
  }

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

 private:
  detail::Component& changed() noexcept {
    ++detail::table_of(*registry_).revision;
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

}  // namespace ecsnap
