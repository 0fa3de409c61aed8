// A station map of Space Station 14, reduced to the three components that nearly every entity has.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "workload/store.hpp"

namespace stations {

// The maps hold positions in single precision and angles in double.
struct Transform {
  double rot;
  float x, y;
  bool anchored;
  bool operator==(const Transform&) const = default;
};

struct Prototype {
  std::string id;
  bool operator==(const Prototype&) const = default;
};

template <class Handle>
struct Parent {
  Handle entity;
  bool operator==(const Parent&) const = default;
};

template <class Store>
using Components = workload::TypeList<Transform, Prototype, Parent<workload::HandleOf<Store>>>;

// `parent` is a position in the station.
struct Blueprint {
  Transform transform{};
  std::optional<Prototype> prototype;
  std::optional<std::size_t> parent;
};

using Station = std::vector<Blueprint>;

// Throws, naming the file, when it is not a station.
Station read_station(const std::filesystem::path& file);

template <class Store>
void populate(Store& store, const Station& station) {
  using Access = workload::Access<Store>;
  using Handle = workload::HandleOf<Store>;

  std::vector<Handle> entities(station.size());
  for (Handle& entity : entities) entity = store.create();
  for (std::size_t i = 0; i < station.size(); ++i) {
    const Blueprint& plan = station[i];
    Access::add(store, entities[i], plan.transform);
    if (plan.prototype) Access::add(store, entities[i], *plan.prototype);
    if (plan.parent) Access::add(store, entities[i], Parent<Handle>{entities[*plan.parent]});
  }
}

}  // namespace stations
