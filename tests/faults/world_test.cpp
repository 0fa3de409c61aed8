// Whatever allocation fails, a world is as it was, or as it should be, or the error is `changed`.
#include "sweep.hpp"

namespace ecsnap::test {
namespace {

struct Quest {
  std::map<std::string, Entity> roles;
  std::shared_ptr<Label> title;
  void serialize(Serializer& s) {
    s("roles", roles);
    s("title", title);
  }
};

struct Clock {
  int ticks;
};
ECSNAP_FIELDS(Clock, ticks);

constexpr const char* long_text = "too long to be kept inside the string";

struct Playing {
  Playing() {
    snap.components().add<Label>("label").add<Quest>("quest").add<Clock>("clock").transient<Mesh>();
    snap.components().add<Health>("health", std::make_unique<HealthFormatter>());
    Snapshotter modded;
    modded.components().add<Label>("label").add<Quest>("quest").add<Clock>("clock").add<Follows>("mod.follows");
    modded.components().add<Health>("health", std::make_unique<HealthFormatter>());
    World world;
    world.destroy(world.create());
    const Entity hero = world.create();
    world.add(hero, Label{long_text});
    world.add(hero, Health{1, 2});
    world.add(hero, Follows{hero});
    world.add(hero, Quest{{{"giver", hero}}, std::make_shared<Label>(Label{long_text})});
    world.set_resource(Clock{5});
    saved = must(modded.capture(world));
  }

  /// It has a free slot, a transient component, and only some of the saved pools.
  static World earlier() {
    World world;
    const Entity entity = world.create();
    world.destroy(world.create());
    world.add(entity, Label{long_text});
    world.add(entity, Mesh{9});
    return world;
  }

  void sweep_change(const std::function<Result<void>()>& change, bool may_fail_late = false) {
    const World untouched = earlier();
    const std::uint64_t hash_before = must(snap.hash(untouched));
    live = earlier();
    REQUIRE_OK(change());
    const std::uint64_t hash_after = must(snap.hash(live));
    REQUIRE(hash_after != hash_before);
    int late = 0;
    sweep_memory({[&] { live = earlier(); }, change,
                  [&](const Result<void>& outcome, const Fault&) {
                    late += has_code(outcome, ErrorCode::changed) ? 1 : 0;
                    const bool committed = outcome || has_code(outcome, ErrorCode::changed);
                    REQUIRE(must(snap.hash(live)) == (committed ? hash_after : hash_before));
                    if (committed) return;
                    REQUIRE(same_entities(live, untouched));
                    REQUIRE(live.count<Mesh>() == 1);
                  }});
    CHECK((late != 0) == may_fail_late);
  }

  Snapshotter snap;
  Snapshot saved;
  World live;
};

TEST_CASE_METHOD(Playing, "A load with a migration survives a failure of each allocation") {
  MemoryBackend out;
  must(snap.save(saved, out));
  snap.migrations().add("heal", 1, [](World& world) -> Result<void> {
    world.each<Health>([](Entity, Health& health) { health.hp = health.max; });
    return {};
  });
  sweep_change([&] { return outcome_of(snap.load(live, MemoryBackend{out.bytes()})); });
}

TEST_CASE_METHOD(Playing, "A restore survives a failure of each allocation") {
  sweep_change([&] { return outcome_of(snap.restore(live, saved)); });
}

TEST_CASE_METHOD(Playing, "A merge survives a failure of each allocation, and says so if a hook fails after it") {
  std::string log;
  snap.hooks().after_commit([&](const HookCall& call) -> Result<void> {
    if (call.committed) std::string(long_text).swap(log);
    return {};
  });
  sweep_change([&] { return outcome_of(snap.merge(live, saved)); }, true);
}

TEST_CASE_METHOD(Playing, "A capture and a hash survive a failure of each allocation") {
  must(snap.restore(live, saved));
  const std::uint64_t expected = must(snap.hash(live));
  Result<Snapshot> captured;
  sweep_memory({[] {}, [&] { return outcome_of(captured = snap.capture(live)); },
                [&](const Result<void>& outcome, const Fault&) {
                  if (outcome) REQUIRE(must(snap.hash(*captured)) == expected);
                }});
  Result<std::uint64_t> hash;
  sweep_memory({[] {}, [&] { return outcome_of(hash = snap.hash(live)); },
                [&](const Result<void>&, const Fault&) { REQUIRE(hash.value_or(expected) == expected); }});
  CHECK(must(snap.hash(live)) == expected);
}

// Without a sanitizer, buffers of this size are mapped pages.
TEST_CASE("A large buffer survives a failure to map or to move its pages") {
  const Snapshotter snap;
  const World world;
  const std::string filler(2'500'000, 'x');
  const SaveOptions options{.codec = Codec::none, .threads = 1, .attachments = {{"filler", as_bytes(filler)}}};
  const std::string expected = save_bytes(snap, world, options);
  const std::ptrdiff_t mapped = mapped_bytes();
  std::optional<MemoryBackend> out;
  sweep_memory({[&] { out.emplace(); }, [&] { return outcome_of(snap.save(world, *out, options)); },
                [&](const Result<void>& outcome, const Fault&) {
                  if (outcome) REQUIRE((as_string(out->bytes()) == expected));
                  out.reset();
                  REQUIRE(mapped_bytes() == mapped);
                }});
}

}  // namespace
}  // namespace ecsnap::test
