// A registry under failing allocations: as it was, or after `changed` still fit to use.
#include <ecsnap/entt.hpp>

#include "rollback.hpp"

namespace ecsnap::test {
namespace {

struct Registries {
  Registries() {
    snap.components().add<Label>("label").bind<entt::registry>();
    fill(source, 4);
    saved = must(snap.capture(source));
  }

  static void fill(entt::registry& registry, int count) {
    for (int i = 0; i < count; ++i) registry.emplace<Label>(registry.create(), Label{std::string(30 + i, 'x')});
    registry.destroy(entt::entity{1});
  }

  Snapshotter snap;
  entt::registry source;
  Snapshot saved;
};

TEST_CASE_METHOD(Registries, "Saving a registry survives a failure of each allocation") {
  const std::uint64_t expected = must(snap.hash(source));
  MemoryBackend out;
  sweep_memory({[&] { out.clear(); }, [&] { return outcome_of(snap.save(source, out, {.codec = Codec::none})); },
                [&](const Result<void>& outcome, const Fault&) {
                  if (outcome) REQUIRE(must(snap.hash(MemoryBackend{out.bytes()})) == expected);
                }});
  CHECK(must(snap.hash(source)) == expected);
}

TEST_CASE_METHOD(Registries, "Loading and merging into a registry survive a failure of each allocation") {
  const bool merging = GENERATE(false, true);
  const int entities = GENERATE(0, 2);
  CAPTURE(merging, entities);
  std::unique_ptr<entt::registry> live;
  const auto prepare = [&] {
    live = std::make_unique<entt::registry>();
    if (entities != 0) fill(*live, entities);
  };
  const auto run = [&] { return merging ? outcome_of(snap.merge(*live, saved)) : outcome_of(snap.load(*live, saved)); };
  prepare();
  const std::uint64_t before = must(snap.hash(*live));
  const entt::entity next = live->create();
  prepare();
  REQUIRE_OK(run());
  const std::uint64_t after = must(snap.hash(*live));
  sweep_memory({prepare, run, [&](const Result<void>& outcome, const Fault&) {
                  REQUIRE_FALSE(is_loading(*live));
                  const std::uint64_t hash = must(snap.hash(*live));
                  if (outcome) {
                    REQUIRE(hash == after);
                  } else if (!has_code(outcome, ErrorCode::changed)) {
                    REQUIRE(hash == before);
                    REQUIRE((live->create() == next));
                  } else {
                    for (const auto [entity, label] : live->storage<Label>().each())
                      REQUIRE((live->valid(entity) && label.text.size() >= 30));
                    must(snap.load(*live, saved));
                    REQUIRE(must(snap.hash(*live)) == must(snap.hash(source)));
                  }
                }});
}

struct Aim {
  static constexpr bool in_place_delete = true;
  entt::entity at;
};
ECSNAP_FIELDS(Aim, at);

TEST_CASE("After warm-up, a history of a registry's fixed-size components allocates nothing") {
  Snapshotter snap;
  snap.components().add<Aim>("com.game.aim-in-place.v1").bind<entt::registry>().transient<Mesh>();
  snap.components().add<Frame>("com.game.frame-number.v1").bind<entt::registry>();
  entt::registry registry;
  const entt::entity root = registry.create();
  registry.emplace<Mesh>(root, 1);
  for (int i = 0; i < 40; ++i) registry.emplace<Aim>(registry.create(), root);
  History history(snap, registry);
  const auto step = [&](History::Tick tick) {
    registry.ctx().insert_or_assign(Frame{tick});
    const entt::entity slot{1 + static_cast<std::uint32_t>(tick % 4)};
    registry.destroy(entt::entt_traits<entt::entity>::construct(entt::to_entity(slot), registry.current(slot)));
    const entt::entity made = registry.create();
    if (tick % 2 == 0) {
      registry.emplace<Aim>(made, made);
    } else {
      registry.emplace<Frame>(made, tick);
    }
  };
  require_no_allocation(history, step, [&] { return must(snap.hash(registry)); });
  CHECK(registry.all_of<Mesh>(root));
}

}  // namespace
}  // namespace ecsnap::test
