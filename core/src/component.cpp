#include "ecsnap/core/detail/component.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

const Component* ComponentTable::find(TypeId type) const noexcept {
  for (auto [at, end] = by_type_.equal_range(type.hash()); at != end; ++at)
    if (at->second->type->id == type) return at->second;
  return nullptr;
}

const Component* ComponentTable::find(std::string_view id) const noexcept {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

Component& ComponentTable::assure(const ValueType& type) {
  if (const Component* found = find(type.id)) return const_cast<Component&>(*found);
  Component& added = *components_.emplace_back(std::make_unique<Component>(type));
  by_type_.emplace(type.id.hash(), &added);
  return added;
}

void ComponentTable::set_id(Component& component, std::string_view id) {
  const std::string name = component.type->id.name();
  if (id.empty()) {
    record_conflict(concat("the type ", name, " is registered with an empty id"));
  } else if (id.find('#') != std::string_view::npos) {
    record_conflict(concat("the id ", quote(id), " holds a '#', which separates an id from an instance name"));
  }
  if (component.id && *component.id != id) {
    record_conflict(
        concat("the type ", name, " is registered under two ids, ", quote(*component.id), " and ", quote(id)));
  }
  if (!component.id) component.id = id;
  if (id.empty()) return;
  const Component* holder = by_id_.emplace(id, &component).first->second;
  if (holder != &component) {
    record_conflict(
        concat("the id ", quote(id), " is registered for two types, ", holder->type->id.name(), " and ", name));
  }
}

void ComponentTable::set_formatter(Component& component, std::unique_ptr<IBoxedFormatter> formatter) {
  auto codec = formatter->codec();
  if (!codec) return record_conflict(codec.error().message());
  component.codec = std::move(*codec);
  component.formatter = std::move(formatter);
}

void ComponentTable::record_conflict(std::string message) {
  const bool known = std::ranges::any_of(conflicts_, [&](const Error& error) { return error.message() == message; });
  if (!known) conflicts_.emplace_back(ErrorCode::conflict, std::move(message));
}

// What a later registration can still mend is looked for here, and is not recorded.
std::vector<Error> ComponentTable::conflicts() const {
  std::vector<Error> all = conflicts_;
  for (const auto& component : components_) {
    const auto add = [&](const auto&... parts) {
      all.emplace_back(ErrorCode::conflict, concat("the type ", component->type->id.name(), parts...));
    };
    if (component->transient && component->id) add(" is both transient and registered as ", quote(*component->id));
    if (component->formatter && !component->id) add(" has a formatter but no stable id");
    if (component->id && !component->declared_id.empty() && component->declared_id != *component->id) {
      add(" is registered as ", quote(*component->id), " but its formatter declares ", quote(component->declared_id));
    }
  }
  if (more_conflicts) more_conflicts(all);
  return all;
}

}  // namespace ecsnap::detail
