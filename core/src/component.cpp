#include "ecsnap/core/detail/component.hpp"

#include <algorithm>
#include <functional>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/parse.hpp"
#include "ecsnap/core/type_info.hpp"
#include "ecsnap/core/value.hpp"

namespace ecsnap::detail {
namespace {

// An id that both have, today's or a former one; or null.
const std::string* common_id(const DerivedType& a, const DerivedType& b) {
  if (a.has_id(b.id)) return &b.id;
  const auto found = std::ranges::find_if(b.former_ids, [&](const std::string& id) { return a.has_id(id); });
  return found == b.former_ids.end() ? nullptr : &*found;
}

// libc++ compares addresses, and a plugin has its own copy of a class's RTTI. So the name decides, as in a `TypeId`.
bool is_class(const DerivedType& derived, const std::type_info& rtti) noexcept {
  if (derived.rtti == nullptr) return false;
  const bool local = key_of(derived.type->id()).module == nullptr;
  return *derived.rtti == rtti || (!local && std::string_view(derived.rtti->name()) == rtti.name());
}

std::string companion_id(std::string_view id, std::string_view word) {
  const std::string_view stem = split_version(id).first;
  return concat(stem, ".", word, id.substr(stem.size()));
}

bool is_whole_number(const TypeInfo& type) { return is_integer(type.kind()) || type.kind() == Kind::enumeration; }

bool can_play(const TypeInfo& type, SceneRole role) {
  if (role != SceneRole::key) return type.kind() == (role == SceneRole::parent ? Kind::entity : Kind::string);
  if (type.data().proxy.save != nullptr) return can_play(type.data().item.get(), role);
  if (type.kind() != Kind::array) return is_whole_number(type) || type.kind() == Kind::string;
  const TypeInfo& item = *type.item();
  return type.size() == 16 && type.data().count == 16 && item.data().proxy.save == nullptr && is_whole_number(item);
}

struct RoleWords {
  std::string_view name;
  std::string_view field;
};
RoleWords words_for(SceneRole role) {
  if (role == SceneRole::parent) return {"parent", "an entity"};
  return role == SceneRole::name ? RoleWords{"name", "a string"} : RoleWords{"key", "an integer, a string or 16 bytes"};
}

// A binding reaches into its store by the layout that it was compiled with.
Result<void> check_built_alike(const std::vector<std::unique_ptr<Component>>& present, const Component& added) {
  for (const auto& [library, version] : added.built_with) {
    for (const auto& other : present) {
      const auto theirs = other->built_with.find(library);
      if (theirs == other->built_with.end() || theirs->second == version) continue;
      return fail(ErrorCode::plugin, "it binds ", added.type->id.name(), " with ", library, " ", version, ", and ",
                  owner_name(other->owner), " was built with ", library, " ", theirs->second, "; rebuild it");
    }
  }
  return {};
}

}  // namespace

const void* Component::binding(TypeId key) const noexcept {
  for (const Binding& one : bindings)
    if (one.store == key) return one.data.get();
  return nullptr;
}

void Component::set_binding(TypeId key, std::shared_ptr<const void> data) {
  const auto present = std::ranges::find_if(bindings, [&](const Binding& one) { return one.store == key; });
  if (present != bindings.end()) {
    present->data = std::move(data);
  } else {
    bindings.push_back({key, std::move(data)});
  }
}

bool DerivedType::has_id(std::string_view other) const noexcept {
  return id == other || std::ranges::find(former_ids, other) != former_ids.end();
}

const Component* ComponentTable::find(TypeId type) const noexcept {
  for (auto [at, end] = by_type_.equal_range(type.hash()); at != end; ++at)
    if (at->second->type->id == type) return at->second;
  return nullptr;
}

const Component* ComponentTable::find(std::string_view id) const noexcept {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

const Component* ComponentTable::find(SceneRole role) const noexcept {
  const Component* found = nullptr;
  for (const auto& one : components_)
    if (one->role == role && (found == nullptr || !one->built_in)) found = one.get();
  return found;
}

const DerivedType* ComponentTable::find_derived(TypeId base, std::string_view id) const noexcept {
  const auto found =
      std::ranges::find_if(derived_, [&](const auto& one) { return one->base == base && one->has_id(id); });
  return found == derived_.end() ? nullptr : found->get();
}

const DerivedType* ComponentTable::find_derived(TypeId base, const std::type_info& rtti) const noexcept {
  const auto found =
      std::ranges::find_if(derived_, [&](const auto& one) { return one->base == base && is_class(*one, rtti); });
  return found == derived_.end() ? nullptr : found->get();
}

const DerivedType* ComponentTable::find_derived(TypeId base, const void* vtable) const noexcept {
  const auto found =
      std::ranges::find_if(derived_, [&](const auto& one) { return one->vtable == vtable && one->base == base; });
  return found == derived_.end() ? nullptr : found->get();
}

bool ComponentTable::is_transient(TypeId type) const noexcept {
  const Component* component = find(type);
  return (component != nullptr && component->transient) || has_transient_name(type.hash());
}

bool ComponentTable::has_transient_name(std::uint64_t name_hash) const noexcept {
  return std::ranges::find(transient_names_, name_hash, &TransientName::hash) != transient_names_.end();
}

void ComponentTable::add_transient_name(std::string_view cpp_name) {
  ++revision;
  if (cpp_name.starts_with("::")) cpp_name.remove_prefix(2);
  if (cpp_name.empty()) return record_conflict("an empty name is declared transient");
  if (!has_transient_name(hash_of_name(cpp_name))) transient_names_.push_back({hash_of_name(cpp_name), {}});
}

Component& ComponentTable::assure(const ValueType& type) {
  ++revision;
  if (const Component* found = find(type.id)) return const_cast<Component&>(*found);
  Component& added = *components_.emplace_back(std::make_unique<Component>(type));
  by_type_.emplace(type.id.hash(), &added);
  return added;
}

void ComponentTable::claim_id(Component& component, std::string_view id) {
  if (id.empty())
    return record_conflict(concat("the type ", component.type->id.name(), " is registered with an empty id"));
  if (id.find('#') != std::string_view::npos) {
    record_conflict(concat("the id ", quote(id), " holds a '#', which separates an id from an instance name"));
  }
  const Component* holder = by_id_.emplace(id, &component).first->second;
  if (holder != &component) {
    record_conflict(concat("the id ", quote(id), " is registered for two types, ", holder->type->id.name(), " and ",
                           component.type->id.name()));
  }
}

void ComponentTable::set_id(Component& component, std::string_view id) {
  ++revision;
  if (component.id && *component.id != id) {
    record_conflict(concat("the type ", component.type->id.name(), " is registered under two ids, ",
                           quote(*component.id), " and ", quote(id)));
  }
  if (!component.id) component.id = id;
  claim_id(component, id);
}

void ComponentTable::add_former_id(Component& component, std::string_view id) {
  ++revision;
  component.former_ids.emplace_back(id);
  claim_id(component, id);
  for (const auto& [companion, word] : component.companions) add_former_id(*companion, companion_id(id, word));
}

void ComponentTable::add_companion(Component& component, Component& companion, std::string_view word) {
  component.companions.emplace_back(&companion, word);
  set_id(companion, companion_id(component.id.value_or(""), word));
  for (const std::string& former : component.former_ids) add_former_id(companion, companion_id(former, word));
}

void ComponentTable::set_role(Component& component, SceneRole role, std::string_view field_name) {
  ++revision;
  const RoleWords words = words_for(role);
  const TypeInfo* type = component.formatter ? component.formatter->type_info() : nullptr;
  const Field* field = type != nullptr && type->data().proxy.save == nullptr ? type->field(field_name) : nullptr;
  const Component* present = find(role);
  if (field == nullptr || !can_play(field->type(), role)) {
    record_conflict(concat("the type ", component.type->id.name(), " has no described field ", quote(field_name),
                           " that is ", words.field));
  } else if (component.role != SceneRole::none && component.role != role) {
    record_conflict(concat("the type ", component.type->id.name(), " cannot be both the ",
                           words_for(std::min(role, component.role)).name, " and the ",
                           words_for(std::max(role, component.role)).name));
  } else if (present != nullptr && present != &component && !present->built_in) {
    record_conflict(concat("both ", present->type->id.name(), " and ", component.type->id.name(), " are named as the ",
                           words.name));
  } else {
    component.role = role;
    component.role_field = field_name;
  }
}

void ComponentTable::set_stand_in(Component& live, Component& stored, Component::StandIn how) {
  ++revision;
  if ((live.stand_in && live.stand_in->stored != &stored) ||
      (stored.stands_for != nullptr && stored.stands_for != &live)) {
    return record_conflict(concat(live.type->id.name(), " or its stand-in ", stored.type->id.name(),
                                  " is paired with another type as well"));
  }
  how.stored = &stored;
  live.stand_in = std::move(how);
  stored.stands_for = &live;
}

void ComponentTable::add_derived(DerivedType type, std::string_view id, const std::vector<std::string>& former_ids) {
  ++revision;
  const std::string name = type.type->id().name();
  if (id.empty() || id.size() > longest_key) return record_conflict(concat("the class ", name, " has no valid id"));
  type.id = id;
  type.former_ids = former_ids;
  for (const auto& other : derived_) {
    const bool same_type = other->type->id() == type.type->id();
    if (same_type && other->id != id) {
      return record_conflict(
          concat("the class ", name, " is registered under two ids, ", quote(other->id), " and ", quote(id)));
    }
    if (const std::string* both = common_id(*other, type); both != nullptr && !same_type) {
      return record_conflict(
          concat("the id ", quote(*both), " is registered for two classes, ", other->type->id().name(), " and ", name));
    }
  }
  // A former id is the class's, whichever base it was given with.
  for (const auto& other : derived_) {
    if (other->id != id) continue;
    const auto add_former_ids = [](const DerivedType& from, DerivedType& to) {
      for (const std::string& former : from.former_ids)
        if (!to.has_id(former)) to.former_ids.push_back(former);
    };
    add_former_ids(*other, type);
    add_former_ids(type, *other);
  }
  const DerivedType* twin = find_derived(type.base, type.vtable);
  if (twin == nullptr) {
    derived_.push_back(std::make_unique<DerivedType>(std::move(type)));
  } else if (twin->id != id) {
    record_conflict(concat("the linker has folded the virtual tables of ", twin->type->id().name(), " and ", name,
                           ", so their objects cannot be told apart"));
  }
}

void ComponentTable::set_formatter(Component& component, std::unique_ptr<IBoxedFormatter> formatter) {
  ++revision;
  auto codec = FormatterAccess::codec(*formatter);
  if (!codec) return record_conflict(codec.error().message());
  component.codec = std::move(*codec);
  component.schema = component.codec->schema();
  component.formatter = std::move(formatter);
}

void ComponentTable::record_conflict(std::string message) {
  ++revision;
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
    const bool transient = is_transient(component->type->id);
    if (transient && component->id) add(" is both transient and registered as ", quote(*component->id));
    if (component->stand_in && (component->id || transient)) add(" has a stand-in, and is registered itself");
    if (component->stands_for != nullptr && (component->awake || component->start))
      add(" is a stand-in, which no world holds, so its hooks would never run; add them after stands_for");
    if (component->stands_for != nullptr && component->role == SceneRole::key)
      add(" is a stand-in, which no world holds, so it cannot be the key");
    if (component->formatter && !component->id) add(" has a formatter but no stable id");
    if (component->id && !component->declared_id.empty() && component->declared_id != *component->id) {
      add(" is registered as ", quote(*component->id), " but its formatter declares ", quote(component->declared_id));
    }
  }
  if (dependents != nullptr) dependents->add_conflicts(all);
  return all;
}

Result<void> ComponentTable::absorb(ComponentTable& other, const std::string& owner) {
  ++revision;
  const auto clash = [&](const std::string& what, const std::string& holder, std::string_view advice = {}) {
    return fail(ErrorCode::conflict, what, " is registered by both ", owner_name(holder), " and ", owner_name(owner),
                advice);
  };
  for (const auto& [id, component] : other.by_id_)
    if (const Component* holder = find(id)) return clash("the id " + quote(id), holder->owner);
  // What has this owner already is being put back after `extract`, which must not fail or allocate.
  for (const auto& component : other.components_) {
    if (component->owner == owner) continue;
    if (const Component* holder = find(component->type->id)) {
      return clash("a type named " + holder->type->id.name(), holder->owner, "; if they are two types, use namespaces");
    }
    ECSNAP_TRY(check_built_alike(components_, *component));
    if (const Component* holder = component->role == SceneRole::none ? nullptr : find(component->role);
        holder != nullptr && !holder->built_in) {
      return clash(component->role == SceneRole::key ? "the key component" : "the parent or name component",
                   holder->owner);
    }
    component->owner = owner;
    const std::span<const Schema::Node> nodes = component->schema.nodes();
    ECSNAP_TRY_VALUE(own_schema, Schema::make({nodes.begin(), nodes.end()}));
    component->schema = std::move(own_schema);
  }
  for (const auto& type : other.derived_) {
    if (type->owner == owner) continue;
    // A plugin may register a class of the game's again, for the objects that it makes with its own copy of the code.
    for (const auto& holder : derived_) {
      const bool same_type = holder->type->id() == type->type->id();
      const bool repeats_game = same_type && holder->id == type->id && holder->owner.empty();
      if (!repeats_game && (same_type || common_id(*holder, *type) != nullptr)) {
        return clash("the class " + quote(type->id), holder->owner);
      }
    }
    type->owner = owner;
  }
  for (TransientName& name : other.transient_names_) name.owner = owner;
  transient_names_.reserve(transient_names_.size() + other.transient_names_.size());
  components_.reserve(components_.size() + other.components_.size());
  derived_.reserve(derived_.size() + other.derived_.size());
  std::ranges::move(other.components_, std::back_inserter(components_));
  std::ranges::move(other.derived_, std::back_inserter(derived_));
  std::ranges::move(other.transient_names_, std::back_inserter(transient_names_));
  other.transient_names_.clear();
  other.components_.clear();
  other.derived_.clear();
  by_type_.merge(other.by_type_);
  by_id_.merge(other.by_id_);
  return {};
}

void ComponentTable::extract(std::string_view owner, ComponentTable& other) {
  ++revision;
  const auto owned = [&](const auto& one) { return one->owner == owner; };
  other.components_.reserve(static_cast<std::size_t>(std::ranges::count_if(components_, owned)));
  other.derived_.reserve(static_cast<std::size_t>(std::ranges::count_if(derived_, owned)));
  const auto owns_name = [&](const TransientName& one) { return one.owner == owner; };
  other.transient_names_.reserve(static_cast<std::size_t>(std::ranges::count_if(transient_names_, owns_name)));
  // Nothing below allocates. The order of the names means nothing.
  const auto names = std::partition(transient_names_.begin(), transient_names_.end(), std::not_fn(owns_name));
  std::move(names, transient_names_.end(), std::back_inserter(other.transient_names_));
  transient_names_.erase(names, transient_names_.end());
  const auto move_entries = [&](auto& from, auto& to) {
    for (auto at = from.begin(); at != from.end();) {
      const auto entry = at++;
      if (entry->second->owner == owner) to.insert(from.extract(entry));
    }
  };
  const auto move_owned = [&](auto& from, auto& to) {
    for (auto& one : from)
      if (one->owner == owner) to.push_back(std::move(one));
    std::erase(from, nullptr);
  };
  move_entries(by_type_, other.by_type_);
  move_entries(by_id_, other.by_id_);
  move_owned(components_, other.components_);
  move_owned(derived_, other.derived_);
}

std::string owner_name(std::string_view owner) { return owner.empty() ? "the game" : "plugin " + quote(owner); }

std::pair<std::string_view, std::uint64_t> split_version(std::string_view id) noexcept {
  const std::size_t mark = id.find_last_not_of("0123456789");
  if (mark == std::string_view::npos || mark == 0 || (id[mark] != 'v' && id[mark] != 'V')) return {id, 0};
  const auto version = parse_whole<std::size_t>(id.substr(mark + 1));
  if (!version || std::string_view("._-/:@").find(id[mark - 1]) == std::string_view::npos) return {id, 0};
  return {id.substr(0, mark - 1), *version};
}

}  // namespace ecsnap::detail
