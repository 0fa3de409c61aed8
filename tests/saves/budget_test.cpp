// What is charged to a load beyond its bytes, and what becomes of the shared objects that it made.
#include "support/test.hpp"
#include "workload/history.hpp"
#include "workload/world.hpp"

namespace ecsnap::test {
namespace {

constexpr std::uint64_t page = 4096;

struct Book {
  std::uint32_t pages = 0;
};
struct BookFormatter final : BinaryComponentFormatter<Book> {
  void write(const Book& book, ISnapshotBackend& out) const override {
    out.write_count(book.pages);
    out.charge(book.pages, page);
  }
  Book read(ISnapshotBackend& in) const override {
    const std::uint32_t pages = in.read_count(0);
    return {in.charge(pages, page) ? pages : 0};
  }
};

struct Album {
  std::uint32_t pages = 0;
  void serialize(Serializer& s) {
    s("pages", pages);
    s.charge(pages, page);
  }
};

struct Awkward {
  std::optional<std::deque<int>> queue;
  std::unordered_multiset<int> bag;
  std::shared_ptr<std::map<std::string, int>> names;
  std::minstd_rand engine;
  void serialize(Serializer& s) {
    s("queue", queue);
    s("bag", bag);
    s("names", names);
    s("engine", engine);
    for (int i = 0; i < 40; ++i) s(std::to_string(i), i);
  }
};

struct Knot {
  Knot() { ++alive; }
  Knot(const Knot&) = delete;
  Knot& operator=(const Knot&) = delete;
  ~Knot() { --alive; }

  static inline int alive = 0;
  int number = 0;
  std::vector<std::shared_ptr<Knot>> next;
};
ECSNAP_FIELDS(Knot, number, next);

struct Rope {
  std::shared_ptr<Knot> first;
};
ECSNAP_FIELDS(Rope, first);

struct Ropes {
  Ropes() { snap.components().add<Rope>("a.rope"); }

  /// A file whose knots are a chain or a ring. A pool of `Health` follows them.
  std::string tied(int length, bool ring, Health health = {1, 1}) const {
    std::vector<std::shared_ptr<Knot>> knots;
    for (int i = 0; i < length; ++i) {
      knots.push_back(std::make_shared<Knot>());
      knots.back()->number = i + 1;
      if (i != 0) knots[knots.size() - 2]->next = {knots.back()};
    }
    if (ring) knots.back()->next = {knots.front()};
    World source;
    const Entity entity = source.create();
    source.add(entity, Rope{knots.front()});
    source.add(entity, health);
    std::string file = save_bytes(snap, source);
    for (const auto& knot : knots) knot->next.clear();
    return file;
  }

  Snapshotter snap = game_snapshotter();
  World world;
};

}  // namespace

TEST_CASE("A formatter and a serialize function charge what they allocate, in both directions") {
  Snapshotter snap;
  snap.components().add<Book>("book", std::make_unique<BookFormatter>()).add<Album>("album");
  World world;
  const bool keyed = GENERATE(false, true);
  const Entity entity = world.create();
  if (keyed) {
    world.add(entity, Album{1000});
  } else {
    world.add(entity, Book{1000});
  }
  const std::string file = save_bytes(snap, world);
  const char* const component = keyed ? "component 'album'" : "component 'book'";
  snap.limits().memory_bytes = 1000 * page;
  REQUIRE_ERROR(snap.save(world, MemoryBackend()), ErrorCode::limit, component, "entity 0", "memory_bytes");
  REQUIRE_ERROR(load_bytes(snap, world, file), ErrorCode::limit, component, "entity 0", "memory_bytes");
  snap.limits().memory_bytes += 50'000;
  REQUIRE_OK(load_bytes(snap, world, save_bytes(snap, world)));
}

TEST_CASE("A save is charged no less than its load for keys, tables and shared objects") {
  Snapshotter snap;
  snap.components().add<Awkward>("awkward");
  World world;
  const auto names = std::make_shared<std::map<std::string, int>>(std::map<std::string, int>{{"one", 1}, {"two", 2}});
  world.add(world.create(), Awkward{std::deque{1, 2}, {3, 3, 4}, names, {}});
  const std::string file = save_bytes(snap, world);
  std::uint64_t enough = 100'000;
  for (std::uint64_t low = 0; enough - low > 1;) {
    const std::uint64_t middle = snap.limits().memory_bytes = (low + enough) / 2;
    (snap.save(world, MemoryBackend()) ? enough : low) = middle;
  }
  REQUIRE(enough < 100'000);
  snap.limits().memory_bytes = enough;
  World loaded;
  REQUIRE_OK(load_bytes(snap, loaded, file));
}

TEST_CASE("The default limits admit ten million entities of the benchmark's workload") {
  constexpr std::size_t entities = 5000;
  Snapshotter snap;
  workload::register_components(snap);
  World world;
  workload::populate(world, entities);
  // What does not grow with the world is counted two thousand times over.
  for (const auto limit : {&Limits::decoded_bytes, &Limits::memory_bytes, &Limits::entities, &Limits::elements})
    snap.limits().*limit /= 10'000'000 / entities;
  World loaded;
  REQUIRE_OK(load_bytes(snap, loaded, save_bytes(snap, world)));
  CHECK(loaded.size() == entities);
}

TEST_CASE_METHOD(Ropes, "A cycle of shared pointers is freed unless it reaches the world") {
  const std::string file = tied(3, true);
  REQUIRE(Knot::alive == 0);
  SECTION("a later pool fails") {
    REQUIRE_ERROR(load_bytes(snap, world, tied(3, true, {2, 1})), ErrorCode::formatter, "hp");
  }
  SECTION("the file is cut off") {
    REQUIRE_ERROR(load_bytes(snap, world, file.substr(0, file.size() - 1)), ErrorCode::truncated, "cut off");
  }
  SECTION("a migration fails") {
    snap.migrations().add("no", 1, [](World&) -> Result<void> { return failure(ErrorCode::migration, "no"); });
    REQUIRE_ERROR(load_bytes(snap, world, file), ErrorCode::migration, "no");
  }
  SECTION("a snapshot is saved, which loads it on trial") {
    REQUIRE_OK(snap.save(must(snap.read(MemoryBackend{as_bytes(file)})), MemoryBackend()));
  }
  SECTION("it is loaded or merged, and then it is the game's") {
    if (GENERATE(false, true)) {
      REQUIRE_OK(snap.merge(world, MemoryBackend{as_bytes(file)}));
    } else {
      REQUIRE_OK(load_bytes(snap, world, file));
    }
    CHECK(Knot::alive == 3);
    const std::weak_ptr<Knot> first = world.get<Rope>({0, 0})->first;
    world = {};
    REQUIRE(first.lock()->next.at(0)->next.at(0)->next.at(0)->number == 1);
    first.lock()->next.clear();
  }
  SECTION("user code has kept it, and then it stays whole") {
    std::shared_ptr<Knot> kept;
    snap.migrations().add("keep", 1, [&](World& staged) -> Result<void> {
      kept = staged.get<Rope>({0, 0})->first;
      return failure(ErrorCode::migration, "no");
    });
    REQUIRE_ERROR(load_bytes(snap, world, file), ErrorCode::migration, "no");
    CHECK(kept->next.at(0)->next.at(0)->number == 3);
    kept->next.clear();
  }
  CHECK(Knot::alive == 0);
}

TEST_CASE_METHOD(Ropes, "A long chain from a file is saved and destroyed without a deep stack") {
  // Each link would take a dozen frames, and a stack of 8 MiB holds about 15,000 links.
  constexpr int length = 30'000;
  REQUIRE_OK(load_bytes(snap, world, tied(length, false)));
  CHECK(Knot::alive == length);
  REQUIRE_OK(snap.hash(world));
  world = {};
  CHECK(Knot::alive == 0);
}

}  // namespace ecsnap::test
