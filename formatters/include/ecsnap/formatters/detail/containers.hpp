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
#include "ecsnap/formatters/detail/late_values.hpp"
#include "ecsnap/formatters/detail/ordering.hpp"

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

template <class List>
struct ItemOf {
  using type = typename List::value_type;
};
template <class List>
requires requires { typename List::mapped_type; }
struct ItemOf<List> : abi::MapItem<typename List::key_type, typename List::mapped_type> {};

template <class Outer>
struct ListOf {
  using List = std::remove_reference_t<decltype(Opened<Outer>::of(nullptr))>;
  using Item = typename ItemOf<List>::type;
  static constexpr bool hashed = requires { typename List::hasher; };
  static constexpr bool late = ItemParts<Item>::late;

  static List& of(const void* list) noexcept { return Opened<Outer>::of(list); }

  static void reset(void* list, [[maybe_unused]] std::size_t count) {
    of(list).clear();
    if constexpr (requires { of(list).reserve(count); }) of(list).reserve(count);
  }
  static bool each(void* list, Visitor visit) {
    const auto show = [&](const auto& item) {
      return visit(const_cast<void*>(static_cast<const void*>(std::addressof(item))));
    };
    if constexpr (requires { typename List::mapped_type; }) {
      // A map may give a pair of references, and the key is where the real pair starts.
      for (const auto& item : std::as_const(of(list)))
        if (!show(item.first)) return false;
    } else {
      // An item of a vector<bool> has no address of its own; the reference holds a copy.
      for (const typename List::value_type& item : std::as_const(of(list)))
        if (!show(item)) return false;
    }
    return true;
  }
  static Insertion insert(void* list, void* item) {
    if constexpr (late) {
      if (!static_cast<Late<Item>*>(item)->whole()) return {.whole = false};
    }
    List& items = of(list);
    Item& added = *static_cast<Item*>(item);
    Insertion done;
    if constexpr (requires { typename List::key_type; }) {
      const std::size_t before = items.size();
      if constexpr (hashed) {
        const std::size_t bucket = items.bucket(key_of<List>(added));
        for (auto other = items.begin(bucket); other != items.end(bucket); ++other, ++done.compared)
          if (items.key_eq()(key_of<List>(*other), key_of<List>(added))) break;
      }
      if constexpr (!hashed) {
        const auto place = items.insert(items.end(), std::move(added));
        done.last = place == std::prev(items.end());
      } else if constexpr (is_container<Outer>) {
        items.insert(std::move(added));
      } else {
        items.insert(items.end(), std::move(added));
      }
      if (items.size() == before) done.compared = 0;
    } else {
      items.push_back(std::move(added));
    }
    return done;
  }

  static void describe(TypeData& data) {
    data.kind = Kind::list;
    if constexpr (late) {
      data.item = {&Late<Item>::info};
    } else {
      data.item = {&made_type_info<Item>};
    }
    if constexpr (requires(Outer & list) { list.c_str(); }) {
      data.hint = hint::text;
    } else if constexpr (UniqueKeys<List>) {
      data.hint = requires { typename List::mapped_type; }
      ? hint::map : hint::set;
      if (Ordering<Outer>::tells_alike_keys_apart()) data.hint = hint::distinct;
    }
    ListOps& ops = data.list;
    ops.size = [](const void* list) -> std::size_t { return of(list).size(); };
    if constexpr (requires(List & list) { requires std::is_same_v<decltype(list.data()), Item*>; } &&
                  !HasFactory<Item> && !late && (!Heap<Outer> || std::is_trivially_copyable_v<Item>)) {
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
      ops.map = requires { typename List::mapped_type; };
      constexpr bool indexed = requires(List & list) { list.begin() + 1; };
      ops.node_size = indexed && !hashed ? 0 : 48;
      // A deque allocates its table and its first block at once.
      if constexpr (indexed && requires(List & list) { list.pop_front(); })
        data.heap_size = 96 + std::max<std::size_t>(sizeof(Item), 512);
    }
    if constexpr (Heap<Outer> || requires { typename List::key_type; }) Ordering<Outer>::describe(ops);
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
requires is_container<T> || std::is_same_v<ContainerOf<T>, T>
struct Standard<T> : ListOf<T> {
};

template <class T>
requires AllOf<ContainerOf<T>, T>
struct ContainerBase<T> {
  using type = ContainerOf<T>;
};

}  // namespace ecsnap::detail
