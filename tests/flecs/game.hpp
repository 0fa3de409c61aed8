// A game that uses every feature of flecs that the adapter covers, and a description of all that can be seen of it.
#pragma once

#include <ecsnap/flecs.hpp>
#include <random>

#include "support/test.hpp"

namespace ecsnap::test::ships {

struct Position {
  float x = 0;
  float y = 0;
};
struct Label {
  std::string text;
};
struct Aim {
  flecs::entity target;
};
struct Hull {  // Instances inherit it.
  int points = 0;
};
struct Cargo {  // Sparse.
  std::vector<int> crates;
};
struct Burning {  // DontFragment.
  int heat = 0;
};
struct Shield {  // CanToggle.
  int power = 0;
};
struct Owes {
  int amount = 0;
};
struct Orbits {  // An exclusive and DontFragment relation.
  int radius = 0;
};
struct Clock {
  int tick = 0;
};
struct Sprite {  // Transient.
  int texture = 0;
};
struct Enemy {};
struct Marked {};  // DontFragment.
struct Likes {};
struct Sees {};    // A DontFragment relation.
struct Docked {};  // Exclusive.
struct Allied {};  // Symmetric.
struct Start {};   // The first half of (Start, Position).
enum class Stance : std::uint8_t { idle, attack, flee };

ECSNAP_FIELDS(Position, x, y);
ECSNAP_FIELDS(Label, text);
ECSNAP_FIELDS(Aim, target);
ECSNAP_FIELDS(Hull, points);
ECSNAP_FIELDS(Cargo, crates);
ECSNAP_FIELDS(Burning, heat);
ECSNAP_FIELDS(Shield, power);
ECSNAP_FIELDS(Owes, amount);
ECSNAP_FIELDS(Orbits, radius);
ECSNAP_FIELDS(Clock, tick);

void register_types(ComponentRegistry& components);

/// Which wildcard queries are compared. The later ones also depend on pairs that nothing has any more.
enum class Wildcards : std::uint8_t { of_tables, of_parents, all };

struct Game {
  /// A later build has more systems, and registers its types in another order.
  explicit Game(int more_systems = 0);
  Game(const Game&) = delete;
  Game& operator=(const Game&) = delete;
  ~Game();

  /// Takes seeded steps. What they do depends only on the seed and on what can be seen of the world.
  void play(unsigned seed, int steps);
  /// Gives the entities that are not the program's, by id.
  [[nodiscard]] std::vector<flecs::entity> entities() const;
  /// Describes each entity. `names` gives the number that stands for a handle.
  [[nodiscard]] std::vector<std::string> content(
      const std::function<ecs_entity_t(ecs_entity_t)>& names = std::identity()) const;
  /// Lists what queries and `children` give, in their order.
  [[nodiscard]] std::vector<std::string> orders(Wildcards wildcards = Wildcards::of_tables) const;
  /// A wildcard query of flecs ends early at a DontFragment pair that nothing has any more. No save has such a pair.
  [[nodiscard]] bool has_emptied_pairs() const;
  [[nodiscard]] Snapshot save() const;

  Snapshotter snap;
  flecs::world world;
  flecs::entity faction;  ///< A tag that has a name and no type.
  flecs::entity station;  ///< A prefab of the program.
  bool instantiates = true;

 private:
  void step(std::mt19937& random);
  void make_prefab(std::mt19937& random);

  std::set<ecs_entity_t> own_;
};

}  // namespace ecsnap::test::ships
