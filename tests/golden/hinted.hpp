// The world of the golden files that have hints. It never changes, and needs nothing that release 1.0 lacks.
#pragma once

#include <bitset>
#include <ecsnap/ecsnap.hpp>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <variant>

namespace ecsnap::golden {

namespace walk {
struct State {
  std::int32_t steps = 0;
  bool operator==(const State&) const = default;
};
ECSNAP_FIELDS(State, steps);
}  // namespace walk

namespace swim {
struct State {
  std::int32_t strokes = 0;
  bool operator==(const State&) const = default;
};
ECSNAP_FIELDS(State, strokes);
}  // namespace swim

struct Traveller {
  std::u8string name = {};
  std::u16string title = {};
  std::u32string rune = {};
  std::set<std::int32_t> visited = {};
  std::map<std::string, std::int32_t> purse = {};
  std::variant<walk::State, swim::State> gait = {};
  std::bitset<12> skills = {};
  bool operator==(const Traveller&) const = default;
};
ECSNAP_FIELDS(Traveller, name, title, rune, visited, purse, gait, skills);

/// Keyed.
struct Diary {
  Traveller author = {};
  std::shared_ptr<Traveller> guide = {};

  void serialize(Serializer& s) {
    s("author", author);
    s("guide", guide);
  }
};

inline Snapshotter travel_snapshotter() {
  Snapshotter snap;
  snap.components().add<Traveller, Diary>("golden.traveller", "golden.diary");
  return snap;
}

/// The title of number 1 is half of a surrogate pair.
inline Traveller traveller(std::int32_t number) {
  Traveller one{u8"Zo\u00EB", u"\U0001F600 sir", U"\U00010330", {number, 1000}, {{"gold", number}, {"tin", -2}}};
  if (number == 1) one.title = std::u16string(1, char16_t{0xD83D});
  if (number % 2 == 1) one.gait = swim::State{number};
  one.skills.set(11);
  return one;
}

/// Each entity has a `Traveller`, and with `diaries` a `Diary` too. The guide of entity 0 is a shared object.
inline World travellers(std::int32_t count, bool diaries) {
  World world;
  for (std::int32_t i = 0; i < count; ++i) {
    const Entity entity = world.create();
    world.add(entity, traveller(i));
    if (diaries) world.add(entity, Diary{traveller(i), i == 0 ? std::make_shared<Traveller>(traveller(3)) : nullptr});
  }
  return world;
}

}  // namespace ecsnap::golden
