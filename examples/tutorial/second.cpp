#include <cstdlib>
#include <ecsnap/entt.hpp>
#include <entt/entity/registry.hpp>
#include <iostream>
#include <string>

struct Position {
  int x = 0;
  int y = 0;
};

struct Hero {
  std::string name;
  long long money = 0;
  int hp = 100;
};

struct Sprite {
  int texture = 0;  // A handle that means nothing in another run.
};

void add_sprites(entt::registry& registry) {
  for (const entt::entity entity : registry.view<Hero>()) registry.emplace<Sprite>(entity);
}

void start(entt::registry& registry) {
  const entt::entity ada = registry.create();
  registry.emplace<Hero>(ada, "Ada", 500);
  registry.emplace<Position>(ada, 1, 2);
  add_sprites(registry);
}

void show(entt::registry& registry) {
  for (const auto [entity, hero, at] : registry.view<Hero, Position>().each()) {
    std::cout << hero.name << " is at " << at.x << ' ' << at.y;
    std::cout << " with " << hero.money << " coins and " << hero.hp << " hp\n";
  }
}

ECSNAP_FIELDS(Position, x, y);
ECSNAP_FIELDS(Hero, name, ECSNAP_FIELD(money, .formerly = {"gold"}), hp);

void register_types(ecsnap::Snapshotter& snap) {
  snap.components().add<Position>("com.game.position.v1").bind<entt::registry>();
  snap.components().add<Hero>("com.game.hero.v1").bind<entt::registry>();
  snap.components().transient<Sprite>();
  snap.migrations().add("com.game.copper", 1, [](ecsnap::World& world) {
    world.each<Hero>([](ecsnap::Entity, Hero& hero) { hero.money *= 100; });
  });
}

template <class T>
void check(const ecsnap::Result<T>& result) {
  if (result) return;
  std::cerr << result.error().message() << '\n';
  std::exit(1);
}

void new_game(ecsnap::Snapshotter& snap, entt::registry& registry) {
  start(registry);
  check(snap.save(registry, "hero.snap"));
}

void load_game(ecsnap::Snapshotter& snap, entt::registry& registry) {
  const auto loaded = snap.load(registry, "hero.snap");
  check(loaded);
  for (const auto& migration : loaded->migrations) std::cout << "ran " << migration.id << '\n';
  add_sprites(registry);
}

void play(ecsnap::Snapshotter& snap, entt::registry& registry) {
  ecsnap::SaveSlots slots(snap, "saves", {.autosaves = 3});
  const auto latest = slots.load_latest(registry);
  if (!latest && latest.error().code == ecsnap::ErrorCode::not_found) {
    start(registry);
  } else {
    check(latest);
    add_sprites(registry);
    std::cout << "resumed " << latest->name << '\n';
    for (const auto& mod : latest->missing_plugins) std::cout << "keeping the data of " << mod.id << '\n';
  }

  for (int tick = 1; tick <= 200; ++tick) {
    for (const auto [entity, at] : registry.view<Position>().each()) ++at.x;
    if (tick % 100 == 0) check(slots.autosave_in_background(registry));
  }
  check(snap.finish_background());
}

int main(int argc, char** argv) {
  ecsnap::Snapshotter snap;
  register_types(snap);
  for (int mod = 2; mod < argc; ++mod) check(snap.load_plugin(argv[mod]));

  entt::registry registry;
  const std::string command = argc > 1 ? argv[1] : "play";
  if (command == "new") new_game(snap, registry);
  if (command == "load") load_game(snap, registry);
  if (command == "play") play(snap, registry);
  show(registry);
}
