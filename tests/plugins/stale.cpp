// A mod that was built against an earlier release of the game, whose purse was smaller.
#include <ecsnap/ecsnap.hpp>

namespace bank {
struct Purse {
  std::int16_t coins = 0;
};
}  // namespace bank

ECSNAP_PLUGIN("com.mod.stale", "1", host) {
  host.migrations().add("stale.empty", 1, [](ecsnap::World& world) {
    world.each<bank::Purse>([](ecsnap::Entity, bank::Purse& purse) { purse.coins = 0; });
  });
}
