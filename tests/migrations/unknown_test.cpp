// Pools that the program does not know.
#include "ecsnap/formatters/detail/shared_store.hpp"
#include "support/test.hpp"

namespace ecsnap::test::unknown {

struct Banner {
  std::string motto;
  Entity bearer;
};
ECSNAP_FIELDS(Banner, motto, bearer);

struct Squad {
  std::vector<Entity> members;
  std::shared_ptr<Banner> banner;
};
ECSNAP_FIELDS(Squad, members, banner);

/// Which key it writes depends on its value, so two files can number their keys differently.
struct Errand {
  std::string verb;
  Entity object;
  std::shared_ptr<Banner> banner;
  void serialize(Serializer& s) {
    s("verb", verb);
    s(verb, object);
    s("banner", banner);
  }
};

struct Leash {
  Entity holder;
};
struct LeashFormatter final : BinaryComponentFormatter<Leash> {
  void write(const Leash& leash, ISnapshotBackend& out) const override { out.write_entity(leash.holder); }
  Leash read(ISnapshotBackend& in) const override { return {in.read_entity()}; }
};

namespace {

constexpr Entity captain{0, 0};
constexpr Entity scout{1, 0};

struct Kept {
  Kept() {
    full.components().add<Squad>("squad.v1").add<Errand>("errand.v1");
    full.components().add<Leash>("leash.v1", std::make_unique<LeashFormatter>());
    file = army("fetch");
  }

  std::string army(const std::string& verb) const {
    World made;
    made.create();
    made.create();
    const auto banner = std::make_shared<Banner>(Banner{verb + "!", scout});
    made.add(captain, Squad{{scout, captain}, banner});
    made.add(scout, Errand{verb, captain, banner});
    made.add(scout, Leash{captain});
    made.add(captain, Leash{scout}, "spare");
    made.set_resource(Leash{scout});
    return save_bytes(full, made);
  }

  void bring_back(const Snapshotter& from) {
    CHECK(must(load_bytes(full, world, save_bytes(from, world))).unknown_pools.empty());
  }

  void require_army(Entity leader, Entity runner, const std::string& verb) const {
    const Squad* squad = world.get<Squad>(leader);
    const Errand* errand = world.get<Errand>(runner);
    REQUIRE((squad && errand && squad->banner));
    CHECK(squad->members == std::vector{runner, leader});
    CHECK(squad->banner == errand->banner);
    CHECK(squad->banner->motto == verb + "!");
    CHECK(squad->banner->bearer == runner);
    CHECK(errand->verb == verb);
    CHECK(errand->object == leader);
    CHECK(world.get<Leash>(runner)->holder == leader);
    CHECK(world.get<Leash>(leader, "spare")->holder == runner);
  }

  Snapshotter full;
  Snapshotter bare;
  World world;
  std::string file;
};

const std::vector<std::string> all_keys{"errand.v1", "leash.v1", "leash.v1#spare", "squad.v1"};

}  // namespace

TEST_CASE_METHOD(Kept, "Unknown pools are kept, skipped or refused") {
  CHECK(must(load_bytes(bare, world, file)).unknown_pools == all_keys);
  CHECK(save_bytes(bare, world) == file);
  REQUIRE_ERROR(load_bytes(bare, world, file, {.unknown = UnknownPools::fail}), ErrorCode::unknown_component,
                "errand.v1");
  bring_back(bare);
  require_army(captain, scout, "fetch");
  CHECK(world.resource<Leash>()->holder == scout);

  CHECK(must(load_bytes(bare, world, file, {.unknown = UnknownPools::skip})).unknown_pools == all_keys);
  CHECK(world.unknown_pools().empty());
  CHECK(world.size() == 2);
}

TEST_CASE_METHOD(Kept, "Kept data dies with its entity, and never passes to a reused slot") {
  REQUIRE_OK(load_bytes(bare, world, file));
  world.destroy(captain);
  const Entity heir = world.create();
  REQUIRE(heir.index == captain.index);
  bring_back(bare);
  CHECK(world.count<Squad>() + world.count<Leash>("spare") == 0);
  CHECK(world.get<Errand>(scout)->object == captain);
  CHECK(world.get<Errand>(scout)->banner->motto == "fetch!");
  CHECK(!world.alive(captain));
}

TEST_CASE_METHOD(Kept, "An object stays shared between a typed pool and a kept one") {
  bare.components().add<Squad>("squad.v1");
  REQUIRE_OK(load_bytes(bare, world, file));
  world.get<Squad>(captain)->banner->motto = "onward";
  SECTION("while both hold it") {
    bring_back(bare);
    CHECK(world.get<Squad>(captain)->banner == world.get<Errand>(scout)->banner);
    CHECK(world.get<Errand>(scout)->banner->motto == "onward");
  }
  SECTION("and is as it was loaded once the typed one lets go") {
    world.destroy(captain);
    bring_back(bare);
    CHECK(world.get<Errand>(scout)->banner->motto == "fetch!");
  }
}

TEST_CASE_METHOD(Kept, "A merge translates kept data") {
  if (GENERATE(false, true)) bare.components().add<Squad>("squad.v1");
  const bool loaded_first = GENERATE(false, true);
  if (loaded_first) REQUIRE_OK(load_bytes(bare, world, file));
  world.create();
  const std::string other = army("guard");
  const MergeResult one = must(bare.merge(world, MemoryBackend{as_bytes(other)}));
  const MergeResult two = must(bare.merge(world, MemoryBackend{as_bytes(file)}));
  CHECK(one.untranslated.empty());
  bring_back(bare);
  if (loaded_first) require_army(captain, scout, "fetch");
  require_army(one.translate(captain), one.translate(scout), "guard");
  require_army(two.translate(captain), two.translate(scout), "fetch");
  CHECK(world.count<Squad>() == (loaded_first ? 3U : 2U));
}

TEST_CASE_METHOD(Kept, "Merges free the shared objects that no kept row reaches any more") {
  if (GENERATE(false, true)) bare.components().add<Squad>("squad.v1");
  const auto objects = [&] {
    return detail::state_of(world).shared ? detail::state_of(world).shared->objects.size() : 0;
  };
  const std::string other = army("guard");
  std::vector<MergeResult> staying;
  for (int i = 0; i < 60; ++i) {
    const bool stays = i % 20 == 10;
    MergeResult merged = must(bare.merge(world, MemoryBackend{as_bytes(stays ? other : file)}));
    if (stays) {
      staying.push_back(std::move(merged));
    } else {
      for (const Entity entity : merged.entities) world.destroy(entity);
    }
    REQUIRE(objects() <= 5 * staying.size());
  }
  bring_back(bare);
  for (const MergeResult& one : staying) require_army(one.translate(captain), one.translate(scout), "guard");
}

TEST_CASE_METHOD(Kept, "Kept data of different versions does not merge") {
  Snapshotter later;
  later.components().add<Banner>(GENERATE("squad.v1", "squad.v2"));
  world.add(world.create(), Banner{});
  const Snapshot changed = must(later.capture(world));
  REQUIRE_OK(load_bytes(bare, world, file));
  REQUIRE_ERROR(bare.merge(world, changed), ErrorCode::incompatible, "different versions", "squad.v1");
  CHECK(save_bytes(bare, world) == file);
}

TEST_CASE_METHOD(Kept, "A migration joins deleted types by field name, and makes new entities") {
  Snapshotter later;
  later.components().add<Banner>("banner.v1");
  later.migrations().add("join", 1, [](World& staged) -> Result<void> {
    std::string verb;
    auto read =
        staged.each_unknown("errand.v1", [&](Entity, const Value& old) { verb = *old["verb"].as<std::string>(); });
    if (!read) return read;
    read = staged.each_unknown("squad.v1", [&](Entity, const Value& old) {
      staged.add(staged.create(), Banner{verb, *old["members"][std::size_t{0}].as<Entity>()});
    });
    for (const std::string& key : all_keys) staged.remove_unknown(key);
    return read;
  });
  CHECK(must(load_bytes(later, world, file, {.unknown = UnknownPools::fail})).unknown_pools.empty());
  REQUIRE(world.has<Banner>({2, 0}));
  CHECK(world.get<Banner>({2, 0})->motto == "fetch");
  CHECK(world.get<Banner>({2, 0})->bearer == scout);
}

}  // namespace ecsnap::test::unknown
