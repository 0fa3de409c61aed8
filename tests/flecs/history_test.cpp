// Seeded histories that use every feature.
#include "game.hpp"

namespace ecsnap::test::ships {
namespace {

void require_same(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) REQUIRE(a[i] == b[i]);
  REQUIRE(a.size() == b.size());
}

TEST_CASE("histories continue identically after a load: 200 in a new world, and 100 in a used one") {
  int compared = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    Game first;
    first.play(seed, 200);
    const Wildcards wildcards = first.has_emptied_pairs() ? Wildcards::of_parents : Wildcards::all;
    compared += wildcards == Wildcards::all ? 1 : 0;
    Game second;
    if (seed >= 200) {
      second.play(seed + 1000, seed % 2 == 1 ? 60 : 300);
      // The ids of an instance's children depend on which slots a world has ever used.
      first.instantiates = second.instantiates = false;
    }
    const LoadResult result = must(second.snap.load(second.world, first.save()));
    REQUIRE(result.moved.empty());
    REQUIRE(result.warnings.empty());
    REQUIRE(must(first.snap.hash(first.world)) == must(second.snap.hash(second.world)));
    require_same(first.orders(wildcards), second.orders(wildcards));
    for (unsigned round = 0; round < 3; ++round) {
      INFO("round " << round);
      require_same(first.content(), second.content());
      require_same(first.orders(), second.orders());
      first.play(seed + round, 50);
      second.play(seed + round, 50);
    }
    for (int i = 0; i < 300; ++i) REQUIRE(first.world.entity().id() == second.world.entity().id());
  }
  REQUIRE(compared > 20);
}

TEST_CASE("a save loads into a build with more systems and another order of types, twice") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    INFO("seed " << seed);
    Game first;
    first.play(seed, 250);
    Game second(1 + static_cast<int>(seed));
    const Snapshot save = first.save();
    for (int time = 0; time < 2; ++time) {
      std::map<ecs_entity_t, ecs_entity_t> saved;
      for (const MovedEntity& one : must(second.snap.load(second.world, save)).moved)
        saved[as_handle<flecs::entity>(one.loaded)] = as_handle<flecs::entity>(one.saved);
      if (seed > 20) REQUIRE(!saved.empty());
      require_same(first.content(),
                   second.content([&](ecs_entity_t id) { return saved.contains(id) ? saved[id] : id; }));
      second.play(seed, 50);
    }
  }
}

TEST_CASE("a History rewinds a world, which then runs as before") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    INFO("seed " << seed);
    Game game;
    History history(game.snap, game.world);
    std::vector<std::vector<std::string>> contents;
    for (unsigned tick = 0; tick < 6; ++tick) {
      game.instantiates = tick <= 2;
      game.play(seed + tick, 60);
      REQUIRE_OK(history.capture(tick));
      contents.push_back(game.content());
    }
    const std::vector<std::string> orders = game.orders();
    REQUIRE_OK(history.restore(2));
    for (unsigned tick = 3; tick < 6; ++tick) {
      require_same(contents[tick - 1], game.content());
      game.play(seed + tick, 60);
    }
    require_same(contents[5], game.content());
    require_same(orders, game.orders());
  }
}

TEST_CASE("a merge gives a copy of every feature") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    INFO("seed " << seed);
    Game first;
    first.play(seed, 250);
    first.world.remove<Clock>();
    first.world.component<Stance>().remove<Stance>(flecs::Wildcard);
    Game second(3);
    const MergeResult merged = must(second.snap.merge(second.world, first.save()));
    std::map<ecs_entity_t, ecs_entity_t> saved;
    for (std::size_t i = 0; i < merged.entities.size(); ++i)
      saved[as_handle<flecs::entity>(merged.entities[i])] = as_handle<flecs::entity>(merged.sources[i]);
    require_same(first.content(), second.content([&](ecs_entity_t id) { return saved.at(id); }));
    second.play(seed, 100);
  }
}

}  // namespace
}  // namespace ecsnap::test::ships
