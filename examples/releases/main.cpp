// The part of the game that is the same in every release.
#include <fstream>
#include <sstream>

#include "game.hpp"
#include "pets.hpp"

namespace {

int fail(const std::string& message) {
  std::cerr << message << '\n';
  return 1;
}

// What a game's CI runs against the schemas of each earlier release.
int guard(const ecsnap::Snapshotter& snap, const std::string& path) {
  std::ostringstream earlier;
  earlier << std::ifstream(path).rdbuf();
  const auto changes = snap.breaking_changes(earlier.str());
  if (!changes) return fail(changes.error().message());
  for (const std::string& change : *changes) fail(change);
  return changes->empty() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string command = argc > 1 ? argv[1] : "";
  ecsnap::Snapshotter snap;
  game::register_types(snap);

  if (command == "schemas") {
    const auto text = snap.schema_text();
    if (!text) return fail(text.error().message());
    std::cout << *text;
    return 0;
  }
  if (argc < 3 || (command != "new" && command != "play" && command != "show" && command != "guard")) {
    return fail("usage: new|play|show SAVE [MOD...], or schemas, or guard SCHEMAS");
  }
  const std::string path = argv[2];
  if (command == "guard") return guard(snap, path);

  for (int i = 3; i < argc; ++i)
    if (const auto mod = snap.load_plugin(argv[i]); !mod) return fail(mod.error().message());

  ecsnap::World world;
  if (command == "new") {
    game::start(world);
  } else {
    const auto loaded = snap.load(world, path);
    if (!loaded) return fail(loaded.error().message());
    for (const auto& migration : loaded->migrations) std::cout << "ran " << migration.id << '\n';
    for (const auto& mod : loaded->missing_plugins) std::cout << "keeping the data of " << mod.id << '\n';
  }
  if (command == "play") game::play(world);
  if (command != "show") {
    if (const auto saved = snap.save(world, path); !saved) return fail(saved.error().message());
  }

  game::show(world);
  world.each<pets::Pet>([&](ecsnap::Entity, const pets::Pet& pet) {
    std::cout << pet.name << (world.alive(pet.owner) ? " follows the hero\n" : " is a stray\n");
  });
  return 0;
}
