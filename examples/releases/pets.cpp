// A mod that works with every release.
#include "pets.hpp"

ECSNAP_PLUGIN("com.mod.pets", "1.0.0", host) {
  host.components().add<pets::Pet>("com.mod.pet.v1");
  // It runs once, on a save that the mod is new to.
  host.migrations().add("com.mod.adopt", 100, [](ecsnap::World& world) {
    ecsnap::Entity hero;
    world.each_entity([&](ecsnap::Entity entity) { hero = hero ? hero : entity; });
    world.add(world.create(), pets::Pet{"Rex", hero});
  });
}
