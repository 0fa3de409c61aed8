// One state in format 1.1, which has hints, and in format 1.0, which has none.
#include "ecsnap/core/detail/bytes.hpp"
#include "hinted.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using golden::Diary;
using golden::Traveller;
using golden::travellers;

MemoryBackend backend_with(const std::string& file) { return MemoryBackend(as_bytes(file)); }

/// Whether a chunk has a flag for which release 1.0 refuses the file as newer.
bool needs_release_1_1(const std::string& file) {
  for (std::size_t offset = 32; offset < file.size();) {
    const std::byte* header = &as_bytes(file)[offset];
    if ((detail::load<std::uint16_t>(header + 2) & 0xF800) != 0) return true;
    offset += 32 + (detail::load<std::uint32_t>(header + 8) + std::size_t{15}) / 16 * 16;
  }
  return false;
}

TEST_CASE("both formats hold the same state, with the same hash") {
  const Snapshotter snap = golden::travel_snapshotter();
  const World world = travellers(40, true);
  const Format format = GENERATE(Format::v1_0, Format::v1_1);
  const std::string file = save_bytes(snap, world, {.codec = GENERATE(Codec::none, Codec::zstd), .format = format});

  const SnapshotInfo info = must(snap.inspect(backend_with(file)));
  CHECK(info.format_minor == (format == Format::v1_0 ? 0 : 1));
  CHECK(info.manifest.format == format);
  const Schema& schema = info.worlds[0].pools[1].info.schema;
  CHECK(schema.node(schema.node().members[3].node).hint == (format == Format::v1_0 ? "" : "set"));
  CHECK(must(snap.hash(backend_with(file))) == must(snap.hash(world)));

  World loaded;
  REQUIRE_OK(snap.load(loaded, backend_with(file)));
  CHECK(same_pool<Traveller>(loaded, world));
  CHECK(loaded.get<Diary>({1, 0})->author == golden::traveller(1));
  CHECK(*loaded.get<Diary>({0, 0})->guide == golden::traveller(3));
}

TEST_CASE("only a file with keyed hints is beyond release 1.0") {
  const Snapshotter snap = golden::travel_snapshotter();
  CHECK(needs_release_1_1(save_bytes(snap, travellers(2, true))));
  CHECK_FALSE(needs_release_1_1(save_bytes(snap, travellers(2, false))));
  CHECK_FALSE(needs_release_1_1(save_bytes(snap, travellers(2, true), {.format = Format::v1_0})));
}

TEST_CASE("a program that has none of the types keeps their hints, or drops them all") {
  const Snapshotter snap = golden::travel_snapshotter();
  const Snapshotter tool;
  const World world = travellers(40, true);
  World kept;
  REQUIRE_OK(tool.load(kept, backend_with(save_bytes(snap, world))));
  const SaveOptions options{.format = GENERATE(Format::v1_0, Format::v1_1)};
  CHECK(save_bytes(tool, kept, options) == save_bytes(snap, world, options));
}

TEST_CASE("every way to save takes a format, and a snapshot keeps its own") {
  const Snapshotter snap = golden::travel_snapshotter();
  const World world = travellers(2, true);
  const SaveOptions old{.format = Format::v1_0};
  const std::string expected = save_bytes(snap, world, old);
  const Snapshot captured = must(snap.capture(world));
  const TempFolder folder;
  const auto path = folder / "save.snap";

  SECTION("a snapshot") { REQUIRE_OK(snap.save(captured, path, old)); }
  SECTION("a snapshot that was captured so") { REQUIRE_OK(snap.save(must(snap.capture(world, old)), path)); }
  SECTION("a snapshot that was read") { REQUIRE_OK(snap.save(must(snap.read(backend_with(expected))), path)); }
  SECTION("a world in the background") { REQUIRE_OK(must(snap.save_in_background(world, path, old)).wait()); }
  SECTION("a snapshot in the background") { REQUIRE_OK(must(snap.save_in_background(captured, path, old)).wait()); }
  SECTION("salvage") {
    REQUIRE_OK(snap.salvage(backend_with(save_bytes(snap, world)), path, {.format = Format::v1_0}));
  }
  CHECK((read_file(path) == expected));
}

TEST_CASE("slots take a format") {
  const Snapshotter snap = golden::travel_snapshotter();
  const TempFolder folder;
  const SaveSlots slots(snap, folder.path());
  REQUIRE_OK(slots.save(travellers(2, true), "manual", {.format = Format::v1_0}));
  REQUIRE_OK(slots.autosave(travellers(2, true), {.format = Format::v1_0}));
  std::vector<int> minors;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    if (entry.path().extension() == ".snap") minors.push_back(must(snap.inspect(entry.path())).format_minor);
  CHECK(minors == std::vector{0, 0});
}

TEST_CASE("salvage keeps the format of a file that has lost its header") {
  const Snapshotter snap = golden::travel_snapshotter();
  const World world = travellers(GENERATE(0, 2), true);
  const std::string whole = save_bytes(snap, world, {.format = GENERATE(Format::v1_0, Format::v1_1)});
  std::string damaged = whole;
  damaged.replace(0, 32, 32, GENERATE('\0', '\x55'));
  damaged.replace(8, 16, 16, '\0');
  // Without the footer, only the hints show the format.
  if (GENERATE(false, true) && world.size() != 0) damaged.resize(damaged.size() - 1);
  MemoryBackend out;
  CHECK_FALSE(must(snap.salvage(backend_with(damaged), out)).mixed);
  CHECK(std::ranges::equal(out.bytes(), as_bytes(whole)));
}

}  // namespace
}  // namespace ecsnap::test
