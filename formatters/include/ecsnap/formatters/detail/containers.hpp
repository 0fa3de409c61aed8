// Descriptions of strings, arrays and the standard containers.
#pragma once

#include <array>
#include <string>
#include <vector>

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

template <class List>
struct SequenceOf {
  using Item = typename List::value_type;

  static List& of(void* list) noexcept { return *static_cast<List*>(list); }

  static void describe(TypeData& data) {
    data.kind = Kind::list;
    data.item = {&made_type_info<Item>};
    ListOps& ops = data.list;
    ops.size = [](const void* list) -> std::size_t { return static_cast<const List*>(list)->size(); };
    if constexpr (requires(List & list) { list.data(); } && !HasFactory<Item>) {
      ops.data = [](void* list) -> void* { return of(list).data(); };
      ops.reset = [](void* list, std::size_t count) {
        of(list).clear();
        if constexpr (Makeable<Item>) of(list).resize(count);
      };
    } else {
      ops.reset = [](void* list, [[maybe_unused]] std::size_t count) {
        of(list).clear();
        if constexpr (requires { of(list).reserve(count); }) of(list).reserve(count);
      };
      ops.each = [](void* list, Visitor visit) {
        // An item of a vector<bool> has no address of its own; the reference holds a copy.
        for (const Item& item : std::as_const(of(list)))
          if (!visit(const_cast<Item*>(std::addressof(item)))) return false;
        return true;
      };
      ops.insert = [](void* list, void* item) -> std::size_t {
        of(list).push_back(std::move(*static_cast<Item*>(item)));
        return 1;
      };
    }
  }
};
template <class Item, class Allocator>
struct Standard<std::vector<Item, Allocator>> : SequenceOf<std::vector<Item, Allocator>> {};

}  // namespace ecsnap::detail
