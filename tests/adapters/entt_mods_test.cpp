// Mods that come and go, in a registry.
#include <ecsnap/entt.hpp>

#include "migrations/mod_sequences.hpp"

namespace ecsnap::test::mods {
namespace {

struct InRegistry {
  using Store = entt::registry;
  template <class T>
  static void add_type(ComponentRegistry& components, const std::string& id) {
    components.add<T>(id).template bind<entt::registry>();
  }
  template <class T>
  static void add(entt::registry& registry, Entity entity, T value) {
    registry.emplace_or_replace<T>(id_of(entity), std::move(value));
  }
  static void destroy(entt::registry& registry, Entity entity) { registry.destroy(id_of(entity)); }

  static entt::entity id_of(Entity entity) {
    return entt::entt_traits<entt::entity>::construct(entity.index, static_cast<std::uint16_t>(entity.generation));
  }
};

}  // namespace

// It unloads mods from the registry, which has to drop their pools.
#if ECSNAP_DETAIL_ENTT >= 314
TEST_CASE("Whatever happens to mods, each value of a registry has each migration once") {
  play_sequences<InRegistry>(30);
}
#endif

TEST_CASE("A registry that is saved after its mod was unloaded has had the mod's migrations") {
  Snapshotter snap = start<InRegistry>({.a = 1});
  entt::registry registry;
  const entt::entity hero = registry.create();
  registry.emplace<Gold>(hero, Log{0, "a1 "});
  REQUIRE_OK(snap.unload_plugin("mod.a"));
  const Snapshotter modded = start<InRegistry>({.a = 2});
  must(modded.load(registry, must(snap.capture(registry))));
  CHECK(registry.get<Gold>(hero).log.had == "a1 a2 ");
}

TEST_CASE("A new game that restores the empty registry keeps nothing of the last save") {
  const Snapshotter modded = start<InRegistry>({.a = 1});
  entt::registry played;
  played.emplace<Gold>(played.create(), Log{0, "a1 "});
  played.ctx().emplace<Gold>();

  const Snapshotter plain;
  entt::registry registry;
  const auto saved = [&] {
    MemoryBackend memory;
    REQUIRE_OK(plain.save(registry, memory, {.codec = Codec::none}));
    return std::vector(memory.bytes().begin(), memory.bytes().end());
  };
  const Snapshot empty = must(plain.capture(registry));
  const auto at_start = saved();
  REQUIRE_FALSE(must(plain.load(registry, must(modded.capture(played)))).unknown_pools.empty());
  REQUIRE_OK(plain.restore(registry, empty));
  CHECK(saved() == at_start);
}

}  // namespace ecsnap::test::mods
