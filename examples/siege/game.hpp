// Knock the crates off their ledge. The game includes no ecsnap; saving.cpp is all that was added to save it.
#pragma once

#include <box2d/box2d.h>

#include <glm/vec2.hpp>
#include <memory>
#include <random>
#include <string>

#include "hierarchy.hpp"

namespace siege {

struct Pose {
  glm::vec2 at{};
  float angle = 0;
};
/// Where a child lies on its parent.
struct Offset : glm::vec2 {};
struct Sprite {
  char glyph = '?';
};
struct Prize {
  int points = 0;
};

/// A ball if its height is 0, and otherwise a box.
struct BodyDesign {
  glm::vec2 half_size{};
  bool moves = false;
  Pose pose = {};
  glm::vec2 velocity{};
  float spin = 0;
};

/// Owns a body of Box2D's.
class Body {
 public:
  Body(const std::shared_ptr<b2World>& physics, const BodyDesign& design);

  [[nodiscard]] BodyDesign design() const;
  [[nodiscard]] b2Body& get() const { return *body_; }

 private:
  glm::vec2 half_size_;
  std::shared_ptr<b2Body> body_;  // It keeps its world alive.
};

/// In the registry's `ctx()`.
struct Match {
  int tick = 0;
  int shots = 0;
  int score = 0;
  std::minstd_rand gusts{7};
};

class Game {
 public:
  Game();

  /// Starts an empty physics world, for the bodies that are made from now on.
  void renew_physics();
  void fire(float degrees, float speed);
  void step();
  [[nodiscard]] std::string picture();

  entt::registry registry;
  std::shared_ptr<b2World> physics;

 private:
  entt::entity add_body(const BodyDesign& design, char glyph);
  void add_child(entt::entity parent, glm::vec2 offset, char glyph);
  void place_children(entt::entity parent);
};

}  // namespace siege
