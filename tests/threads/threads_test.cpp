// All that uses threads, in one program, so that ThreadSanitizer has little to build. Catch2's checks are not safe
// from other threads, which therefore only report.
#include <atomic>

#include "ecsnap/core/workers.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

/// Has enough blocks to start every worker and to go round the ring of jobs.
struct Busy {
  Busy() {
    Random random(2);
    const std::string text = random.text(9'000);
    for (int i = 0; i < 150; ++i) world.add(world.create(), Label{text});
    for (int i = 0; i < 20'000; ++i) world.add(world.create(), Position{static_cast<float>(i), 0, 1});
    world.add(world.create(), Label{std::string(900'000, 'x')});  // It spans chunks.
    world.add(world.create(), Health{1, 2});
  }

  const Snapshotter snap = game_snapshotter();
  World world = random_world(1, 300);
  TempFolder folder;
};

/// Moves only so many bytes.
class Breaking final : public ISnapshotBackend {
 public:
  explicit Breaking(std::string_view bytes) : left_(bytes) {}

 private:
  Result<std::size_t> read_some(std::span<std::byte> bytes) override {
    const char* const from = left_.data();
    return write_some(bytes).map([&](std::size_t size) {
      std::memcpy(bytes.data(), from, size);
      return size;
    });
  }
  Result<std::size_t> write_some(std::span<const std::byte> bytes) override {
    if (left_.empty()) return failure(ErrorCode::io, "it broke");
    const std::size_t size = std::min(bytes.size(), left_.size());
    left_.remove_prefix(size);
    return size;
  }

  std::string_view left_;
};

TEST_CASE_METHOD(Busy, "Many threads read one view, whose cache is too small for them") {
  must(snap.save(world, folder / "save"));
  const SnapshotView view = must(SnapshotView::open(folder / "save", {.cache_bytes = 500'000}));
  const std::span<const std::uint32_t> live = world.entities().live();
  std::atomic<std::size_t> right = 0;
  const auto read = [&](std::size_t first) {
    const StoredPool labels = view.world().find_pool("game.label").value();
    for (std::size_t i = first; i < first + 40; ++i) {
      const Entity entity = world.entities().at(live[i * 7]);
      const auto row = labels.find(entity.index);
      const Label* wanted = world.get<Label>(entity);
      if (!row || row->has_value() != (wanted != nullptr)) return;
      if (wanted != nullptr && (*row)->value().at("text")->as<std::string_view>() != wanted->text) return;
    }
    const auto all = labels.read_all();
    right += all && all->size() == world.count<Label>() ? 1 : 0;
  };
  std::vector<std::thread> threads;
  for (std::size_t i = 0; i < 4; ++i) threads.emplace_back(read, i * 5);
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 4);
}

TEST_CASE_METHOD(Busy, "Workers save and load the same with every codec and backend") {
  const Codec codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  CAPTURE(codec);
  const SaveOptions options{.codec = codec, .threads = 4};
  const std::string expected = save_bytes(snap, world, {.codec = codec, .threads = 1});
  CHECK((save_bytes(snap, world, options) == expected));
  std::stringstream stream;
  must(snap.save(world, StreamBackend{stream}, options));
  CHECK((stream.str() == expected));
  must(snap.save(world, folder / "plain", options));
  CHECK((read_file(folder / "plain") == expected));
  must(snap.save(world, must(MmapBackend::create(folder / "mapped")), options));
  CHECK((read_file(folder / "mapped") == expected));

  const auto loads = [&](const LoadSource& source) {
    World loaded;
    must(snap.load(loaded, source, {.threads = 4}));
    return same_world(loaded, world);
  };
  CHECK(loads(MemoryBackend{as_bytes(expected)}));
  CHECK(loads(StreamBackend{stream}));
  CHECK(loads(folder / "plain"));
  CHECK(loads(must(MmapBackend::open(folder / "mapped"))));
}

TEST_CASE_METHOD(Busy, "An error stops the workers wherever it falls") {
  const Codec codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  const SaveOptions options{.codec = codec, .threads = 4};
  const std::string whole = save_bytes(snap, world, options);
  World loaded;
  for (std::size_t part = 1; part < 4; ++part) {
    CAPTURE(codec, part);
    const std::string_view start = std::string_view(whole).substr(0, whole.size() * part / 4);
    REQUIRE_ERROR(snap.save(world, Breaking(start), options), ErrorCode::io, "it broke");
    REQUIRE_ERROR(snap.load(loaded, Breaking(start), {.threads = 4}), ErrorCode::io, "it broke");
    std::string damaged = whole;
    damaged[start.size()] ^= 1;
    REQUIRE_ERROR(load_bytes(snap, loaded, damaged, {.threads = 4}), ErrorCode::corrupt, "offset");

    Snapshotter tight = game_snapshotter();
    tight.limits().decoded_bytes = part * 600'000;
    REQUIRE_ERROR(tight.save(world, MemoryBackend{}, options), ErrorCode::limit, "decoded_bytes");
    REQUIRE_ERROR(load_bytes(tight, loaded, whole, {.threads = 4}), ErrorCode::limit, "decoded_bytes");
  }
  world.add(world.create(), Health{2, 1});
  REQUIRE_ERROR(load_bytes(snap, loaded, save_bytes(snap, world, options), {.threads = 4}), ErrorCode::formatter, "hp");
  CHECK(loaded.size() == 0);
}

TEST_CASE("Work that is shared out is done once, and on the calling thread if there is little") {
  const std::size_t bytes = GENERATE(std::size_t{1000}, std::size_t{1} << 30);
  std::vector<int> done(500);
  std::atomic<int> elsewhere = 0;
  share_out(4, done.size(), bytes, [&, caller = std::this_thread::get_id()](std::size_t job) {
    ++done[job];
    elsewhere += std::this_thread::get_id() == caller ? 0 : 1;
  });
  REQUIRE(std::ranges::count(done, 1) == 500);
  REQUIRE((bytes > 1000 || elsewhere == 0));
}

TEST_CASE("Many threads share one Snapshotter, one Snapshot and one path") {
  // These are made apart from the one under test, so that whatever it sets up on first use is raced for.
  const World original = random_world(3, 400);
  const Snapshot shared = must(game_snapshotter().capture(original));
  const std::uint64_t expected = must(game_snapshotter().hash(original));
  const Snapshotter snap = game_snapshotter();
  const Snapshotter knows_nothing;
  const TempFolder folder;
  const auto path = folder / "slot";

  const auto work = [&](Codec codec) -> std::string {
    World world;
    World kept;
    if (!snap.restore(world, shared) || snap.hash(world).value_or(0) != expected) return "restore";
    if (!knows_nothing.load(kept, shared) || knows_nothing.hash(kept).value_or(0) != expected) return "unknown pools";
    if (snap.hash(shared).value_or(0) != expected) return "hash";
    if (const auto own = snap.capture(world); !own || snap.hash(*own).value_or(0) != expected) return "capture";
    if (!snap.save(shared, path, {.codec = codec}) || !snap.save(world, path, {.codec = codec})) return "save";
    if (!snap.verify(path) || !snap.inspect(path) || !snap.read_manifest(path) || !snap.read(path)) return "read";
    if (!snap.load(world, path) || !same_world(world, original)) return "load";
    if (!snap.merge(world, shared) || world.size() != 2 * original.size()) return "merge";
    return snap.schema_text() ? "" : "schema_text";
  };
  std::array<std::string, 6> failed;
  std::atomic<std::size_t> waiting = failed.size();
  std::vector<std::thread> threads;
  for (std::size_t i = 0; i < failed.size(); ++i) {
    threads.emplace_back([&, i] {
      for (--waiting; waiting != 0;) std::this_thread::yield();
      failed[i] = work(all_codecs[i % std::size(all_codecs)]);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::string& step : failed) CHECK(step == "");
  CHECK(folder.listing() == "slot");
}

}  // namespace
}  // namespace ecsnap::test
