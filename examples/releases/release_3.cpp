// The third release splits the player in two, and moves to whole centimetres.
#include <cmath>

#include "game.hpp"

namespace game {

struct Position {
  std::int64_t x, y, z;
};
ECSNAP_FIELDS(Position, x, y, z);

struct Character {
  std::string name;
  std::int32_t health;
};
ECSNAP_FIELDS(Character, name, health);

struct Purse {
  std::int64_t copper;
};
ECSNAP_FIELDS(Purse, copper);

/// Only migrations see it.
struct OldPlayer {
  std::int32_t money;
  std::int32_t health;
  std::string name;
};
ECSNAP_FIELDS(OldPlayer, money, ECSNAP_FIELD(health, .formerly = {"hp"}), name);

void register_types(ecsnap::Snapshotter& snap) {
  snap.components().add<Position>("com.game.position.v2");
  snap.components().add<Character>("com.game.character.v1").add<Purse>("com.game.purse.v1");
  snap.components().add<OldPlayer>("com.game.player.v1").formerly("com.game.hero.v1");

  snap.migrations().add("com.game.copper", 10, [](ecsnap::World& world) {
    world.each<OldPlayer>([](ecsnap::Entity, OldPlayer& player) { player.money *= 100; });
  });
  snap.migrations().add("com.game.split-player", 20, [](ecsnap::World& world) {
    world.each<OldPlayer>([&](ecsnap::Entity entity, const OldPlayer& player) {
      world.add(entity, Character{player.name, player.health});
      world.add(entity, Purse{player.money});
      world.remove<OldPlayer>(entity);
    });
  });
  // The old struct is deleted, so its data is read by field name. The first release had no z.
  snap.migrations().upgrade<Position>("com.game.position.v1", 30, [](const ecsnap::Value& old) {
    const auto centimetres = [&](const char* axis, double otherwise) {
      return std::llround(100 * old[axis].as<double>().value_or(otherwise));
    };
    return Position{centimetres("x", 0), centimetres("y", 0), centimetres("z", 10)};
  });
}

void start(ecsnap::World& world) {
  const ecsnap::Entity hero = world.create();
  world.add(hero, Position{600, 700, 800});
  world.add(hero, Character{"Cleo", 100});
  world.add(hero, Purse{25});
}

void play(ecsnap::World& world) {
  world.each<Position>([](ecsnap::Entity, Position& position) { position.x += 100; });
  world.each<Purse>([](ecsnap::Entity, Purse& purse) { purse.copper += 100; });
}

void show(const ecsnap::World& world) {
  world.each<Character>([&](ecsnap::Entity entity, const Character& hero) {
    const Position& at = *world.get<Position>(entity);
    std::cout << hero.name << " at " << at.x << ' ' << at.y << ' ' << at.z << " cm, " << hero.health << " hp, "
              << world.get<Purse>(entity)->copper << " copper\n";
  });
}

}  // namespace game
