#include "ecsnap/core/detail/block.hpp"
#include "salvaging.hpp"

namespace ecsnap::test {
namespace {

using detail::ChunkType;

// Its entities are in no order of their slots, and its pools are in theirs.
World shuffled_world(std::uint32_t count) {
  World world;
  std::vector<Entity> entities(count);
  for (Entity& entity : entities) entity = world.create();
  Random random(count);
  for (std::uint32_t i = 1; i < count; ++i) std::swap(entities[i], entities[random.below(i + 1)]);
  for (const Entity entity : entities) world.destroy(entity);
  for (std::uint32_t i = 0; i < count; ++i) {
    const Entity entity = world.create();
    world.add(entity, Position{static_cast<float>(i), 0, 0});
    if (i % 3 != 0) world.add(entity, Sleeping{});
    if (i % 5 == 0) world.add(entity, Label{i == 5000 ? std::string(900'000, 'a') : "b"});
  }
  return world;
}

TEST_CASE_METHOD(Salvaging, "Pools that follow the live order store ranks, and every way to read gives their slots") {
  const World saved = shuffled_world(70'000);
  const std::string file = save_bytes(snap, saved);
  CHECK(file.size() < save_bytes(snap, saved, {.format = Format::v1_0}).size() * 3 / 4);
  CHECK((file == save_bytes(snap, saved, {.threads = 1})));
  REQUIRE_OK(load_bytes(snap, world, file));
  CHECK(same_world(world, saved));

  const SnapshotInfo info = must(bare.inspect(MemoryBackend(as_bytes(file))));
  const StoredSize& entities = info.worlds[0].entities;
  CHECK((entities.owner_bytes > 140'000 && entities.owner_bytes < entities.stored_bytes));
  for (const SnapshotInfo::Pool& pool : info.worlds[0].pools) CHECK(pool.size.owner_bytes < 1000);

  Entity last;
  saved.each_entity([&](Entity entity) { last = entity; });
  const SnapshotView view = must(SnapshotView::open(MemoryBackend(as_bytes(file))));
  CHECK(must(view.world().components_of(last)).size() == 1);
  CHECK(must(snap.hash(MemoryBackend(as_bytes(file)))) == must(snap.hash(saved)));
}

TEST_CASE_METHOD(Salvaging, "Salvage loses no row with either copy of the live order, and none that needs neither") {
  const World saved = shuffled_world(70'000);
  std::string file = save_bytes(snap, saved, {.parity = false});
  // The order has two blocks, and then their copies.
  damage(file, ChunkType::block, detail::section::live, 0);
  damage(file, ChunkType::block, detail::section::live, 3);
  recover(file);
  CHECK(result.complete());
  CHECK(same_world(world, saved));

  damage(file, ChunkType::block, detail::section::live, 1);
  recover(file);
  CHECK(pool("game.position").lost == Rows{{65'536, 70'000 - 65'536}});
  world.each<Position>([&](Entity entity, const Position& position) {
    if (position != *saved.get<Position>(entity)) FAIL("a row has another owner");
  });
}

TEST_CASE_METHOD(Salvaging, "A world whose pools do not follow the live order has no copy of it") {
  World saved = shuffled_world(3000);
  const auto copies = [&] {
    return std::ranges::count_if(split(save_bytes(snap, saved)), [](const Piece& piece) {
      return piece.header.spare() && piece.header.section == detail::section::live;
    });
  };
  CHECK(copies() == 1);
  saved.each_entity([&](Entity entity) { saved.remove_all(entity); });
  for (std::uint32_t slot = 0; slot < 3000; ++slot) {
    saved.add(Entity{slot, 1}, Sleeping{});
    saved.add(Entity{slot, 1}, Position{});
  }
  CHECK(copies() == 0);
}

TEST_CASE_METHOD(Salvaging, "The bytes of a save do not depend on the saves before it, failed ones included") {
  Random random(9);
  for (int round = 0; round < 40; ++round) {
    const World saved = round % 4 == 0 ? shuffled_world(50 + random.below(300)) : random_world(random.next(), 400);
    const SaveOptions options{.codec = all_codecs[random.below(3)],
                              .level = random.one_in(4) ? 9 : 3,
                              .threads = 1 + random.below(2),
                              .format = random.one_in(4) ? Format::v1_0 : Format::v1_1,
                              .parity = !random.one_in(4)};
    if (random.one_in(5)) {
      snap.limits().decoded_bytes = 2000;
      REQUIRE_ERROR(snap.save(saved, MemoryBackend(), options), ErrorCode::limit, "decoded_bytes");
      snap.limits() = {};
    }
    REQUIRE((save_bytes(snap, saved, options) == save_bytes(game_snapshotter(), saved, options)));
  }
}

}  // namespace
}  // namespace ecsnap::test
