#include <ecsnap/snapshots/snapshot_view.hpp>

#include "support/backends.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

enum class Stance : std::uint8_t { calm, angry };

struct Soldier {
  Position at;
  std::string name;
  Stance stance;
  std::array<std::int16_t, 3> ammo;
  std::optional<float> aim;
  std::pair<std::uint8_t, double> rank;
};
ECSNAP_FIELDS(Soldier, at, name, stance, ammo, aim, rank);

struct Banner {
  std::shared_ptr<Label> label;
};
ECSNAP_FIELDS(Banner, label);

struct Tiles {
  std::vector<std::uint8_t> cells;
};
ECSNAP_FIELDS(Tiles, cells);

Snapshotter army_snapshotter() {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Soldier>("game.soldier");
  snap.components().add<Banner>("game.banner");
  snap.components().add<Tiles>("game.tiles");
  return snap;
}

constexpr std::uint32_t crowd_size = 150'000;

/// Pools of several blocks. The positions are in no order, and each tells its owner.
const World& crowd() {
  static const World world = [] {
    World made;
    std::vector<Entity> all;
    for (std::uint32_t i = 0; i < crowd_size; ++i) all.push_back(made.create());
    Random random(5);
    for (std::uint32_t i = 0; i < crowd_size; ++i) {
      if (i % 3 == 0) made.add(all[i], Label{"unit " + std::to_string(i)});
      const Entity scattered = all[static_cast<std::size_t>(std::uint64_t{i} * 7919 % crowd_size)];
      made.add(scattered, Position{static_cast<float>(scattered.index), static_cast<float>(random.below(9999)), 0});
    }
    return made;
  }();
  return world;
}

/// Counts the bytes that are read.
struct CountingBackend final : ISnapshotBackend {
  explicit CountingBackend(std::string all) : bytes(std::move(all)) {}

  Result<std::size_t> read_some(std::span<std::byte> to) override {
    const std::size_t size = bytes.copy(reinterpret_cast<char*>(to.data()), to.size(), next);
    next += size;
    read += size;
    return size;
  }
  Result<void> seek_to(std::uint64_t place) override {
    next = static_cast<std::size_t>(place);
    return {};
  }
  std::optional<std::uint64_t> total_length() override { return bytes.size(); }

  std::string bytes;
  std::size_t next = 0;
  std::size_t read = 0;
};

Result<SnapshotView> view_of(const std::string& bytes, const ViewOptions& options = {}) {
  return SnapshotView::open(std::make_shared<CountingBackend>(bytes), options);
}

StoredPool pool_of(const SnapshotView& view, std::string_view id) { return view.world().find_pool(id).value(); }

template <class T>
T field(const ValueView& value, std::string_view path) {
  return must(value.at(path)).as<T>().value();
}

void check_crowd_member(const WorldView& world, std::uint32_t slot) {
  const auto components = must(world.components_of({slot, 0}));
  REQUIRE(components.size() == (slot % 3 == 0 ? 2 : 1));
  CHECK(components.back().pool.info().id == "game.position");
  CHECK(field<std::uint32_t>(components.back().row.value(), "x") == slot);
  if (slot % 3 == 0)
    CHECK(field<std::string_view>(components[0].row.value(), "text") == "unit " + std::to_string(slot));
}

TEST_CASE("a view gives the same entities and values from every source and codec") {
  const Snapshotter snap = game_snapshotter();
  const TempFolder folder;
  std::vector<SnapshotView> views = {must(SnapshotView::open(must(snap.capture(crowd()))))};
  CHECK(views[0].file_info() == nullptr);
  for (const Codec codec : all_codecs) {
    const std::string bytes = save_bytes(snap, crowd(), {.codec = codec});
    const auto path = folder / to_string(codec);
    write_file(path, bytes);
    views.push_back(must(SnapshotView::open(path)));
    CHECK(views.back().file_info()->codec == codec);
    views.push_back(must(SnapshotView::open(path, {.cache_bytes = 0, .map = true})));
    views.push_back(must(SnapshotView::open(MemoryBackend(as_bytes(bytes)), {.cache_bytes = 600'000})));
    const auto inside = std::make_shared<CountingBackend>("junk" + bytes + "more");
    REQUIRE(inside->seek(4));
    views.push_back(must(SnapshotView::open(inside)));
  }
  const auto pipe = std::make_shared<QueueBackend>();
  pipe->bytes = save_bytes(snap, crowd());
  views.push_back(must(SnapshotView::open(pipe)));

  for (const SnapshotView& view : views) {
    CHECK(must(view.world().entities())->live().size() == crowd_size);
    for (const std::uint32_t slot : {0U, 1U, 65'535U, 65'536U, 99'999U, crowd_size - 1})
      check_crowd_member(view.world(), slot);
    const IndexedPool labels = must(pool_of(view, "game.label").read_all());
    REQUIRE(labels.size() == crowd_size / 3);
    CHECK(labels.batches().size() > 1);
    CHECK(field<std::string_view>(labels.value(labels.row_of(149'997).value()), "text") == "unit 149997");
    CHECK_FALSE(labels.row_of(1));
  }
}

TEST_CASE("a view reads only the blocks that a call needs, and each once") {
  const auto backend =
      std::make_shared<CountingBackend>(save_bytes(game_snapshotter(), crowd(), {.codec = Codec::none}));
  const SnapshotView view = must(SnapshotView::open(backend));
  CHECK(backend->read < 4096);
  backend->read = 0;
  const StoredPool labels = pool_of(view, "game.label");
  REQUIRE(must(labels.find(3)));
  const std::uint64_t whole_pool = view.file_info()->worlds[0].pools[0].size.stored_bytes;
  CHECK(backend->read != 0);
  CHECK(backend->read < 2 * whole_pool);
  backend->read = 0;
  REQUIRE(must(labels.find(6)));
  CHECK(must(labels.batch(0)).owners()[2] == 6);
  CHECK(backend->read == 0);
  for (std::size_t i = 0; i < labels.batch_count(); ++i) REQUIRE_OK(labels.batch(i));
  CHECK(backend->read < whole_pool);
}

TEST_CASE("a view gives no byte whose checksum fails, and damage elsewhere does not stop it") {
  std::string bytes = save_bytes(game_snapshotter(), crowd(), {.codec = Codec::none});
  bytes[bytes.find("unit 149997")] ^= 1;
  const TempFolder folder;
  write_file(folder / "save", bytes);
  for (const bool map : {false, true}) {
    const SnapshotView view = must(SnapshotView::open(folder / "save", {.map = map}));
    const StoredPool labels = pool_of(view, "game.label");
    REQUIRE_OK(labels.batch(0));
    REQUIRE_OK(pool_of(view, "game.position").read_all());
    REQUIRE_ERROR(labels.batch(labels.batch_count() - 1), ErrorCode::corrupt, "save", "'game.label'", "checksum");
    REQUIRE_ERROR(labels.find(149'997), ErrorCode::corrupt, "checksum");
    REQUIRE_ERROR(labels.read_all(), ErrorCode::corrupt, "checksum");
  }
}

TEST_CASE("with any one byte of a save changed, a view fails or gives the true values") {
  const std::string whole = save_bytes(game_snapshotter(), small_world(), {.codec = Codec::lz4});
  const auto transcript = [](const std::string& bytes) -> std::optional<std::string> {
    const auto view = view_of(bytes);
    if (!view) return std::nullopt;
    std::string text;
    for (const std::uint32_t slot : {0U, 1U, 3U}) {
      const auto components = view->world().components_of({slot, Entity::any_generation});
      if (!components) return std::nullopt;
      for (const auto& one : *components) text += one.pool.info().id + must(one.row.value().to_value()).text();
    }
    return text;
  };
  const std::string wanted = transcript(whole).value();
  std::size_t refused = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string bytes = whole;
    bytes[i] ^= 0x10;
    const auto found = transcript(bytes);
    refused += found ? 0 : 1;
    if (found) REQUIRE(*found == wanted);
  }
  CHECK(refused > whole.size() / 2);
}

TEST_CASE("a view says why it cannot open a source") {
  const std::string bytes = save_bytes(game_snapshotter(), small_world());
  const TempFolder folder;
  const auto opened = [&](const std::string& content) {
    write_file(folder / "save", content);
    return SnapshotView::open(folder / "save", {.map = true});
  };
  REQUIRE_ERROR(SnapshotView::open(folder / "absent"), ErrorCode::not_found, "absent");
  REQUIRE_ERROR(opened(""), ErrorCode::empty, "save");
  REQUIRE_ERROR(opened("{\"entities\": []}"), ErrorCode::foreign, "interchange");
  REQUIRE_ERROR(opened(bytes.substr(0, bytes.size() - 9)), ErrorCode::truncated, "cut off");
  REQUIRE_ERROR(opened(bytes + "x"), ErrorCode::corrupt, "more bytes follow");
  REQUIRE_ERROR(SnapshotView::open(Snapshot()), ErrorCode::empty, "empty");
  REQUIRE_ERROR(SnapshotView::open(std::shared_ptr<ISnapshotBackend>()), ErrorCode::invalid_argument, "null");
}

TEST_CASE("a view keeps to its limits") {
  const std::string bytes = save_bytes(game_snapshotter(), crowd());
  REQUIRE_ERROR(view_of(bytes, {{.decoded_bytes = 1'000'000}}), ErrorCode::limit, "Limits::decoded_bytes");
  REQUIRE_ERROR(view_of(bytes, {{.entities = 1000}}), ErrorCode::limit, "Limits::entities");
  REQUIRE_ERROR(SnapshotView::open(MemoryBackend(as_bytes(bytes)), {{.memory_bytes = 100'000}}), ErrorCode::limit,
                "Limits::memory_bytes");
  const SnapshotView small = must(view_of(bytes, {{.memory_bytes = 1'500'000, .string_bytes = 10}}));
  REQUIRE_OK(pool_of(small, "game.position").batch(0));
  REQUIRE_ERROR(pool_of(small, "game.position").read_all(), ErrorCode::limit, "Limits::memory_bytes");
  REQUIRE_ERROR(small.world().entities(), ErrorCode::limit, "Limits::memory_bytes");
  REQUIRE_ERROR(pool_of(small, "game.label").find(149'997), ErrorCode::limit, "Limits::string_bytes");
}

#ifndef _WIN32
TEST_CASE("a view outlasts a save over its file, and reports a change in place") {
  const Snapshotter snap = game_snapshotter();
  const TempFolder folder;
  REQUIRE_OK(snap.save(crowd(), folder / "save"));
  const SnapshotView replaced = must(SnapshotView::open(folder / "save"));
  REQUIRE_OK(snap.save(small_world(), folder / "save"));
  check_crowd_member(replaced.world(), 300);

  const SnapshotView shortened = must(SnapshotView::open(folder / "save"));
  std::filesystem::resize_file(folder / "save", 40);
  CHECK_FALSE(pool_of(shortened, "game.position").batch(0));
}
#endif

TEST_CASE("columns have the fields of fixed size, wherever they lie in a row") {
  World world;
  for (int i = 0; i < 3; ++i) {
    const auto n = static_cast<std::int16_t>(i);
    world.add(world.create(),
              Soldier{{1, static_cast<float>(i), 3}, "ann", Stance::angry, {7, n, 9}, 2.F, {4, i * 0.5}});
  }
  const BatchView batch = must(pool_of(must(view_of(save_bytes(army_snapshotter(), world))), "game.soldier").batch(0));
  std::string paths;
  for (const ColumnView& column : must(batch.columns())) paths += column.path().text() + " ";
  CHECK(paths == "at.x at.y at.z stance ammo rank[0] rank[1] ");

  const ColumnView y = must(batch.column("at.y"));
  CHECK((y.size() == 3 && y.width() == 4 && y.stride() == 28 && y.scalar_kind() == Kind::f32));
  CHECK(hex({y.data() + 2 * y.stride(), y.width()}) == "00000040");
  CHECK(must(batch.column("ammo[1]")).value(2).as<int>() == 2);
  CHECK(must(batch.column("ammo")).scalar_kind() == Kind::i16);
  CHECK(must(batch.column("rank.1")).value(1).as<double>() == 0.5);
  CHECK(must(batch.column("stance")).value(0).as<int>() == 1);
  CHECK_FALSE(must(batch.column("at")).scalar_kind());
  CHECK(field<std::string_view>(batch.value(2), "name") == "ann");
  REQUIRE_ERROR(batch.column("name"), ErrorCode::invalid_argument, "'name'", "no fixed size");
  REQUIRE_ERROR(batch.column("aim"), ErrorCode::invalid_argument, "no fixed size");
  REQUIRE_ERROR(batch.column("ammo[3]"), ErrorCode::invalid_argument, "'ammo' has no part '3'");
  REQUIRE_ERROR(batch.column("stanse"), ErrorCode::invalid_argument, "did you mean 'stance'");
}

TEST_CASE("the columns of an uncompressed mapped file are not copied") {
  const TempFolder folder;
  REQUIRE_OK(game_snapshotter().save(crowd(), folder / "save", {.codec = Codec::none}));
  for (const bool map : {false, true}) {
    const SnapshotView view = must(SnapshotView::open(folder / "save", {.cache_bytes = 0, .map = map}));
    const ColumnView first = must(must(pool_of(view, "game.position").batch(1)).column("x"));
    const ColumnView again = must(must(pool_of(view, "game.position").batch(1)).column("x"));
    CHECK((first.data() == again.data()) == map);
    CHECK(first.value(9).as<std::uint32_t>() == must(pool_of(view, "game.position").batch(1)).owners()[9]);
  }
}

TEST_CASE("a view has dead slots, resources, shared objects, attachments and large rows") {
  World world = small_world();
  const auto label = std::make_shared<Label>(Label{"red"});
  world.add(world.entities().at(0), Banner{label});
  std::vector<std::uint8_t> cells(9'000'000);
  cells.back() = 7;
  world.add(world.entities().at(3), Tiles{cells});
  world.set_resource<Position>({4, 5, 6});
  const std::string picture(1'000'000, 'p');
  const SnapshotView view =
      must(view_of(save_bytes(army_snapshotter(), world, {.attachments = {{"picture", as_bytes(picture)}}})));
  const WorldView stored = view.world();

  CHECK(must(stored.entity_at(1)) == Entity{1, 1});
  CHECK(must(stored.entity_at(2)) == Entity{});
  CHECK(must(stored.entity_at(Entity::null_index)) == Entity{});
  REQUIRE_ERROR(stored.components_of({1, 0}), ErrorCode::not_found, "no entity 1v0", "generation 1");
  REQUIRE_ERROR(stored.components_of({2, Entity::any_generation}), ErrorCode::not_found, "no entity 2");
  CHECK_FALSE(stored.find_pool("game.absent"));
  CHECK_FALSE(view.find_world("other"));
  REQUIRE_ERROR(pool_of(view, "game.banner").batch(1), ErrorCode::invalid_argument, "no batch 1");

  CHECK(field<int>(must(stored.find_resource("game.position").value().batch(0)).value(0), "y") == 5);
  CHECK(field<int>(must(pool_of(view, "game.tiles").find(3)).value().value(), "cells[8999999]") == 7);
  const auto pointer = field<Value::Shared>(must(pool_of(view, "game.banner").find(0)).value().value(), "label");
  const RowView object = must(stored.shared_object(pointer));
  CHECK(field<std::string_view>(object.value().part(std::size_t{0}).value(), "text") == "red");
  CHECK(must(stored.shared_objects()).size() == 1);
  REQUIRE_ERROR(stored.shared_object({2}), ErrorCode::not_found, "shared object 2");
  CHECK((as_string(must(view.attachment("picture"))) == picture));
  REQUIRE_ERROR(view.attachment("other"), ErrorCode::not_found, "'other'");
}

}  // namespace
}  // namespace ecsnap::test
