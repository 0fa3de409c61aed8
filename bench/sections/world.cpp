#include "workload/world.hpp"

#include <random>
#include <string>

#include "ours.hpp"
#include "peers/peers.hpp"
#include "registry_access.hpp"
#include "sections/pairings.hpp"
#include "suite.hpp"
#include "workload/history.hpp"

namespace bench {
namespace {

// No filter has a pattern to find here, and no codec much to gain.
template <class Store>
void fill_with_noise(Store& store, std::size_t count) {
  std::mt19937 engine;  // NOLINT(bugprone-random-generator-seed): every store gets the same values
  const auto any = [&] { return static_cast<float>(static_cast<double>(engine()) / 0x1p31 - 1) * 1000; };
  for (std::size_t i = 0; i < count; ++i) {
    const auto entity = store.create();
    workload::Access<Store>::add(store, entity, workload::Position{any(), any(), any()});
    workload::Access<Store>::add(store, entity, workload::Rotation{any(), any(), any(), any()});
    workload::Access<Store>::add(store, entity, workload::Velocity{any(), any(), any()});
  }
}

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
  {
    Pair usual{suite, Lazy<ecsnap::World>([&](auto& store) { workload::populate(store, entities); }),
               Lazy<entt::registry>([&](auto& store) { populate_registry(store, entities); })};
    suite.report.begin_section("The workload of " + std::to_string(entities) + " entities, in memory; median of " +
                               std::to_string(suite.options.repeats) + ".\n" + pairings_legend);
    usual.row("world", none_pairing, {.save = 1.0, .load = 0.5, .size = 0.8});
    usual.row("world", lz4_pairing, {.save = 0.25, .load = 0.2, .size = 0.45});
    usual.row("world", zstd_pairing, {.save = 0.25, .load = 0.25, .size = 0.48});

    suite.report.begin_section("The workload, with ecsnap on one thread as the peers are.");
    for (const Pairing& pairing : {none_pairing, lz4_pairing, zstd_pairing}) usual.row("one-thread", pairing, {}, 1);
  }
  Pair noise{suite, Lazy<ecsnap::World>([&](auto& store) { fill_with_noise(store, entities); }),
             Lazy<entt::registry>([&](auto& store) {
               check_registry_holds(entities);
               fill_with_noise(store, entities);
             })};
  suite.report.begin_section("As many entities, with ten random floats each and nothing else.");
  for (const Pairing& pairing : {none_pairing, lz4_pairing, zstd_pairing}) noise.row("floats", pairing);
}

}  // namespace bench
