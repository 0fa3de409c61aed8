// `serialize` functions that use the objects of their own cycle.
#include "graphs/graph.hpp"

namespace ecsnap::test::graphs {

struct Sign {
  int number = 0;
};
ECSNAP_FIELDS(Sign, number);

/// Fills its containers by hand, and reads its own id last.
struct Hall {
  std::shared_ptr<Sign> sign;
  int id = 0;
  std::set<std::weak_ptr<Hall>, ById> next;
  std::map<int, std::weak_ptr<Hall>> by_sign;

  void serialize(Serializer& s) {
    s("sign", sign);
    std::vector<std::weak_ptr<Hall>> all(next.begin(), next.end());
    s("next", all);
    for (const auto& one : s.is_writing() ? decltype(all)() : all) {
      next.insert(one);
      by_sign[one.lock()->sign->number] = one;
    }
    s("id", id);
  }
};

/// Tells its leader of itself.
struct Soldier {
  std::weak_ptr<Soldier> self;
  std::shared_ptr<Soldier> leader;
  std::vector<std::weak_ptr<Soldier>> squad;
  int id = 0;
  int reports = 0;

  void serialize(Serializer& s) {
    s("self", self);
    s("leader", leader);
    s("squad", squad);
    s("id", id);
    if (!s.is_writing() && leader) ++leader->reports;
  }
};

/// Puts one key in either of two members.
struct Valve {
  bool open = false;
  int flow = 0;
  int pressure = 0;
  std::weak_ptr<Valve> next;

  void serialize(Serializer& s) {
    s("open", open);
    s("amount", open ? flow : pressure);
    s("next", next);
  }
};

namespace {

template <class T>
using All = std::vector<std::shared_ptr<T>>;

template <class T>
All<T> make_all(int count) {
  All<T> all;
  for (int i = 0; i < count; ++i) all.push_back(std::make_shared<T>());
  return all;
}

template <class T>
All<T> reloaded(const All<T>& all) {
  Snapshotter snap;
  snap.components().add<All<T>>("all");
  World world;
  world.set_resource(all);
  REQUIRE_OK(snap.load(world, must(snap.capture(world))));
  return *world.resource<All<T>>();
}

}  // namespace

TEST_CASE("A serialize function may index the neighbours in its ring by hand") {
  const int count = GENERATE(1, 3, 50, 500);
  const All<Hall> halls = make_all<Hall>(count);
  for (int i = 0; i < count; ++i) *halls[i] = {std::make_shared<Sign>(Sign{100 + i}), 1 + i, {}, {}};
  for (int i = 0; i < count; ++i) halls[i]->next = {halls[(i + 1) % count], halls[(i + count - 1) % count]};

  const All<Hall> loaded = reloaded(halls);
  int right = 0;
  for (int i = 0; i < count; ++i) {
    const Hall& hall = *loaded[i];
    const auto& after = loaded[(i + 1) % count];
    const auto& before = loaded[(i + count - 1) % count];
    right += hall.next.size() == halls[i]->next.size() && hall.next.contains(after) && hall.next.contains(before) &&
             hall.by_sign.size() == hall.next.size() && hall.by_sign.at(after->sign->number).lock() == after;
  }
  CHECK(right == count);
}

TEST_CASE("A serialize function that only keeps its pointers runs once") {
  const All<Soldier> army = make_all<Soldier>(4);
  for (const auto& soldier : army) {
    soldier->self = soldier;
    if (soldier == army[0]) continue;
    soldier->leader = army[0];
    army[0]->squad.push_back(soldier);
  }
  CHECK(reloaded(army)[0]->reports == 3);
}

TEST_CASE("A member keeps its default where its key goes to another") {
  constexpr int count = 300;
  const All<Valve> valves = make_all<Valve>(count);
  const int closed_from = GENERATE(20, 200);
  for (int i = 0; i < count; ++i) {
    *valves[i] = {i < closed_from, 0, 0, valves[(i + 1) % count]};
    (valves[i]->open ? valves[i]->flow : valves[i]->pressure) = i + 1;
  }
  const All<Valve> loaded = reloaded(valves);
  int right = 0;
  for (int i = 0; i < count; ++i)
    right += loaded[i]->flow == valves[i]->flow && loaded[i]->pressure == valves[i]->pressure;
  CHECK(right == count);
}

}  // namespace ecsnap::test::graphs
