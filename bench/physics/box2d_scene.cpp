#include <box2d/box2d.h>

#include "physics/scenes.hpp"

namespace physics {
namespace {

b2Body* add_body(b2World& world, const b2Shape& shape, b2Vec2 position, b2Vec2 velocity, float density) {
  b2BodyDef definition;
  definition.type = b2_dynamicBody;
  definition.position = position;
  definition.linearVelocity = velocity;
  b2Body* body = world.CreateBody(&definition);
  body->CreateFixture(&shape, density);
  return body;
}

}  // namespace

std::vector<FlatBody> box2d_pyramids(int ticks) {
  constexpr int pyramids = 40;
  constexpr int levels = 20;
  b2World world({0, -10});
  const b2BodyDef still;
  b2EdgeShape ground;
  ground.SetTwoSided({-100, 0}, {2000, 0});
  world.CreateBody(&still)->CreateFixture(&ground, 0);
  b2PolygonShape box;
  box.SetAsBox(0.5F, 0.5F);
  b2CircleShape ball;
  ball.m_radius = 1.5F;

  std::vector<b2Body*> bodies;
  for (int pyramid = 0; pyramid < pyramids; ++pyramid) {
    const auto left = static_cast<float>(40 * pyramid);
    for (int level = 0; level < levels; ++level) {
      const auto height = static_cast<float>(level);
      for (int place = 0; place < levels - level; ++place)
        bodies.push_back(
            add_body(world, box, {left + height / 2 + static_cast<float>(place), height + 0.5F}, {0, 0}, 1));
    }
    // Every other one is hit, each at a speed of its own.
    if (pyramid % 2 == 0) bodies.push_back(add_body(world, ball, {left - 10, 8}, {30 + left / 50, 0}, 5));
  }
  for (int tick = 0; tick < ticks; ++tick) world.Step(1.0F / 60, 8, 3);

  std::vector<FlatBody> states;
  states.reserve(bodies.size());
  for (const b2Body* body : bodies) {
    const b2Vec2 position = body->GetPosition();
    const b2Vec2 velocity = body->GetLinearVelocity();
    states.push_back(
        {{position.x, position.y}, body->GetAngle(), {velocity.x, velocity.y}, body->GetAngularVelocity()});
  }
  return states;
}

}  // namespace physics
