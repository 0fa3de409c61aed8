#include "workload/history.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <string_view>
#include <utility>

namespace workload {
namespace {

constexpr std::size_t grid_side = 1000;
constexpr float full_turn = 2 * std::numbers::pi_v<float>;

constexpr std::array<std::string_view, 16> words{"goblin",   "archer", "crate", "barrel", "torch", "guard",
                                                 "merchant", "wolf",   "oak",   "iron",   "north", "cellar",
                                                 "ancient",  "tower",  "gate",  "chest"};

Rotation facing(float yaw) { return {0, std::sin(yaw / 2), 0, std::cos(yaw / 2)}; }

}  // namespace

std::vector<std::size_t> History::casualties() {
  std::vector<std::size_t> order(entities_);
  std::iota(order.begin(), order.end(), std::size_t{0});
  const std::size_t count = entities_ / 10;
  for (std::size_t i = 0; i < count; ++i) std::swap(order[i], order[i + below(entities_ - i)]);
  order.resize(count);
  return order;
}

Blueprint History::blueprint(std::size_t entity) {
  Blueprint plan;
  const std::size_t row = entity / grid_side % grid_side;
  plan.position = {static_cast<float>(entity % grid_side), 0, static_cast<float>(row)};
  if (percent(30)) {
    plan.position.x += between(-8, 8);
    plan.position.z += between(-8, 8);
    plan.rotation = facing(between(0, full_turn));
    plan.velocity = Velocity{between(-5, 5), 0, between(-5, 5)};
  } else {
    plan.rotation = facing(static_cast<float>(below(4)) * full_turn / 4);
    plan.sleeping = below(3) == 0;
  }
  if (percent(50)) {
    const bool hurt = percent(25);
    plan.health = Health{hurt ? static_cast<std::int32_t>(1 + below(99)) : 100, 100, percent(10)};
  }
  if (percent(10)) plan.target = below(entities_);
  if (percent(10)) plan.label = label();
  if (percent(5)) plan.inventory = inventory();
  return plan;
}

std::size_t History::below(std::size_t bound) { return static_cast<std::size_t>(engine_() % bound); }

float History::between(float low, float high) {
  constexpr std::size_t steps = std::size_t{1} << 24;
  return low + (high - low) * (static_cast<float>(below(steps)) / steps);
}

bool History::percent(std::size_t chance) { return below(100) < chance; }

Label History::label() {
  const std::size_t length = 10 + below(26);
  std::string text;
  while (text.size() < length) text.append(words[below(words.size())]).push_back(' ');
  text.resize(length);
  return {std::move(text)};
}

Inventory History::inventory() {
  std::vector<Item> items(below(9));
  for (Item& item : items) item = {static_cast<std::uint32_t>(below(500)), static_cast<std::uint16_t>(1 + below(99))};
  return {std::move(items)};
}

}  // namespace workload
