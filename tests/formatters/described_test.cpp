#include "support/test.hpp"

namespace ecsnap::test {
namespace {

enum class Team : std::int16_t { red = -3, blue = 300 };

struct Scalars {
  bool flag;
  std::int8_t i8;
  std::uint8_t u8;
  std::int16_t i16;
  std::uint16_t u16;
  std::int32_t i32;
  std::uint32_t u32;
  std::int64_t i64;
  std::uint64_t u64;
  float f32;
  double f64;
  char letter;
  Team team;
  Entity entity;
  bool operator==(const Scalars&) const = default;
};
ECSNAP_FIELDS(Scalars, flag, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, letter, team, entity);

struct Padded {
  std::uint8_t small;
  std::uint64_t large;
  std::uint16_t last;
  bool operator==(const Padded&) const = default;
};
ECSNAP_FIELDS(Padded, small, large, last);

struct Nested {
  Position at;
  std::int16_t grid[2][3];
  std::array<Label, 2> labels;
  std::array<Item, 2> hands;
  std::vector<std::vector<std::string>> pages;
  std::vector<bool> bits;
  std::vector<Entity> friends;
  std::vector<Sleeping> nothings;
  Sleeping nothing;
  bool operator==(const Nested&) const = default;
};
ECSNAP_FIELDS(Nested, at, grid, labels, hands, pages, bits, friends, nothings, nothing);

struct Route {
  std::vector<Padded> stops;
  bool operator==(const Route&) const = default;
};
ECSNAP_FIELDS(Route, stops);

struct Tree {
  int value = 0;
  std::vector<Tree> children;
  bool operator==(const Tree&) const = default;
};
ECSNAP_FIELDS(Tree, value, children);

struct Cached {
  int saved = 0;
  int cache = -1;
};
ECSNAP_FIELDS(Cached, saved, ECSNAP_SKIP(cache));

struct Reordered {
  float z, x, y;
};
ECSNAP_FIELDS(Reordered, z, x, y);

struct NumberLabel {
  std::vector<Position> text;
};
ECSNAP_FIELDS(NumberLabel, text);

Scalars random_scalars(Random& random) {
  const std::uint64_t bits = random.next() >> random.below(64);
  return {random.one_in(2),
          static_cast<std::int8_t>(bits),
          static_cast<std::uint8_t>(bits >> 3),
          static_cast<std::int16_t>(bits),
          static_cast<std::uint16_t>(bits >> 5),
          static_cast<std::int32_t>(bits),
          random.below(3),
          static_cast<std::int64_t>(0 - bits),
          bits,
          static_cast<float>(random.below(64)) / 4,
          static_cast<double>(bits) / 3,
          static_cast<char>(bits),
          random.one_in(2) ? Team::red : Team::blue,
          {random.below(100), random.below(2)}};
}

Nested random_nested(Random& random) {
  Nested made{};
  made.at = {1, 2, static_cast<float>(random.below(9))};
  made.grid[random.below(2)][random.below(3)] = -7;
  made.labels[random.below(2)].text = random.text(random.below(30));
  made.hands[1] = {random.below(5), 2, true};
  made.pages.resize(random.below(3));
  for (auto& page : made.pages) page.resize(random.below(3), random.text(random.below(20)));
  for (std::uint32_t i = random.below(12); i != 0; --i) made.bits.push_back(random.one_in(2));
  made.friends.resize(random.below(3), Entity{random.below(9), 1});
  made.nothings.resize(random.below(4));
  return made;
}

template <class T, class Make>
void require_round_trips(Make make) {
  Snapshotter snap;
  snap.components().add<T>("value");
  Random random(1);
  // Small blocks are stored as they are, and larger ones by column.
  for (const int rows : {1, 101}) {
    World world;
    for (int i = 0; i < rows; ++i) world.add(world.create(), make(random));
    for (const Codec codec : all_codecs) {
      CAPTURE(rows, codec);
      const std::string file = save_bytes(snap, world, {.codec = codec});
      World loaded;
      REQUIRE_OK(load_bytes(snap, loaded, file));
      REQUIRE(same_pool<T>(world, loaded));

      // A program that does not know the type must carry it unchanged.
      const Snapshotter stranger;
      REQUIRE(must(load_bytes(stranger, loaded, file)).unknown_pools == std::vector<std::string>{"value"});
      REQUIRE((save_bytes(stranger, loaded, {.codec = codec}) == file));
    }
  }
}

}  // namespace

TEST_CASE("A description gives names, kinds and a schema") {
  const TypeInfo& item = type_info<Item>();
  CHECK(item.name() == "Item");
  CHECK(item.size() == sizeof(Item));
  REQUIRE(item.fields().size() == 3);
  CHECK(item.field("count")->offset == offsetof(Item, count));
  CHECK(item.field("count")->type().kind() == Kind::u16);
  CHECK(item.field("weight") == nullptr);
  CHECK(type_info<Inventory>().field("items")->type().item() == &item);
  CHECK(type_info<Cached>().make().get<Cached>()->cache == -1);

  CHECK(must(type_info<Scalars>().schema()).text() ==
        "{flag: bool, i8: i8, u8: u8, i16: i16, u16: u16, i32: i32, u32: u32, i64: i64, u64: u64, f32: f32, f64: f64, "
        "letter: u8, team: i16, entity: entity}");
  CHECK(must(type_info<Inventory>().schema()).text() == "{items: list<{id: u32, count: u16, cursed: bool}>}");
  CHECK(must(type_info<Tree>().schema()).text() == "{value: i32, children: list<...>}");
  CHECK(must(type_info<Padded>().schema()).layout().fixed_size == 11);
  CHECK(must(type_info<Sleeping>().schema()).layout().fixed_size == 0);
}

TEST_CASE("Scalars, enums and entities come back") { require_round_trips<Scalars>(random_scalars); }

TEST_CASE("Strings, arrays, vectors and nested types come back") { require_round_trips<Nested>(random_nested); }

TEST_CASE("Vectors of padded items come back, empty ones too") {
  require_round_trips<Route>([](Random& random) {
    return Route{std::vector(random.below(4), Padded{1, random.next(), 3})};
  });
}

TEST_CASE("A type that holds itself comes back") {
  require_round_trips<Tree>([](Random& random) {
    return Tree{1, {{2, {}}, {3, std::vector(random.below(3), Tree{4, {}})}}};
  });
}

TEST_CASE("Floats come back bit for bit") {
  const std::uint32_t patterns[] = {0x8000'0000, 0x7FC0'0001, 0xFFA0'0000, 0x7F80'0000, 1, 0x7F7F'FFFF, 0x3F80'0000};
  const Snapshotter snap = game_snapshotter();
  World world;
  for (std::size_t i = 0; i < 200; ++i) {
    std::memcpy(&world.add(world.create(), Position{0, 1, 2})->x, &patterns[i % 7], 4);
  }
  for (const Codec codec : all_codecs) {
    World loaded;
    REQUIRE_OK(load_bytes(snap, loaded, save_bytes(snap, world, {.codec = codec})));
    for (std::uint32_t i = 0; i < 200; ++i)
      REQUIRE(std::memcmp(&loaded.get<Position>({i, 0})->x, &patterns[i % 7], 4) == 0);
  }
}

TEST_CASE("Padding never reaches the file") {
  Snapshotter snap;
  snap.components().add<Padded>("padded").add<Route>("route");
  const auto saved_with = [&](int padding) {
    const auto fill = [&](Padded& value) {
      std::memset(&value, padding, sizeof value);
      value.small = 1;
      value.large = 2;
      value.last = 3;
    };
    World world;
    const Entity entity = world.create();
    fill(*world.add<Padded>(entity));
    fill(world.add<Route>(entity)->stops.emplace_back());
    return save_bytes(snap, world, {.codec = Codec::none});
  };
  CHECK((saved_with(0) == saved_with(0xAB)));
}

TEST_CASE("A member that is not listed gets its default") {
  Snapshotter snap;
  snap.components().add<Cached>("cached");
  World world;
  const Entity entity = world.create();
  world.add(entity, Cached{5, 6});
  REQUIRE_OK(load_bytes(snap, world, save_bytes(snap, world)));
  CHECK(world.get<Cached>(entity)->saved == 5);
  CHECK(world.get<Cached>(entity)->cache == -1);
}

TEST_CASE("Fields are matched by name, and one that cannot fit is named") {
  const std::string file = save_bytes(game_snapshotter(), small_world());
  Snapshotter snap;
  snap.components().add<Reordered>("game.position");
  World world;
  REQUIRE_OK(load_bytes(snap, world, file));
  const Reordered hero = *world.get<Reordered>({0, 0});
  CHECK(Position{hero.x, hero.y, hero.z} == Position{1, 2, 3});

  snap.components().add<NumberLabel>("game.label");
  REQUIRE_ERROR(load_bytes(snap, world, file), ErrorCode::incompatible, "'game.label'", "field 'text'", "string");
}

TEST_CASE("A described formatter writes single values, packed and little-endian") {
  ComponentRegistry registry;
  registry.add<Padded>("padded").add<Nested>("nested").add<Item>("item").add<Sleeping>("sleeping");
  MemoryBackend bytes;
  registry.formatter<Padded>()->write({1, 0x0203, 4}, bytes);
  registry.formatter<Sleeping>()->write({}, bytes);
  CHECK(hex(bytes.bytes()) == "0103020000000000000400");

  Random random(5);
  const Nested nested = random_nested(random);
  registry.formatter("nested")->write_boxed(Box(nested), bytes);
  bytes.rewind();
  CHECK(registry.formatter<Padded>()->read(bytes) == Padded{1, 0x0203, 4});
  CHECK(registry.formatter("sleeping")->read_boxed(bytes).get<Sleeping>() != nullptr);
  const Box box = registry.formatter("nested")->read_boxed(bytes);
  REQUIRE_OK(bytes);
  CHECK(*box.get<Nested>() == nested);
  CHECK(box.get<Padded>() == nullptr);
  CHECK(bytes.position() == bytes.bytes().size());

  for (std::size_t size = 11; size < bytes.bytes().size(); ++size) {
    MemoryBackend cut{bytes.bytes().subspan(11, size - 11)};
    REQUIRE_FALSE(registry.formatter("nested")->read_boxed(cut));
    REQUIRE_ERROR(cut, ErrorCode::truncated, "offset");
  }
  MemoryBackend bad_bool{as_bytes("iiiicc\x02")};
  CHECK_FALSE(registry.formatter("item")->read_boxed(bad_bool));
  REQUIRE_ERROR(bad_bool, ErrorCode::corrupt, "a bool holds 2");
}

}  // namespace ecsnap::test
