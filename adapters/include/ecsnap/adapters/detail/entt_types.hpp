// What is compiled for each bound type. Games bind hundreds, so it is as little as it can be.
#pragma once

#include <iterator>

#include "ecsnap/adapters/detail/entt_interface.hpp"
#include "ecsnap/adapters/detail/entt_layout.hpp"
#include "ecsnap/adapters/group_order.hpp"
#include "ecsnap/core/adapter_support.hpp"

namespace ecsnap::entt_adapter {

/// A `T` in `ctx()`, which passes for one. `entt::any` itself would compile a copy of any type that claims to have one.
template <class T>
class Variable {
 public:
  Variable(const RegisteredType* type, void* value) { type->move_to(room_, value); }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { reinterpret_cast<T*>(room_)->~T(); }

 private:
  alignas(T) std::byte room_[sizeof(T)];
};

template <class Registry>
void note_news(Registry& typed, typename Registry::entity_type id);

template <class Registry, class Calls>
struct CallsOf {
  using Bytes = decltype(Listener::delegate);

  static Calls& of(void* signal) noexcept { return *static_cast<Calls*>(signal); }
  static std::size_t size(void* signal) { return of(signal).size(); }
  static Listener at(void* signal, std::size_t place) {
    return {of(signal)[place].data(), std::bit_cast<Bytes>(of(signal)[place])};
  }
  static void clear(void* signal) { of(signal).clear(); }
  static void add(void* signal, const Listener& listener) {
    of(signal).push_back(std::bit_cast<typename Calls::value_type>(listener.delegate));
  }
  // A game may have its listeners take a class that is derived from the registry.
  template <class Owner, class Id>
  static void invoke(entt::delegate<void(Owner&, Id)> delegate, void* registry, std::uint64_t id) {
    delegate(static_cast<Owner&>(*static_cast<Registry*>(registry)), id_of<Id>(id));
  }
  static void call(const Listener& listener, void* registry, std::uint64_t id) {
    invoke(std::bit_cast<typename Calls::value_type>(listener.delegate), registry, id);
  }
  static Listener news_listener(const void* instance) {
    typename Calls::value_type delegate;
    delegate.connect([](const void*, auto& owner, auto id) -> void { note_news<Registry>(owner, id); }, instance);
    return {instance, std::bit_cast<Bytes>(delegate)};
  }

  static constexpr SignalOps ops{&size, &at, &clear, &add, &call, &news_listener};
};

template <class Registry, class Storage>
Signals signals_in([[maybe_unused]] Storage& pool) {
  if constexpr (requires { pool.on_construct(); }) {
    return {&CallsOf<Registry, typename SignalLayout<decltype(pool.on_construct())>::Calls>::ops,
            target_of(pool.on_construct()), target_of(pool.on_update()), target_of(pool.on_destroy())};
  } else {
    return {};
  }
}

template <class Registry, class T>
struct OpsOf {
  using Id = typename Registry::entity_type;
  using Set = typename Registry::common_type;
  using Storage = typename Registry::template storage_for_type<T>;
  static constexpr std::size_t page_size = page_size_of<T, Id>;
  static_assert(page_size != 0 || std::is_empty_v<T>,
                "ecsnap: EnTT stores no values of this type, and it is not empty");

  static void* assure(void* registry, std::uint64_t id) {
    Registry& own = *static_cast<Registry*>(registry);
    if constexpr (can_adopt_pools<Registry>) {
      return assure_pool(
          own, static_cast<entt::id_type>(id), +[]() -> Set* { return new Storage(); });
    } else {
      return static_cast<Set*>(&own.template storage<T>(static_cast<entt::id_type>(id)));
    }
  }

  static const void* page(const void* set, std::size_t number) {
    return &reinterpret_cast<const std::byte&>(
        *static_cast<const Storage*>(static_cast<const Set*>(set))->raw()[number]);
  }

  // Flattened, because EnTT inserts through several small calls that a large source file would not inline.
  ECSNAP_FLATTEN static void fill(void* set, IdSpan owners, void* values, [[maybe_unused]] bool in_holes) {
    Storage& pool = *static_cast<Storage*>(static_cast<Set*>(set));
    const auto* first = static_cast<const Id*>(owners.data);
    const Id* const last = first + owners.size;
    [[maybe_unused]] T* next = static_cast<T*>(values);
    if constexpr (deletes_in_place<T, Id>) {
      for (; (in_holes || !std::is_move_constructible_v<T>)&&first != last; ++first, ++next) {
        if constexpr (page_size == 0) {
          pool.emplace(*first);
        } else if constexpr (std::is_move_constructible_v<T>) {
          pool.emplace(*first, std::move(*next));
        } else {
          adapter_support::move_into(pool.emplace(*first), *next);
        }
      }
    }
    if constexpr (page_size == 0) {
      pool.insert(first, last);
    } else if constexpr (std::is_trivially_copy_constructible_v<T>) {
      pool.insert(first, last, static_cast<const T*>(next));  // EnTT has compiled a copy already.
    } else if constexpr (std::is_move_constructible_v<T>) {
      pool.insert(first, last, std::make_move_iterator(next));
    }
  }

  static Signals signals_of(void* set) { return signals_in<Registry>(*static_cast<Storage*>(static_cast<Set*>(set))); }

  static void make_variable(void* any, const RegisteredType& type, void* value) {
    const RegisteredType* const mover = &type;
    *static_cast<entt::basic_any<0>*>(any) = entt::basic_any<0>(std::in_place_type<Variable<T>>, mover, value);
  }

  static TypeOps ops() {
    TypeOps all{entt::type_hash<T>::value(), page_size, &assure, nullptr, nullptr, &signals_of, &make_variable};
    if constexpr (page_size != 0) all.page = &page;
    if constexpr (std::is_move_constructible_v<T> ||
                  (std::is_default_constructible_v<T> && adapter_support::Holdable<T>))
      all.fill = &fill;
    using Plain = entt::basic_storage<T, Id>;
    all.takes_bytes = std::is_trivially_copyable_v<T> &&
                      (std::is_same_v<Storage, Plain> || std::is_same_v<Storage, entt::sigh_mixin<Plain>>);
    return all;
  }
};

template <class Registry, class... Get, class... Exclude>
struct OpsOf<Registry, GroupOrder<entt::get_t<Get...>, entt::exclude_t<Exclude...>>> {
  static GroupRef group(void* registry, bool make) {
    Registry& own = *static_cast<Registry*>(registry);
    if (make) (void)own.template group<>(entt::get<Get...>, entt::exclude<Exclude...>);
    const auto found = std::as_const(own).template group_if_exists<>(entt::get<Get...>, entt::exclude<Exclude...>);
    if (!found) return {};
    return {const_cast<typename Registry::common_type*>(&found.handle()), target_of(found)};
  }

  static TypeOps ops() { return {.hash = entt::type_hash<OpsOf>::value(), .group = &group}; }
};

}  // namespace ecsnap::entt_adapter

template <class T>
struct entt::type_hash<ecsnap::entt_adapter::Variable<T>> {
  static constexpr id_type value() noexcept { return type_hash<T>::value(); }
};
template <class T>
struct entt::type_name<ecsnap::entt_adapter::Variable<T>> {
  static constexpr std::string_view value() noexcept { return type_name<T>::value(); }
};
