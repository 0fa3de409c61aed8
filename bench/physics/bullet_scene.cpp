#include <btBulletDynamicsCommon.h>

#include <deque>

#include "physics/scenes.hpp"

namespace physics {
namespace {

std::array<float, 3> parts_of(const btVector3& vector) { return {vector.x(), vector.y(), vector.z()}; }

}  // namespace

std::vector<SolidBody> bullet_stacks(int ticks) {
  constexpr int side = 20;
  constexpr int levels = 8;
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btStaticPlaneShape plane({0, 1, 0}, 0);
  btBoxShape box({0.5F, 0.5F, 0.5F});
  btRigidBody ground(0, nullptr, &plane);
  std::deque<btRigidBody> bodies;
  btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
  world.addRigidBody(&ground);

  btVector3 inertia;
  box.calculateLocalInertia(1, inertia);
  for (int stack = 0; stack < side * side; ++stack) {
    const int row = stack / side;
    // Two stacks in three lean, and fall.
    const float lean = static_cast<float>(stack % 3) * 0.15F;
    for (int level = 0; level < levels; ++level) {
      const auto height = static_cast<float>(level);
      btRigidBody& body = bodies.emplace_back(1.0F, nullptr, &box, inertia);
      const btVector3 position(static_cast<float>(6 * (stack % side)) + lean * height, 0.5F + (1 + lean) * height,
                               static_cast<float>(4 * row));
      body.setCenterOfMassTransform(btTransform(btQuaternion({0, 1, 0}, lean * height), position));
      world.addRigidBody(&body);
    }
  }
  for (int tick = 0; tick < ticks; ++tick) world.stepSimulation(1.0F / 60, 0);

  std::vector<SolidBody> states;
  states.reserve(bodies.size());
  for (const btRigidBody& body : bodies) {
    const btQuaternion rotation = body.getOrientation();
    states.push_back({parts_of(body.getCenterOfMassPosition()),
                      {rotation.x(), rotation.y(), rotation.z(), rotation.w()},
                      parts_of(body.getLinearVelocity()),
                      parts_of(body.getAngularVelocity())});
  }
  return states;
}

}  // namespace physics
