// The world that the benchmark and the demo save. It is seeded, so every store is given the same history.
#pragma once

#include <cstddef>
#include <optional>
#include <random>
#include <vector>

#include "workload/components.hpp"
#include "workload/store.hpp"

namespace workload {

inline constexpr std::size_t default_entities = 1'000'000;

// The components of one entity. `target` counts entities, since each store has handles of its own.
struct Blueprint {
  Position position{};
  Rotation rotation{};
  std::optional<Velocity> velocity;
  std::optional<Health> health;
  std::optional<std::size_t> target;
  std::optional<Label> label;
  std::optional<Inventory> inventory;
  bool sleeping = false;
};

class History {
 public:
  explicit History(std::size_t entities) : entities_(entities) {}

  // The tenth of the entities that is destroyed and created again.
  std::vector<std::size_t> casualties();
  Blueprint blueprint(std::size_t entity);

 private:
  // The standard distributions differ from one library to the next; the engine does not.
  std::size_t below(std::size_t bound);
  float between(float low, float high);
  bool percent(std::size_t chance);

  Label label();
  Inventory inventory();

  std::size_t entities_;
  std::mt19937_64 engine_;
};

template <class Store>
void populate(Store& store, std::size_t count) {
  using Handle = HandleOf<Store>;
  History history(count);

  std::vector<Handle> entities(count);
  for (Handle& entity : entities) entity = store.create();
  const std::vector<std::size_t> casualties = history.casualties();
  for (const std::size_t i : casualties) store.destroy(entities[i]);
  for (const std::size_t i : casualties) entities[i] = store.create();

  for (std::size_t i = 0; i < count; ++i) {
    const auto add = [&](const auto& component) { Access<Store>::add(store, entities[i], component); };
    const Blueprint plan = history.blueprint(i);
    add(plan.position);
    add(plan.rotation);
    if (plan.velocity) add(*plan.velocity);
    if (plan.health) add(*plan.health);
    if (plan.target) add(Target<Handle>{entities[*plan.target]});
    if (plan.label) add(*plan.label);
    if (plan.inventory) add(*plan.inventory);
    if (plan.sleeping) add(Sleeping{});
  }
}

}  // namespace workload
