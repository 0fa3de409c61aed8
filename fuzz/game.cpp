#include "game.hpp"

#include <bitset>
#include <chrono>
#include <deque>
#include <map>
#include <random>
#include <unordered_set>

namespace ecsnap::fuzz {
namespace {

struct Shape {
  virtual ~Shape() = default;
};
struct Disc final : Shape {
  double radius = 1;
  Entity owner;
};
ECSNAP_FIELDS(Disc, radius, owner);

struct Knot {
  std::weak_ptr<Knot> next;
  std::shared_ptr<Place> place;
};
ECSNAP_FIELDS(Knot, next, place);

struct Pointers {
  std::shared_ptr<Knot> knot;
  std::shared_ptr<Shape> shape;
  std::unique_ptr<Shape> own;
};
ECSNAP_FIELDS(Pointers, knot, shape, own);

struct Tree {
  std::string name;
  std::vector<Tree> branches;
  std::unique_ptr<Tree> graft;
};
ECSNAP_FIELDS(Tree, name, branches, graft);

struct Containers {
  std::map<Entity, std::string> names;
  std::unordered_set<std::int32_t> seen;
  std::deque<bool> flags;
  std::map<std::string, std::optional<std::optional<float>>> rates;
  std::vector<std::uint16_t> levels;
  std::bitset<5> bits;
};
ECSNAP_FIELDS(Containers, names, seen, flags, rates, levels, bits);

struct Dice {
  std::minstd_rand engine;
  std::ranlux24 slow;
  std::normal_distribution<float> spread;
};
ECSNAP_FIELDS(Dice, engine, slow, spread);

struct Note {
  std::string text;
  std::vector<Entity> about;
  bool urgent = false;
};
struct NoteFormatter final : BinaryComponentFormatter<Note> {
  void write(const Note& note, ISnapshotBackend& out) const override {
    out.write_string(note.text);
    out.write_count(note.about.size());
    for (const Entity one : note.about) out.write_entity(one);
    out.write_bool(note.urgent);
  }
  Note read(ISnapshotBackend& in) const override {
    Note note{in.read_string(), std::vector<Entity>(in.read_count(8))};
    for (Entity& one : note.about) one = in.read_entity();
    note.urgent = in.read_bool();
    return note;
  }
};

namespace first {

enum class Mood : std::int8_t { glum = -1, calm, merry };
ECSNAP_ENUM(Mood, glum, calm, merry);

struct Stats {
  std::int32_t life = 80;
  double weight = 0.1;
  Mood mood = Mood::merry;
  std::chrono::milliseconds wait{2000};
  std::variant<std::int32_t, std::string, Place> order = "go";
  std::array<Place, 2> ends;
  std::pair<bool, std::uint64_t> lock{true, 7};
  std::optional<Entity> foe;
  std::vector<std::string> dropped{"a"};
};
ECSNAP_FIELDS(Stats, life, weight, mood, wait, order, ends, lock, foe, dropped);

struct Quest {
  std::int32_t stage = 3;
  Stats reward;
  std::vector<float> steps{1, 2};
  std::shared_ptr<Place> goal;
  void serialize(Serializer& s) {
    s("stage", stage);
    if (const auto inner = s.object("inner")) s("reward", reward);
    std::size_t size = steps.size();
    if (const auto array = s.array("steps", size)) {
      steps.resize(size);
      for (std::size_t i = 0; i < size; ++i) s(i, steps[i]);
    }
    s("goal", goal);
    if (stage < 0) s.fail("the stage is negative");
  }
};

}  // namespace first

namespace second {

enum class Mood : std::uint16_t { merry, calm, cross };
ECSNAP_ENUM(Mood, merry, calm, cross);

struct Spot {
  double y = 0;
  std::int16_t x = 0;
  void serialize(Serializer& s) {
    s("y", y);
    s("x", x);
  }
};

struct Stats {
  std::optional<Entity> foe;
  std::uint8_t hp = 0;
  float weight = 0;
  Mood mood = {};
  std::chrono::duration<std::int32_t> wait{};
  std::variant<std::string, Place> order;
  std::array<Spot, 2> ends;
  std::pair<bool, double> lock;
  std::string added;
};
ECSNAP_FIELDS(Stats, foe, ECSNAP_FIELD(hp, .formerly = {"life"}), weight, mood, wait, order, ends, lock, added);

struct Inner {
  Stats reward;
};
ECSNAP_FIELDS(Inner, reward);

struct Quest {
  std::deque<double> steps;
  Inner inner;
  std::int64_t stage = 0;
};
ECSNAP_FIELDS(Quest, steps, inner, stage);

}  // namespace second

Snapshotter common_part(Snapshotter snap) {
  snap.components()
      .add<Pointers, Containers, Asleep>("pointers", "containers", "asleep")
      .add_derived<Disc, Shape>("disc");
  snap.components().add<Note>("note", std::make_unique<NoteFormatter>());
  return snap;
}

/// Entities 0, 1v1 and 3, and a free slot.
World bare_world() {
  World world;
  for (int i = 0; i < 4; ++i) world.create();
  world.destroy({1, 0});
  world.create();
  world.destroy({2, 0});
  return world;
}

}  // namespace

Snapshotter without_types() {
  Snapshotter snap;
  snap.migrations().add("start", 1, [](World&) -> Result<void> { return {}; });
  return snap;
}

Snapshotter first_release() {
  Snapshotter snap = common_part(without_types());
  snap.components().add<Place, first::Stats, first::Quest, Tree, Dice>("place.v1", "stats", "quest", "tree", "dice");
  return snap;
}

Snapshotter second_release() {
  Snapshotter snap = common_part({});
  snap.components().add<Place, second::Spot, second::Quest>("place.v1", "place.v2", "quest");
  snap.components().add<second::Stats>("unit").formerly("stats");
  snap.migrations().upgrade<Place, second::Spot>(2, [](const Place& old) { return second::Spot{old.y, 0}; });
  snap.migrations().add("fell", 3, [](World& world) -> Result<void> {
    if (world.unknown_pools().empty()) return {};
    return world.each_unknown(world.unknown_pools()[0].key(), [&](Entity entity, const Value& value) {
      if (value.text().size() % 2 == 0) world.destroy(entity);
    });
  });
  return snap;
}

std::vector<World> sample_worlds() {
  constexpr Entity zero{0, 0};
  constexpr Entity one{1, 1};
  constexpr Entity gone{2, 0};
  std::vector<World> worlds;
  const auto with = [&]<class T>(T value) -> World& {
    World& world = worlds.emplace_back(bare_world());
    world.add(one, std::move(value));
    return world;
  };
  World& plain = with(Place{1, 2});
  plain.add(zero, Place{3, -4}, "old");
  plain.add(zero, Asleep{});
  plain.set_resource(Place{5, 6});
  first::Stats stats;
  stats.foe = zero;
  with(stats).add(zero, first::Stats{.order = Place{1, 2}, .ends = {}, .foe = {}});
  with(first::Quest{.reward = stats, .goal = std::make_shared<Place>()});
  with(Note{"hello", {zero, gone, {}}, true});
  with(Containers{{{zero, "a"}, {gone, "b"}}, {1, 2}, {true}, {{"r", 1.5F}, {"s", {}}}, {7, 8}, 5});
  with(Dice{});
  Tree tree{"oak", std::vector<Tree>(2), std::make_unique<Tree>()};
  with(std::move(tree));
  const auto knot = std::make_shared<Knot>();
  *knot = {knot, std::make_shared<Place>()};
  with(Pointers{knot, std::make_shared<Disc>(), std::make_unique<Disc>()}).add(zero, Pointers{knot, {}, {}});
  World& family = with(SceneParent{zero, 0});
  family.add(Entity{3, 0}, SceneParent{one, 1});
  family.add(zero, SceneName{"root"});
  family.add(zero, SceneTags{{"a"}});
  return worlds;
}

std::vector<World> long_worlds() {
  std::vector<World> worlds(4);
  for (std::uint32_t i = 0; i < 70; ++i) {
    const auto number = static_cast<float>(i);
    worlds[0].add(worlds[0].create(), Place{number / 4, i % 9 == 0 ? number / 7 : 0.3F});
    if (const Entity entity = worlds[1].create(); i % 3 != 0)
      worlds[1].add(entity, SceneParent{{0, 0}, std::uint64_t{i} * 1000});
    if (const Entity entity = worlds[2].create(); i < 8)
      worlds[2].add(entity, first::Quest{static_cast<int>(i), {}, {number}, {}});
    worlds[3].add(worlds[3].create(), Place{number * number * 1e-3F + 1e-5F, number * 1e9F});
  }
  worlds[1].remove<SceneParent>({4, 0});
  return worlds;
}

}  // namespace ecsnap::fuzz
