#include "support/test.hpp"

namespace ecsnap::test {
namespace {

std::vector<Entity> create(World& world, int count) {
  std::vector<Entity> made(static_cast<std::size_t>(count));
  for (Entity& entity : made) entity = world.create();
  return made;
}

std::string entity_order(const World& world) {
  std::string all;
  world.each_entity([&](Entity entity) { all += (all.empty() ? "" : " ") + to_string(entity); });
  return all;
}

World numbered_world(int count) {
  World world;
  for (const Entity entity : create(world, count)) world.add(entity, Health{static_cast<int>(entity.index), 100});
  return world;
}

EntityTable::Parts parts_of(const std::vector<std::uint32_t>& generations, const std::vector<std::uint32_t>& live,
                            const std::vector<std::uint32_t>& free, std::uint32_t unused = 0) {
  EntityTable::Parts parts;
  parts.generations.assign(generations);
  parts.live.assign(live);
  parts.free.assign(free);
  parts.unused = unused;
  return parts;
}

/// Move-only, not assignable, and seen through the count of its token.
struct Lease {
  const int number;
  std::unique_ptr<std::shared_ptr<int>> token;
};

struct alignas(256) Aligned {
  int number;
};
struct alignas(128) AlignedText {
  std::string text;
};

}  // namespace

TEST_CASE("An entity is null by default, and is ordered, hashed and printed") {
  CHECK_FALSE(Entity{});
  CHECK(Entity{0, 0});
  CHECK(Entity{1, 9} < Entity{2, 0});
  CHECK(Entity{1, 0} != Entity{1, 1});
  CHECK(std::hash<Entity>()({1, 0}) != std::hash<Entity>()({1, 1}));
  CHECK(to_string(Entity{}) == "null");
  CHECK(to_string(Entity{7, 0}) == "7");
  CHECK(to_string(Entity{7, 2}) == "7v2");
}

TEST_CASE("The slot that was freed last is reused first, in its next generation") {
  World world;
  const auto all = create(world, 5);
  CHECK(world.destroy(all[1]));
  CHECK(world.destroy(all[3]));
  CHECK_FALSE(world.destroy(all[3]));
  CHECK_FALSE(world.destroy(Entity{}));
  CHECK(world.size() == 3);
  CHECK(entity_order(world) == "0 4 2");
  CHECK_FALSE(world.alive(Entity{3, 1}));

  create(world, 3);
  CHECK(entity_order(world) == "0 4 2 3v1 1v1 5");
  CHECK_FALSE(world.alive(all[3]));

  world.clear();
  CHECK(world.size() == 0);
  CHECK(world.create() == Entity{0, 0});
}

TEST_CASE("A retired slot, or one whose generation cannot grow, is never used again") {
  EntityTable table;
  REQUIRE_OK(table.assign(parts_of({0xFFFF'FFFF, 4, 0}, {0, 1}, {})));
  CHECK(table.destroy({0, 0xFFFF'FFFF}));
  CHECK(table.retire({1, 4}));
  CHECK_FALSE(table.retire({1, 4}));
  CHECK(table.free_slots().empty());
  CHECK(table.create() == Entity{3, 0});
  CHECK(hex(std::as_bytes(ecsnap::detail::alive_bits(table))) == "08");
}

TEST_CASE("An entity table is built from its parts, if they agree") {
  EntityTable table;
  REQUIRE_OK(table.assign(parts_of({0, 1, 2, 3, 0, 0, 0, 0, 0, 7}, {9, 0, 3}, {4, 1}, 1)));
  CHECK(hex(std::as_bytes(ecsnap::detail::alive_bits(table))) == "0902");
  CHECK(table.alive({9, 7}));
  CHECK(table.destroy({9, 7}));
  CHECK(table.live()[0] == 3);
  CHECK(table.create() == Entity{9, 8});
  CHECK(table.create() == Entity{1, 1});
  CHECK(table.unused() == 1);
  CHECK(table.create() == Entity{4, 0});
  CHECK(table.unused() == 0);
  CHECK(table.create() == Entity{10, 0});

  REQUIRE_ERROR(table.assign(parts_of({0, 0}, {1, 1}, {})), ErrorCode::corrupt, "slot 1 is listed twice");
  REQUIRE_ERROR(table.assign(parts_of({0, 0}, {0}, {0})), ErrorCode::corrupt, "slot 0 is listed twice");
  REQUIRE_ERROR(table.assign(parts_of({0, 0}, {2}, {})), ErrorCode::corrupt, "slot 2 does not exist");
  REQUIRE_ERROR(table.assign(parts_of({0, 0}, {}, {1}, 2)), ErrorCode::corrupt, "impossible sizes");
  CHECK(table.slot_count() == 0);
  CHECK(table.create() == Entity{0, 0});
}

TEST_CASE("Rows keep their order, and a removal moves the last into its place") {
  World world = numbered_world(5);
  CHECK(world.add(Entity{2, 0}, Health{-1, 1})->hp == -1);
  CHECK(owners<Health>(world) == "0 1 2 3 4");
  CHECK(world.remove<Health>({1, 0}));
  CHECK_FALSE(world.remove<Health>({1, 0}));
  CHECK_FALSE(world.remove<Label>({0, 0}));
  CHECK(owners<Health>(world) == "0 4 2 3");
  world.destroy({0, 0});
  CHECK(owners<Health>(world) == "3 4 2");
  CHECK(world.get<Health>({3, 0})->hp == 3);
  CHECK(world.get<Health>({4, 0})->hp == 4);
  CHECK(world.count<Health>() == 3);
  CHECK(world.count<Label>() == 0);
}

TEST_CASE("A stale or null handle reaches nothing") {
  World world = numbered_world(1);
  world.destroy({0, 0});
  const Entity heir = world.create();
  CHECK_FALSE(world.has<Health>(heir));
  world.add(heir, Health{5, 5});
  for (const Entity wrong : {Entity{0, 0}, Entity{}, Entity{5000, 0}}) {
    CHECK(world.get<Health>(wrong) == nullptr);
    CHECK(world.add(wrong, Health{1, 1}) == nullptr);
    CHECK_FALSE(world.remove<Health>(wrong));
  }
  CHECK(world.get<Health>(heir)->hp == 5);
}

TEST_CASE("Named pools and resources are apart from a type's default pool") {
  World world = numbered_world(2);
  for (int i = 0; i < 40; ++i) world.add(Entity{1, 0}, Health{i, 50}, "frame" + std::to_string(i));
  world.set_resource(Health{7, 7});
  for (int i = 0; i < 40; ++i) REQUIRE(world.get<Health>({1, 0}, "frame" + std::to_string(i))->hp == i);
  CHECK_FALSE(world.has<Health>({0, 0}, "frame3"));
  CHECK(world.remove<Health>({1, 0}, "frame3"));
  CHECK(world.get<Health>({1, 0})->hp == 1);

  world.destroy({1, 0});
  world.destroy({0, 0});
  CHECK(world.count<Health>("frame4") == 0);
  CHECK(world.resource<Health>()->hp == 7);
  CHECK(world.remove_resource<Health>());
  CHECK(world.resource<Health>() == nullptr);
}

TEST_CASE("A visit may remove its row, destroy its entity and add others") {
  // Each bit of `removed` and `added` says what the visit of one of four entities does.
  const bool destroys = GENERATE(false, true);
  const bool adds_first = GENERATE(false, true);
  for (unsigned removed = 0; removed < 16; ++removed) {
    for (unsigned added = 0; added < 16; ++added) {
      World world = numbered_world(4);
      std::string visited;
      world.each<Health>([&](Entity entity, Health& health) {
        const int number = health.hp;
        visited += std::to_string(number);
        const bool adds = (added >> number & 1) != 0;
        if (adds && adds_first) world.add(world.create(), Health{9, 9});
        if ((removed >> number & 1) != 0) CHECK((destroys ? world.destroy(entity) : world.remove<Health>(entity)));
        if (adds && !adds_first) world.add(world.create(), Health{9, 9});
      });
      std::sort(visited.begin(), visited.end());
      CAPTURE(destroys, adds_first, removed, added);
      REQUIRE(visited == "0123");
      REQUIRE(static_cast<int>(world.count<Health>()) == 4 - std::popcount(removed) + std::popcount(added));
    }
  }
}

TEST_CASE("A visit of every entity may destroy each") {
  World world = numbered_world(6);
  world.each_entity([&](Entity entity) { world.destroy(entity); });
  CHECK(world.size() == 0);
  CHECK(world.count<Health>() == 0);
}

TEST_CASE("Move-only values survive growth and removal, and each is destroyed once") {
  const auto token = std::make_shared<int>();
  const auto lease = [&](int number) { return Lease{number, std::make_unique<std::shared_ptr<int>>(token)}; };
  {
    World world;
    const auto all = create(world, 100);
    for (const Entity entity : all) world.add(entity, lease(static_cast<int>(entity.index)));
    CHECK(token.use_count() == 101);
    world.add(all[99], lease(-1));
    world.remove<Lease>(all[0]);
    world.destroy(all[1]);
    CHECK(token.use_count() == 99);

    const World moved = std::move(world);
    CHECK(moved.get<Lease>(all[99])->number == -1);
    for (std::size_t i = 2; i < 99; ++i) REQUIRE(moved.get<Lease>(all[i])->number == static_cast<int>(i));
  }
  CHECK(token.use_count() == 1);
}

TEST_CASE("Over-aligned values stay aligned as their pool grows") {
  World world;
  std::uintptr_t all_addresses = 0;
  std::uintptr_t all_text_addresses = 0;
  // Enough for the pool to move from the heap to pages of its own.
  for (const Entity entity : create(world, 20'000)) {
    const int number = static_cast<int>(entity.index);
    all_addresses |= reinterpret_cast<std::uintptr_t>(world.add(entity, Aligned{number}));
    if (number % 100 != 0) continue;
    all_text_addresses |= reinterpret_cast<std::uintptr_t>(world.add(entity, AlignedText{std::to_string(number)}));
  }
  CHECK(all_addresses % 256 == 0);
  CHECK(all_text_addresses % 128 == 0);
  int wrong = 0;
  world.each<Aligned>([&](Entity entity, Aligned& one) { wrong += one.number != static_cast<int>(entity.index); });
  CHECK(wrong == 0);
  CHECK(world.get<AlignedText>({100, 0})->text == "100");
  CHECK(world.get<AlignedText>({19'900, 0})->text == "19900");
  CHECK_FALSE(world.has<AlignedText>({19'901, 0}));
}

}  // namespace ecsnap::test
