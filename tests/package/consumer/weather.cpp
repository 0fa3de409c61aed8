// A mod built against the installed package, without exceptions or RTTI.
#include <ecsnap/ecsnap.hpp>

struct Rain {
  float amount;
};
ECSNAP_FIELDS(Rain, amount);

ECSNAP_PLUGIN("com.mod.weather", "1.2.0", host) {
  host.components().add<Rain>("com.mod.rain.v1");
  host.migrations().add("com.mod.first-rain", 1, [](ecsnap::World& world) {
    world.each_entity([&](ecsnap::Entity entity) { world.add(entity, Rain{0.5F}); });
  });
}
