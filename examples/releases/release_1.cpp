// The first release.
#include "game.hpp"

namespace game {

struct Position {
  float x, y;
};
ECSNAP_FIELDS(Position, x, y);

struct Hero {
  std::string name;
  std::int16_t hp;
  std::int16_t money;  // In gold pieces.
};
ECSNAP_FIELDS(Hero, name, hp, money);

void register_types(ecsnap::Snapshotter& snap) {
  snap.components().add<Position>("com.game.position.v1").add<Hero>("com.game.hero.v1");
}

void start(ecsnap::World& world) {
  const ecsnap::Entity hero = world.create();
  world.add(hero, Position{1, 2});
  world.add(hero, Hero{"Ada", 80, 5});
}

void play(ecsnap::World& world) {
  world.each<Position>([](ecsnap::Entity, Position& position) { position.x += 1; });
  world.each<Hero>([](ecsnap::Entity, Hero& hero) { ++hero.money; });
}

void show(const ecsnap::World& world) {
  world.each<Hero>([&](ecsnap::Entity entity, const Hero& hero) {
    const Position& at = *world.get<Position>(entity);
    std::cout << hero.name << " at " << at.x << ' ' << at.y << ", " << hero.hp << " hp, " << hero.money << " gold\n";
  });
}

}  // namespace game
