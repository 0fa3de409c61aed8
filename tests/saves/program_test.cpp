// Entities that belong to the program, and loads that have to renumber, on the archetype example.
#include <random>

#include "archetypes/adapter.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using home::Handle;

struct Build {
  explicit Build(std::initializer_list<const char*> systems) {
    snap.components().add<home::Position, home::Follows, home::Debts>("position.v1", "follows.v1", "debts.v1");
    for (const char* name : systems) store.add_system(name);
  }
  Handle follower_of(Handle leader, float x = 0) {
    const home::Position position{x, 0};
    const home::Follows follows{leader};
    return store.create(&position, &follows);
  }
  Handle leader_of(Handle follower) {
    const home::Store::Slot& slot = store.slots.at(follower.slot);
    return store.tables.at(slot.table).follows.at(slot.row).leader;
  }
  Snapshot save(const SaveOptions& options = {}) {
    MemoryBackend file;
    must(snap.save(world, file, options));
    return must(snap.read(MemoryBackend{file.bytes()}));
  }

  Snapshotter snap;
  home::Store store;
  home::Adapter world{store};
};

Handle after(const LoadResult& result, Handle saved) {
  const auto moved = std::ranges::find(result.moved, as_entity(saved), &MovedEntity::saved);
  return moved == result.moved.end() ? saved : as_handle<Handle>(moved->loaded);
}

TEST_CASE("the same program gets every handle back, and keeps its own entities") {
  Build first{"move", "draw"};
  const Handle gone = first.follower_of({});
  const Handle one = first.follower_of(first.store.systems["draw"]);
  const Handle two = first.follower_of(gone);
  first.store.destroy(gone);

  Build second{"move", "draw"};
  REQUIRE(must(second.snap.load(second.world, first.save())).moved.empty());
  REQUIRE(second.leader_of(one) == second.store.systems["draw"]);
  REQUIRE(second.leader_of(two) == gone);
  REQUIRE(must(second.snap.hash(second.world)) == must(first.snap.hash(first.world)));
  REQUIRE(second.follower_of({}) == first.follower_of({}));
}

TEST_CASE("a staged entity takes the handle that the adapter has matched, or yields to the program") {
  struct Matcher : home::Adapter {
    using Adapter::Adapter;
    Result<std::vector<SameEntity>> match_entities(const World& /*staged*/,
                                                   const std::function<Entity(Entity)>& /*in_program*/) override {
      return matches;
    }
    std::vector<SameEntity> matches;
  };
  Build first{"move"};
  const Handle flag = first.follower_of({});
  const Handle banner = first.follower_of(flag);
  const Handle guard = first.follower_of(banner);
  Build second{"move"};
  Matcher world(second.store);
  second.follower_of({});
  const Handle held = second.follower_of({});

  world.matches = {{as_entity(flag), as_entity(held)}, {as_entity(guard), as_entity(held)}};
  REQUIRE_ERROR(second.snap.load(world, first.save()), ErrorCode::invalid_argument, "twice");
  world.matches.pop_back();
  const LoadResult swapped = must(second.snap.load(world, first.save()));
  REQUIRE(after(swapped, flag) == held);
  REQUIRE(after(swapped, banner) != held);
  REQUIRE(second.leader_of(after(swapped, banner)) == held);
  REQUIRE(second.leader_of(guard) == after(swapped, banner));

  world.matches = {{as_entity(banner), as_entity(second.store.systems["move"])}};
  REQUIRE(contains(must(second.snap.load(world, first.save())).warnings.at(0), "belongs to the program"));
  REQUIRE(second.leader_of(guard) == second.store.systems["move"]);
  REQUIRE(!second.store.alive(banner));
}

TEST_CASE("seeded worlds load into builds with more systems in another order") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    INFO(seed);
    std::mt19937 random(seed);
    Build first{"move", "draw"};
    std::vector<Handle> all = {first.store.systems["move"], first.store.systems["draw"], Handle()};
    for (int step = 0; step < 30; ++step) {
      const Handle other = all[random() % all.size()];
      if (random() % 4 == 0 && first.store.alive(other)) {
        first.store.destroy(other);
      } else {
        all.push_back(first.follower_of(other, static_cast<float>(step)));
        first.store.debts[all.back().slot] = {{all[random() % all.size()], step}};
      }
    }
    Build second{"weather", "draw"};
    for (auto i = random() % 30; i != 0; --i) second.store.add_system("more " + std::to_string(i));
    second.store.add_system("move");
    const auto systems = second.store.systems;
    const Snapshot save = first.save();
    const LoadResult result = must(second.snap.load(second.world, save));
    REQUIRE(second.store.systems == systems);

    std::vector<Handle> dead;
    const auto check = [&](Handle saved, Handle loaded) {
      if (saved == all[0] || saved == all[1]) {
        REQUIRE(loaded == systems.at(saved == all[0] ? "move" : "draw"));
      } else if (first.store.alive(saved) || saved == Handle()) {
        REQUIRE(loaded == after(result, saved));
      } else {
        dead.push_back(loaded);
      }
    };
    for (const Handle saved : all) {
      if (!first.store.alive(saved)) continue;
      const Handle loaded = after(result, saved);
      REQUIRE((loaded == saved) == (saved.slot >= systems.size()));
      check(first.leader_of(saved), second.leader_of(loaded));
      check(first.store.debts.at(saved.slot).at(0).target, second.store.debts.at(loaded.slot).at(0).target);
    }

    const std::uint64_t hash = must(second.snap.hash(second.world));
    REQUIRE(must(second.snap.load(second.world, save)).moved == result.moved);
    REQUIRE(must(second.snap.hash(second.world)) == hash);
    for (int i = 0; i < 100; ++i) {
      const Handle made = second.follower_of({});
      for (const auto& [name, system] : systems) REQUIRE(made.slot != system.slot);
    }
    for (const Handle handle : dead) {
      REQUIRE(!second.store.alive(handle));
      for (const auto& [name, system] : systems) REQUIRE(handle != system);
    }
  }
}

TEST_CASE("a name that the program lacks fails the load or the merge, unless null is allowed") {
  Build first{"tax"};
  const Handle one = first.follower_of(first.store.systems["tax"]);
  Build second{"weather"};
  const Handle own = second.follower_of({}, 7);
  REQUIRE_ERROR(second.snap.load(second.world, first.save()), ErrorCode::not_found, "'tax'", "LoadOptions::outside");
  REQUIRE_ERROR(second.snap.merge(second.world, first.save()), ErrorCode::not_found, "'tax'");
  REQUIRE(second.store.tables[3].positions.at(second.store.slots[own.slot].row).x == 7);

  const LoadResult result = must(second.snap.load(second.world, first.save(), {.outside = Outside::null}));
  REQUIRE(contains(result.warnings.at(0), "'tax'"));
  REQUIRE(second.leader_of(one) == Handle());
}

TEST_CASE("a merge finds the program's entities, from a whole save and from a compact one") {
  Build first{"tax"};
  const Handle one = first.follower_of(first.store.systems["tax"]);
  Build second{"weather", "tax"};
  for (const Subset& subset : {Subset(), Subset().entities({one}).compact()}) {
    const MergeResult merged = must(second.snap.merge(second.world, first.save({.subset = subset})));
    REQUIRE(second.leader_of(as_handle<Handle>(merged.entities.at(0))) == second.store.systems["tax"]);
    REQUIRE(merged.dead_references == 0);
  }
}

TEST_CASE("a reference that a subset has left dead does not come to mean a new system") {
  Build first{};
  const Handle left_out = first.follower_of({});
  const Handle one = first.follower_of(left_out);
  Build second{"weather"};
  must(second.snap.load(second.world, first.save({.subset = Subset().entities({one})})));
  REQUIRE(second.leader_of(one) != second.store.systems["weather"]);
}

TEST_CASE("names, relations and unknown pools pass through a World") {
  Build first{"tax"};
  const Handle one = first.follower_of(first.store.systems["tax"]);
  first.store.debts[one.slot] = {{one, 3}, {first.store.systems["tax"], 4}};

  Snapshotter tool;
  tool.components().add<Relation<int>>("debts.v1");
  World world;
  must(tool.load(world, first.save()));
  REQUIRE(world.size() == 1);
  REQUIRE(world.get<Relation<int>>(as_entity(one))->at(1).value == 4);

  Build second{"weather", "rain", "tax"};
  const Handle loaded = after(must(second.snap.load(second.world, must(tool.capture(world)))), one);
  REQUIRE(second.leader_of(loaded) == second.store.systems["tax"]);
  REQUIRE(second.store.debts.at(loaded.slot).at(0).target == loaded);
}

struct Shared {
  std::shared_ptr<Entity> friend_of;
};
ECSNAP_FIELDS(Shared, friend_of);

TEST_CASE("an unknown pool follows its entities to their new slots, with its shared objects") {
  Snapshotter mod;
  mod.components().add<Shared>("mod.shared.v1");
  World world;
  const Entity a = world.create();
  const Entity b = world.create();
  const auto object = std::make_shared<Entity>(b);
  world.add(a, Shared{object});
  world.add(b, Shared{object});

  Build game{"move", "draw"};
  const LoadResult result = must(game.snap.load(game.world, must(mod.capture(world))));
  REQUIRE(result.moved.size() == 2);
  must(mod.load(world, game.save()));
  const Shared* first = world.get<Shared>(result.moved[0].loaded);
  REQUIRE(first != nullptr);
  REQUIRE(*first->friend_of == result.moved[1].loaded);
  REQUIRE(first->friend_of == world.get<Shared>(result.moved[1].loaded)->friend_of);
}

TEST_CASE("a store without tables drops their order, and a merge does too") {
  Snapshotter snap;
  World world;
  world.set_resource(TableOrder());
  Build game{};
  REQUIRE_OK(game.snap.load(game.world, must(snap.capture(world))));
  World other;
  REQUIRE(must(snap.merge(other, must(snap.capture(world)), {.merge_resources = true})).skipped_resources.empty());
  REQUIRE(other.resource<TableOrder>() == nullptr);
}

}  // namespace
}  // namespace ecsnap::test
