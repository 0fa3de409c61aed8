#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workload/store.hpp"

namespace workload {

struct Position {
  float x, y, z;
  bool operator==(const Position&) const = default;
};

struct Rotation {
  float x, y, z, w;
  bool operator==(const Rotation&) const = default;
};

struct Velocity {
  float x, y, z;
  bool operator==(const Velocity&) const = default;
};

struct Health {
  std::int32_t hp, max;
  bool regenerates;
  bool operator==(const Health&) const = default;
};

template <class Handle>
struct Target {
  Handle entity;
  bool operator==(const Target&) const = default;
};

struct Label {
  std::string text;
  bool operator==(const Label&) const = default;
};

struct Item {
  std::uint32_t id;
  std::uint16_t count;
  bool operator==(const Item&) const = default;
};

struct Inventory {
  std::vector<Item> items;
  bool operator==(const Inventory&) const = default;
};

struct Sleeping {
  bool operator==(const Sleeping&) const = default;
};

template <class Store>
using Components = TypeList<Position, Rotation, Velocity, Health, Target<HandleOf<Store>>, Label, Inventory, Sleeping>;

}  // namespace workload
