// A small game, with one component of each sort.
#pragma once

#include <cstdint>
#include <ecsnap/ecsnap.hpp>
#include <string>
#include <vector>

#include "support/checks.hpp"
#include "support/random.hpp"

namespace ecsnap::test {

struct Position {
  float x, y, z;
  bool operator==(const Position&) const = default;
};
ECSNAP_FIELDS(Position, x, y, z);

struct Follows {
  Entity leader;
  bool operator==(const Follows&) const = default;
};
ECSNAP_FIELDS(Follows, leader);

struct Label {
  std::string text;
  bool operator==(const Label&) const = default;
};
ECSNAP_FIELDS(Label, text);

/// Has padding.
struct Item {
  std::uint32_t id;
  std::uint16_t count;
  bool cursed;
  bool operator==(const Item&) const = default;
};
ECSNAP_FIELDS(Item, id, count, cursed);

struct Inventory {
  std::vector<Item> items;
  bool operator==(const Inventory&) const = default;
};
ECSNAP_FIELDS(Inventory, items);

struct Sleeping {
  bool operator==(const Sleeping&) const = default;
};

struct Health {
  int hp, max;
  bool operator==(const Health&) const = default;
};

struct HealthFormatter final : BinaryComponentFormatter<Health> {
  void write(const Health& health, ISnapshotBackend& out) const override;
  /// Refuses an `hp` above `max`.
  Health read(ISnapshotBackend& in) const override;
};

/// Transient.
struct Mesh {
  int handle;
};

/// Registers the types above but `Item`, as "game.position", "game.follows" and so on.
Snapshotter game_snapshotter();

/// Creates, destroys, adds and removes at random, in the default pools and in a `Position` pool named "previous".
void play(World& world, Random& random, int steps);
World random_world(std::uint64_t seed, int steps);
/// Entities 0, 1v1 and 3, a free slot, and a row or two of each saved type.
World small_world();

/// Whether slots, generations, live order and free list are the same, and with them the next ids.
Verdict same_entities(const World& a, const World& b);
/// The same entities, and the same rows of the game's saved types in the same order.
Verdict same_world(const World& a, const World& b);

/// The owners of a pool in order, such as "0 3 1v2".
template <class T>
std::string owners(const World& world, std::string_view instance = {}) {
  std::string all;
  world.each<T>([&](Entity entity, const T&) { all += (all.empty() ? "" : " ") + to_string(entity); }, instance);
  return all;
}

template <class T>
Verdict same_pool(const World& a, const World& b, std::string_view instance = {}) {
  if (owners<T>(a, instance) != owners<T>(b, instance)) return {false, TypeId::of<T>().name() + " has other owners"};
  Verdict verdict{true, "the same"};
  a.each<T>(
      [&](Entity entity, const T& value) {
        if (verdict && !(value == *b.get<T>(entity, instance))) {
          verdict = {false, TypeId::of<T>().name() + " differs on entity " + to_string(entity)};
        }
      },
      instance);
  return verdict;
}

}  // namespace ecsnap::test
