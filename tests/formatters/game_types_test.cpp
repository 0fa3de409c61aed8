// The types that games have: thin derived structs, bit-fields, atomics, and values that only a `SaveAs` can make.
#include <complex>

#include "carry.hpp"

namespace game_types {

using namespace ecsnap;
using namespace ecsnap::test;

struct Vec {
  float x = 0, y = 0;
};
ECSNAP_FIELDS(Vec, x, y);
struct Place : Vec {};
struct Home : Place {};
struct Speed final : Vec {
  Speed() = default;
  Speed(float along, float up) : Vec{along, up} {}
};
struct Tall : Vec {
  float z;
};

template <class T>
struct Range {
  T low, high;
};
template <class T>
ECSNAP_FIELDS(Range<T>, low, high);
struct Ages : Range<std::uint8_t> {};

// It is not plain data, so a derived class puts a member in its padding.
struct Padded {
  Padded() {}
  double wide = 0;
  char narrow = 0;
};
ECSNAP_FIELDS(Padded, wide, narrow);
struct Squeezed : Padded {
  char more = 0;
};
struct Heap : std::priority_queue<int> {
  char more = 0;
};

class Fixed {
 public:
  Fixed() = default;
  explicit Fixed(int raw) : raw_(raw) {}
  [[nodiscard]] int raw() const { return raw_; }

 private:
  int raw_ = 0;
};
struct Mass : Fixed {};

struct Flags {
  enum class Mode : std::uint8_t { off, slow, fast };
  unsigned small : 3;
  int negative : 5;
  bool on : 1;
  unsigned : 2;
  Mode mode : 2;
  unsigned cached : 1;
  float plain;
};
ECSNAP_FIELDS(Flags, small, ECSNAP_FIELD(negative, .name = "delta"), on, mode, ECSNAP_SKIP(cached), plain);
struct WideFlags {
  unsigned small = 0;
};
ECSNAP_FIELDS(WideFlags, small);

class Vault {
 public:
  explicit Vault(int gold = 0) : gold_(gold & 0xFF) {}
  [[nodiscard]] int gold() const { return gold_; }

 private:
  ECSNAP_FRIEND(Vault);
  int gold_ : 12;
  std::string owner_;
};
ECSNAP_FIELDS(Vault, gold_, owner_);

template <class Key, class Held>
class Entry {
  template <class K, class H>
  ECSNAP_FRIEND(Entry<K, H>);
  Key key_{};
  Held held_{};
};
template <class K, class H>
ECSNAP_FIELDS((Entry<K, H>), key_, held_);

struct Tally : Vec {
  std::mutex mutex;
  std::atomic<int> hits{0};
  std::array<std::atomic<bool>, 2> seen{};
  std::vector<std::string> log;
  unsigned level : 4 = 0;
  int cache = 0;
};
ECSNAP_FIELDS(Tally, ECSNAP_BASE(Vec), ECSNAP_SKIP(mutex), hits, seen, log, level, ECSNAP_SKIP(cache));

struct Assets {
  std::map<std::string, std::shared_ptr<int>> images{{"grass", std::make_shared<int>(1)},
                                                     {"rock", std::make_shared<int>(2)}};
  int loads = 0;
};
struct Image {
  explicit Image(std::shared_ptr<int> its_pixels) : pixels(std::move(its_pixels)) {}
  auto operator<=>(const Image& other) const { return *pixels <=> *other.pixels; }
  bool operator==(const Image&) const = default;
  std::shared_ptr<int> pixels;
};
struct Gallery {
  std::vector<Image> wall;
  std::map<Image, std::string> titles;
  std::unordered_map<int, Image> by_number;
  std::optional<Image> cover, back;
  std::variant<int, Image> prize;
  std::unique_ptr<Image> boxed;
  bool operator==(const Gallery& other) const {
    return std::tie(wall, titles, by_number, cover, back, prize, *boxed) ==
           std::tie(other.wall, other.titles, other.by_number, other.cover, other.back, other.prize, *other.boxed);
  }
};

struct Blob {
  std::uint32_t size = 0;
};

}  // namespace game_types

template <>
struct ecsnap::SaveAs<game_types::Fixed> {
  static int save(const game_types::Fixed& value) { return value.raw(); }
  static game_types::Fixed load(int raw) { return game_types::Fixed(raw); }
};
template <>
struct ecsnap::SaveAs<game_types::Image> {
  static Result<std::string> save(const game_types::Image& image, const Context& context) {
    for (const auto& [name, pixels] : context.get<game_types::Assets>()->images)
      if (pixels == image.pixels) return name;
    return failure(ErrorCode::formatter, "the image is no asset");
  }
  static Result<game_types::Image> load(const std::string& name, const Context& context) {
    game_types::Assets& assets = *context.get<game_types::Assets>();
    ++assets.loads;
    if (!assets.images.contains(name)) return failure(ErrorCode::not_found, "there is no image " + name);
    return game_types::Image(assets.images[name]);
  }
};
template <>
struct ecsnap::SaveAs<game_types::Blob> {
  static std::uint32_t save(const game_types::Blob& blob) { return blob.size; }
  static game_types::Blob load(std::uint32_t size) { return {size}; }
  static std::uint64_t memory_for(std::uint32_t size) { return size; }
};
template <>
struct ecsnap::SaveAs<std::complex<double>> {
  static double save(const std::complex<double>& value) { return value.real(); }
  static std::complex<double> load(double real) { return real; }
};

namespace game_types {

ECSNAP_FIELDS(Gallery, wall, titles, by_number, cover, back, prize, boxed);

namespace {

template <class T>
bool has_formatter() {
  ComponentRegistry components;
  components.add<T>("id");
  return components.formatter("id") != nullptr;
}

TEST_CASE("A struct that adds no member has its base's description") {
  CHECK(schema_of<Home>() == "{x: f32, y: f32}");
  CHECK(carried(Home{{{1, 2}}}).y == 2);
  CHECK(carried(Speed(3, 4)).x == 3);
  CHECK(carried(Ages{{5, 6}}).high == 6);
  CHECK(carried(Mass{Fixed(7)}).raw() == 7);
  CHECK(schema_of<Mass>() == "i32");
  CHECK(must(value_of<Vec>(must(file_of(Place{{8, 9}})))).x == 8);
  CHECK(carried(std::variant<Place, Speed>(Speed(1, 2))).index() == 1);
}

TEST_CASE("A struct that adds a member inherits nothing, even where the member lies in padding") {
  CHECK(has_formatter<Place>());
  CHECK_FALSE(has_formatter<Tall>());
  CHECK_FALSE(has_formatter<Squeezed>());
  CHECK_FALSE(has_formatter<Heap>());
}

TEST_CASE("A bit-field is stored as its declared type, and refuses what does not fit") {
  const Flags flags{5, -16, true, Flags::Mode::fast, 1, 2.5F};
  CHECK(schema_of<Flags>() == "{small: u32, delta: i32, on: bool, mode: u8, plain: f32}");
  for (const Flags loaded :
       {carried(flags), carried(AsKeyed<Flags>{flags}).value, carried(std::vector{flags, flags})[1]}) {
    CHECK((loaded.small == 5 && loaded.negative == -16 && loaded.on && loaded.mode == Flags::Mode::fast));
    CHECK((loaded.cached == 0 && loaded.plain == 2.5F));
  }
  CHECK((must(value_of<Flags>(must(file_of(WideFlags{7})))).small == 7));
  REQUIRE_ERROR(value_of<Flags>(must(file_of(WideFlags{8}))), ErrorCode::incompatible, "small", "bit-field");

  Snapshotter snap;
  snap.components().add<Flags>("flags");
  World world;
  const Entity one = world.create();
  const Flags& live = *world.add(one, flags);
  const Inspector inspector(snap.components(), world);
  REQUIRE_OK(inspector.set(one, "flags", "delta", 15));
  REQUIRE_ERROR(inspector.set(one, "flags", "delta", 16), ErrorCode::incompatible, "bit-field");
  CHECK((live.negative == 15 && live.small == 5 && live.cached == 1));
}

TEST_CASE("ECSNAP_FRIEND opens a class or a template to a list outside it") {
  CHECK(carried(Vault(200)).gold() == 200);
  CHECK(schema_of<Entry<std::uint8_t, std::string>>() == "{key_: u8, held_: string}");
}

TEST_CASE("Paths and complex numbers come back, unless the user describes them otherwise") {
  const std::filesystem::path path(u8"mods/größe/../a b.png");
  CHECK(carried(path) == path);
  CHECK(must(value_of<std::string>(must(file_of(path)))) == "mods/größe/../a b.png");
  CHECK(carried(std::set{path, path.parent_path()}).size() == 2);
  CHECK(carried(std::complex<float>(1, -2)) == std::complex<float>(1, -2));
  CHECK(schema_of<std::complex<float>>() == "{real: f32, imag: f32}");
  CHECK(schema_of<std::complex<double>>() == "f64");
}

TEST_CASE("An immovable resource gets its listed members, and keeps the rest") {
  Snapshotter snap;
  snap.components().add<Tally>("tally");
  CHECK(snap.components().formatter<Tally>() == nullptr);
  Tally tally;
  tally.y = 4;
  tally.hits = 3;
  tally.seen[1] = true;
  tally.log = {"first"};
  tally.level = 9;
  World world;
  world.bind_resource(tally);
  const Snapshot saved = must(snap.capture(world));

  Tally other;
  other.cache = 8;
  World bound;
  bound.bind_resource(other);
  World plain;
  REQUIRE_OK(snap.load(bound, saved));
  REQUIRE_OK(snap.load(plain, saved));
  for (const Tally* loaded : {&other, plain.resource<Tally>()}) {
    CHECK((loaded->y == 4 && loaded->hits == 3 && !loaded->seen[0] && loaded->seen[1] && loaded->level == 9));
    CHECK(loaded->log == tally.log);
  }
  CHECK(other.cache == 8);
}

struct Exhibition {
  Exhibition() {
    snap.components().add<Gallery, Image, AsKeyed<Gallery>>("gallery", "image", "keyed");
    world.add(one, gallery());
    world.add(one, AsKeyed<Gallery>{gallery()});
    world.add(one, rock);
  }
  Gallery gallery() const {
    return {{grass, rock}, {{grass, "a"}, {rock, "b"}},   {{4, rock}}, grass, std::nullopt,
            rock,          std::make_unique<Image>(grass)};
  }

  Assets assets;
  Image grass{assets.images["grass"]};
  Image rock{assets.images["rock"]};
  Snapshotter snap;
  World world;
  Entity one = world.create();
};

TEST_CASE_METHOD(Exhibition, "A SaveAs takes the context, and makes each value once with no Factory") {
  const Snapshot saved = must(snap.capture(world, {.context = &assets}));
  World loaded;
  REQUIRE_OK(snap.load(loaded, saved, {.context = &assets}));
  CHECK(*loaded.get<Gallery>(one) == gallery());
  CHECK(loaded.get<AsKeyed<Gallery>>(one)->value == gallery());
  CHECK(*loaded.get<Image>(one) == rock);
  CHECK(assets.loads == 2 * 8 + 1);
  CHECK(schema_of<std::map<Image, int>>() == schema_of<std::map<std::string, int>>());

  const Inspector inspector(snap.components(), loaded, &assets);
  REQUIRE_OK(inspector.set(one, "gallery", "wall[0]", "rock"));
  REQUIRE_OK(inspector.set(one, "gallery", "cover", "rock"));
  CHECK((loaded.get<Gallery>(one)->wall == std::vector{rock, rock} && loaded.get<Gallery>(one)->cover == rock));
}

TEST_CASE_METHOD(Exhibition, "A SaveAs that refuses a value fails the save or the load, and leaks nothing") {
  const Snapshot saved = must(snap.capture(world, {.context = &assets}));
  const long holders = grass.pixels.use_count();
  assets.images.erase("rock");
  REQUIRE_ERROR(snap.capture(world, {.context = &assets}), ErrorCode::formatter, "wall[1]", "no asset");
  World loaded;
  REQUIRE_ERROR(snap.load(loaded, saved, {.context = &assets}), ErrorCode::not_found, "wall[1]", "no image rock");
  REQUIRE_ERROR(snap.load(loaded, saved, {.subset = Subset{}.only<Image>(), .context = &assets}), ErrorCode::not_found,
                "'image'");
  CHECK(grass.pixels.use_count() == holders);
}

TEST_CASE("A stored item that lacks a part with no default is refused") {
  Snapshotter snap;
  snap.components().add<std::vector<std::pair<int, Image>>>("value");
  const auto file = must(file_of(std::vector<std::tuple<int>>{{1}}));
  World world;
  REQUIRE_ERROR(snap.load(world, MemoryBackend{std::span(file)}), ErrorCode::incompatible, "no default value");
}

TEST_CASE("What a SaveAs says that it allocates counts against the limit, in both directions") {
  const auto limited = [] {
    Snapshotter snap;
    snap.limits().memory_bytes = 10'000'000;
    return snap;
  };
  REQUIRE_OK(value_of<Blob>(must(file_of(Blob{1000}, limited())), limited()));
  REQUIRE_ERROR(file_of(Blob{20'000'000}, limited()), ErrorCode::limit, "memory_bytes");
  REQUIRE_ERROR(value_of<Blob>(must(file_of(Blob{20'000'000})), limited()), ErrorCode::limit, "memory_bytes");
}

}  // namespace
}  // namespace game_types
