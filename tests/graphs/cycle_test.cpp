// What user code sees while shared objects are built, and cycles that cannot be built.
#include "graphs/graph.hpp"

namespace ecsnap::test::graphs {

template <class T>
struct Holder {
  std::shared_ptr<T> first;
  std::shared_ptr<T> second;
};
template <class T>
ECSNAP_FIELDS(Holder<T>, first, second);

/// Sums its chain while it loads.
struct Wagon {
  int weight = 0;
  std::shared_ptr<Wagon> next;
  int total = 0;
  void serialize(Serializer& s) {
    s("next", next);
    s("weight", weight);
    if (!s.is_writing()) total = weight + (next ? next->total : 0);
  }
};

/// Is ordered by what a pointer of its own leads to.
struct Player;
struct Team {
  std::string name;
};
ECSNAP_FIELDS(Team, name);
struct ByTeam {
  bool operator()(const std::shared_ptr<Player>& a, const std::shared_ptr<Player>& b) const;
};
struct Player {
  std::set<std::shared_ptr<Player>, ByTeam> rivals;
  std::shared_ptr<Team> team;
};
ECSNAP_FIELDS(Player, rivals, team);
bool ByTeam::operator()(const std::shared_ptr<Player>& a, const std::shared_ptr<Player>& b) const {
  return a->team->name < b->team->name;
}

/// Is ordered by the very containers that are being built.
template <class T>
struct ByFriends {
  bool operator()(const std::shared_ptr<T>& a, const std::shared_ptr<T>& b) const {
    return a->head_start + a->friends.size() / 2 < b->head_start + b->friends.size() / 2;
  }
};
struct Socialite {
  std::set<std::shared_ptr<Socialite>, ByFriends<Socialite>> friends;
  std::size_t head_start = 0;
};
ECSNAP_FIELDS(Socialite, friends, ECSNAP_SKIP(head_start));

struct KeyedSocialite {
  std::set<std::shared_ptr<KeyedSocialite>, ByFriends<KeyedSocialite>> friends;
  std::size_t head_start = 0;
  void serialize(Serializer& s) { s("friends", friends); }
};

struct Widget {
  virtual ~Widget() = default;
  int id = 0;
};
struct Group final : Widget {
  std::set<std::shared_ptr<Widget>, ById> members;
  std::weak_ptr<Widget> parent;
};
ECSNAP_FIELDS(Group, members, parent, id);

namespace {

template <class T>
Snapshotter snapshotter_of() {
  Snapshotter snap;
  snap.components().add<Holder<T>>("holder");
  return snap;
}

template <class T>
World world_of(std::shared_ptr<T> first, std::shared_ptr<T> second = {}) {
  World world;
  world.set_resource(Holder<T>{std::move(first), std::move(second)});
  return world;
}

// Two that each have the other, and a loner, as friends. A set gets its second item only once the other has two.
template <class T>
std::array<std::shared_ptr<T>, 2> inseparable_pair() {
  const std::array pair{std::make_shared<T>(), std::make_shared<T>()};
  const auto loner = std::make_shared<T>();
  for (const auto& one : pair) one->head_start = 1;
  pair[0]->friends = {loner, pair[1]};
  pair[1]->friends = {loner, pair[0]};
  for (const auto& one : pair) one->head_start = 0;
  return pair;
}

}  // namespace

TEST_CASE("A serialize function sees whole objects at any depth of a chain") {
  constexpr int count = 3'000;
  std::vector<std::shared_ptr<Wagon>> wagons;
  for (int i = 0; i < count; ++i) wagons.push_back(std::make_shared<Wagon>(Wagon{1, i == 0 ? nullptr : wagons.back()}));
  const Snapshotter snap = snapshotter_of<Wagon>();
  World copy;
  REQUIRE_OK(snap.load(copy, must(snap.capture(world_of(wagons.back())))));
  CHECK(copy.resource<Holder<Wagon>>()->first->total == count);
  for (const auto& wagon : wagons) wagon->next.reset();
}

TEST_CASE("A comparator in a cycle may follow the pointers of its items") {
  std::vector<std::shared_ptr<Player>> players;
  for (const char* name : {"red", "blue", "green"})
    players.push_back(std::make_shared<Player>(Player{{}, std::make_shared<Team>(Team{name})}));
  for (const auto& player : players) player->rivals = {players.begin(), players.end()};
  const Snapshotter snap = snapshotter_of<Player>();
  World copy;
  REQUIRE_OK(snap.load(copy, must(snap.capture(world_of(players[0])))));
  const auto rivals = copy.resource<Holder<Player>>()->first->rivals;
  std::string names;
  for (const auto& player : rivals)
    for (const auto& rival : std::exchange(player->rivals, {})) names += rival->team->name[0];
  CHECK(names == "bgrbgrbgr");
  for (const auto& player : players) player->rivals.clear();
}

TEST_CASE("A cycle that cannot be built is refused by the save, and the earlier save stays") {
  const auto pair = inseparable_pair<Socialite>();
  const Snapshotter snap = snapshotter_of<Socialite>();
  const TempFolder folder;
  write_file(folder / "slot", "earlier");
  REQUIRE_ERROR(snap.save(world_of(pair[0]), folder / "slot"), ErrorCode::formatter, "'holder'", "friends", "Socialite",
                "cycle", "plain fields");
  CHECK(read_file(folder / "slot") == "earlier");
  pair[0]->friends.clear();
}

TEST_CASE("A load notices a cycle of serialize functions that cannot be built") {
  const auto pair = inseparable_pair<KeyedSocialite>();
  const Snapshotter snap = snapshotter_of<KeyedSocialite>();
  World copy;
  REQUIRE_ERROR(snap.load(copy, must(snap.capture(world_of(pair[0])))), ErrorCode::incompatible, "'holder'", "cycle");
  pair[0]->friends.clear();
}

TEST_CASE("Containers in a cycle of derived classes find their items") {
  Snapshotter snap = snapshotter_of<Widget>();
  snap.components().add_derived<Group, Widget>("group");
  const auto root = std::make_shared<Group>();
  std::shared_ptr<Group> leaf;
  for (const int id : {3, 1, 2}) {
    leaf = std::make_shared<Group>();
    leaf->id = id;
    leaf->parent = root;
    root->members.insert(leaf);
  }
  World copy;
  REQUIRE_OK(snap.load(copy, must(snap.capture(world_of<Widget>(leaf, root)))));
  const Holder<Widget>& loaded = *copy.resource<Holder<Widget>>();
  const auto& members = static_cast<Group&>(*loaded.second).members;
  REQUIRE(members.size() == 3);
  CHECK(*std::next(members.begin()) == loaded.first);
}

}  // namespace ecsnap::test::graphs
