// Seeded graphs come back with the same structure and the same hash, by every way of loading.
#include <ecsnap/interchange.hpp>

#include "graphs/graph.hpp"

namespace ecsnap::test::graphs {
namespace {

template <class Node>
void check_graph(std::uint64_t seed, std::uint32_t count, Shape shape) {
  CAPTURE(seed, count, shape);
  constexpr Entity holder{0, 0};
  Snapshotter snap;
  snap.components().add<Roots<Node>>("graph");
  Random random(seed);
  const Roots<Node> roots = random_graph<Node>(random, count, shape);
  const std::string expected = structure_of(roots);
  REQUIRE(expected.find('!') == std::string::npos);
  World world;
  world.add(world.create(), roots);
  const std::uint64_t hash = must(snap.hash(world));
  const Snapshot saved = must(snap.capture(world));

  World copy;
  Entity found = holder;
  switch (seed % 5) {
    case 0: REQUIRE_OK(snap.restore(copy, saved)); break;
    case 1: REQUIRE_OK(load_bytes(snap, copy, save_bytes(snap, world, {.format = Format::v1_0}))); break;
    case 2: REQUIRE_OK(interchange::from_json(snap, copy, must(interchange::to_json(saved)))); break;
    case 3: {
      History history(snap, world);
      REQUIRE_OK(history.capture(0));
      REQUIRE_OK(history.restore(0));
      copy = std::move(world);
      break;
    }
    default:
      (void)copy.create();
      REQUIRE_OK(snap.merge(copy, saved));
      found = Entity{1, 0};
      break;
  }
  REQUIRE(copy.get<Roots<Node>>(found)->nodes[0] != roots.nodes[0]);
  CHECK((found != holder || must(snap.hash(copy)) == hash));
  CHECK(last_structure_of(copy.get<Roots<Node>>(found)) == expected);
  unlink(roots);
}

template <class Node>
void check_graphs() {
  const char* const wanted = std::getenv("ECSNAP_GRAPHS");  // NOLINT(concurrency-mt-unsafe)
  const std::uint64_t seeds = wanted == nullptr ? 15 : std::stoull(wanted);
  for (const Shape shape : {Shape::acyclic, Shape::chain, Shape::ring, Shape::any}) {
    for (std::uint64_t seed = 0; seed < seeds; ++seed)
      check_graph<Node>(seed, 1 + Random(seed).below(seed % 3 == 0 ? 30 : 6), shape);
    for (std::uint64_t seed = 0; seed < seeds / 15; ++seed)
      check_graph<Node>(seed + static_cast<int>(shape), 400, shape);
  }
}

}  // namespace

TEST_CASE("Random graphs of described objects come back whole") { check_graphs<Described>(); }
TEST_CASE("Random graphs of keyed objects come back whole") { check_graphs<Keyed<true>>(); }
TEST_CASE("Random graphs come back whole where a serialize function reads the key last") {
  check_graphs<Keyed<false>>();
}

}  // namespace ecsnap::test::graphs
