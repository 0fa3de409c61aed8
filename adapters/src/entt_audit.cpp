#include "entt_audit.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/core/errors.hpp"
#include "entt_listeners.hpp"

namespace ecsnap::entt_adapter {
namespace {

class Audit {
 public:
  Audit(Store& store, const ComponentRegistry& components, std::vector<Error>& gaps)
      : store_(store), registry_(store.registry), components_(components), gaps_(gaps) {
    saved_.insert(&store.state());
    store.each_place(components, [&](const Place& place) {
      saved_.insert(store.variable_of(place));
      if (store.takes_rows(place)) saved_.insert(store.set_of(place));
      if (const auto group = place.binding->ops.group) saved_.insert(group(registry_.registry, false).handler);
    });
  }

  void check_pools() {
    for (std::size_t number = 0; number < registry_.pool_count(); ++number)
      check(registry_.pool_at(number), "nothing can save the pool of ");
  }

  void check_variables() {
    for (std::size_t number = 0; number < registry_.variable_count(); ++number) {
      const Entry variable = registry_.variable_at(number);
      // A first member has the same address.
      const auto is_whole = [&](const EnttState::Outside& one) {
        return one.object == variable.object && one.type.name() == TypeId::normalised_name(variable.type_name);
      };
      if (std::ranges::none_of(store_.state().outside, is_whole))
        check(variable, "a save would miss the ctx() variable ");
    }
  }

  void check_types() {
    const std::vector<EnttState::Outside>& outside = store_.state().outside;
    const std::vector<ComponentInfo> listed = components_.list();
    components_.each_type([&](RegisteredType type) {
      if (type.stable_id().empty() || type.is_stand_in() || store_.binding_of(type) != nullptr) return;
      // The list leaves out the library's own types, such as those for tags and pairs, which a registry does not use.
      if (std::ranges::count(listed, type.id(), &ComponentInfo::type) == 0) return;
      if (named_.contains(type.id().name()) || std::ranges::count(outside, type.id(), &EnttState::Outside::type) != 0)
        return;
      add(type.id().name(), " is registered, but not bound: add bind<", registry_name(registry_.facts),
          ">() to its registration, or give its object to bind_resource");
    });
    for (const EnttState::Outside& one : outside) {
      if (components_.id_of(one.type).empty() && !components_.is_transient(one.type.name()))
        add("nothing can save the bound resource ", one.type.name(), ": call add<", one.type.name(), ">(id)");
    }
  }

  void check_groups() {
    for (std::size_t group = 0; group < registry_.group_count(); ++group) {
      const void* handler = registry_.group_handler(group);
      if (saved_.contains(handler) || owns_a_pool(group)) continue;
      add("a save would miss the order of a non-owning group", pools_heard_by(handler),
          ": call add<ecsnap::GroupOrder<entt::get_t<...>, entt::exclude_t<...>>>(id).bind<",
          registry_name(registry_.facts), ">(), with the group's types in its own order");
    }
  }

  void check_members(const Derived& derived) {
    std::size_t bound = 0;
    for (const EnttState::Outside& one : store_.state().outside) {
      const auto offset =
          reinterpret_cast<std::uintptr_t>(one.object) - reinterpret_cast<std::uintptr_t>(derived.object);
      if (offset < derived.type.size()) bound += one.type.size();
    }
    const std::string name = derived.type.name();
    if (bound >= derived.added_bytes || components_.is_transient(name)) return;
    add("a save would miss up to ", derived.added_bytes - bound, " bytes of the members of ", name,
        ": give each to bind_resource, and call transient(\"", name, "\") once the rest need no saving");
  }

 private:
  template <class... Parts>
  void add(const Parts&... parts) {
    gaps_.emplace_back(ErrorCode::no_formatter, errors::concat(parts...));
  }

  void check(const Entry& entry, std::string_view problem) {
    if (saved_.contains(entry.object) || store_.is_transient(components_, entry)) return;
    const std::string& name = *named_.insert(TypeId::normalised_name(entry.type_name)).first;
    add(problem, name, ": ", store_.advice_for(components_, entry));
  }

  bool owns_a_pool(std::size_t group) const {
    for (std::size_t number = 0; number < registry_.pool_count(); ++number)
      if (registry_.group_owns(group, registry_.pool_at(number).type)) return true;
    return false;
  }

  std::string pools_heard_by(const void* handler) const {
    std::string names;
    store_.each_place(components_, [&](const Place& place) {
      void* const set = place.binding->ops.group == nullptr ? store_.set_of(place) : nullptr;
      const Signals signals = set == nullptr ? Signals{} : place.binding->ops.signals_of(set);
      if (signals.ops != nullptr && is_heard_by(*signals.ops, signals.construction, handler))
        names += (names.empty() ? " that watches " : ", ") + place.type.id().name();
    });
    return names;
  }

  Store& store_;
  const IRegistry& registry_;
  const ComponentRegistry& components_;
  std::vector<Error>& gaps_;
  std::set<const void*> saved_;  // Pools, variables and the handlers of groups.
  std::set<std::string> named_;  // The types that have a gap already.
};

}  // namespace

void find_registry_gaps(Store& store, const Derived& derived, const ComponentRegistry& components,
                        std::vector<Error>& gaps) {
  Audit audit(store, components, gaps);
  audit.check_pools();
  audit.check_variables();
  audit.check_types();
  audit.check_groups();
  audit.check_members(derived);
}

}  // namespace ecsnap::entt_adapter
