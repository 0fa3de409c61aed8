// Descriptions of strings, arrays and the standard containers.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <map>
#include <queue>
#include <set>
#include <stack>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/describe.hpp"

namespace ecsnap::detail {

template <>
struct Standard<std::string> {
  static void describe(TypeData& data) { data.kind = Kind::string; }
};

template <class Item, std::size_t Count>
struct ArrayOf {
  static void describe(TypeData& data) {
    data.kind = Kind::array;
    data.item = {&type_info<Item>};
    data.count = Count;
  }
};
template <class Item, std::size_t Count>
struct Standard<Item[Count]> : ArrayOf<Item, Count> {};
template <class Item, std::size_t Count>
struct Standard<std::array<Item, Count>> : ArrayOf<Item, Count> {};

/// Reaches the container of a queue, a stack or a priority queue, or a container itself.
template <class Outer>
struct Opened {
  static Outer& of(const void* list) noexcept { return *static_cast<Outer*>(const_cast<void*>(list)); }
};
template <class Outer>
requires requires { typename Outer::container_type; }
struct Opened<Outer> : Outer {
  static auto& of(const void* list) noexcept { return static_cast<Outer*>(const_cast<void*>(list))->*&Opened::c; }
  static auto& order_of(void* list) noexcept { return static_cast<Outer*>(list)->*&Opened::comp; }
};

/// A map's item has a const key, and is described by the pair that has not. The two are laid out alike.
template <class List>
struct ItemOf {
  using type = typename List::value_type;
};
template <class List>
requires requires { typename List::mapped_type; }
struct ItemOf<List> {
  using type = std::pair<typename List::key_type, typename List::mapped_type>;
};

template <class Outer>
struct ListOf {
  using List = std::remove_reference_t<decltype(Opened<Outer>::of(nullptr))>;
  using Item = typename ItemOf<List>::type;
  static constexpr bool hashed = requires { typename List::hasher; };

  static List& of(const void* list) noexcept { return Opened<Outer>::of(list); }

  static void reset(void* list, [[maybe_unused]] std::size_t count) {
    of(list).clear();
    if constexpr (requires { of(list).reserve(count); }) of(list).reserve(count);
  }
  static bool each(void* list, Visitor visit) {
    // An item of a vector<bool> has no address of its own; the reference holds a copy.
    for (const typename List::value_type& item : std::as_const(of(list)))
      if (!visit(const_cast<void*>(static_cast<const void*>(std::addressof(item))))) return false;
    return true;
  }
  static std::size_t insert(void* list, void* item) {
    List& items = of(list);
    Item& added = *static_cast<Item*>(item);
    if constexpr (requires { typename List::key_type; }) {
      const std::size_t before = items.size();
      std::size_t compared = 1;
      if constexpr (hashed) {
        const std::size_t bucket = items.bucket(key_of(added));
        for (auto other = items.begin(bucket); other != items.end(bucket); ++other, ++compared)
          if (items.key_eq()(key_of(*other), key_of(added))) break;
      }
      items.insert(items.end(), std::move(added));
      return items.size() == before ? 0 : compared;
    } else {
      items.push_back(std::move(added));
      return 1;
    }
  }
  template <class Held>
  static const auto& key_of(const Held& item) noexcept {
    if constexpr (requires { typename List::mapped_type; }) {
      return item.first;
    } else {
      return item;
    }
  }

  static void describe(TypeData& data) {
    data.kind = Kind::list;
    data.item = {&made_type_info<Item>};
    if constexpr (requires(List & list) { list.c_str(); }) {
      data.hint = hint::text;
    } else if constexpr (requires { typename List::insert_return_type; }) {  // Only where keys are unique.
      data.hint = requires { typename List::mapped_type; }
      ? hint::map : hint::set;
    }
    ListOps& ops = data.list;
    ops.size = [](const void* list) -> std::size_t { return of(list).size(); };
    if constexpr (requires(List & list) { requires std::is_same_v<decltype(list.data()), Item*>; } &&
                  !HasFactory<Item>) {
      ops.data = [](void* list) -> void* { return of(list).data(); };
      ops.reset = [](void* list, [[maybe_unused]] std::size_t count) {
        of(list).clear();
        if constexpr (Makeable<Item>) of(list).resize(count);
      };
      ops.grow = [](void* list, [[maybe_unused]] std::size_t count, std::size_t total) {
        of(list).reserve(total);
        if constexpr (Makeable<Item>) of(list).resize(count);
      };
    } else {
      ops.reset = &reset;
      ops.each = &each;
      ops.insert = &insert;
      ops.hashed = hashed;
      ops.map = requires { typename List::mapped_type; };
      constexpr bool indexed = requires(List & list) { list.begin() + 1; };
      ops.node_size = indexed ? 0 : 48;
      // A deque allocates its table and its first block at once.
      if constexpr (indexed && requires(List & list) { list.pop_front(); })
        data.heap_size = 96 + std::max<std::size_t>(sizeof(Item), 512);
    }
    // The heap is saved as it lies, so ties come out in the same order. It is mended only if it is no heap, as after a
    // merge that changed the entities which it is ordered by.
    if constexpr (requires(Outer & queue) {
                    typename Outer::value_compare;
                    queue.top();
                  }) {
      ops.finish = [](void* list) {
        auto& before = Opened<Outer>::order_of(list);
        if (!std::is_heap(of(list).begin(), of(list).end(), before))
          std::make_heap(of(list).begin(), of(list).end(), before);
      };
    }
  }
};

/// One template of the standard library.
template <template <class...> class Template>
struct Family {
  template <class... Arguments>
  static Template<Arguments...>* base_of(Template<Arguments...>* derived);
};

/// Gives the container that a type is, or derives from.
template <template <class...> class... Templates>
struct Families : Family<Templates>... {
  using Family<Templates>::base_of...;
};
template <class T>
using ContainerOf = std::remove_pointer_t<
    decltype(Families<std::vector, std::deque, std::list, std::queue, std::stack, std::priority_queue, std::set,
                      std::multiset, std::map, std::multimap, std::unordered_set, std::unordered_multiset,
                      std::unordered_map, std::unordered_multimap, std::basic_string>::base_of(std::declval<T*>()))>;

template <class T>
requires std::is_same_v<ContainerOf<T>, T>
struct Standard<T> : ListOf<T> {
};

template <class T>
requires(sizeof(ContainerOf<T>) == sizeof(T)) struct ContainerBase<T> {
  using type = ContainerOf<T>;
};

}  // namespace ecsnap::detail
