// A mod whose type the test's own code never sees. Its migration rains on every entity of a save that is new to it.
#include <ecsnap/entt.hpp>

namespace entt_mod {

struct Rain {
  int drops = 0;
  entt::entity cloud = entt::null;
};
ECSNAP_FIELDS(Rain, drops, cloud);

}  // namespace entt_mod

ECSNAP_PLUGIN("mod.rain", "1.0", host) {
  host.components().add<entt_mod::Rain>("mod.rain.v1").bind<entt::registry>();
  host.migrations().add("mod.rain.seed", 1, [](ecsnap::World& world) {
    world.each_entity([&](ecsnap::Entity entity) { world.add(entity, entt_mod::Rain{7, entt::entity{0}}); });
  });
}
