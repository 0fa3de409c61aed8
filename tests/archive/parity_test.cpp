#include "ecsnap/archive/detail/repair.hpp"
#include "salvaging.hpp"

namespace ecsnap::test {
namespace {

std::string file_with_noise(std::size_t noise, const SaveOptions& more = {}) {
  const std::string bytes = Random(noise).text(noise);
  SaveOptions options = more;
  options.attachments = {{"noise", as_bytes(bytes)}};
  return save_bytes(game_snapshotter(), random_world(noise, static_cast<int>(std::min<std::size_t>(noise, 600))),
                    options);
}

std::optional<std::string> repaired(std::string_view file) {
  detail::Budget budget(detail::no_limits);
  detail::Bytes whole;
  return must(detail::repair(as_bytes(file), budget, whole)) ? std::optional(as_string(whole)) : std::nullopt;
}

// Noise, zeros, or only the two ends.
void add_burst(std::string& file, std::size_t start, std::size_t size, Random& random) {
  const std::uint32_t kind = random.below(3);
  if (kind == 0) file.replace(start, size, random.text(size));
  if (kind == 1) file.replace(start, size, size, '\0');
  if (kind == 2) file[start + size - 1] ^= 2;
  if (kind == 2) file[start] ^= 1;
}

void require_bursts_undone(int trials_for_each_size) {
  Random random(17);
  // Sizes on both sides of those at which the stripe grows.
  for (const std::size_t noise : {0U, 700U, 58'000U, 66'000U, 300'000U}) {
    const std::string whole = file_with_noise(noise);
    const std::size_t longest = std::max<std::size_t>(whole.size() / 1000, 64);
    for (int trial = 0; trial < trials_for_each_size; ++trial) {
      const std::size_t size = random.one_in(3) ? longest : 1 + random.below(longest);
      // A third are near the end, where the stripe, the index and the footer meet.
      const std::size_t room = whole.size() - size;
      const std::size_t start = room - random.below(1 + (trial % 3 == 0 ? std::min(room, 8 * longest) : room));
      std::string damaged = whole;
      add_burst(damaged, start, size, random);
      if (damaged != whole && repaired(damaged) != whole) FAIL(size << " bytes at " << start << " of " << whole.size());
    }
    CHECK_FALSE(repaired(whole));
  }
}

TEST_CASE("Parity undoes a burst, wherever it is") { require_bursts_undone(100); }

TEST_CASE("Parity undoes each of 10,000 bursts", "[.slow]") { require_bursts_undone(2000); }

TEST_CASE("Parity costs at most a two-hundredth of a file, or 192 bytes") {
  const Snapshotter snap;
  for (std::size_t noise = 50'000; noise < 140'000; noise += 1500) {
    const std::string with = file_with_noise(noise);
    const std::size_t cost = with.size() - file_with_noise(noise, {.parity = false}).size();
    CHECK(cost <= std::max<std::size_t>(with.size() / 200, 192));
    CHECK(must(snap.inspect(MemoryBackend(as_bytes(with)))).parity_bytes >= with.size() / 500);
  }
  for (const SaveOptions& none : {SaveOptions{.codec = Codec::none}, {.format = Format::v1_0}, {.parity = false}})
    CHECK(must(snap.inspect(MemoryBackend(as_bytes(file_with_noise(10, none))))).parity_bytes == 0);
}

TEST_CASE("A repair never gives bytes that were not saved") {
  Random random(3);
  const std::string whole = file_with_noise(3000);
  int refused = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string damaged = whole;
    for (int burst = 0; burst < 2; ++burst)
      add_burst(damaged, random.below(whole.size() - 200), 1 + random.below(trial % 2 == 0 ? 200 : 3), random);
    const std::optional<std::string> result = repaired(damaged);
    refused += result ? 0 : 1;
    if (result && result != whole) FAIL("trial " << trial);
  }
  CHECK(refused > 1000);
}

TEST_CASE("The start of one save on the end of another is not taken for a burst") {
  const Snapshotter snap = game_snapshotter();
  World world = small_world();
  const std::string older = save_bytes(snap, world);
  world.get<Position>({0, 0})->x = 77;
  const std::string newer = save_bytes(snap, world);
  REQUIRE(newer.size() == older.size());
  for (std::size_t cut = 16; cut < newer.size(); cut += 16) {
    const std::optional<std::string> result = repaired(newer.substr(0, cut) + older.substr(cut));
    CHECK((!result || result == older || result == newer));
  }
}

TEST_CASE("Parity undoes a burst that is the start of another save, with right checksums of its own") {
  const std::string whole = file_with_noise(600'000);
  const std::string other = save_bytes(game_snapshotter(), World(), {.format = GENERATE(Format::v1_0, Format::v1_1)});
  REQUIRE(other.size() <= whole.size() / 1000);
  for (std::size_t size = 64; size <= other.size(); size += 16)
    CHECK((repaired(other.substr(0, size) + whole.substr(size)) == whole));
}

TEST_CASE_METHOD(Salvaging, "Salvage repairs a snapshot that other bytes follow") {
  const std::string whole = file_with_noise(2000);
  const std::string after = GENERATE_REF(std::string("\n"), whole);
  std::string damaged = whole + after;
  damaged[whole.size() / 2] ^= 1;
  result = must(salvage(damaged, {}));
  CHECK((result.repaired && result.trailing_bytes == after.size() && out == whole));
}

TEST_CASE_METHOD(Salvaging, "A load refuses a damaged file and says that it can be repaired, and salvage repairs it") {
  const std::string whole = file_with_noise(2000);
  std::string damaged = whole;
  damaged.replace(GENERATE_REF(std::size_t{0}, whole.size() / 2, whole.size() - 60), 60, 60, '{');
  const TempFolder folder;
  write_file(folder / "bad.snap", damaged);
  REQUIRE_ERROR(snap.load(world, folder / "bad.snap"), ErrorCode::corrupt, "bad.snap", "can be repaired");
  REQUIRE_ERROR(bare.verify(MemoryBackend(as_bytes(damaged))), ErrorCode::corrupt, "can be repaired");
  if (const auto view = SnapshotView::open(folder / "bad.snap"); !view || damaged[0] == '{')
    REQUIRE_ERROR(view, ErrorCode::corrupt, "can be repaired");
  result = must(salvage(damaged, {}));
  CHECK((result.repaired && result.complete() && out == whole));

  damaged.replace(whole.size() / 3, 300, 300, 'x');
  CHECK_FALSE(contains(bare.verify(MemoryBackend(as_bytes(damaged))).error().message(), "repaired"));
  CHECK_FALSE(must(salvage(damaged)).repaired);
}

TEST_CASE_METHOD(Salvaging, "load_latest repairs the newest save in memory, before it goes back to an older one") {
  const TempFolder folder;
  const SaveSlots slots(snap, folder.path());
  const World newest = random_world(2, 300);
  REQUIRE_OK(slots.autosave(small_world()));
  REQUIRE_OK(slots.autosave(newest));
  const std::filesystem::path path = must(slots.find("autosave-2"));
  CHECK_FALSE(must(slots.load_latest(world)).repaired);

  // The signature, the manifest that orders the slots, and a block.
  std::string damaged = read_file(path);
  damaged.replace(GENERATE_REF(std::size_t{0}, std::size_t{64}, damaged.size() / 2), 40, 40, '\xFF');
  write_file(path, damaged);
  World loaded;
  const LatestResult latest = must(slots.load_latest(loaded));
  CHECK((latest.repaired && latest.name == "autosave-2" && latest.skipped.empty()));
  CHECK(same_world(loaded, newest));
  CHECK((read_file(path) == damaged));
}

}  // namespace
}  // namespace ecsnap::test
