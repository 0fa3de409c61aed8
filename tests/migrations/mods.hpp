// A game with two mods, whose migrations write their names on each value that they reach.
#pragma once

#include <memory>
#include <string>

#include "support/test.hpp"

namespace ecsnap::test::mods {

struct Log {
  int serial = 0;
  std::string had;  ///< Such as "a1 g1 ".
};
ECSNAP_FIELDS(Log, serial, had);

/// The game's, and reached by every migration.
struct Gold {
  Log log;
};
ECSNAP_FIELDS(Gold, log);

struct Ai {
  virtual ~Ai() = default;
  int mood = 0;
};
ECSNAP_FIELDS(Ai, mood);

/// A class of mod 'a'.
struct Trader : Ai {
  int goods = 0;
};
ECSNAP_FIELDS(Trader, ECSNAP_BASE(Ai), goods);

/// The game's, and reached by every migration. Without mod 'a', a row that has a trader is held.
struct Brain {
  Log log;
  std::unique_ptr<Ai> ai;
};
ECSNAP_FIELDS(Brain, log, ai);

/// Each mod's own component, which gains a field at version 3.
template <char Mod>
struct Pet {
  Log log;
};
template <char Mod>
ECSNAP_FIELDS(Pet<Mod>, log);

template <char Mod>
struct NamedPet {
  std::string name;
  Log log;
};
template <char Mod>
ECSNAP_FIELDS(NamedPet<Mod>, name, log);

inline constexpr int last_version = 3;

/// The migrations of an owner at a version, such as "a1 a2 ". The game is 'g'.
inline std::string names(char owner, int version) {
  std::string all;
  for (int i = 1; i <= version; ++i) all += owner + std::to_string(i) + ' ';
  return all;
}

template <class... Types>
void add_migrations(MigrationRegistry& migrations, char owner, int version) {
  for (int i = 1; i <= version; ++i) {
    const std::string name = owner + std::to_string(i);
    migrations.add(name, i, [name](World& world) {
      const auto sign = [&](Entity, auto& value) { value.log.had += name + ' '; };
      (world.each<Types>(sign), ...);
      if (Gold* treasury = world.resource<Gold>()) sign({}, *treasury);
      if (Brain* director = world.resource<Brain>()) sign({}, *director);
    });
  }
}

/// A plugin that is linked in.
template <void (*Body)(PluginHost&)>
EcsnapPlugin linked(const char* id) {
  const auto initialise = [](void* host, char* message, std::size_t capacity) {
    return detail::initialise_plugin(Body, detail::this_module(), host, message, capacity);
  };
  return {detail::plugin_abi_version, ECSNAP_DETAIL_FINGERPRINT, id, "1", initialise, 0};
}

/// How a `World` is registered for and changed. Another ECS has a struct like it.
struct InWorld {
  using Store = World;
  template <class T>
  static void add_type(ComponentRegistry& components, const std::string& id) {
    components.add<T>(id);
  }
  template <class T>
  static void add(World& world, Entity entity, T value) {
    world.add(entity, std::move(value));
  }
  static void destroy(World& world, Entity entity) { world.destroy(entity); }
};

template <class Ecs, char Mod, int Version>
void register_mod(PluginHost& host) {
  using Own = std::conditional_t < Version<3, Pet<Mod>, NamedPet<Mod>>;
  Ecs::template add_type<Own>(host.components(), std::string("pet.") + Mod);
  if constexpr (Mod == 'a') host.components().add_derived<Trader, Ai>("a.trader");
  add_migrations<Gold, Own, Brain>(host.migrations(), Mod, Version);
}

template <class Ecs = InWorld>
void install(Snapshotter& snap, char mod, int version) {
  static const std::array plugins{
      linked<&register_mod<Ecs, 'a', 1>>("mod.a"), linked<&register_mod<Ecs, 'a', 2>>("mod.a"),
      linked<&register_mod<Ecs, 'a', 3>>("mod.a"), linked<&register_mod<Ecs, 'b', 1>>("mod.b"),
      linked<&register_mod<Ecs, 'b', 2>>("mod.b"), linked<&register_mod<Ecs, 'b', 3>>("mod.b")};
  must(snap.load_plugin(plugins.at(static_cast<std::size_t>((mod - 'a') * last_version + version - 1))));
}

/// The versions of the game and of the mods. A mod at 0 is absent.
struct Setup {
  int game = 0;
  int a = 0;
  int b = 0;

  int& mod(char name) { return name == 'a' ? a : b; }
  /// What a value that this setup makes counts as having had.
  [[nodiscard]] Log gold(int serial = 0) const { return {serial, names('g', game) + names('a', a) + names('b', b)}; }
};

template <class Ecs = InWorld>
Snapshotter start(const Setup& setup) {
  Snapshotter snap;
  Ecs::template add_type<Gold>(snap.components(), "gold");
  Ecs::template add_type<Brain>(snap.components(), "brain");
  add_migrations<Gold, Brain>(snap.migrations(), 'g', setup.game);
  if (setup.a != 0) install<Ecs>(snap, 'a', setup.a);
  if (setup.b != 0) install<Ecs>(snap, 'b', setup.b);
  return snap;
}

inline const LoadOptions keep_classes{.unknown_classes = UnknownPools::keep};

}  // namespace ecsnap::test::mods
