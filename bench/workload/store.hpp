// What the workload needs of an entity store, so that one history and one check serve every ECS.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace workload {

template <class... Types>
struct TypeList {};

// A store has create() and destroy(handle). Its specialisation gives the rest: Handle, add(store, handle, value),
// find<T>(store, handle), holds(store, handle, value), each<T>(store, fn(handle, value)) in pool order and
// each_entity(store, fn(handle)).
template <class Store>
struct Access;

template <class Store>
using HandleOf = typename Access<Store>::Handle;

template <class Store>
std::vector<HandleOf<Store>> entities_of(const Store& store) {
  std::vector<HandleOf<Store>> entities;
  Access<Store>::each_entity(store, [&](HandleOf<Store> entity) { entities.push_back(entity); });
  return entities;
}

template <class T, class Store, class Loaded>
bool same_pool(const Store& expected, const Loaded& actual) {
  using Handle = HandleOf<Store>;
  std::vector<Handle> owners;
  Access<Loaded>::template each<T>(actual, [&](Handle owner, const T&) { owners.push_back(owner); });

  std::size_t row = 0;
  bool same = true;
  Access<Store>::template each<T>(expected, [&](Handle owner, const T& value) {
    same = same && row < owners.size() && owners[row] == owner && Access<Loaded>::holds(actual, owner, value);
    ++row;
  });
  return same && row == owners.size();
}

// Compares handles, values and order. The text is empty when nothing differs.
template <class Store, class Loaded, class... Components>
std::string first_difference(const Store& expected, const Loaded& actual, TypeList<Components...>) {
  if (entities_of(expected) != entities_of(actual)) return "the entities differ";
  std::size_t pool = 0;
  const auto is_same = [&](bool same) {
    ++pool;
    return same;
  };
  if ((is_same(same_pool<Components>(expected, actual)) && ...)) return {};
  return "pool " + std::to_string(pool) + " of " + std::to_string(sizeof...(Components)) + " differs";
}

}  // namespace workload
