// How an adapter keeps what it knows about each component type, and finds that again.
#pragma once

#include <memory>
#include <optional>

#include "ecsnap/core/detail/component.hpp"

namespace ecsnap {

class ComponentRegistry;
template <class T>
class Registration;

/// A type in a `ComponentRegistry`, as an adapter sees it. It lasts until the registry's `revision` changes.
class RegisteredType {
 public:
  /// Gives the type's identity.
  [[nodiscard]] TypeId id() const noexcept { return component_->type->id; }
  /// Says whether the type is never saved.
  [[nodiscard]] bool transient() const noexcept { return component_->transient; }
  /// Gives its stable id, or that of its stand-in. Empty if it has none.
  [[nodiscard]] std::string_view stable_id() const noexcept {
    const std::optional<std::string>& id = component_->stored().id;
    return id ? std::string_view(*id) : std::string_view();
  }
  /// Says whether it is the stand-in of another type, and so is never in a live world.
  [[nodiscard]] bool is_stand_in() const noexcept { return component_->stands_for != nullptr; }
  /// Moves a staged value into empty memory. Of an immovable type it moves the listed members into a default value.
  void move_to(void* place, void* from) const { component_->type->move(place, from); }
  /// Likewise over a live value, which keeps its address.
  void move_over(void* to, void* from) const { component_->type->assign(to, from); }
  /// Ends a value that `move_to` made.
  void destroy(void* value) const noexcept { component_->type->destroy(value); }
  /// Gives the `Data` that was put in the type's `BindingSlot`, or null.
  template <class Data>
  [[nodiscard]] const Data* binding() const noexcept {
    return static_cast<const Data*>(component_->binding(TypeId::of<Data>()));
  }

 private:
  friend ComponentRegistry;
  explicit RegisteredType(const detail::Component& component) noexcept : component_(&component) {}

  const detail::Component* component_;
};

/// Where an adapter keeps its own data about one type. `Registration<T>::bind<Store>(arguments...)` passes the slot to
/// the adapter's `template <class T> static void bind(BindingSlot slot, arguments...)`, and it lasts for that call.
///
/// A slot holds one object of each class `Data`, so adapters do not disturb each other. The registry owns the objects,
/// and drops them with the plugin that bound the type.
class BindingSlot {
 public:
  /// Gives the `Data` of an earlier `bind` of the type, or null.
  template <class Data>
  [[nodiscard]] const Data* get() const noexcept {
    return static_cast<const Data*>(component_->binding(TypeId::of<Data>()));
  }
  /// Stores or replaces the type's `Data`. Name the class, as in `set<Base>(derived)`, since it is the key.
  template <class Data>
  void set(std::type_identity_t<std::shared_ptr<const Data>> data) const {
    component_->set_binding(TypeId::of<Data>(), std::move(data));
  }
  /// Records the version of a library whose headers the binding was compiled with. A plugin that has another than the
  /// game fails to load.
  void built_with(std::string_view library, std::string_view version) const;
  /// Registers `Companion` too, as a second form in which the store keeps the type's values, and gives its slot. With
  /// the word "pairs", the companion of "likes.v2" is "likes.pairs.v2", and likewise for each former id. Empty, and
  /// nothing is registered, unless the type has an id and its default formatter, and stands for no other type.
  template <class Companion>
  std::optional<BindingSlot> add_companion(std::string_view word) const {
    return add_companion(detail::value_type<Companion>(), &detail::DefaultFormatter<Companion>::make, word);
  }
  /// Keeps the calling plugin's code mapped until the program ends. Call it if the store may keep objects whose
  /// functions are in that code. Outside a plugin it does nothing.
  ECSNAP_DETAIL_LOCAL static void keep_code_loaded() noexcept { detail::pin_for_good(detail::this_module()); }

 private:
  template <class T>
  friend class Registration;
  friend ComponentRegistry;
  BindingSlot(detail::ComponentTable& table, detail::Component& component) noexcept
      : table_(&table), component_(&component) {}

  [[nodiscard]] std::optional<BindingSlot> add_companion(const detail::ValueType& type, detail::MakeFormatter make,
                                                         std::string_view word) const;

  detail::ComponentTable* table_;
  detail::Component* component_;
};

}  // namespace ecsnap
