// Containers that place their items by a comparator or a hasher.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>

#include "ecsnap/core/type_info.hpp"

namespace ecsnap::detail {

/// Reaches the container of a queue, a stack or a priority queue, or a container itself.
template <class Outer>
struct Opened {
  static Outer& of(const void* list) noexcept { return *static_cast<Outer*>(const_cast<void*>(list)); }
};
template <class Outer>
requires requires { typename Outer::container_type; }
struct Opened<Outer> : Outer {
  static auto& of(const void* list) noexcept { return static_cast<Outer*>(const_cast<void*>(list))->*&Opened::c; }
  static auto& order_of(const void* list) noexcept {
    return static_cast<Outer*>(const_cast<void*>(list))->*&Opened::comp;
  }
};

template <class Outer>
concept Heap = requires(Outer& queue) {
  typename Outer::value_compare;
  queue.top();
};

template <class List>
concept UniqueKeys = requires {
  typename List::insert_return_type;
}
|| requires(List& list, typename List::value_type& item) { list.insert(std::move(item)).second; };

template <class List, class Item>
const auto& key_of(const Item& item) noexcept {
  if constexpr (requires { typename List::mapped_type; }) {
    return item.first;
  } else {
    return item;
  }
}

/// Whether the standard library compares a key by an address, at once or to break a tie.
template <class Key>
struct AddressIn {
  static constexpr bool first = false, any = false;
};
struct IsAddress {
  static constexpr bool first = true, any = true;
};
template <class T>
struct AddressIn<std::shared_ptr<T>> : IsAddress {};
template <class T>
struct AddressIn<std::weak_ptr<T>> : IsAddress {};
template <class T>
struct AddressIn<std::unique_ptr<T>> : IsAddress {};
template <class First, class... Rest>
struct AddressIn<std::tuple<First, Rest...>> {
  static constexpr bool first = AddressIn<First>::first, any = (AddressIn<First>::any || ... || AddressIn<Rest>::any);
};
template <class A, class B>
struct AddressIn<std::pair<A, B>> : AddressIn<std::tuple<A, B>> {};

template <class Function>
inline constexpr bool is_standard_order = false;
template <class T>
inline constexpr bool is_standard_order<std::less<T>> = true;
template <class T>
inline constexpr bool is_standard_order<std::greater<T>> = true;
template <class T>
inline constexpr bool is_standard_order<std::owner_less<T>> = true;
template <class T>
inline constexpr bool is_standard_order<std::hash<T>> = true;

/// A bit for each of the first words that holds a number in the range of addresses.
[[nodiscard]] std::uint64_t address_words(const void* state, std::size_t words) noexcept;

/// Whether two states differ in a word that seems to be an address.
[[nodiscard]] bool differ_in_address(const void* state, const void* other, std::size_t size) noexcept;

/// What can be told of a comparator or a hasher without calling it.
template <class Function>
struct StateOf {
  static constexpr bool nullable = requires(const Function& function) { function == nullptr; };

  static bool callable(const Function& function) {
    if constexpr (nullable && !std::is_empty_v<Function>) {
      return !(function == nullptr);
    } else {
      return true;
    }
  }
  static std::uint64_t addresses(const Function& function) {
    if constexpr (nullable || alignof(Function) < alignof(void*)) {
      return 0;
    } else {
      // Padding could hold anything.
      constexpr bool padded =
          std::is_trivially_copyable_v<Function> && !std::has_unique_object_representations_v<Function>;
      return address_words(std::addressof(function), padded ? 1 : sizeof(Function) / sizeof(void*));
    }
  }
};

template <class Outer>
struct Ordering {
  using List = std::remove_reference_t<decltype(Opened<Outer>::of(nullptr))>;
  static constexpr bool hashed = requires { typename List::hasher; };

  static List& of(const void* list) noexcept { return Opened<Outer>::of(list); }
  static auto placer(const void* list) {
    if constexpr (Heap<Outer>) {
      return std::ref(Opened<Outer>::order_of(list));
    } else if constexpr (hashed) {
      return of(list).hash_function();
    } else {
      return of(list).key_comp();
    }
  }
  static auto equality(const void* list) {
    if constexpr (hashed) {
      return of(list).key_eq();
    } else {
      return std::equal_to<>();
    }
  }
  using Placer = std::remove_reference_t<std::unwrap_reference_t<decltype(placer(nullptr))>>;
  using Equality = decltype(equality(nullptr));

  /// As addresses do, and as the game's own comparator may do with 0.0 and -0.0.
  static constexpr bool tells_alike_keys_apart() {
    using Key = typename List::key_type;
    constexpr bool standard =
        hashed ? std::is_same_v<Equality, std::equal_to<Key>> || std::is_same_v<Equality, std::equal_to<>>
               : is_standard_order<Placer>;
    constexpr bool has_parts = requires { std::tuple_size<Key>::value; };
    return AddressIn<Key>::any || (!standard && (std::is_floating_point_v<Key> || has_parts));
  }

  static bool same_order(const void* list, const void* other) {
    const List& items = of(list);
    if constexpr (Heap<Outer>) {
      return std::is_heap(of(list).begin(), of(list).end(), placer(other));
    } else if constexpr (hashed) {
      const Equality own = equality(list);
      const Equality others = equality(other);
      return std::adjacent_find(items.begin(), items.end(), [&](const auto& a, const auto& b) {
               return others(key_of<List>(a), key_of<List>(b)) && !own(key_of<List>(a), key_of<List>(b));
             }) == items.end();
    } else {
      constexpr bool unique = UniqueKeys<List>;
      Placer before = placer(other);
      return std::adjacent_find(items.begin(), items.end(), [&](const auto& a, const auto& b) {
               return unique ? !before(key_of<List>(a), key_of<List>(b)) : before(key_of<List>(b), key_of<List>(a));
             }) == items.end();
    }
  }

  static bool in_order(const void* list) {
    if constexpr (hashed) {
      const List& items = of(list);
      for (std::size_t bucket = 0; bucket < items.bucket_count(); ++bucket) {
        for (auto item = items.begin(bucket); item != items.end(bucket); ++item)
          if (items.bucket(key_of<List>(*item)) != bucket) return false;
      }
      // A table may remember a hash that has gone stale, and still be in the right bucket by chance.
      return std::all_of(items.begin(), items.end(),
                         [&](const auto& item) { return items.find(key_of<List>(item)) != items.end(); });
    } else {
      return same_order(list, list);
    }
  }

  static bool callable(const void* list) {
    return StateOf<Placer>::callable(placer(list)) && StateOf<Equality>::callable(equality(list));
  }

  static void describe_state(OrderOps& ops) {
    ops.make_callable = [](void* list) {
      if constexpr (HasFactory<Outer>) {
        if (!callable(list)) *static_cast<Outer*>(list) = Factory<Outer>::make();
      }
      return callable(list);
    };
    ops.addresses = [](const void* list) {
      return StateOf<Placer>::addresses(placer(list)) | StateOf<Equality>::addresses(equality(list)) << 32;
    };
    ops.same_order = &same_order;
    ops.other_addresses = [](const void* list, const void* other) {
      const auto differ = [](const auto& a, const auto& b) {
        return differ_in_address(std::addressof(a), std::addressof(b), sizeof a);
      };
      return differ(static_cast<const Placer&>(placer(list)), static_cast<const Placer&>(placer(other))) ||
             differ(equality(list), equality(other));
    };
    if constexpr (std::has_unique_object_representations_v<Placer> && std::is_empty_v<Equality>) {
      ops.same_state = [](const void* list, const void* other) {
        const Placer own = placer(list);
        const Placer others = placer(other);
        return std::memcmp(std::addressof(own), std::addressof(others), sizeof own) == 0;
      };
    }
  }

  static void describe(ListOps& ops) {
    using Key = std::remove_cvref_t<decltype(key_of<List>(*of(nullptr).begin()))>;
    if constexpr (!std::is_scalar_v<Key> && !std::is_same_v<Key, std::string>) {
      ops.in_order = &in_order;
      ops.placing = Placing::by_key;
    }
    if constexpr (!std::is_empty_v<Placer> || !std::is_empty_v<Equality>) describe_state(ops.order);
    if constexpr (Heap<Outer>) {
      // The heap is saved as it lies, so ties come out in the same order. It is mended only if it is no heap, as after
      // a merge that changed the entities which it is ordered by.
      ops.finish = [](void* list) {
        const bool was_heap = in_order(list);
        if (!was_heap) std::make_heap(of(list).begin(), of(list).end(), placer(list));
        return was_heap;
      };
    } else {
      if (is_standard_order<Placer> && AddressIn<Key>::any) ops.placing = Placing::by_address;
      // A table that packs its items in an array keeps the order in which they came.
      constexpr bool packed = hashed && requires(List & list) { list.begin() + 1; };
      ops.hashed = !packed && (hashed || (is_standard_order<Placer> && AddressIn<Key>::first));
    }
  }
};

}  // namespace ecsnap::detail
