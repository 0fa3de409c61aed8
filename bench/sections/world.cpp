#include "workload/world.hpp"

#include <string>

#include "ours.hpp"
#include "peers/peers.hpp"
#include "registry_access.hpp"
#include "sections/pairings.hpp"
#include "suite.hpp"
#include "workload/history.hpp"

namespace bench {

void run_world_section(Suite& suite) {
  using ecsnap::World;
  const std::size_t entities = suite.options.entities;
  Lazy<World> world([&](World& store) { workload::populate(store, entities); });
  Lazy<entt::registry> registry([&](entt::registry& store) { populate_registry(store, entities); });
  ecsnap::Snapshotter snap;
  workload::register_components(snap);

  const auto row = [&](const Pairing& pairing, const Targets& targets) {
    using Side = Ours<World, workload::Components<World>>;
    suite.run_row(
        std::string("world/") + pairing.name,
        [&] { return std::make_unique<Side>(snap, world.get(), pairing.save_options()); },
        [&] { return make_workload_peer(pairing.peer, registry.get()); }, targets);
  };

  suite.report.begin_section("The workload of " + std::to_string(entities) + " entities, in memory; median of " +
                             std::to_string(suite.options.repeats) + ".\n" + pairings_legend);
  row(none_pairing, {.save = 1.6, .load = 0.9, .size = 0.85});
  row(lz4_pairing, {.save = 0.5, .load = 0.5, .size = 0.5});
  row(zstd_pairing, {.save = 0.5, .load = 0.5, .size = 0.55});
}

}  // namespace bench
