// What the examples of docs/flecs.md take for granted.
#pragma once

#include <ecsnap/flecs.hpp>

namespace game {

struct Position {
  float x, y;
};
struct Speed {
  float x;
};
struct Turret {};

extern flecs::world world;
extern ecsnap::Snapshotter snap;
extern ECS_COMPONENT_DECLARE(Unit);

}  // namespace game
