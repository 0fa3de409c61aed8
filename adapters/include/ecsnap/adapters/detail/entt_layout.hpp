// All that the adapter assumes of EnTT beyond its public calls, which can list neither a registry's variables and
// groups nor a signal's listeners, and add rows only one at a time. A version that lays these out otherwise does not
// compile, and tests/adapters has a case for each.
#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "ecsnap/adapters/detail/entt_versions.hpp"

namespace ecsnap::entt_adapter {

template <class Id>
constexpr Id id_of(std::uint64_t bits) noexcept {
  return static_cast<Id>(static_cast<typename entt::entt_traits<Id>::entity_type>(bits));
}

/// The members of a registry, in order.
template <class Registry>
struct RegistryLayout {
  template <class Value>
  using Table =
      entt::dense_map<entt::id_type, Value, TableHash, TableEquality,
                      typename std::allocator_traits<typename Registry::allocator_type>::template rebind_alloc<
                          std::pair<const entt::id_type, Value>>>;

  static RegistryLayout& of(Registry& registry) noexcept {
    static_assert(sizeof(RegistryLayout) == sizeof(Registry) && sizeof(variables) == sizeof(registry.ctx()),
                  "ecsnap: this version of EnTT lays out its registry otherwise; use one from 3.12 to 4.0");
    return *reinterpret_cast<RegistryLayout*>(std::addressof(registry.ctx()));
  }

  Table<entt::basic_any<0>> variables;
  Table<std::shared_ptr<typename Registry::common_type>> pools;
  Table<std::shared_ptr<entt::internal::group_descriptor>> groups;
  typename Registry::template storage_for_type<typename Registry::entity_type> entities;
};

/// The members of a pool's base, in order.
template <class Set>
struct SetLayout {
  using Id = typename Set::entity_type;
  using Traits = entt::entt_traits<Id>;
  using Allocation = std::allocator_traits<typename Set::allocator_type>;

  static SetLayout& of(Set& set) noexcept {
    static_assert(sizeof(SetLayout) == sizeof(Set),
                  "ecsnap: this version of EnTT lays out its pools otherwise; use one from 3.12 to 4.0");
    return *reinterpret_cast<SetLayout*>(std::addressof(set));
  }

  /// Enters all of `packed` in a sparse array that has no entries. If that throws, `packed` ends at the last entered.
  void enter_packed() {
    std::size_t place = 0;
    const adapter_support::ScopeExit end([&] { packed.resize(place); });
    for (const Id id : packed) {
      const std::size_t index = Traits::to_entity(id);
      const std::size_t page = index / Traits::page_size;
      if (page >= sparse.size() || sparse[page] == nullptr) add_page(page);
      sparse[page][index % Traits::page_size] =
          Traits::combine(static_cast<typename Traits::entity_type>(place++), Traits::to_integral(id));
    }
  }

  void chain_holes(std::size_t places, std::span<const std::uint32_t> holes) {
    packed.resize(places);
    auto next = static_cast<typename Traits::entity_type>(Traits::entity_mask);
    const auto hole_before = [&] { return Traits::combine(next, Traits::to_integral(Id(entt::tombstone))); };
    for (std::size_t i = holes.size(); i-- != 0; next = static_cast<typename Traits::entity_type>(holes[i]))
      packed[holes[i]] = hole_before();
    tail.set_first_hole(hole_before());
  }

  ECSNAP_NOINLINE void add_page(std::size_t page) {
    if (page >= sparse.size()) sparse.resize(page + 1, nullptr);
    auto allocator = packed.get_allocator();
    sparse[page] = Allocation::allocate(allocator, Traits::page_size);
    std::uninitialized_fill_n(sparse[page], Traits::page_size, Id(entt::null));
  }

  const void* virtual_functions;
  std::vector<typename Allocation::pointer, typename Allocation::template rebind_alloc<typename Allocation::pointer>>
      sparse;
  std::vector<Id, typename Set::allocator_type> packed;
  const entt::type_info* type;
  SetTail<Id> tail;
};

/// Whether `assure_pool` is known to do all that the registry's `storage` does.
template <class Registry>
inline constexpr bool can_adopt_pools =
    ECSNAP_DETAIL_ENTT <= 400 &&
    std::is_same_v<typename Registry::allocator_type, std::allocator<typename Registry::entity_type>>;

/// Gives a pool, which `make` makes with `new` if need be. The registry's own `storage` compiles a `shared_ptr` for
/// each type, which takes a tenth of all the time that a bound type does.
template <class Registry, class Set>
Set* assure_pool(Registry& registry, entt::id_type id, Set* (*make)()) {
  auto& pools = RegistryLayout<Registry>::of(registry).pools;
  if (const auto found = pools.find(id); found != pools.end()) return (*found).second.get();
  const std::shared_ptr<Set> pool(make());
  bind_pool(*pool, registry);
  pools.emplace(id, pool);
  return pool.get();
}

/// A sink points to its signal, and a group to its handler. Neither has another member.
template <class Pointer>
void* target_of(const Pointer& pointer) noexcept {
  static_assert(sizeof(Pointer) == sizeof(void*),
                "ecsnap: this version of EnTT lays out its sinks or groups otherwise");
  return __builtin_bit_cast(void*, pointer);
}

/// The one member of the signal that a sink points to.
template <class Sink>
struct SignalLayout;
template <class Function, class Allocator>
struct SignalLayout<entt::sink<entt::sigh<Function, Allocator>>> {
  using Delegate = entt::delegate<Function>;
  using Calls = std::vector<Delegate, typename std::allocator_traits<Allocator>::template rebind_alloc<Delegate>>;
  static_assert(sizeof(Calls) == sizeof(entt::sigh<Function, Allocator>),
                "ecsnap: this version of EnTT lays out its signals otherwise");
};

}  // namespace ecsnap::entt_adapter
