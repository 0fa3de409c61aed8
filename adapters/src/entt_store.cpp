#include "entt_store.hpp"

#include <algorithm>

#include "ecsnap/core/adapter_support.hpp"
#include "ecsnap/core/errors.hpp"

namespace ecsnap::entt_adapter {

using errors::concat;
using errors::fail;

namespace {

template <class Word>
void mask_ids(const IdLayout layout, IdSpan ids, std::uint32_t* __restrict indices) {
  for (std::size_t i = 0; i < ids.size; ++i) indices[i] = layout.index(word_at<Word>(ids.data, i));
}

}  // namespace

/// What is in a type's `BindingSlot`.
struct Bindings {
  std::vector<Binding> all;
};

Binding::Binding(TypeId its_registry, const TypeOps& its_ops) noexcept : registry(its_registry), ops(its_ops) {}
Binding::Binding(const Binding& other) = default;
Binding::~Binding() = default;
IRegistry::~IRegistry() = default;
EnttState::EnttState() = default;
EnttState::~EnttState() = default;

void add_binding(BindingSlot slot, const RegistryFacts& registry, const TypeOps& ops, const EnttOptions* options) {
  const Bindings* earlier = slot.get<Bindings>();
  const auto bindings = earlier == nullptr ? std::make_shared<Bindings>() : std::make_shared<Bindings>(*earlier);
  const auto found = std::ranges::find(bindings->all, registry.type, &Binding::registry);
  Binding& binding = found != bindings->all.end() ? *found : bindings->all.emplace_back(registry.type, ops);
  if (options != nullptr) {
    if (options->fill != FillOrder::normal) binding.options.fill = options->fill;
    if (options->listeners) binding.options.listeners = options->listeners;
    for (const std::string& name : options->names) {
      if (name.empty() || ops.group != nullptr || std::ranges::count(binding.options.names, name) != 0) continue;
      binding.options.names.push_back(name);
      binding.ids.push_back(registry.hash_name(name));
    }
  }
  slot.set<Bindings>(bindings);
  slot.built_with("EnTT", concat(registry.version / 100, ".", registry.version % 100));
}

bool EnttState::bind(TypeId type, std::string_view name, void* object) {
  const bool had =
      std::erase_if(outside, [&](const Outside& one) { return one.type == type && one.name == name; }) != 0;
  if (object != nullptr) outside.push_back({type, std::string(name), object});
  return had;
}

// A load drops all kept rows at once, where this would take entities times pools.
void EnttState::forget_kept_rows(Entity destroyed) {
  if (!loading) annex.remove_all(destroyed);
}

void EnttState::note_news(Entity changed) noexcept {
  const Result<void> noted = errors::guarded([&]() -> Result<void> {
    if (news.size() < most_news) news.push_back(changed);
    return {};
  });
  if (!noted) most_news = 0;
}

void IdList::add(std::uint64_t id) {
  with_word(layout_, [&]<class Word>(Word) {
    const auto word = static_cast<Word>(id);
    std::memcpy(bytes_.extend(sizeof word), &word, sizeof word);
  });
}

void IdList::assign(std::span<const std::uint32_t> slots, const EntityTable& table) {
  bytes_.resize(slots.size() * layout_.size);
  join_ids(layout_, slots, table, bytes_.data());
}

void take_indices(const IdLayout& layout, IdSpan ids, std::uint32_t* indices) {
  with_word(layout, [&]<class Word>(Word) { adapter_support::vectorised<&mask_ids<Word>>(layout, ids, indices); });
}

void join_ids(const IdLayout& layout, std::span<const std::uint32_t> slots, const EntityTable& table, void* ids) {
  with_word(layout, [slots, layout, to = static_cast<std::byte*>(ids), &table]<class Word>(Word) {
    constexpr std::size_t ahead = 96;
    const std::uint32_t* const generations = table.generations().data();
    for (std::size_t i = 0; i < slots.size(); ++i) {
      adapter_support::prefetch(generations + slots[i + ahead < slots.size() ? i + ahead : i]);
      const auto word = static_cast<Word>(layout.join(slots[i], generations[slots[i]]));
      std::memcpy(to + i * sizeof word, &word, sizeof word);
    }
  });
}

const EnttState& Store::state() const {
  const EnttState* found = registry.find_state();
  return found != nullptr ? *found : no_state_;
}

const Binding* Store::binding_of(const std::optional<RegisteredType>& type) const {
  if (!type) return nullptr;
  if (const auto* bindings = type->binding<Bindings>()) {
    const auto found = std::ranges::find(bindings->all, registry.facts.type, &Binding::registry);
    if (found != bindings->all.end()) return &*found;
  }
  return registry.built_in_binding(type->id());
}

std::optional<Place> Store::place_of(const ComponentRegistry& components, const PoolRef& key) const {
  const std::optional<RegisteredType> type = components.find_type(key.type);
  const Binding* binding = binding_of(type);
  if (!type || binding == nullptr) return std::nullopt;
  if (key.instance.empty()) return Place{*type, binding, {}, binding->ops.hash};
  const std::vector<std::string>& names = binding->options.names;
  const auto found = std::ranges::find(names, key.instance);
  if (found == names.end()) return std::nullopt;
  return Place{*type, binding, *found, binding->ids[found - names.begin()]};
}

void* Store::set_of(const Place& place) const {
  const TypeOps& ops = place.binding->ops;
  if (ops.group != nullptr) return ops.group(registry.registry, false).members;
  const Entry pool = registry.pool(place.id);
  return pool.type == ops.hash ? pool.object : nullptr;
}

bool Store::takes_rows(const Place& place) const {
  const TypeOps& ops = place.binding->ops;
  return ops.group != nullptr || (ops.fill != nullptr && registry.pool(place.id).object == set_of(place));
}

void* Store::variable_of(const Place& place) const {
  const Entry variable = registry.variable(place.id);
  return variable.type == place.binding->ops.hash ? variable.object : nullptr;
}

void* Store::outside_object(TypeId type, std::string_view name) const {
  for (const EnttState::Outside& one : state().outside)
    if (one.type == type && one.name == name) return one.object;
  return nullptr;
}

bool Store::is_transient(const ComponentRegistry& components, const Entry& entry) {
  if (transients_revision_ != components.revision()) transients_.clear();
  transients_revision_ = components.revision();
  for (const auto& [type, transient] : transients_)
    if (type == entry.type) return transient;
  const bool reactive = entry.type == registry.facts.reactive && !components.find_type_named(entry.type_name);
  return transients_.emplace_back(entry.type, reactive || components.is_transient(entry.type_name)).second;
}

bool Store::is_owned(std::uint64_t type) const {
  for (std::size_t group = 0; group < registry.group_count(); ++group)
    if (registry.group_owns(group, type)) return true;
  return false;
}

std::string Store::advice_for(const ComponentRegistry& components, const Entry& entry) const {
  const std::string name = TypeId::normalised_name(entry.type_name);
  const std::string bind = concat("bind<", registry_name(registry.facts), ">");
  const std::string transient = concat("transient(\"", name, "\")");
  const std::optional<RegisteredType> type = components.find_type_named(name);
  const Binding* binding = binding_of(type);
  if (name == "void") return concat("a pool of void cannot be bound; use a tag type, or call ", transient);
  if (binding != nullptr && binding->ops.fill == nullptr)
    return "EnTT can make a row only of a type that is movable or has a default constructor";
  const std::string call = concat(bind, entry.id == entry.type ? "()" : "(ecsnap::EnttOptions{.names = {its name}})");
  if (type) return concat("add ", call, " to its registration");
  return concat("call add<", name, ">(id).", call, ", or ", transient);
}

Result<void> Store::check_outside(const ComponentRegistry& components) const {
  for (const EnttState::Outside& one : state().outside) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(registry.registry) - reinterpret_cast<std::uintptr_t>(one.object);
    if (offset < one.type.size()) {
      return fail(ErrorCode::invalid_argument, "the bound resource ", one.type.name(),
                  " holds the registry, which a load would replace; give bind_resource its other members");
    }
    const std::optional<Place> place = place_of(components, {one.type, one.name, true});
    if (const void* variable = place ? variable_of(*place) : nullptr; variable != nullptr && variable != one.object) {
      return fail(ErrorCode::conflict, one.type.name(), " is both a ctx() variable and a bound resource; give ",
                  "bind_resource a name for it");
    }
  }
  return {};
}

std::string registry_name(const RegistryFacts& facts) {
  const std::string name = facts.type.name();
  const bool plain = name == "entt::basic_registry<>" || name.starts_with("entt::basic_registry<entt::entity");
  return plain ? "entt::registry" : name;
}

}  // namespace ecsnap::entt_adapter
