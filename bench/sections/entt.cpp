#include "ours.hpp"
#include "peers/peers.hpp"
#include "sections/pairings.hpp"
#include "sections/stores.hpp"
#include "suite.hpp"

namespace bench {

void register_workload(ecsnap::Snapshotter& snap, std::type_identity<entt::registry> /*store*/) {
  workload::register_components<std::type_identity_t, entt::entity>(
      snap, [](auto added) { added.template bind<entt::registry>(); });
}

void run_entt_section(Suite& suite) {
  Lazy<entt::registry> registry([&](entt::registry& store) { populate_registry(store, suite.options.entities); });
  ecsnap::Snapshotter snap;
  register_workload(snap, std::type_identity<entt::registry>());

  const auto row = [&](const std::string& name, const Pairing& pairing, const Targets& targets, unsigned threads = 0) {
    snap.threads() = threads;
    using Side = Ours<entt::registry, workload::Components<entt::registry>>;
    suite.run_row(
        name + "/" + pairing.name, [&] { return std::make_unique<Side>(snap, registry.get(), pairing.save_options()); },
        [&] { return make_workload_peer(pairing.peer, registry.get()); }, targets);
  };
  suite.report.begin_section(std::string("The workload with ecsnap on the entt::registry too.\n") + pairings_legend);
  row("entt", arrays_pairing, {.save = 1.0, .load = 1.1});
  row("entt/one-thread", arrays_pairing, {.save = 1.5, .load = 1.3}, 1);
  row("entt", zstd_pairing, {.save = 0.3, .load = 0.4, .size = 0.5});
}

}  // namespace bench
