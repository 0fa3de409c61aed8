#include "support/game.hpp"

#include <algorithm>

namespace ecsnap::test {
namespace {

bool equal(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

Position random_position(Random& random) {
  return {static_cast<float>(random.below(1000)), static_cast<float>(random.below(9999)) / 7, 0};
}

Inventory random_inventory(Random& random) {
  Inventory made;
  made.items.resize(random.below(5));
  for (Item& item : made.items) item = {random.below(40), static_cast<std::uint16_t>(random.next()), random.one_in(3)};
  return made;
}

Entity any_entity(const World& world, Random& random) {
  return world.entities().at(world.entities().live()[random.below(world.size())]);
}

}  // namespace

void HealthFormatter::write(const Health& health, ISnapshotBackend& out) const {
  out.write_i32(health.hp);
  out.write_i32(health.max);
}

Health HealthFormatter::read(ISnapshotBackend& in) const {
  const Health health{in.read_i32(), in.read_i32()};
  if (health.hp > health.max) in.fail("hp is above max");
  return health;
}

Snapshotter game_snapshotter() {
  Snapshotter snap;
  ComponentRegistry& components = snap.components();
  components.add<Position>("game.position");
  components.add<Follows>("game.follows");
  components.add<Label>("game.label");
  components.add<Inventory>("game.inventory");
  components.add<Sleeping>("game.sleeping");
  components.add<Health>("game.health", std::make_unique<HealthFormatter>());
  components.transient<Mesh>();
  return snap;
}

void play(World& world, Random& random, int steps) {
  for (int step = 0; step < steps; ++step) {
    if (world.size() == 0 || random.one_in(5)) {
      const Entity made = world.create();
      if (!random.one_in(8)) world.add(made, random_position(random));
      continue;
    }
    const Entity entity = any_entity(world, random);
    switch (random.below(14)) {
      case 0:
      case 1: world.destroy(entity); break;
      case 2: world.add(entity, random_position(random)); break;
      case 3: world.add(entity, random_position(random), "previous"); break;
      case 4: world.add(entity, Follows{random.one_in(6) ? Entity{} : any_entity(world, random)}); break;
      case 5: world.add(entity, Label{random.text(random.below(40))}); break;
      case 6: world.add(entity, random_inventory(random)); break;
      case 7: world.add<Sleeping>(entity); break;
      case 8: world.add(entity, Health{static_cast<int>(random.below(120)) - 20, 100}); break;
      case 9: world.remove<Position>(entity); break;
      case 10: world.remove<Label>(entity); break;
      case 11: world.remove<Inventory>(entity); break;
      case 12: world.remove<Sleeping>(entity); break;
      default: world.remove<Health>(entity); break;
    }
  }
}

World random_world(std::uint64_t seed, int steps) {
  World world;
  Random random(seed);
  play(world, random, steps);
  return world;
}

World small_world() {
  World world;
  const Entity hero = world.create();
  world.destroy(world.create());
  const Entity dog = world.create();
  const Entity ghost = world.create();
  const Entity chest = world.create();
  world.destroy(ghost);
  world.add(dog, Position{4, 5, 6});
  world.add(hero, Position{1, 2, 3});
  world.add(hero, Health{80, 100});
  world.add(hero, Label{"Ada"});
  world.add(dog, Follows{hero});
  world.add<Sleeping>(dog);
  world.add(chest, Inventory{{{7, 2, false}, {9, 1, true}}});
  return world;
}

Verdict same_entities(const World& a, const World& b) {
  const EntityTable& left = a.entities();
  const EntityTable& right = b.entities();
  if (!equal(left.generations(), right.generations())) return {false, "the slots or their generations differ"};
  if (!equal(left.live(), right.live())) return {false, "the live entities or their order differ"};
  if (!equal(left.free_slots(), right.free_slots()) || left.unused() != right.unused())
    return {false, "the free lists differ"};
  return {true, "the same"};
}

Verdict same_world(const World& a, const World& b) {
  for (const Verdict& verdict :
       {same_entities(a, b), same_pool<Position>(a, b), same_pool<Position>(a, b, "previous"), same_pool<Follows>(a, b),
        same_pool<Label>(a, b), same_pool<Inventory>(a, b), same_pool<Sleeping>(a, b), same_pool<Health>(a, b)}) {
    if (!verdict) return verdict;
  }
  return {true, "the same"};
}

}  // namespace ecsnap::test
