#include <fstream>

#include "support/backends.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

enum class Way { memory, string_stream, file_stream, pipe, own_backend, mapping, path, snapshot, count };

void carry(Way way, const Snapshotter& snap, const World& from, World& to, const SaveOptions& options) {
  const TempFolder folder;
  const auto path = folder / "slot";
  const auto through = [&](const Location& out, const LoadSource& in) {
    REQUIRE_OK(snap.save(from, out, options));
    REQUIRE_OK(snap.load(to, in));
  };
  MemoryBackend memory;
  std::stringstream text;
  PipeBuffer pipe;
  std::iostream piped(&pipe);
  QueueBackend queue;
  switch (way) {
    case Way::memory: REQUIRE_OK(load_bytes(snap, to, save_bytes(snap, from, options))); break;
    case Way::string_stream: return through(StreamBackend{text}, StreamBackend{text});
    case Way::pipe: return through(StreamBackend{piped}, StreamBackend{piped});
    case Way::own_backend: return through(queue, queue);
    case Way::path: return through(path, path);
    case Way::file_stream: {
      std::ofstream out(path, std::ios::binary);
      std::ifstream in(path, std::ios::binary);
      return through(StreamBackend{out}, StreamBackend{in});
    }
    case Way::mapping:
      REQUIRE_OK(snap.save(from, must(MmapBackend::create(path)), options));
      REQUIRE_OK(snap.load(to, must(MmapBackend::open(path))));
      break;
    default:
      REQUIRE_OK(snap.save(must(snap.capture(from)), memory, options));
      memory.rewind();
      REQUIRE_OK(snap.restore(to, must(snap.read(memory))));
  }
}

SnapshotInfo inspect(std::string_view file) { return must(Snapshotter().inspect(MemoryBackend{as_bytes(file)})); }

}  // namespace

TEST_CASE("A random history comes back through every backend and codec, and goes on alike") {
  const Snapshotter snap = game_snapshotter();
  std::uint64_t seed = 0;
  for (int way = 0; way < static_cast<int>(Way::count); ++way) {
    for (const Codec codec : all_codecs) {
      CAPTURE(way, codec);
      Random random(++seed);
      World original;
      World copy;
      // The later rounds save a world that was itself loaded.
      for (const int steps : {5, 800, 100}) {
        Random twin = random;
        play(original, random, steps);
        play(copy, twin, steps);
        REQUIRE(same_world(copy, original));
        World next = small_world();
        carry(static_cast<Way>(way), snap, copy, next, {.codec = codec});
        REQUIRE(same_world(next, original));
        copy = std::move(next);
      }
      for (std::size_t left = original.entities().free_slots().size() + 2; left != 0; --left) {
        REQUIRE(copy.create() == original.create());
      }
    }
  }
}

TEST_CASE("Worlds with nothing in them come back") {
  const Snapshotter snap = game_snapshotter();
  World world;
  SECTION("a new one") {}
  SECTION("one of bare entities") {
    for (int i = 0; i < 9; ++i) world.create();
  }
  SECTION("one whose entities are all gone") {
    world = random_world(1, 100);
    world.each_entity([&](Entity entity) { world.destroy(entity); });
  }
  for (const Codec codec : all_codecs) {
    const std::string file = save_bytes(snap, world, {.codec = codec});
    World loaded = small_world();
    REQUIRE_OK(load_bytes(snap, loaded, file));
    CHECK(same_world(loaded, world));
    CHECK(inspect(file).worlds[0].pools.empty());
  }
}

TEST_CASE("A retired slot stays retired") {
  const Snapshotter snap;
  World world;
  const Entity retired = world.create();
  world.create();
  detail::state_of(world).entities.retire(retired);
  World loaded;
  REQUIRE_OK(load_bytes(snap, loaded, save_bytes(snap, world)));
  CHECK_FALSE(loaded.alive(retired));
  CHECK(loaded.create() == Entity{2, 0});
}

TEST_CASE("A world of many blocks comes back, in bytes that do not depend on the threads") {
  const Snapshotter snap = game_snapshotter();
  World world;
  Random random(7);
  for (int i = 0; i < 66'000; ++i) {
    const Entity entity = world.create();
    if (i % 2 == 0) world.add(entity, Follows{{entity.index / 2, 0}});
    if (i % 600 == 0) world.add(entity, Label{std::string(12'000, static_cast<char>(i / 600))});
  }
  play(world, random, 1000);
  const std::string plain = save_bytes(snap, world, {.codec = Codec::none, .threads = 1});
  CHECK(inspect(plain).worlds[0].entities.blocks >= 4);
  CHECK(inspect(plain).worlds[0].pools[0].size.blocks == 2);
  for (const Codec codec : all_codecs) {
    CAPTURE(codec);
    const std::string file = save_bytes(snap, world, {.codec = codec, .threads = 5});
    CHECK((file == (codec == Codec::none ? plain : save_bytes(snap, world, {.codec = codec, .threads = 1}))));
    World loaded;
    REQUIRE_OK(load_bytes(snap, loaded, file, {.threads = 3}));
    if (codec == Codec::none) CHECK(same_world(loaded, world));
    if (codec != Codec::none) CHECK((save_bytes(snap, loaded, {.codec = Codec::none}) == plain));
  }
}

TEST_CASE("A record or a manifest may be larger than a chunk") {
  const Snapshotter snap = game_snapshotter();
  World world = small_world();
  const std::string noise = Random(1).text(50'021);
  std::string text;
  while (text.size() < 4'500'000) text += noise;
  world.add(Entity{3, 0}, Label{text});
  world.add(Entity{1, 1}, Label{"after it"});
  // More than the writer holds back for spare copies.
  const Metadata metadata = {{"large", text.substr(1, 2'500'000)}};
  for (const Codec codec : all_codecs) {
    const std::string file = save_bytes(snap, world, {.codec = codec, .threads = 3, .metadata = metadata});
    World loaded;
    CHECK((must(load_bytes(snap, loaded, file, {.threads = 3})).metadata == metadata));
    CHECK(same_world(loaded, world));
  }
}

TEST_CASE("A list of items may be larger than a chunk") {
  const Snapshotter snap = game_snapshotter();
  World world;
  auto& items = world.add<Inventory>(world.create())->items;
  for (std::uint32_t i = 0; i < 115'000; ++i) items.push_back({i, 3, i % 3 == 0});
  World loaded;
  REQUIRE_OK(load_bytes(snap, loaded, save_bytes(snap, world, {.codec = Codec::lz4})));
  CHECK(same_world(loaded, world));
}

TEST_CASE("The bytes do not depend on the order of registration or of a world's pools") {
  Snapshotter backwards;
  backwards.components().add<Health>("game.health", std::make_unique<HealthFormatter>());
  backwards.components().add<Sleeping>("game.sleeping").add<Inventory>("game.inventory").add<Label>("game.label");
  backwards.components().add<Follows>("game.follows").add<Position>("game.position").add<Item>("unused");
  const Snapshotter snap = game_snapshotter();
  const std::string file = save_bytes(snap, random_world(3, 300));
  CHECK((save_bytes(backwards, random_world(3, 300)) == file));
  // A loaded world has its pools in the order of the file.
  World world;
  REQUIRE_OK(load_bytes(backwards, world, file));
  CHECK((save_bytes(backwards, world) == file));
}

TEST_CASE("Uncompressed values start on a 16-byte boundary") {
  const Position values[] = {{4, 5, 6}, {1, 2, 3}};
  const std::string file = save_bytes(game_snapshotter(), small_world(), {.codec = Codec::none});
  MemoryBackend expected;
  for (const Position& value : values)
    for (const float number : {value.x, value.y, value.z}) expected.write_f32(number);
  CHECK(file.find(as_string(expected.bytes())) % 16 == 0);
  CHECK(hex(as_bytes(file).first(12)) == "894543530d0a1a0a01000100");
}

TEST_CASE("Every zstd level works, the default is 3, and no other is taken") {
  const Snapshotter snap = game_snapshotter();
  World world = small_world();
  Random random(1);
  std::string& text = world.get<Label>({0, 0})->text;
  for (int i = 0; i < 3000; ++i) text += std::array{"north ", "south ", "east ", "west ", "up "}[random.below(5)];
  std::vector<std::string> files;
  for (int level = 1; level <= 22; ++level) {
    World loaded;
    REQUIRE_OK(load_bytes(snap, loaded, files.emplace_back(save_bytes(snap, world, {.level = level}))));
    REQUIRE(same_world(loaded, world));
  }
  CHECK((save_bytes(snap, world) == files[2]));
  CHECK(files[21].size() < files[0].size());
  CHECK(files[0].size() < save_bytes(snap, world, {.codec = Codec::lz4}).size());
  CHECK(save_bytes(snap, world, {.codec = Codec::lz4}).size() < save_bytes(snap, world, {.codec = Codec::none}).size());

  const TempFolder folder;
  for (const int level : {-1, 0, 23}) {
    REQUIRE_ERROR(snap.save(world, folder / "new/slot", {.level = level}), ErrorCode::invalid_argument,
                  "level is " + std::to_string(level), "1 to 22");
  }
  REQUIRE_ERROR(snap.save(world, folder / "slot", {.codec = static_cast<Codec>(3)}), ErrorCode::invalid_argument,
                "codec");
  CHECK(folder.listing().empty());
}

}  // namespace ecsnap::test
