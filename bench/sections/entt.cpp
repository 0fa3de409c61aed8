#include <ecsnap/entt.hpp>

#include "ours.hpp"
#include "peers/peers.hpp"
#include "registry_access.hpp"
#include "sections/pairings.hpp"
#include "suite.hpp"
#include "workload/world.hpp"

namespace bench {

void run_entt_section(Suite& suite) {
  Lazy<entt::registry> registry([&](entt::registry& store) { populate_registry(store, suite.options.entities); });
  ecsnap::Snapshotter snap;
  workload::register_components<std::type_identity_t, entt::entity>(
      snap, [](auto added) { added.template bind<entt::registry>(); });

  const auto row = [&](const Pairing& pairing, const Targets& targets) {
    using Side = Ours<entt::registry, workload::Components<entt::registry>>;
    suite.run_row(
        std::string("entt/") + pairing.name,
        [&] { return std::make_unique<Side>(snap, registry.get(), pairing.save_options()); },
        [&] { return make_workload_peer(pairing.peer, registry.get()); }, targets);
  };
  suite.report.begin_section(std::string("The workload with ecsnap on the entt::registry too.\n") + pairings_legend);
  row(none_pairing, {.save = 2.0, .load = 1.5});
  row(zstd_pairing, {.save = 0.5, .load = 0.6});
}

}  // namespace bench
