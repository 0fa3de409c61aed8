// What WebAssembly does differently: it has no threads and no locks, and a mapping is a copy.
#include <fstream>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Chain {
  std::vector<Chain> next;
};
ECSNAP_FIELDS(Chain, next);

struct Web {
  Web() {
    snap.components().add<Position>("position.v1");
    for (int i = 0; i < 100'000; ++i) world.add(world.create(), Position{static_cast<float>(i), 1, 2});
  }
  void require_loads(const LoadSource& source) const {
    World loaded;
    REQUIRE_OK(snap.load(loaded, source));
    REQUIRE(must(snap.hash(loaded)) == must(snap.hash(world)));
  }

  TempFolder folder;
  Snapshotter snap;
  World world;
};

TEST_CASE_METHOD(Web, "Work that would take a thread is done in the call") {
  snap.threads().count = 4;
  REQUIRE_OK(snap.save(world, folder / "many.snap"));
  require_loads(folder / "many.snap");
  const auto pending = must(snap.save_in_background(world, folder / "auto.snap"));
  REQUIRE(pending.ready());
  REQUIRE_OK(pending.wait());
  require_loads(folder / "auto.snap");

  Journal journal = must(Journal::open(snap, folder / "run.journal"));
  REQUIRE_OK(journal.append(world, 1));
  require_loads(must(journal.snapshot(1)));
}

TEST_CASE_METHOD(Web, "The stack that the manual asks for holds the deepest value that the limits allow") {
  snap.components().add<Chain>("chain.v1");
  world = World();
  Chain* last = world.add(world.create(), Chain());
  const auto saves = [&] { return snap.save(world, folder / "deep.snap").has_value(); };
  int depth = 0;
  for (; saves(); ++depth) last = &last->next.emplace_back();
  REQUIRE(depth > 100);
  REQUIRE_OK(snap.load(world, folder / "deep.snap"));
  REQUIRE_OK(snap.hash(world));
}

TEST_CASE_METHOD(Web, "A mapped save is never written over another file") {
  std::ofstream other;
  {
    MmapBackend mapped = must(MmapBackend::create(folder / "mapped.snap"));
    REQUIRE_OK(snap.save(world, mapped, {.codec = Codec::none}));
    other.open(folder / "other");
    other << "mine" << std::flush;
  }
  REQUIRE(read_file(folder / "other") == "mine");
  require_loads(folder / "mapped.snap");
}

TEST_CASE_METHOD(Web, "A save leaves alone the temporary file of another that is going on") {
  MmapBackend mapped = must(MmapBackend::create(folder / "same.snap"));
  REQUIRE_OK(snap.save(World(), folder / "same.snap"));
  REQUIRE_OK(snap.save(world, mapped));
  require_loads(folder / "same.snap");
}

}  // namespace
}  // namespace ecsnap::test
