#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/core/formatter.hpp"

namespace ecsnap {

template <class T>
class Registration;

/// A registered type, as `ComponentRegistry::list` gives it.
struct ComponentInfo {
  TypeId type;
  std::string id;     ///< Empty for a transient type.
  std::string owner;  ///< The plugin that registered it, or empty.
  bool transient = false;
  const IBoxedFormatter* formatter = nullptr;
};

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

  /// In the order of their ids.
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
  friend detail::ComponentTable& table_of(ComponentRegistry& registry) noexcept { return registry.table_; }
  friend const detail::ComponentTable& table_of(const ComponentRegistry& registry) noexcept { return registry.table_; }

  detail::Component& add_type(const detail::ValueType& type, std::string_view id, detail::MakeFormatter make_default);
  detail::Component& add_transient(const detail::ValueType& type);
  void add_loose_formatter(std::unique_ptr<IBoxedFormatter> formatter, TypeId its_class, std::string_view declared_id);
  void set_formatter(detail::Component& component, std::unique_ptr<IBoxedFormatter> formatter, TypeId its_class,
                     std::string_view declared_id);

  detail::ComponentTable table_;
};

/// What a registration returns: more to say about `T`, and the next registration.
template <class T>
class Registration {
 public:
  Registration(ComponentRegistry& registry, detail::Component& component) noexcept
      : registry_(&registry), component_(&component) {}

  template <class Next, class... Arguments>
  Registration<Next> add(Arguments&&... arguments) {
    return registry_->add<Next>(std::forward<Arguments>(arguments)...);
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
  ComponentRegistry* registry_;
  detail::Component* component_;
};

}  // namespace ecsnap
