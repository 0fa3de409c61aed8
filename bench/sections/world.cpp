#include "workload/world.hpp"

#include <string>

#include "ours.hpp"
#include "peers/peers.hpp"
#include "registry_access.hpp"
#include "sections/pairings.hpp"
#include "suite.hpp"
#include "workload/history.hpp"

namespace bench {
namespace {

struct Pair {
  void row(const std::string& name, const Pairing& pairing, const Targets& targets = {}, unsigned threads = 0) {
    ecsnap::Snapshotter snap;
    workload::register_components(snap);
    snap.threads() = threads;
    using Side = Ours<ecsnap::World, workload::Components<ecsnap::World>>;
    suite.run_row(
        name + "/" + pairing.name, [&] { return std::make_unique<Side>(snap, world.get(), pairing.save_options()); },
        [&] { return make_workload_peer(pairing.peer, registry.get()); }, targets);
  }

  Suite& suite;
  Lazy<ecsnap::World> world;
  Lazy<entt::registry> registry;
};

}  // namespace

void run_world_section(Suite& suite) {
  const std::size_t entities = suite.options.entities;
  Pair usual{suite, Lazy<ecsnap::World>([&](auto& store) { workload::populate(store, entities); }),
             Lazy<entt::registry>([&](auto& store) { populate_registry(store, entities); })};
  suite.report.begin_section("The workload of " + std::to_string(entities) + " entities, in memory; median of " +
                             std::to_string(suite.options.repeats) + ".\n" + pairings_legend);
  usual.row("world", arrays_pairing, {.save = 0.8, .load = 0.6});
  usual.row("world", lz4_pairing, {.save = 0.25, .load = 0.2, .size = 0.45});
  usual.row("world", zstd_pairing, {.save = 0.12, .load = 0.14, .size = 0.42});

  suite.report.begin_section("The workload, with ecsnap on one thread as the peers are.");
  for (const Pairing& pairing : {arrays_pairing, lz4_pairing, zstd_pairing}) usual.row("one-thread", pairing, {}, 1);
}

}  // namespace bench
