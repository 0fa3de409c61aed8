// Spawning a prefab again and again, which must not grow dearer as the registry fills.
#include <ecsnap/entt.hpp>

#include "ours.hpp"
#include "suite.hpp"

namespace bench {
namespace {

struct Part {
  float x, y, z;
  entt::entity root;
};
ECSNAP_FIELDS(Part, x, y, z, root);

template <class Store>
double spawn(const ecsnap::Snapshotter& snap, const ecsnap::Snapshot& prefab, std::size_t count) {
  Store store;
  return milliseconds([&] {
    for (std::size_t i = 0; i < count; ++i) require(snap.merge(store, prefab));
  });
}

}  // namespace

void run_merge_section(Suite& suite) {
  if (!suite.options.ours || !suite.options.selects("merge/entt")) return;
  ecsnap::Snapshotter snap;
  snap.components().add<Part>("part").bind<entt::registry>();
  entt::registry source;
  for (int i = 0; i < 5; ++i) source.emplace<Part>(source.create(), 1.0F, 2.0F, 3.0F, entt::entity{0});
  const ecsnap::Result<ecsnap::Snapshot> captured = snap.capture(source);
  require(captured);
  const ecsnap::Snapshot& prefab = *captured;

  const std::size_t count = std::clamp<std::size_t>(suite.options.entities / 50, 1, 20'000);
  suite.report.begin_section(std::to_string(count) +
                             " merges of five entities into an entt::registry. Peer: into a World.");
  std::vector<double> registry;
  std::vector<double> world;
  for (std::size_t round = 0; round < suite.options.repeats; ++round) {
    registry.push_back(spawn<entt::registry>(snap, prefab, count));
    world.push_back(spawn<ecsnap::World>(snap, prefab, count));
  }
  suite.report.add_ratio("merge/entt", "ms", median(registry), median(world), 3);
}

}  // namespace bench
