#include <bit>
#include <chrono>
#include <future>
#include <limits>
#include <map>
#include <random>

#include "ecsnap/archive/detail/archive.hpp"
#include "interchange/json.hpp"

namespace ecsnap::test {
namespace {

enum class Mood : std::int8_t { glum = -1, calm, merry };
ECSNAP_ENUM(Mood, glum, calm, merry);

struct Holder {
  std::shared_ptr<Label> label;
};
ECSNAP_FIELDS(Holder, label);

struct Tree {
  std::string name;
  std::vector<Tree> branches;
};
ECSNAP_FIELDS(Tree, name, branches);

struct Everything {
  std::uint64_t large = UINT64_MAX;
  std::int64_t small = INT64_MIN;
  std::vector<float> floats;
  std::vector<double> doubles;
  std::string bytes;
  std::array<Mood, 2> moods{Mood::glum, Mood{7}};
  std::pair<int, float> mixed{1, 2.5F};
  std::map<std::string, int> counts{{"$a", 1}};
  std::optional<std::optional<int>> twice;
  std::optional<Entity> maybe;
  std::vector<Entity> others;
  std::variant<int, std::string> either = "text";
  std::chrono::milliseconds wait{250};
  Tree tree{"oak", {{"twig", {}}}};
  Position from{}, to{};
  std::shared_ptr<Label> shared;
  bool locked = true;
};
ECSNAP_FIELDS(Everything, large, small, floats, doubles, bytes, moods, mixed, counts, twice, maybe, others, either,
              wait, tree, from, to, shared, ECSNAP_FIELD(locked, .read_only = true));

struct Keyed {
  Everything all;
  bool wide = false;
  void serialize(Serializer& s) {
    s("all", all);
    s("wide", wide);
    int narrow = 3;
    double real = 3;
    if (wide) {
      s("$width", real);
    } else {
      s("$width", narrow);
    }
    s("\xFF", narrow);
  }
};

struct Link {
  Entity to;
};
struct LinkFormatter final : BinaryComponentFormatter<Link> {
  void write(const Link& link, ISnapshotBackend& out) const override {
    out.write_u8(7);
    out.write_entity(link.to);
  }
  Link read(ISnapshotBackend& in) const override {
    in.read_u8();
    return {in.read_entity()};
  }
};

TEST_CASE("every kind of value survives JSON bit for bit") {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Everything, Keyed>("everything", "$keyed");
  snap.components().add<Link>("link", std::make_unique<LinkFormatter>());
  World world = small_world();
  const Entity one{1, 1};
  Everything all;
  all.floats = {0.1F,
                -0.0F,
                7.038531e-26F,
                1e-45F,
                std::bit_cast<float>(0x7FC0'0000),
                std::bit_cast<float>(0xFFC0'0001),
                std::numeric_limits<float>::infinity(),
                3.4028235e38F};
  all.doubles = {0.1, -std::numeric_limits<double>::infinity(), 5e-324, 1.2345678901234567e22};
  all.bytes = std::string("a\0\xFF", 3);
  all.others = {one, {1, 0}, {}, {900, 0}, {3, Entity::any_generation}, {Entity::null_index, 4}};
  all.shared = std::make_shared<Label>(Label{"shared \x1B[0m \xE2\x80\xAE"});
  world.add(Entity{0, 0}, all);
  world.add(Entity{0, 0}, Keyed{all});
  all.twice.emplace();
  all.maybe = Entity{};
  world.add(one, all);
  world.add(one, Keyed{all, true});
  all.twice = 5;
  all.maybe = one;
  world.set_resource(all);
  world.add(one, Link{one}, "second");

  const std::string picture(3000, '\x89');
  const std::string text = lossless_json(must(snap.capture(
      world, {.metadata = {{"$place", "\xC0"}}, .attachments = {{"picture", as_bytes(picture)}, {"nothing", {}}}})));
  for (const std::string_view part :
       {R"("large": 18446744073709551615, "small": -9223372036854775808)",
        R"([0.1, -0.0, 7.038530691851209e-26, 1e-45, "NaN", "NaN:ffc00001", "Infinity", 3.4028235e+38])",
        R"("bytes": {"$hex": "6100ff"}, "moods": ["glum", 7], "mixed": [1, 2.5], "counts": [["$a", 1]])",
        R"("others": [1, "1v0", null, "900v0", "3v4294967295", "4294967295v4"])", R"("twice": [null], "maybe": [null])",
        R"("twice": 5, "maybe": 1)", R"("wait": {"ms": 250})", R"("$$width": 3, "$hex:ff": 3)",
        R"("$$width": {"$f64": 3})", R"("$$keyed": {"all")",
        R"("link#second": {"$hex": "070100000001000000", "$entities": [1]})", R"("readOnly": ["locked"])",
        R"(shared \u001b[0m \u202e)"}) {
    CHECK(contains(text, part));
  }

  World back;
  REQUIRE_OK(interchange::from_json(snap, back, text));
  REQUIRE(must(snap.hash(back)) == must(snap.hash(world)));
  REQUIRE(back.get<Everything>(one)->shared == back.resource<Everything>()->shared);
}

TEST_CASE("random floats survive JSON") {
  Snapshotter snap;
  snap.components().add<Everything>("everything");
  std::mt19937_64 engine(6);
  Everything all;
  for (int i = 0; i < 3000; ++i) {
    all.doubles.push_back(std::bit_cast<double>(engine()));
    all.floats.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(engine())));
  }
  World world;
  world.set_resource(all);
  lossless_json(must(snap.capture(world)));
}

TEST_CASE("orders, the free list and retired slots survive JSON") {
  const Snapshotter snap = game_snapshotter();
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    World world = random_world(seed, 200);
    World back;
    REQUIRE_OK(interchange::from_json(snap, back, lossless_json(must(snap.capture(world)))));
    REQUIRE(same_world(world, back));
    lossless_json(must(snap.capture(world, {.subset = Subset().without<Label>()})));
  }
}

TEST_CASE("holes and slots that were never used survive JSON") {
  const std::string text =
      tidied(R"({"entities": [{"id": 1, "components": {"a": {}}}], "schemas": {"b": {"type": "u8"}},
      "holes": {"a": ["2 0"], "b": [0]}, "free": ["0v3 2-3"], "neverUsed": 2, "retired": ["9v4"]})");
  for (const auto* part : {"\"2 0\"", "\"0v3 2-3\"", "\"neverUsed\": 2", "\"9v4\"", "\"b\": {\"type\": \"u8\"}"})
    CHECK(contains(text, part));
}

TEST_CASE("a scene is written as the members of its entities") {
  const Snapshotter snap = game_snapshotter();
  World world;
  Scene scene(world);
  const Entity root = world.create();
  const Entity gone = world.create();
  const Entity first = world.create();
  const Entity second = world.create();
  const Entity orphan = world.create();
  REQUIRE_OK(scene.set_parent(first, root));
  REQUIRE_OK(scene.set_parent(second, root));
  REQUIRE_OK(scene.set_parent(orphan, gone));
  REQUIRE_OK(scene.set_name(first, "Player"));
  REQUIRE_OK(scene.add_tag(first, "hero"));
  REQUIRE_OK(scene.set_active(first, false));
  world.add(first, Position{1.5, 2, 0});
  world.add(second, SceneName{});
  world.destroy(gone);
  REQUIRE(lossless_json(must(snap.capture(world))) == R"({
  "ecsnap": 11,
  "schemas": {
    "game.position": {"type": {"structure": [["x", "f32"], ["y", "f32"], ["z", "f32"]]}}
  },
  "entities": [
    {"id": 0, "components": {}},
    {"id": 4, "components": {
      "ecsnap.parent": {"entity": "1v0", "order": 0}
    }},
    {"id": 2, "parentId": 0, "name": "Player", "isActive": false, "tags": ["hero"], "components": {
      "game.position": {"x": 1.5, "y": 2, "z": 0}
    }},
    {"id": 3, "parentId": 0, "siblingOrder": 1, "components": {
      "ecsnap.name": {"text": ""}
    }}
  ],
  "orders": {
    "ecsnap.parent": [
      "2-4"
    ]
  },
  "free": [
    "1v1"
  ]
}
)");
}

TEST_CASE("several worlds keep their names and their migrations") {
  Snapshotter snap = game_snapshotter();
  int runs = 0;
  snap.migrations().add("count", -5, [&](World&) -> Result<void> {
    ++runs;
    return {};
  });
  const World earth = small_world();
  const World moon;
  const std::string text = lossless_json(must(snap.capture({{"earth", earth}, {"moon", moon}})));
  World back;
  REQUIRE_OK(interchange::from_json(snap, back, text, {.world = "earth"}));
  REQUIRE(same_world(earth, back));
  REQUIRE(runs == 0);
  REQUIRE_OK(interchange::from_json(snap, back, R"({"entities": []})"));
  REQUIRE(runs == 1);
  REQUIRE_ERROR(interchange::from_json(replaced(text, "\"moon\"", "\"earth\"")), ErrorCode::corrupt, "two worlds",
                "earth");
}

TEST_CASE("JSON goes to a path and comes back, and a failure leaves the path as it was") {
  const TempFolder folder;
  const Snapshotter snap = game_snapshotter();
  World world = small_world();
  REQUIRE_OK(interchange::write_json(snap, world, folder / "world.json"));
  const std::string before = read_file(folder / "world.json");
  REQUIRE(before == must(interchange::to_json(snap, world)));
  World back;
  REQUIRE_OK(interchange::load(snap, back, folder / "world.json"));
  REQUIRE(same_world(world, back));

  const interchange::Options failing{
      .progress = [](std::uint64_t, std::uint64_t) { throw std::runtime_error("stop"); }};
  REQUIRE_ERROR(interchange::write_json(must(snap.capture(world)), folder / "world.json", failing),
                ErrorCode::exception, "world.json", "stop");
  REQUIRE(read_file(folder / "world.json") == before);
  REQUIRE(folder.listing() == "world.json");
}

TEST_CASE("JSON drops a shared object that nothing points to, as a load and a save do") {
  struct Orphaning final : detail::IgnoringSink {
    Result<void> begin(const Manifest& manifest) override { return writer->begin(manifest); }
    Result<void> begin_world(const detail::Catalog& catalog) override { return writer->begin_world(catalog); }
    bool wants(std::uint32_t /*world*/, std::uint32_t /*section*/) const override { return true; }
    Result<void> put(detail::Block& block) override {
      detail::Bytes& pointers = block.fixed().own();
      if (block.place.section == detail::section::first_pool)
        std::ranges::fill(std::span(pointers).last(4 * orphans), std::byte{0});
      for (detail::Lane& lane : block.lanes) lane.own();
      return writer->put(block);
    }
    Result<void> finish() override { return writer->finish(); }
    std::unique_ptr<detail::IBlockSink> writer;
    std::size_t orphans = GENERATE(1, 2);
  } sink;
  Snapshotter snap;
  snap.components().add<Holder>("holder");
  World world;
  for (const char* text : {"first", "second"}) world.add(world.create(), Holder{std::make_shared<Label>(Label{text})});
  MemoryBackend out;
  detail::Budget budget(Limits{});
  sink.writer = detail::make_archive_writer(out, {}, budget);
  const std::string whole = save_bytes(snap, world);
  MemoryBackend in(as_bytes(whole));
  must(detail::read_archive(in, sink, budget, 1));

  const Snapshot orphaned = must(snap.read(MemoryBackend(out.bytes())));
  must(snap.load(world, orphaned));
  const std::uint64_t hash = must(snap.hash(must(interchange::from_json(must(interchange::to_json(orphaned))))));
  CHECK(hash == must(snap.hash(world)));
  CHECK(hash != must(snap.hash(orphaned)));
}

TEST_CASE("JSON and model folders are written and read on another thread, into folders that are made") {
  const Snapshotter snap = game_snapshotter();
  const World earth = small_world();
  const World moon = random_world(4, 40);
  const TempFolder folder;
  const Snapshot snapshot = must(snap.capture({{"earth", earth}, {"moon", moon}}));
  const bool as_folder = GENERATE(false, true);
  const std::filesystem::path path = folder / "new/deep/worlds.json";
  const auto write = [&] {
    return as_folder ? interchange::write_folder(snapshot, path) : interchange::write_json(snapshot, path);
  };
  REQUIRE_OK(std::async(std::launch::async, write).get());
  Model model;
  must(snap.load(model, must(std::async(std::launch::async, [&] { return interchange::read(path); }).get())));
  CHECK(same_world(earth, model.at("earth")));
  CHECK(same_world(moon, model.at("moon")));
}

}  // namespace
}  // namespace ecsnap::test
