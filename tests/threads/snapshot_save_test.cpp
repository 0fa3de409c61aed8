// A save of a snapshot whose cost no capture has counted under today's limits.
#include "threads/jobs.hpp"

namespace ecsnap::test {
namespace {

struct Shelf {
  std::vector<std::string> titles;
  std::shared_ptr<Label> sign;
};
ECSNAP_FIELDS(Shelf, titles, sign);

struct Book {
  std::uint32_t pages = 0;
};

struct BookFormatter final : BinaryComponentFormatter<Book> {
  explicit BookFormatter(int& its_reads) : reads(its_reads) {}
  void write(const Book& book, ISnapshotBackend& out) const override {
    out.write_u32(book.pages);
    out.charge(book.pages, 1000);
  }
  Book read(ISnapshotBackend& in) const override {
    ++reads;
    const Book book{in.read_u32()};
    in.charge(book.pages, 1000);
    return book;
  }
  int& reads;
};

struct Library {
  Library() {
    snap.components().add<Shelf>("shelf").add<Book>("book", std::make_unique<BookFormatter>(reads));
    world.add(world.create(), Shelf{std::vector<std::string>(3000), std::make_shared<Label>(Label{"Poems and plays"})});
    world.add(world.create(), Book{});
  }
  Snapshot read_back() const { return must(snap.read(MemoryBackend(as_bytes(save_bytes(snap, world))))); }
  Result<SaveResult> save_later(const Snapshot& snapshot) {
    return must(snap.save_in_background(snapshot, folder / "slot.snap", {.threads = later})).wait();
  }

  int reads = 0;
  TempFolder folder;
  Jobs later;
  Snapshotter snap = game_snapshotter();
  World world = small_world();
};

TEST_CASE_METHOD(Library, "A background save of a snapshot that was read builds no value on any thread") {
  REQUIRE_OK(save_later(read_back()));
  CHECK(reads == 0);
  CHECK((read_file(folder / "slot.snap") == save_bytes(snap, world)));
}

TEST_CASE_METHOD(Library, "A background save of a snapshot fails where its load would, and keeps the earlier file") {
  write_file(folder / "slot.snap", "earlier");
  Snapshot snapshot = read_back();
  SECTION("too many items") { snap.limits().elements = 2999; }
  SECTION("too long a string") { snap.limits().string_bytes = 14; }
  SECTION("too deep") { snap.limits().depth = 1; }
  SECTION("items that are far larger in memory than in the file") {
    snap.limits().memory_bytes = 3000 * sizeof(std::string);
  }
  SECTION("what a formatter charged in a capture") {
    world.add(world.create(), Book{1000});
    snapshot = must(snap.capture(world));
    snap.limits().memory_bytes = 1'000'000;
  }
  REQUIRE_ERROR(snap.load(world, snapshot), ErrorCode::limit, "raise Limits::");
  REQUIRE_ERROR(save_later(snapshot), ErrorCode::limit, "slot.snap", "raise Limits::");
  CHECK(read_file(folder / "slot.snap") == "earlier");
}

TEST_CASE_METHOD(Library, "With no registered types, a save of a snapshot meets each limit where its load does") {
  const std::string file = save_bytes(snap, world, {.codec = Codec::none, .attachments = {{"a", as_bytes("png")}}});
  Snapshotter bare;
  const Snapshot snapshot = must(bare.read(MemoryBackend(as_bytes(file))));
  for (const auto limit : {&Limits::memory_bytes, &Limits::elements, &Limits::string_bytes, &Limits::depth}) {
    bare.limits() = {};
    std::uint64_t enough = 1 << 20;
    for (std::uint64_t low = 0; enough - low > 1;) {
      const std::uint64_t middle = bare.limits().*limit = (low + enough) / 2;
      (bare.save(snapshot, MemoryBackend(), {.codec = Codec::none}) ? enough : low) = middle;
    }
    World loaded;
    bare.limits().*limit = enough;
    REQUIRE_OK(load_bytes(bare, loaded, file));
    bare.limits().*limit = enough - 1;
    REQUIRE_ERROR(load_bytes(bare, loaded, file), ErrorCode::limit, "raise Limits::");
  }
}

}  // namespace
}  // namespace ecsnap::test
