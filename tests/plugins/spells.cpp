#include "spells.hpp"

ECSNAP_PLUGIN("com.mod.spells", "1", host) {
  host.migrations().add("spells.charge", 1, [](ecsnap::World& world) {
    const auto bolt = std::make_shared<spells::Bolt>();
    bolt->power = 9;
    world.each<spells::Wand>([&](ecsnap::Entity entity, spells::Wand& wand) {
      wand.spell = entity.index == 0 ? bolt : std::make_shared<spells::ForkedBolt>();
    });
  });
}
