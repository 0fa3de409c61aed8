// A mod whose migration changes a component of the game's.
#include "mods.hpp"

ECSNAP_PLUGIN("com.mod.tax", "1", host) {
  host.migrations().add("tax.halve", 1, [](ecsnap::World& world) {
    world.each<bank::Purse>([](ecsnap::Entity, bank::Purse& purse) { purse.coins /= 2; });
  });
}
