// The second release adds, widens and renames fields, which takes no code, and counts money in copper, which does.
#include "game.hpp"

namespace game {

struct Position {
  float x = 0, y = 0, z = 10;
};
ECSNAP_FIELDS(Position, x, y, z);

struct Player {
  std::int32_t money;  // In copper pieces.
  std::int32_t health;
  std::string name;
};
ECSNAP_FIELDS(Player, money, ECSNAP_FIELD(health, .formerly = {"hp"}), name);

void register_types(ecsnap::Snapshotter& snap) {
  snap.components().add<Position>("com.game.position.v1");
  snap.components().add<Player>("com.game.player.v1").formerly("com.game.hero.v1");
  snap.migrations().add("com.game.copper", 10, [](ecsnap::World& world) {
    world.each<Player>([](ecsnap::Entity, Player& player) { player.money *= 100; });
  });
}

void start(ecsnap::World& world) {
  const ecsnap::Entity hero = world.create();
  world.add(hero, Position{3, 4, 5});
  world.add(hero, Player{750, 90, "Brom"});
}

void play(ecsnap::World& world) {
  world.each<Position>([](ecsnap::Entity, Position& position) { position.x += 1; });
  world.each<Player>([](ecsnap::Entity, Player& player) { player.money += 100; });
}

void show(const ecsnap::World& world) {
  world.each<Player>([&](ecsnap::Entity entity, const Player& player) {
    const Position& at = *world.get<Position>(entity);
    std::cout << player.name << " at " << at.x << ' ' << at.y << ' ' << at.z << ", " << player.health << " hp, "
              << player.money << " copper\n";
  });
}

}  // namespace game
