// Lets an EnTT registry be passed wherever a world can. docs/entt.md is the manual.
#pragma once

#include <entt/config/version.h>

// The adapter relies on how EnTT orders its free lists and holes, which has changed between minor versions.
#if ENTT_VERSION_MAJOR * 100 + ENTT_VERSION_MINOR < 312
#error "ecsnap: <ecsnap/entt.hpp> needs EnTT 3.12 or later"
#else

#if ENTT_VERSION_MAJOR * 100 + ENTT_VERSION_MINOR > 400 && !defined(ECSNAP_UNTESTED_ENTT)
#ifdef __GNUC__
#pragma GCC warning "ecsnap: this EnTT is later than 4.0, the last that was tested; ECSNAP_UNTESTED_ENTT hides this"
#else
#pragma message("ecsnap: this EnTT is later than 4.0, the last that was tested; ECSNAP_UNTESTED_ENTT hides this")
#endif
#endif

#include "ecsnap/adapters/detail/entt_containers.hpp"
#include "ecsnap/adapters/detail/entt_registry.hpp"
#include "ecsnap/ecsnap.hpp"

namespace ecsnap {

/// For an identifier type of your own: `template <> struct ecsnap::EntityTraits<Id> : ecsnap::EnttEntityTraits<Id> {};`
template <class Id>
struct EnttEntityTraits {
  static Entity to_entity(Id id) noexcept { return entt_adapter::id_layout<Id>.to_entity(entt::to_integral(id)); }
  static Result<Id> from_entity(Entity entity) {
    constexpr const entt_adapter::IdLayout& layout = entt_adapter::id_layout<Id>;
    if (!layout.fits(entity)) return layout.too_wide(entity);
    return entt_adapter::id_of<Id>(layout.from_entity(entity));
  }
};

template <>
struct EntityTraits<entt::entity> : EnttEntityTraits<entt::entity> {};

namespace entt_adapter {
template <class Id, class Allocator>
entt::basic_registry<Id, Allocator>* registry_base(entt::basic_registry<Id, Allocator>* derived);
}

/// Any `entt::basic_registry`, or a class derived from one.
template <class Store>
requires requires(Store* store) { entt_adapter::registry_base(store); }
struct AdapterFor<Store> {
  using type =
      entt_adapter::EnttAdapter<std::remove_pointer_t<decltype(entt_adapter::registry_base(std::declval<Store*>()))>>;
};

/// True while ecsnap empties and fills the registry. A listener that must not run on restored data, such as one that
/// links siblings, returns at once when it is; groups have listeners of their own, and stay right.
template <class Id, class Allocator>
[[nodiscard]] bool is_loading(const entt::basic_registry<Id, Allocator>& registry) {
  const auto* state = registry.ctx().template find<entt_adapter::EnttState>();
  return state != nullptr && state->loading;
}

/// Use this in place of the entity storage's own `start_from`, whose effect cannot be read back for a save.
template <class Id, class Allocator>
void start_from(entt::basic_registry<Id, Allocator>& registry, Id first) {
  static_assert(ECSNAP_DETAIL_ENTT >= 315 || sizeof(Id) == 0, "ecsnap: start_from needs EnTT 3.15 or later");
  entt_adapter::state_of(registry).first_fresh = static_cast<std::uint32_t>(entt::to_entity(first));
  registry.template storage<Id>().start_from(first);
}

/// Makes an object outside the registry one of its resources: a save reads it, and a load assigns to it at commit. Its
/// type is registered and needs no `bind`. `name` tells several of one type apart, and a second call with the same name
/// replaces the first. The object must outlive the registry's last save and load, or be let go of first.
template <class Id, class Allocator, class T>
void bind_resource(entt::basic_registry<Id, Allocator>& registry, T& object, std::string_view name = {}) {
  static_assert(!std::is_const_v<T>, "ecsnap: a load assigns to a bound resource, so it cannot be const");
  BindingSlot::keep_code_loaded();
  entt_adapter::state_of(registry).bind(TypeId::of<T>(), name, std::addressof(object));
}

/// Lets go of such an object. Gives false if none was bound.
template <class T, class Id, class Allocator>
bool unbind_resource(entt::basic_registry<Id, Allocator>& registry, std::string_view name = {}) {
  return entt_adapter::state_of(registry).bind(TypeId::of<T>(), name, nullptr);
}

}  // namespace ecsnap

#endif
