#include "ecsnap/archive/detail/checksum.hpp"
#include "rich_game.hpp"

namespace ecsnap::test::rich {
namespace {

struct Deltas {
  /// Checks the delta after a trip through its bytes, and gives its size.
  std::size_t exact(const Snapshot& before, const Snapshot& after) const {
    const Delta delta = must(Delta::read(must(Delta::between(before, after)).bytes()));
    const Snapshot rebuilt = must(delta.patch(before));
    REQUIRE(delta.result_id() == must(state_id(after)));
    REQUIRE((bytes_of(snap, rebuilt) == bytes_of(snap, after)));
    return delta.bytes().size();
  }
  template <class Change>
  std::size_t size_of(Change change) {
    const Snapshot before = must(snap.capture(world));
    change();
    return exact(before, must(snap.capture(world)));
  }
  Entity at(std::uint32_t slot) const { return world.entities().at(slot); }

  int uploads = 0;
  Snapshotter snap = snapshotter(uploads);
  World world;
  Random random{7};
};

std::string resealed(std::string delta) {
  const std::uint64_t sum = detail::checksum(as_bytes(delta).first(delta.size() - 8));
  detail::store(reinterpret_cast<std::byte*>(&delta[delta.size() - 8]), sum);
  return delta;
}

TEST_CASE_METHOD(Deltas, "Random histories are patched exactly, forward and back") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    random = Random(seed);
    world.clear();
    World other;
    Snapshot before = must(snap.capture(world));
    for (int step = 0; step < 25; ++step) {
      play(world, random, 1 + random.below(step % 5 == 0 ? 150 : 6));
      play(other, random, 2);
      const std::string picture = random.text(step % 3) + std::string(400, 'p');
      SaveOptions options{.metadata = {{"step", std::to_string(step / 2)}}};
      if (step % 4 != 0) options.attachments = {{"picture", picture}};
      const Snapshot after =
          must(step % 7 < 3 ? snap.capture({{"", world}, {"other", other}}, options) : snap.capture(world, options));
      exact(before, after);
      exact(after, before);
      before = after;
    }
  }
}

TEST_CASE_METHOD(Deltas, "Sections of many blocks are patched exactly") {
  for (int i = 0; i < 70'000; ++i) {
    const Entity one = world.create();
    world.add(one, Position{static_cast<float>(i), 0, 0});
    if (i % 100 == 0) world.add(one, Label{random.text(1500)});
    if (i % 200 == 0) world.add(one, Notes{{{random.text(1300), i}}, {i}, {std::make_shared<Node>()}});
  }
  CHECK(size_of([&] { play(world, random, 60); }) < 4000);
}

TEST_CASE_METHOD(Deltas, "A state id sees what the hash does not") {
  for (int i = 0; i < 3; ++i) world.create();
  World other = {};
  for (int i = 0; i < 3; ++i) other.create();
  for (const std::uint32_t slot : {0, 1}) world.destroy(at(slot));
  for (const std::uint32_t slot : {1, 0}) other.destroy(other.entities().at(slot));
  for (World* one : {&world, &other, &world, &other}) one->create();
  REQUIRE(must(snap.hash(world)) == must(snap.hash(other)));
  const Snapshot first = must(snap.capture(world));
  const Snapshot second = must(snap.capture(other));
  REQUIRE(must(state_id(first)) != must(state_id(second)));
  REQUIRE(must(state_id(first)) == must(state_id(must(snap.read(MemoryBackend(as_bytes(save_bytes(snap, world))))))));

  const Delta delta = must(Delta::between(first, second));
  REQUIRE_ERROR(delta.patch(second), ErrorCode::wrong_base, "the delta's result");
  REQUIRE_ERROR(delta.patch(Snapshot()), ErrorCode::wrong_base, "no world");
  REQUIRE_ERROR(Delta::between(first, Snapshot()), ErrorCode::invalid_argument, "the second snapshot");
}

TEST_CASE_METHOD(Deltas, "Small changes make small deltas") {
  for (int i = 0; i < 4000; ++i) world.add(world.create(), Position{static_cast<float>(random.below(100'000)), 0, 1});
  CHECK(size_of([] {}) <= 64);
  CHECK(size_of([&] { world.get<Position>(at(77))->y = 2; }) < 80);
  CHECK(size_of([&] { world.destroy(at(5)); }) < 130);

  SECTION("In a large value") {
    const std::string noise = random.text(200'000);
    std::vector<std::uint8_t>& heights = world.set_resource(Terrain{{noise.begin(), noise.end()}}).heights;
    CHECK(size_of([&] {
            ++heights[1000];
            heights.insert(heights.begin() + 50'000, 9);
            heights.erase(heights.begin() + 120'000, heights.begin() + 120'700);
            ++heights[190'000];
          }) < 150);
    for (std::uint16_t& cell : world.add<Tiles>(at(1))->cells) cell = static_cast<std::uint16_t>(random.next());
    CHECK(size_of([&] { ++world.get<Tiles>(at(1))->cells[150]; }) < 100);
  }
  SECTION("In a pool that is sorted again") {
    std::vector<std::pair<Entity, Position>> rows;
    world.each<Position>([&](Entity one, const Position& value) { rows.emplace_back(one, value); });
    const auto sort = [&] {
      std::ranges::stable_sort(rows, {}, [](const auto& row) { return row.second.x; });
      for (const auto& row : rows) world.remove<Position>(row.first);
      for (const auto& row : rows) world.add(row.first, row.second);
    };
    sort();
    CHECK(size_of([&] {
            for (std::size_t i = 0; i < rows.size(); i += 100) rows[i].second.x += 900;
            sort();
          }) < 600);
  }
  SECTION("Where a shared object goes, and the rest get other numbers") {
    const std::uint64_t kinds = GENERATE(1, 50, 1'000'000);
    const auto node = [&] { return std::make_shared<Node>(Node{static_cast<int>(random.below(kinds)), {}, {}}); };
    std::vector<std::shared_ptr<Node>>& listed = world.add<Notes>(at(0))->nodes;
    for (std::uint32_t slot = 10; slot < 1000; ++slot) {
      world.add(at(slot), Holder{0, node()});
      listed.push_back(node());
    }
    CHECK(size_of([&] { world.get<Holder>(at(12))->node = nullptr; }) < 160);
    CHECK(size_of([&] { listed.erase(listed.begin() + 3); }) < 160);
  }
}

TEST_CASE_METHOD(Deltas, "A delta between unrelated worlds is hardly larger than a save") {
  const auto make = [&](std::uint64_t spread) {
    World made;
    play(made, random, 300);
    for (int i = 0; i < 5000; ++i) made.add(made.create(), Position{static_cast<float>(random.below(spread)), 0, 0});
    return must(snap.capture(made));
  };
  const Snapshot noisy = make(1'000'000);
  const Snapshot plain = make(2);
  for (const auto& [from, to] : {std::pair(noisy, plain), std::pair(plain, noisy), std::pair(plain, make(2))}) {
    MemoryBackend file;
    REQUIRE_OK(snap.save(to, file));
    CHECK(exact(from, to) <= file.bytes().size() * 105 / 100);
  }
}

TEST_CASE_METHOD(Deltas, "Schemas and the record of migrations may differ") {
  play(world, random, 200);
  const Snapshot before = must(snap.capture(world));
  Snapshotter later;
  later.components().add<Label>("game.position");
  later.migrations().add("renamed", 1, [](World&) {});
  World other;
  other.add(other.create(), Label{"text"});
  exact(before, must(later.capture(other)));
}

TEST_CASE_METHOD(Deltas, "Damaged and crafted deltas are refused") {
  play(world, random, 300);
  const Snapshot before = must(snap.capture(world));
  play(world, random, 12);
  const Snapshot after = must(snap.capture(world));
  const std::string good = as_string(must(Delta::between(before, after)).bytes());
  const auto apply = [&](const std::string& bytes, const Limits& limits = {}) {
    return Delta::read(as_bytes(bytes), limits).and_then([&](const Delta& delta) { return delta.patch(before); });
  };
  REQUIRE_ERROR(apply(""), ErrorCode::empty, "empty");
  REQUIRE_ERROR(apply(good + "x"), ErrorCode::corrupt, "1 more bytes");
  REQUIRE_ERROR(apply(bytes_of(snap, after)), ErrorCode::foreign, "is an ecsnap snapshot");
  REQUIRE_ERROR(load_bytes(snap, world, good), ErrorCode::foreign, "is an ecsnap delta");
  REQUIRE_ERROR(apply(resealed(good.substr(0, 4) + "\3" + good.substr(5))), ErrorCode::newer, "form 3");
  REQUIRE_ERROR(apply(good, {.decoded_bytes = after.size_bytes() / 2}), ErrorCode::limit, "decoded_bytes");
  REQUIRE_ERROR(apply(good, {.entities = 3}), ErrorCode::limit, "entities");
  for (std::size_t at = 1; at < good.size(); ++at) {
    CAPTURE(at);
    REQUIRE_ERROR(apply(good.substr(0, at)), ErrorCode::truncated, "cut off");
    std::string changed = good;
    changed[at] = static_cast<char>(changed[at] ^ 1 << at % 8);
    REQUIRE_FALSE(apply(changed));
    if (const auto result = apply(resealed(changed), Limits::tight()))
      REQUIRE(must(state_id(*result)) == must(state_id(after)));
  }
}

}  // namespace
}  // namespace ecsnap::test::rich
