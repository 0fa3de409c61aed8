#include "ecsnap/core/component_registry.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/type_info.hpp"

namespace ecsnap {
namespace {

// Stands for the class of a built type's own formatter, in conflicts with others.
struct BuiltFormatter {};

}  // namespace

using detail::Component;
using detail::concat;

void BindingSlot::built_with(std::string_view library, std::string_view version) const {
  component_->built_with.insert_or_assign(std::string(library), std::string(version));
}

std::optional<BindingSlot> BindingSlot::add_companion(const detail::ValueType& type, detail::MakeFormatter make,
                                                      std::string_view word) const {
  if (!component_->id || component_->formatter_class || component_->stands_for != nullptr) return std::nullopt;
  Component& companion = table_->assure(type);
  // The game may have given it an id of its own.
  if (!companion.id) table_->add_companion(*component_, companion, word);
  if (auto made = companion.formatter ? nullptr : make()) table_->set_formatter(companion, std::move(made));
  return BindingSlot(*table_, companion);
}

std::optional<BindingSlot> ComponentRegistry::binding_slot_of(TypeId type) {
  const Component* found = table_.find(type);
  if (found == nullptr) return std::nullopt;
  return BindingSlot(table_, table_.assure(*found->type));
}

Component& ComponentRegistry::add_type(const detail::ValueType& type, std::string_view id,
                                       detail::MakeFormatter make_default) {
  Component& component = table_.assure(type);
  table_.set_id(component, id);
  if (make_default != nullptr && !component.formatter) {
    if (auto made = make_default()) table_.set_formatter(component, std::move(made));
  }
  return component;
}

ComponentRegistry& ComponentRegistry::add(std::string_view id, const TypeInfo& built) {
  const auto make_formatter = built.data().make_formatter;
  if (make_formatter == nullptr) {
    table_.record_conflict(concat("the type ", built.name(), " is a described C++ type; register it with add<T>"));
    return *this;
  }
  Component& component = add_type(built.data().value, id, nullptr);
  if (!component.formatter || component.formatter->type_info() != &built)
    set_formatter(component, make_formatter(built), TypeId::of<BuiltFormatter>(), {});
  return *this;
}

Component& ComponentRegistry::add_transient(const detail::ValueType& type) {
  Component& component = table_.assure(type);
  component.transient = true;
  return component;
}

ComponentRegistry& ComponentRegistry::transient(std::string_view cpp_name) {
  table_.add_transient_name(cpp_name);
  return *this;
}

bool ComponentRegistry::is_transient(std::string_view spelling) const {
  const std::optional<RegisteredType> type = find_type_named(spelling);
  return (type && type->transient()) || table_.has_transient_name(detail::hash_of_name(spelling));
}

void ComponentRegistry::add_loose_formatter(std::unique_ptr<IBoxedFormatter> formatter, TypeId its_class,
                                            std::string_view declared_id) {
  if (!formatter) return table_.record_conflict("a null formatter was registered");
  Component& component = table_.assure(detail::FormatterAccess::value_type(*formatter));
  set_formatter(component, std::move(formatter), its_class, declared_id);
}

void ComponentRegistry::set_formatter(Component& component, std::unique_ptr<IBoxedFormatter> formatter,
                                      TypeId its_class, std::string_view declared_id) {
  const auto refuse = [&](const auto&... parts) {
    table_.record_conflict(concat("the type ", component.type->id.name(), parts...));
  };
  if (!formatter) return refuse(" is registered with a null formatter");
  if (formatter->type() != component.type->id) return refuse(" has a formatter of ", formatter->type().name());
  if (component.formatter_class && *component.formatter_class != its_class) {
    return refuse(" has two formatters, ", component.formatter_class->name(), " and ", its_class.name());
  }
  for (const std::string_view declared : {formatter->stable_id(), declared_id}) {
    if (declared.empty() || declared == component.declared_id) continue;
    if (!component.declared_id.empty()) {
      refuse(" has a formatter that declares both ", detail::quote(component.declared_id), " and ",
             detail::quote(declared));
    }
    component.declared_id = declared;
  }
  if (component.formatter_class) return;
  component.formatter_class = its_class;
  table_.set_formatter(component, std::move(formatter));
}

std::vector<Error> ComponentRegistry::validate() const { return table_.conflicts(); }

std::vector<ComponentInfo> ComponentRegistry::list() const {
  std::vector<ComponentInfo> all;
  for (const auto& one : table_.all()) {
    if (one->built_in) continue;
    const Component& stored = one->stored();
    all.push_back({one->type->id, stored.id.value_or(""), one->owner, one->transient, stored.formatter.get()});
  }
  std::ranges::stable_sort(all, {}, &ComponentInfo::id);
  return all;
}

std::optional<TypeId> ComponentRegistry::type_of(std::string_view id) const {
  const Component* found = table_.find(id);
  return found == nullptr ? std::nullopt : std::optional(found->type->id);
}

std::optional<RegisteredType> ComponentRegistry::find_type(TypeId type) const noexcept {
  const Component* found = table_.find(type);
  if (found == nullptr) return std::nullopt;
  return RegisteredType(*found);
}

std::optional<RegisteredType> ComponentRegistry::find_type_named(std::string_view spelling) const {
  const std::string name = TypeId::normalised_name(spelling);
  for (const auto& component : table_.all())
    if (component->type->id.name() == name) return RegisteredType(*component);
  return std::nullopt;
}

std::string_view ComponentRegistry::id_of(TypeId type) const {
  const Component* found = table_.find(type);
  return found != nullptr && found->stored().id ? std::string_view(*found->stored().id) : std::string_view();
}

const IBoxedFormatter* ComponentRegistry::formatter(TypeId type) const {
  const Component* found = table_.find(type);
  return found == nullptr ? nullptr : found->formatter.get();
}

const IBoxedFormatter* ComponentRegistry::formatter(std::string_view id) const {
  const Component* found = table_.find(id);
  return found == nullptr ? nullptr : found->formatter.get();
}

}  // namespace ecsnap
