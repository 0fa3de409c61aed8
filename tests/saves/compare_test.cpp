#include "golden/hinted.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Tiles {
  std::vector<std::uint16_t> all;
};
ECSNAP_FIELDS(Tiles, all);

struct WideTiles {
  std::vector<double> all;
};
ECSNAP_FIELDS(WideTiles, all);

SnapshotView view_of(const Snapshotter& snap, const Worlds& worlds, const SaveOptions& options = {}) {
  return must(SnapshotView::open(must(snap.capture(worlds, options))));
}

template <class Component>
SnapshotView view_holding(Component value) {
  Snapshotter snap;
  snap.components().add<Component>("c");
  World world;
  world.add(world.create(), std::move(value));
  return view_of(snap, world);
}

std::string side_text(const Difference::Side& side) {
  if (const auto* stored = std::get_if<ValueView>(&side)) return must(stored->to_value()).text();
  if (const auto* fact = std::get_if<Value>(&side)) return fact->text();
  if (const auto* bytes = std::get_if<std::span<const std::byte>>(&side)) return hex(*bytes);
  return "-";
}

std::string differences(const SnapshotView& a, const SnapshotView& b, const DiffOptions& options = {}) {
  std::string lines;
  const auto add_line = [&](const Difference& one) {
    lines += to_string(one.subject);
    if (one.world) lines += " in " + std::string(*one.world);
    if (one.entity) lines += " " + std::to_string(*one.entity);
    if (one.pool != nullptr) lines += " " + one.pool->key();
    if (one.name) lines += " " + std::string(*one.name);
    if (!one.field.empty()) lines += " " + one.field.text();
    if (one.offset) lines += " at " + std::to_string(*one.offset);
    lines += ": " + side_text(one.a) + " " + side_text(one.b) + "\n";
    return true;
  };
  const std::uint64_t count = must(diff_saves(a, b, add_line, options));
  CHECK(count == static_cast<std::uint64_t>(std::ranges::count(lines, '\n')));
  return lines;
}

}  // namespace

TEST_CASE("diff_saves gives each difference with its place and both sides") {
  const Snapshotter snap = game_snapshotter();
  const World before = small_world();
  World after = small_world();
  after.get<Position>({0, 0})->x = 1.5F;
  after.get<Health>({0, 0})->max = 101;
  after.remove<Label>({0, 0});
  after.get<Inventory>({3, 0})->items[1].count = 5;
  after.create();
  const SnapshotView a = view_of(snap, before, {.metadata = {{"level", "Caves"}}});
  const SnapshotView b = view_of(snap, after, {.attachments = {{"map", as_bytes("xyz")}}});
  const std::string state = R"(component 0 game.health $hex at 4: 64 65
component 0 game.label: {text: "Ada"} -
component 0 game.position x: 1 1.5
entity 2: - {generation: 1}
component 3 game.inventory items[1].count: 1 5
slots free at 0: [2] []
)";
  CHECK(differences(a, b, {.ignore_metadata = true}) == state);
  CHECK(differences(a, b) == state + "metadata level: \"Caves\" -\nattachment map: - {bytes: 3}\n");

  const World nothing;
  CHECK(differences(view_of(snap, {{"earth", before}, {"moon", nothing}}), view_of(snap, {{"earth", after}}))
            .starts_with("component in earth 0 game.health"));
}

TEST_CASE("The callback of diff_saves can stop it, or throw") {
  const SnapshotView a = view_holding(Tiles{{1, 2, 3, 4}});
  const SnapshotView b = view_holding(Tiles{{5, 6, 7, 8}});
  int calls = 0;
  CHECK(must(diff_saves(a, b, [&](const Difference&) { return ++calls < 2; })) == 2);
  CHECK(calls == 2);
  REQUIRE_ERROR(diff_saves(a, b, [](const Difference&) -> bool { throw std::runtime_error("no room"); }),
                ErrorCode::exception, "no room");
  REQUIRE_ERROR(diff_saves(a, b, {}), ErrorCode::invalid_argument, "empty");
}

TEST_CASE("One state has no difference between formats and codecs") {
  const Snapshotter snap = golden::travel_snapshotter();
  const World world = golden::travellers(3, true);
  const std::string old = save_bytes(snap, world, {.codec = Codec::lz4, .format = Format::v1_0});
  CHECK(differences(must(SnapshotView::open(MemoryBackend(as_bytes(old)))), view_of(snap, world)) == "");
}

TEST_CASE("An item that comes or goes is one difference, whatever kind the numbers are") {
  CHECK(differences(view_holding(Tiles{{1, 2, 3}}), view_holding(Tiles{{1, 9, 2, 3}})) ==
        "component 0 c all[1]: - 9\n");
  // Their bytes first differ in the middle of an item.
  CHECK(differences(view_holding(Tiles{{7, 1, 1}}), view_holding(Tiles{{7, 257}})) ==
        "component 0 c all[1]: 1 257\ncomponent 0 c all[2]: 1 -\n");
  CHECK(differences(view_holding(Tiles{{1, 0, 3, 4}}), view_holding(WideTiles{{1, -0.0, 4}})) ==
        "schema c type: \"{all: list<u16>}\" \"{all: list<f64>}\"\n"
        "component 0 c all[1]: 0 -0\ncomponent 0 c all[2]: 3 -\n");
}

TEST_CASE("A long list of numbers costs a comparison little work, and one limit bounds the rest") {
  const DiffOptions little{.limits = Limits{.elements = 0}};
  Tiles tiles{std::vector<std::uint16_t>(600'000, 3)};
  const SnapshotView a = view_holding(tiles);
  tiles.all[500'000] = 4;
  CHECK(differences(a, view_holding(tiles), little) == "component 0 c all[500000]: 3 4\n");
  const SnapshotView wide = view_holding(WideTiles{std::vector<double>(600'000, 3)});
  REQUIRE_ERROR(diff_saves(
                    a, wide, [](const Difference&) { return true; }, little),
                ErrorCode::limit, "entity 0: component 'c'", "too much work", "Limits::elements");
}

}  // namespace ecsnap::test
