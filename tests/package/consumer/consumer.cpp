// A game built against the installed package, without exceptions or RTTI.
#include <cstdio>
#include <ecsnap/ecsnap.hpp>
#include <memory>
#include <string>
#include <vector>

namespace game {

struct Position {
  float x, y, z;
};
ECSNAP_FIELDS(Position, x, y, z);

struct Target {
  ecsnap::Entity entity;
};
ECSNAP_FIELDS(Target, entity);

struct Journal {
  std::vector<std::string> lines;
};
ECSNAP_FIELDS(Journal, lines);

struct Sleeping {};

struct Health {
  int hp, max;
};

struct HealthFormatter final : ecsnap::BinaryComponentFormatter<Health> {
  void write(const Health& health, ecsnap::ISnapshotBackend& out) const override {
    out.write_i32(health.hp);
    out.write_i32(health.max);
  }

  Health read(ecsnap::ISnapshotBackend& in) const override {
    const Health health{in.read_i32(), in.read_i32()};
    if (health.hp > health.max) in.fail("hp is above max");
    return health;
  }
};

}  // namespace game

namespace {

int fail(const std::string& reason) {
  std::fprintf(stderr, "consumer: %s\n", reason.c_str());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return fail("give the path to save to");
  const std::string path = argv[1];

  ecsnap::Snapshotter snap;
  snap.components().add<game::Position>("com.game.position.v1");
  snap.components().add<game::Target>("com.game.target.v1");
  snap.components().add<game::Journal>("com.game.journal.v1");
  snap.components().add<game::Sleeping>("com.game.sleeping.v1");
  snap.components().add<game::Health>("com.game.health.v1", std::make_unique<game::HealthFormatter>());

  ecsnap::World world;
  const ecsnap::Entity player = world.create();
  const ecsnap::Entity dragon = world.create();
  world.add(player, game::Position{1, 2, 3});
  world.add(player, game::Target{dragon});
  world.add(player, game::Journal{{"found the lair"}});
  world.add(dragon, game::Health{80, 100});
  world.add(dragon, game::Sleeping{});
  if (auto saved = snap.save(world, path); !saved) return fail(saved.error().message());

  ecsnap::World copy;
  if (auto loaded = snap.load(copy, path); !loaded) return fail(loaded.error().message());
  const auto* position = copy.get<game::Position>(player);
  const auto* target = copy.get<game::Target>(player);
  const auto* journal = copy.get<game::Journal>(player);
  const auto* health = copy.get<game::Health>(dragon);
  if (!position || !target || !journal || !health || !copy.has<game::Sleeping>(dragon)) {
    return fail("a component is missing");
  }
  if (position->z != 3 || target->entity != dragon || journal->lines.size() != 1 || health->hp != 80) {
    return fail("a value is wrong");
  }

  if (snap.load(copy, path + ".absent")) return fail("a missing file loaded");

  if (auto plugin = snap.load_plugin(WEATHER_PLUGIN); !plugin) return fail(plugin.error().message());
  if (auto loaded = snap.load(copy, path); !loaded) return fail(loaded.error().message());
  if (auto unloaded = snap.unload_plugin("com.mod.weather", copy); !unloaded) return fail(unloaded.error().message());
  const auto kept = copy.unknown_pools();
  if (kept.size() != 1 || kept[0].id != "com.mod.rain.v1" || kept[0].rows != 2) return fail("it did not rain");
  return 0;
}
