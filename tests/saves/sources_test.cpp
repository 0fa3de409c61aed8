// Sources, filters, and the trust that goes with a source.
#include "snapshots/sources.hpp"

#include "saves/state.hpp"
#include "support/test.hpp"
#include "worlds/load.hpp"

namespace ecsnap::test {
namespace {

/// Gives the first row of each pool to another owner.
class OwnerFilter final : public detail::BlockFilter {
 public:
  OwnerFilter(IBlockSource& source, std::uint32_t owner) : BlockFilter(source), owner_(owner) {}

 private:
  Result<void> put(detail::Block& block) override {
    if (block.place.section >= detail::section::first_pool) detail::store(block.owners().own().data(), owner_);
    return next().put(block);
  }

  std::uint32_t owner_;
};

/// Entities 0 and 1 have a position, and slot 2 is free.
World two_positions() {
  World world;
  world.add<Position>(world.create(), Position{1, 2, 3});
  world.add<Position>(world.create(), Position{4, 5, 6});
  world.destroy(world.create());
  return world;
}

TEST_CASE("Only the blocks of a capture are trusted") {
  const Snapshotter snap = game_snapshotter();
  const World world = small_world();
  const Snapshot captured = must(snap.capture(world));
  detail::SnapshotSource blocks(captured);
  CHECK(blocks.trusted());

  detail::BlockFilter unchanged(blocks);
  CHECK_FALSE(unchanged.trusted());
  const Snapshot filtered = must(detail::collect_snapshot(unchanged));
  CHECK_FALSE(detail::SnapshotSource(filtered).trusted());
  CHECK(must(snap.hash(filtered)) == must(snap.hash(world)));

  const TempFolder folder;
  const Location path = folder / "a.snap";
  REQUIRE_OK(snap.save(captured, path));
  detail::Budget budget(Limits{});
  CHECK_FALSE(detail::ArchiveSource(path, budget, {}).trusted());
  const Snapshot read = must(snap.read(path.path()));
  CHECK_FALSE(detail::SnapshotSource(read).trusted());
}

TEST_CASE("A load that has been recycled, as a History's is, still checks a source that is not trusted") {
  const auto [owner, complaint] =
      GENERATE(std::pair(1U, "two rows"), std::pair(2U, "not alive"), std::pair(900U, "not alive"));
  const Snapshotter snap = game_snapshotter();
  World world = two_positions();
  const Snapshot captured = must(snap.capture(world));
  detail::SnapshotSource blocks(captured);

  const LoadOptions options;
  detail::Budget budget(Limits{});
  detail::Load load(detail::state_of(snap).registries, options, budget, detail::Load::Purpose::one_world);
  const auto restore = [&](detail::IBlockSource& source) {
    const WorldRef live(world);
    const Result<void> done = load.stage(source).and_then([&] { return load.commit(detail::adapter_of(live)); });
    load.recycle();
    return done;
  };
  REQUIRE_OK(restore(blocks));
  REQUIRE_OK(restore(blocks));

  OwnerFilter damaged(blocks, owner);
  REQUIRE_ERROR(restore(damaged), ErrorCode::corrupt, complaint);
  CHECK(same_world(world, two_positions()));
  REQUIRE_ERROR(verify(must(detail::collect_snapshot(damaged))), ErrorCode::corrupt, complaint);

  REQUIRE_OK(restore(blocks));
  CHECK(same_world(world, two_positions()));
}

TEST_CASE("A pool's key is read from its text, and sorts as a file does") {
  CHECK(PoolKey::parse("game.position") == PoolKey{"game.position"});
  CHECK(PoolKey::parse("game.position#a#b", true) == PoolKey{"game.position", "a#b", true});
  CHECK(PoolKey{"game.position", "previous"}.text() == "game.position#previous");

  // As text, "a!" would come before "a#z".
  Snapshotter snap;
  snap.components().add<Position>("a");
  snap.components().add<Label>("a!");
  World world;
  const Entity entity = world.create();
  world.set_resource(Position{});
  world.add<Label>(entity, Label{});
  world.add<Position>(entity, Position{}, "z");
  world.add<Position>(entity, Position{});
  const Snapshot captured = must(snap.capture(world));
  std::vector<PoolKey> keys;
  for (const PoolInfo& pool : detail::data_of(captured).catalogs.front().pools) keys.push_back(pool.pool_key());
  CHECK(keys == std::vector<PoolKey>{{"a"}, {"a", "z"}, {"a!"}, {"a", "", true}});
  CHECK(std::ranges::is_sorted(keys));
}

}  // namespace
}  // namespace ecsnap::test
