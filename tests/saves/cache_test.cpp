#include "support/test.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

struct Cached {
  std::string bytes_with(char letter, std::size_t size = 10'000) const {
    World world;
    world.add(world.create(), Label{std::string(size, letter)});
    return save_bytes(snap, world, {.codec = Codec::none});
  }
  char letter_in(std::string_view file) {
    World world;
    must(snap.load(world, must(cache.read(folder / file))));
    return world.get<Label>({0, 0})->text[0];
  }

  TempFolder folder;
  Snapshotter snap = game_snapshotter();
  SnapshotCache cache{snap, {.capacity_bytes = 40'000}};
};

TEST_CASE_METHOD(Cached, "A file is decoded once, under any of its names, until it is cleared") {
  write_file(folder / "a", bytes_with('a'));
  write_file(folder / "b", bytes_with('b'));
  const Snapshot first = must(cache.read(folder / "a"));
  CHECK(&must(cache.read(folder / "./a")).manifest() == &first.manifest());
  CHECK((letter_in("a") == 'a' && letter_in("b") == 'b'));
  CHECK((cache.counts().misses == 2 && cache.counts().hits == 2 && cache.counts().files == 2));
  REQUIRE_ERROR(cache.read(folder / "a", {.limits = Limits{.decoded_bytes = 100}}), ErrorCode::limit, "decoded_bytes");

  cache.clear(folder / "./a");
  CHECK((letter_in("b") == 'b' && cache.counts().misses == 2));
  CHECK((letter_in("a") == 'a' && cache.counts().misses == 3));
  cache.clear();
  CHECK((cache.counts().files == 0 && cache.counts().bytes == 0));
  CHECK(must(snap.hash(first)) == must(snap.hash(folder / "a")));
}

TEST_CASE_METHOD(Cached, "A changed file is noticed, even with its size and time as they were") {
  write_file(folder / "a", bytes_with('a'));
  const auto time = fs::last_write_time(folder / "a");
  CHECK(letter_in("a") == 'a');
  write_file(folder / "a", bytes_with('b'));
  fs::last_write_time(folder / "a", time);
  CHECK(letter_in("a") == 'b');
  CHECK(cache.counts().files == 1);

  write_file(folder / "a", "short");
  REQUIRE_ERROR(cache.read(folder / "a"), ErrorCode::foreign, "a: ");
  CHECK(cache.counts().files == 0);
  write_file(folder / "a", bytes_with('c'));
  CHECK(letter_in("a") == 'c');
  fs::remove(folder / "a");
  REQUIRE_ERROR(cache.read(folder / "a"), ErrorCode::not_found, "no such file");
  CHECK(cache.counts().bytes == 0);
}

TEST_CASE_METHOD(Cached, "The cache stays within its bound, and drops what was used longest ago") {
  for (const char* file : {"a", "b", "c"}) write_file(folder / file, bytes_with(file[0], 13'000));
  write_file(folder / "large", bytes_with('l', 50'000));
  for (const char* file : {"a", "b", "a", "c", "large", "a", "c"}) {
    CHECK(letter_in(file) == file[0]);
    CHECK((cache.counts().bytes > 13'000 && cache.counts().bytes <= 40'000));
  }
  CHECK((cache.counts().misses == 4 && cache.counts().files == 2));
  CHECK((letter_in("b") == 'b' && cache.counts().misses == 5));
}

}  // namespace
}  // namespace ecsnap::test
