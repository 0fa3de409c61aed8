// What real games do with a registry: listeners and groups of their libraries, state beside the pools, EnTT's own
// types.
#include <ecsnap/entt.hpp>
#include <entt/container/dense_map.hpp>
#include <entt/container/dense_set.hpp>
#include <entt/entity/handle.hpp>

#include "formatters/carry.hpp"

namespace entt_games {

using namespace ecsnap;
using namespace entt::literals;
using entt::entity;
using entt::registry;
using test::must;

struct Team {
  int members = 0;
};
ECSNAP_FIELDS(Team, members);
struct Member {
  entity team = entt::null;
};
ECSNAP_FIELDS(Member, team);
struct Hidden {};
using Drawn = GroupOrder<entt::get_t<Team, Member>, entt::exclude_t<Hidden>>;

struct Counter {
  std::mutex mutex;
  std::atomic<int> hits{0};
};
ECSNAP_FIELDS(Counter, ECSNAP_SKIP(mutex), hits);

// A deque of these claims to be assignable, and is not.
struct Step {
  const int at;
};
struct Plan {
  std::deque<Step> steps;
};

struct Island {
  entt::sparse_set nodes;
  entt::dense_map<entity, std::unique_ptr<int>> weights;
  entt::dense_set<std::string> tags;
  entt::hashed_string name, nameless;
  entt::handle leader, nobody;
};

}  // namespace entt_games

template <>
struct ecsnap::SaveAs<entt_games::Step> {
  static int save(const entt_games::Step& step) { return step.at; }
  static entt_games::Step load(int at) { return {at}; }
};
template <>
struct ecsnap::SaveAs<entt::dense_set<int>> {
  static std::uint64_t save(const entt::dense_set<int>& set) { return set.size(); }
  static entt::dense_set<int> load(std::uint64_t /*size*/) { return {}; }
};

namespace entt_games {

ECSNAP_FIELDS(Plan, steps);
ECSNAP_FIELDS(Island, nodes, weights, tags, name, nameless, leader, nobody);

void hear_nothing(registry& /*world*/, entity /*one*/) {}

// Stands for the adapter as a plugin with another EnTT would have compiled it.
struct OldRegistry {
  template <class T>
  static void bind(BindingSlot slot) {
    slot.built_with("EnTT", "3.11");
  }
};

}  // namespace entt_games

template <>
struct ecsnap::AdapterFor<entt_games::OldRegistry> {
  using type = entt_games::OldRegistry;
};

ECSNAP_PLUGIN("mod.old", "1", host) { host.components().add<entt_games::Plan>("plan").bind<entt_games::OldRegistry>(); }

namespace entt_games {
namespace {

Snapshotter bound(Listeners listeners = Listeners::run) {
  Snapshotter snap;
  snap.components()
      .bind_each<registry>(EnttOptions{.listeners = listeners})
      .add<Team>("team")
      .add<Member, Hidden>("member", "hidden");
  return snap;
}

template <class Range>
std::vector<entity> listed(const Range& range) {
  return {range.begin(), range.end()};
}

/// The listeners of a library, which count a team's members.
struct League {
  League() {
    world.on_destroy<Member>().connect<&League::leave>(*this);
    joining = world.on_construct<Member>().connect<&League::join>(*this);
    team = world.create();
    world.emplace<Team>(team);
    world.emplace<Member>(world.create(), team);
  }
  void join(registry& own, entity member) {
    ++own.get<Team>(own.get<Member>(member).team).members;
    ++heard;
  }
  void leave(registry& own, entity member) {
    --own.get<Team>(own.get<Member>(member).team).members;
    ++heard;
  }

  registry world;
  entt::connection joining;
  entity team;
  int heard = 0;
};

TEST_CASE_METHOD(League, "Muted listeners hear nothing of a load or a rollback, and work afterwards") {
  const Snapshotter snap = bound(Listeners::mute);
  History history(snap, world);
  REQUIRE_OK(history.capture(0));
  REQUIRE_OK(snap.load(world, must(history.snapshot(0))));
  world.emplace<Member>(world.create(), team);
  CHECK((heard == 2 && world.get<Team>(team).members == 2));
  REQUIRE_OK(history.restore(0));
  CHECK((heard == 2 && world.get<Team>(team).members == 1));
  joining.release();
  world.destroy(entity(1));
  world.emplace<Member>(world.create(), team);
  CHECK((heard == 3 && world.get<Team>(team).members == 0));
}

TEST_CASE_METHOD(League, "Muted listeners hear a merge, unless they are always muted") {
  const Listeners listeners = GENERATE(Listeners::mute, Listeners::mute_always);
  Snapshotter snap = bound(listeners);
  snap.components().add<Team>("team").bind<registry>(EnttOptions{.fill = FillOrder::early});
  const MergeResult merged = must(snap.merge(world, must(snap.capture(world))));
  CHECK(world.get<Team>(merged.translate(team)).members == (listeners == Listeners::mute ? 2 : 1));
}

TEST_CASE_METHOD(League, "A later bind can let muted listeners run") {
  Snapshotter snap = bound(Listeners::mute);
  snap.components().add<Team>("team").bind<registry>(EnttOptions{.fill = FillOrder::early});
  snap.components().add<Member>("member").bind<registry>(EnttOptions{.listeners = Listeners::run});
  const int before = heard;
  REQUIRE_OK(snap.load(world, must(snap.capture(world))));
  CHECK(heard > before);
}

[[noreturn]] void refuse(registry& /*world*/, entity /*one*/) { throw std::runtime_error("no"); }

TEST_CASE_METHOD(League, "Muted listeners return after another has thrown") {
  Snapshotter snap;
  snap.components().add<Team>("team").bind<registry>();
  snap.components().add<Member>("member").bind<registry>(EnttOptions{.listeners = Listeners::mute});
  const Snapshot saved = must(snap.capture(world));
  world.on_construct<Team>().connect<&refuse>();
  REQUIRE_ERROR(snap.load(world, saved), ErrorCode::changed, "no");
  world.emplace_or_replace<Member>(team, team);
  CHECK(heard == 2);
}

#if ECSNAP_DETAIL_ENTT >= 313
TEST_CASE("A group keeps its order where it observes a pool that another group owns") {
  Snapshotter snap;
  snap.components().bind_each<registry>().add<Team, Member, Hidden>("team", "member", "hidden");
  registry world;
  (void)world.group<Team>(entt::get<Member>);
  (void)world.group<Member>(entt::get<Hidden>);
  std::vector<entity> all(30);
  world.create(all.begin(), all.end());
  for (std::size_t i = 0; i < all.size(); ++i) world.emplace<Team>(all[i * 7 % all.size()]);
  for (std::size_t i = 0; i < all.size(); ++i) world.emplace<Member>(all[i * 11 % all.size()]);
  for (std::size_t i = 0; i < all.size() / 2; ++i) world.emplace<Hidden>(all[i * 13 % all.size()]);
  const auto before = must(snap.hash(world));
  REQUIRE_OK(snap.restore(world, must(snap.capture(world))));
  CHECK(must(snap.hash(world)) == before);
}
#endif

TEST_CASE("A load replaces a const reference in ctx(), and never writes through it") {
  Snapshotter snap;
  snap.components().add<Team>("team").bind<registry>();
  registry saved;
  saved.ctx().emplace<Team>(4);
  static constexpr Team rules{3};
  registry world;
  world.ctx().emplace<const Team&>(rules);
  REQUIRE_OK(snap.load(world, must(snap.capture(saved))));
  CHECK(world.ctx().get<Team>().members == 4);
}

TEST_CASE_METHOD(League, "A destruction listener can read a pool that has none but a group's, or that is early") {
  Snapshotter snap = bound();
  joining.release();
  (void)world.group<Team>(entt::get<Hidden>);
  if (GENERATE(false, true)) {
    world.on_destroy<Team>().connect<&hear_nothing>();
    snap.components().add<Team>("team").bind<registry>(EnttOptions{.fill = FillOrder::early});
  }
  REQUIRE_OK(snap.load(world, must(snap.capture(world))));
  CHECK((heard == 2 && world.get<Team>(team).members == 1));
}

void play(registry& world, std::mt19937 random, int steps) {
  while (steps-- != 0) {
    const std::size_t live = entt_adapter::live_count(world.storage<entity>());
    const auto choice = live == 0 ? 0 : random() % 10;
    const entity one = choice < 2 ? world.create() : world.storage<entity>()[random() % live];
    if (choice == 2) world.destroy(one);
    if (choice == 3 || choice == 4) world.emplace_or_replace<Team>(one);
    if (choice == 5 || choice == 6) world.emplace_or_replace<Member>(one);
    if (choice == 7) world.remove<Team>(one);
    if (choice == 8 && world.remove<Hidden>(one) == 0) world.emplace<Hidden>(one);
  }
}

auto drawn(registry& world) { return world.group<>(entt::get<Team, Member>, entt::exclude<Hidden>); }
void count_call(int& calls, registry& /*world*/, entity /*one*/) { ++calls; }

TEST_CASE("Groups of muted pools stay right, and a declared one keeps its order through a rollback") {
  Snapshotter snap = bound(Listeners::mute);
  snap.components().add<Drawn>("drawn").bind<registry>();
  for (unsigned seed = 0; seed < 200; ++seed) {
    INFO("seed " << seed);
    const auto groups = [&](registry& world) {
      return std::pair(listed(drawn(world)), seed % 2 == 0
                                                 ? listed(world.group<Team, Member>())
                                                 : listed(world.group<Team>(entt::get<Member>, entt::exclude<Hidden>)));
    };
    registry straight;
    registry rolled;
    int calls = 0;
    rolled.on_construct<Team>().connect<&count_call>(calls);
    for (registry* world : {&straight, &rolled}) {
      (void)groups(*world);
      play(*world, std::mt19937(seed), 300);
    }
    History history(snap, rolled);
    REQUIRE_OK(history.capture(0));
    play(rolled, std::mt19937(seed + 1000), 100);
    calls = 0;
    REQUIRE_OK(history.restore(0));
    REQUIRE(calls == 0);
    for (registry* world : {&straight, &rolled}) play(*world, std::mt19937(seed + 2000), 100);
    REQUIRE(groups(straight) == groups(rolled));
    REQUIRE(must(snap.hash(straight)) == must(snap.hash(rolled)));
  }
}

TEST_CASE("A load makes a declared group, and a save without its order still gives its members") {
  Snapshotter snap = bound();
  snap.components().add<Drawn>("drawn").bind<registry>();
  registry saved;
  (void)drawn(saved);
  play(saved, std::mt19937(1), 600);
  registry loaded;
  REQUIRE_OK(snap.load(loaded, must(snap.capture(saved))));
  REQUIRE(drawn(saved).size() > 5);
  CHECK(listed(drawn(loaded)) == listed(drawn(saved)));
  REQUIRE_OK(snap.load(loaded, must(bound().capture(saved))));
  CHECK(listed(drawn(loaded)) != listed(drawn(saved)));
  CHECK(std::ranges::is_permutation(listed(drawn(loaded)), listed(drawn(saved))));
  REQUIRE_OK(snap.merge(loaded, must(snap.capture(saved))));
  CHECK(drawn(loaded).size() == 2 * drawn(saved).size());
}

struct Game : registry {
  Team league;
  Counter counter;
};

TEST_CASE("An audit names each thing in and beside a registry that a save would miss, until it is mended") {
  Snapshotter snap = bound();
  Game game;
  const auto require_gap = [&](std::string_view what, std::string_view call) {
    const std::vector<Error> gaps = audit(snap, game);
    REQUIRE(gaps.size() == 1);
    REQUIRE_ERROR(gaps[0], ErrorCode::no_formatter, what, call);
  };
  require_gap("members of entt_games::Game", "bind_resource");
  bind_resource(game, game.league);
  snap.components().transient("entt_games::Game");
  REQUIRE(audit(snap, game).empty());

  bind_resource(game, game.counter);
  require_gap("bound resource entt_games::Counter", "add<entt_games::Counter>");
  snap.components().add<Counter>("counter");
  (void)game.storage<Step>();
  require_gap("pool of entt_games::Step", "transient(\"entt_games::Step\")");
  snap.components().transient("entt_games::Step");
  (void)game.storage<Team>("rivals"_hs);
  require_gap("pool of entt_games::Team", ".names");
  snap.components().add<Team>("team").bind<registry>(EnttOptions{.names = {"rivals"}});
  bind_resource(game, game.ctx().emplace<std::pair<Team, int>>().first, "first");
  require_gap("ctx() variable std::pair<entt_games::Team,int>", "transient");
  snap.components().transient("std::pair<entt_games::Team, int>");
  game.ctx().emplace<double>();
  require_gap("ctx() variable double", "add<double>(id).bind<entt::registry>()");
  snap.components().transient<double>().add<Plan>("plan");
  require_gap("entt_games::Plan is registered, but not bound", "bind<entt::registry>()");
  snap.components().add<Plan>("plan").bind<registry>();
  (void)game.group<Team, Member>();
  (void)drawn(game);
  require_gap("group that watches entt_games::Team, entt_games::Member, entt_games::Hidden", "GroupOrder");
  snap.components().add<Drawn>("drawn").bind<registry>();
  CHECK(audit(snap, game).empty());
}

TEST_CASE("A save tells a type that is registered and not bound to bind") {
  Snapshotter snap;
  snap.components().add<Team>("team");
  registry world;
  world.emplace<Team>(world.create());
  REQUIRE_ERROR(snap.capture(world), ErrorCode::no_formatter, "add bind<entt::registry>() to its registration");
}

TEST_CASE("Objects outside a registry are saved and assigned, immovable ones too") {
  Snapshotter snap = bound();
  snap.components().add<Counter>("counter");
  Game game;
  Team rivals{2};
  bind_resource(game, game.league);
  bind_resource(game, rivals, "rivals");
  bind_resource(game, game.counter);
  game.league.members = 1;
  game.counter.hits = 3;
  const Snapshot saved = must(snap.capture(game));
  game.league = rivals = {};
  game.counter.hits = 0;
  REQUIRE_OK(snap.load(game, saved));
  CHECK((game.league.members == 1 && rivals.members == 2 && game.counter.hits == 3));
  CHECK_FALSE(game.ctx().contains<Team>());
  CHECK(must(Inspector(snap.components(), game).get({}, "team#rivals", "members")) == 2);

  game.ctx().emplace<Team>();
  REQUIRE_ERROR(snap.capture(game), ErrorCode::conflict, "both a ctx() variable and a bound resource");
  game.ctx().erase<Team>();
  CHECK(unbind_resource<Team>(game, "rivals"));
  REQUIRE_ERROR(snap.load(game, saved), ErrorCode::unknown_component, "team#rivals");
  bind_resource(game, game);
  REQUIRE_ERROR(snap.capture(game), ErrorCode::invalid_argument, "holds the registry");
}

TEST_CASE("A type that cannot be moved or assigned is a component and a variable") {
  Snapshotter snap;
  snap.components().bind_each<registry>().add<Counter, Plan>("counter", "plan");
  World saved;
  const Entity one = saved.create();
  saved.add(one, Plan{{{4}, {5}}});
  saved.add<Counter>(one)->hits = 6;
  saved.set_resource(Plan{{{7}}});
  Counter counter;
  counter.hits = 8;
  saved.bind_resource(counter);
  registry world;
  for (int round = 0; round < 2; ++round) {
    REQUIRE_OK(snap.load(world, must(snap.capture(saved))));
    CHECK((world.get<Plan>(entity(0)).steps[1].at == 5 && world.get<Counter>(entity(0)).hits == 6));
    CHECK((world.ctx().get<Plan>().steps[0].at == 7 && world.ctx().get<Counter>().hits == 8));
  }
  CHECK(must(snap.hash(world)) == must(snap.hash(saved)));
  CHECK(world.ctx().erase<Plan>());
}

TEST_CASE("EnTT's containers keep their order, and a merge translates them") {
  Snapshotter snap;
  snap.components().add<Island>("island").bind<registry>();
  registry saved;
  const std::array all{saved.create(), saved.create(), saved.create()};
  Island& island = saved.emplace<Island>(all[0]);
  for (const int place : {2, 0, 1}) {
    island.nodes.push(all[place]);
    island.weights.emplace(all[place], std::make_unique<int>(place));
    island.tags.insert(std::to_string(place));
  }
  island.name = "north"_hs;
  island.leader = {saved, all[1]};
  const Snapshot snapshot = must(snap.capture(saved));

  registry world;
  REQUIRE_OK(snap.load(world, snapshot));
  const MergeResult merged = must(snap.merge(world, snapshot));
  for (const bool copy : {false, true}) {
    const auto here = [&](int place) { return copy ? merged.translate(all[place]) : all[place]; };
    const Island& loaded = world.get<Island>(here(0));
    CHECK(listed(loaded.nodes) == std::vector{here(1), here(0), here(2)});
    CHECK((loaded.weights.begin()->first == here(2) && *loaded.weights.at(here(1)) == 1));
    CHECK(std::vector<std::string>(loaded.tags.begin(), loaded.tags.end()) == std::vector<std::string>{"2", "0", "1"});
    CHECK((loaded.name == "north"_hs && loaded.name.data() == std::string("north")));
    CHECK((loaded.nameless.data() == nullptr && loaded.nobody.registry() == nullptr));
    CHECK((loaded.leader.registry() == &world && loaded.leader.entity() == here(1)));
  }
  World plain;
  REQUIRE_OK(snap.load(plain, snapshot));
  CHECK(must(snap.hash(plain)) == must(snap.hash(saved)));
  CHECK(test::schema_of<entt::dense_set<int>>() == "u64");

  SECTION("A handle into another registry") {
    island.leader = {world, all[1]};
    REQUIRE_ERROR(snap.capture(saved), ErrorCode::formatter, "leader", "another registry");
  }
  SECTION("A text that has changed") {
    std::string text = "south";
    island.name = entt::hashed_string(text.c_str());
    text[0] = 'm';
    REQUIRE_ERROR(snap.capture(saved), ErrorCode::formatter, "name", "entt::id_type");
  }
}

TEST_CASE("A stored list that no EnTT container can hold is refused") {
  using test::file_of;
  using test::value_of;
  REQUIRE_ERROR(value_of<entt::sparse_set>(must(file_of(std::vector<Entity>{{1, 0}, {1, 1}}))), ErrorCode::incompatible,
                "one index");
  REQUIRE_ERROR(value_of<entt::sparse_set>(must(file_of(std::vector<Entity>{{}}))), ErrorCode::incompatible, "null");
  REQUIRE_ERROR(value_of<entt::dense_set<std::string>>(must(file_of(std::vector<std::string>{"a", "a"}))),
                ErrorCode::incompatible, "same key");
  Snapshotter small;
  small.limits().memory_bytes = 8'000'000;
  const std::vector far_apart(1000, std::vector<Entity>{{1'000'000, 0}});
  const auto refused = value_of<std::list<entt::sparse_set>>(must(file_of(far_apart)), std::move(small));
  REQUIRE_ERROR(refused, ErrorCode::limit, "memory_bytes");
}

TEST_CASE_METHOD(League, "Every call that takes an entity takes EnTT's") {
  const Snapshotter snap = bound();
  const entity member = *world.view<Member>().begin();
  world.emplace<SceneParent>(member, as_entity(team), 0U);
  const auto chosen = [&](const Subset& subset) {
    return must(snap.save(world, MemoryBackend(), {.subset = subset})).entities;
  };
  const std::vector just_member{as_entity(member)};
  CHECK(chosen(Subset{}.entities({member})) == just_member);
  CHECK(chosen(Subset{}.entities(std::vector{member})) == just_member);
  CHECK(chosen(Subset{}.entities(world.view<Member>())) == just_member);
  CHECK(chosen(Subset{}.where([&](entity one) { return one != team; })) == just_member);
  CHECK(chosen(Subset{}.subtree(team)).size() == 2);
  CHECK(chosen(Subset{}.entities({})).empty());
  const Inspector inspector(snap.components(), world);
  REQUIRE_OK(inspector.set(member, "member", "team", team));
  CHECK(must(inspector.get(team, "team", "members")) == 1);
  CHECK(as_handle<entity>(Entity{5'000'000, 0}) == entity{entt::null});

  World plain;
  REQUIRE_OK(snap.load(plain, must(snap.capture(world))));
  CHECK(plain.get<Team>(plain.get<Member>(member)->team)->members == 1);
  CHECK(Scene(plain).parent(member) == as_entity(team));
  CHECK((plain.add(team, Hidden{}) != nullptr && plain.remove<Hidden>(team) && plain.destroy(team) &&
         !plain.alive(team)));
}

TEST_CASE("Merges give a registry the ids that they give a World") {
  const Snapshotter snap = bound();
  registry source;
  const entity outsider = source.create();
  source.emplace<Member>(source.create(), outsider);
  const std::array prefabs{must(snap.capture(source)),
                           must(snap.capture(source, {.subset = Subset{}.entities({entity(1)})}))};
  for (unsigned seed = 0; seed < 100; ++seed) {
    INFO("seed " << seed);
    std::mt19937 random(seed);
    registry world;
    for (int round = 0; round < 12; ++round) {
      play(world, std::mt19937(random()), 6);
      if (random() % 3 == 0)
        (void)world.create(
            entity(static_cast<std::uint32_t>(world.storage<entity>().extent() == 0 ? 9 : 100 + 10 * round)));
      World twin;
      REQUIRE_OK(snap.load(twin, must(snap.capture(world))));
      const Snapshot& prefab = prefabs[random() % 2];
      REQUIRE(must(snap.merge(world, prefab)).entities == must(snap.merge(twin, prefab)).entities);
      registry loaded;
      REQUIRE_OK(snap.load(loaded, must(snap.capture(twin))));
      REQUIRE(must(snap.hash(world)) == must(snap.hash(loaded)));
      for (int i = 0; i < 2; ++i) REQUIRE(world.create() == loaded.create());
    }
  }
}

TEST_CASE("A plugin that was built with another EnTT is refused") {
  Snapshotter snap = bound();
  REQUIRE_ERROR(snap.load_plugin(ecsnap_plugin), ErrorCode::plugin, "EnTT 3.11", "the game was built with EnTT",
                "rebuild");
  REQUIRE_OK(Snapshotter().load_plugin(ecsnap_plugin));
}

}  // namespace
}  // namespace entt_games
