// Worlds so small that what every save costs is most of what these cost.
#include "ours.hpp"
#include "sections/pairings.hpp"
#include "sections/stores.hpp"
#include "suite.hpp"

namespace bench {

void run_small_section(Suite& suite) {
  constexpr std::size_t rounds_per_repeat = 143;
  ecsnap::Snapshotter snap;
  workload::register_components(snap);
  const auto row = [&](std::size_t entities, const Pairing& pairing, const Targets& targets) {
    Lazy<ecsnap::World> world([&](auto& store) { workload::populate(store, entities); });
    Lazy<entt::registry> registry([&](auto& store) { populate_registry(store, entities); });
    using Side = Ours<ecsnap::World, workload::Components<ecsnap::World>>;
    suite.run_row(
        "small/" + std::to_string(entities) + "/" + pairing.name,
        [&] { return std::make_unique<Side>(snap, world.get(), pairing.save_options()); },
        [&] { return make_workload_peer(pairing.peer, registry.get()); }, targets, rounds_per_repeat);
  };
  suite.report.begin_section(
      "The workload on few entities. Peers: EnTT's snapshot through memcpy (none), cereal and zstd 3.");
  row(100, zstd_pairing, {.size = 1.0});
  row(1000, raw_pairing, {.save = 2.0});
  row(1000, zstd_pairing, {.save = 0.85});
}

}  // namespace bench
