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

#include "ecsnap/adapters/detail/entt_adapter.hpp"

namespace ecsnap {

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
  registry.ctx().template emplace<entt_adapter::EnttState>().first_fresh =
      static_cast<std::uint32_t>(entt::to_entity(first));
  registry.template storage<Id>().start_from(first);
}

}  // namespace ecsnap

#endif
