#include "game.hpp"

#include <glm/trigonometric.hpp>
#include <vector>

namespace siege {
namespace {

constexpr float seconds_per_tick = 1.0F / 60;
constexpr float lowest = -4;

// Bodies are read at each tick, so their group owns its pools. The last sprite that is drawn is on top.
auto bodies(entt::registry& registry) { return registry.group<Body>(entt::get<Pose>); }
auto drawn(entt::registry& registry) { return registry.group<>(entt::get<Pose, Sprite>); }

}  // namespace

Body::Body(const std::shared_ptr<b2World>& physics, const BodyDesign& design) : half_size_(design.half_size) {
  b2BodyDef definition;
  definition.type = design.moves ? b2_dynamicBody : b2_staticBody;
  definition.position = {design.pose.at.x, design.pose.at.y};
  definition.angle = design.pose.angle;
  definition.linearVelocity = {design.velocity.x, design.velocity.y};
  definition.angularVelocity = design.spin;
  body_ = {physics->CreateBody(&definition), [physics](b2Body* body) { physics->DestroyBody(body); }};
  if (half_size_.y == 0) {
    b2CircleShape ball;
    ball.m_radius = half_size_.x;
    body_->CreateFixture(&ball, 8);
  } else {
    b2PolygonShape box;
    box.SetAsBox(half_size_.x, half_size_.y);
    body_->CreateFixture(&box, 1);
  }
}

BodyDesign Body::design() const {
  const b2Vec2 at = body_->GetPosition();
  const b2Vec2 velocity = body_->GetLinearVelocity();
  return {half_size_,
          body_->GetType() == b2_dynamicBody,
          {{at.x, at.y}, body_->GetAngle()},
          {velocity.x, velocity.y},
          body_->GetAngularVelocity()};
}

Game::Game() {
  renew_physics();
  keep_hierarchy(registry);
  (void)bodies(registry);
  (void)drawn(registry);
  registry.ctx().emplace<Match>();

  const entt::entity ledge = add_body({.half_size = {3, 0.5F}, .pose = {{24, 0}}}, '=');
  for (const float along : {-3.0F, -2.0F, -1.0F, 1.0F, 2.0F, 3.0F}) add_child(ledge, {along, 0}, '=');
  for (const float x : {23.0F, 25.0F}) {
    for (const int level : {1, 2, 3, 4}) {
      const entt::entity crate = add_body({.half_size = {0.5F, 0.5F}, .moves = true, .pose = {{x, level}}}, '#');
      registry.emplace<Prize>(crate, level);
      if (level == 4) add_child(crate, {0, 1}, 'P');
    }
  }
}

void Game::renew_physics() { physics = std::make_shared<b2World>(b2Vec2(0, -10)); }

void Game::fire(float degrees, float speed) {
  const glm::vec2 way(glm::cos(glm::radians(degrees)), glm::sin(glm::radians(degrees)));
  add_body({.half_size = {0.4F, 0}, .moves = true, .pose = {{1, 1}}, .velocity = speed * way}, 'o');
  ++registry.ctx().get<Match>().shots;
}

void Game::step() {
  Match& match = registry.ctx().get<Match>();
  ++match.tick;
  const float gust = static_cast<float>(match.gusts() % 100) / 200 - 0.25F;
  for (auto [entity, body, pose] : bodies(registry).each()) body.get().ApplyForceToCenter({gust, 0}, true);
  physics->Step(seconds_per_tick, 8, 3);

  std::vector<entt::entity> fallen;
  for (auto [entity, body, pose] : bodies(registry).each()) {
    pose = body.design().pose;
    place_children(entity);
    if (pose.at.y < lowest) fallen.push_back(entity);
  }
  for (const entt::entity entity : fallen) {
    if (const Prize* prize = registry.try_get<Prize>(entity)) match.score += prize->points;
    destroy_with_children(registry, entity);
  }
}

std::string Game::picture() {
  constexpr int width = 40;
  constexpr int height = 10;
  std::vector<std::string> rows(height, std::string(width, ' '));
  for (auto [entity, pose, sprite] : drawn(registry).each()) {
    const long column = std::lround(pose.at.x);
    const long row = height - 2 - std::lround(pose.at.y);
    if (column >= 0 && column < width && row >= 0 && row < height) rows[row][column] = sprite.glyph;
  }
  std::string text;
  for (const std::string& row : rows) text += row + '\n';
  const Match& match = registry.ctx().get<Match>();
  return text + "tick " + std::to_string(match.tick) + ", shots " + std::to_string(match.shots) + ", score " +
         std::to_string(match.score) + '\n';
}

entt::entity Game::add_body(const BodyDesign& design, char glyph) {
  const entt::entity entity = registry.create();
  registry.emplace<Node>(entity);
  registry.emplace<Pose>(entity, design.pose);
  registry.emplace<Sprite>(entity, glyph);
  registry.emplace<Body>(entity, physics, design);
  return entity;
}

void Game::add_child(entt::entity parent, glm::vec2 offset, char glyph) {
  const entt::entity child = registry.create();
  registry.emplace<Node>(child, parent);
  registry.emplace<Offset>(child, offset);
  registry.emplace<Pose>(child);
  registry.emplace<Sprite>(child, glyph);
  place_children(parent);
}

void Game::place_children(entt::entity parent) {
  const Pose above = registry.get<Pose>(parent);
  const b2Rot turn(above.angle);
  for (entt::entity child = registry.get<Node>(parent).first_child; child != entt::null;
       child = registry.get<Node>(child).next_sibling) {
    const Offset& offset = registry.get<Offset>(child);
    const b2Vec2 turned = b2Mul(turn, {offset.x, offset.y});
    registry.get<Pose>(child) = {above.at + glm::vec2(turned.x, turned.y), above.angle};
    place_children(child);
  }
}

}  // namespace siege
