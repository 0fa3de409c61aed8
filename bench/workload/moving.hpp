// The moving world, for deltas: a share of its entities changes in each tick. It is seeded, so every store is given the
// same history.
#pragma once

#include <random>
#include <utility>

#include "workload/world.hpp"

namespace workload {

struct Kind {
  std::uint32_t id;
  bool operator==(const Kind&) const = default;
};
ECSNAP_FIELDS(Kind, id);

template <class Store>
class MovingWorld {
 public:
  explicit MovingWorld(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) spawn();
  }

  // Of those that move, a tenth turn, a tenth are hurt and a tenth change their inventory.
  void tick(double share) {
    std::size_t movers = 0;
    for (const Handle entity : entities_) {
      if (between(0, 1) >= share) continue;
      ++movers;
      auto& position = *Access<Store>::template find<Position>(store, entity);
      const auto& velocity = *Access<Store>::template find<Velocity>(store, entity);
      position = {position.x + velocity.x * 0.05F, position.y + velocity.y * 0.05F, position.z + velocity.z * 0.05F};
      if (below(10) == 0) *Access<Store>::template find<Rotation>(store, entity) = rotation();
      if (auto* health = Access<Store>::template find<Health>(store, entity); health != nullptr && below(10) == 0)
        health->hp -= static_cast<std::int32_t>(1 + below(9));
      if (auto* bag = Access<Store>::template find<Inventory>(store, entity); bag != nullptr && below(10) == 0)
        *bag = inventory();
    }
    const std::size_t replaced = (movers + below(50)) / 50;
    for (std::size_t i = 0; i < replaced; ++i) {
      Handle& entity = entities_[below(entities_.size())];
      store.destroy(std::exchange(entity, entities_.back()));
      entities_.pop_back();
    }
    for (std::size_t i = 0; i < replaced; ++i) spawn();
  }

  Store store;

 private:
  using Handle = HandleOf<Store>;

  // The standard distributions differ from one library to the next; the engine does not.
  std::size_t below(std::size_t bound) { return static_cast<std::size_t>(engine_() % bound); }
  float between(float low, float high) { return low + (high - low) * static_cast<float>(below(1 << 24)) / (1 << 24); }
  Rotation rotation() { return {between(-1, 1), between(-1, 1), between(-1, 1), between(-1, 1)}; }
  Inventory inventory() {
    std::vector<Item> items(below(9));
    for (Item& item : items) item = {static_cast<std::uint32_t>(below(500)), static_cast<std::uint16_t>(1 + below(99))};
    return {std::move(items)};
  }

  void spawn() {
    const Handle entity = entities_.emplace_back(store.create());
    const auto add = [&](const auto& component) { Access<Store>::add(store, entity, component); };
    add(Position{between(0, 1000), between(0, 1000), between(0, 1000)});
    add(rotation());
    add(Velocity{between(-5, 5), between(-5, 5), between(-5, 5)});
    add(Kind{static_cast<std::uint32_t>(below(40))});
    if (below(2) == 0) add(Health{100, 100, below(10) == 0});
    if (below(10) == 0) add(Target<Handle>{entities_[below(entities_.size())]});
    if (below(10) == 0) add(Label{"unit " + std::to_string(below(1'000'000))});
    if (below(20) == 0) add(inventory());
  }

  std::mt19937_64 engine_;
  std::vector<Handle> entities_;
};

}  // namespace workload
