#include <ecsnap/entt.hpp>

#include "graphs/graph.hpp"

namespace ecsnap::test::graphs {

TEST_CASE("Random graphs come back whole in a registry, through a load, a history and a merge") {
  using Graph = Roots<Described>;
  Snapshotter snap;
  snap.components().add<Graph>("graph").bind<entt::registry>();
  Random random(GENERATE(1U, 2U, 3U));
  const Graph roots = random_graph<Described>(random, 200, GENERATE(Shape::chain, Shape::any));
  const std::string expected = structure_of(roots);
  entt::registry registry;
  const entt::entity holder = registry.create();
  registry.emplace<Graph>(holder, roots);
  const Snapshot saved = must(snap.capture(registry));

  History history(snap, registry);
  REQUIRE_OK(history.capture(0));
  REQUIRE_OK(history.restore(0));
  CHECK(last_structure_of(registry.try_get<Graph>(holder)) == expected);
  REQUIRE_OK(snap.load(registry, saved));
  REQUIRE_OK(snap.merge(registry, saved));
  REQUIRE(registry.view<Graph>().size() == 2);
  for (const auto& [entity, graph] : registry.view<Graph>().each()) CHECK(last_structure_of(&graph) == expected);
  unlink(roots);
}

}  // namespace ecsnap::test::graphs
