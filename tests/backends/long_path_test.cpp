// Paths around and beyond the 260 letters that Windows allows by default. Only ecsnap's own calls touch them, since
// those of the standard library may not reach that far.
#include "ecsnap/backends/detail/folder.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

struct DeepFolder {
  DeepFolder() {
    const std::size_t length = GENERATE(225U, 236U, 250U, 600U);
    while (path.native().size() + 1 < length)
      path /= std::string(std::min<std::size_t>(length - path.native().size() - 1, 100), 'f');
  }
  ~DeepFolder() {
    for (const detail::FileEntry& file : files()) detail::remove_file(file.path);
    for (; path != top.path(); path = path.parent_path()) detail::Folder::remove_if_empty(path);
  }
  std::vector<detail::FileEntry> files() const {
    return detail::list_files(path).value_or(std::vector<detail::FileEntry>());
  }

  TempFolder top;
  fs::path path = top.path();
  Snapshotter snap = game_snapshotter();
  World world = small_world();
  World loaded;
};

TEST_CASE_METHOD(DeepFolder, "A save to a long path makes its folders, replaces its file, and leaves nothing else") {
  const fs::path file = path / "a rather long name for a save.snap";
  REQUIRE_OK(snap.save(World(), file));
  MmapBackend mapped = must(MmapBackend::create(file));
  REQUIRE_OK(snap.save(world, mapped));
  REQUIRE_OK(snap.load(loaded, file));
  CHECK(same_world(loaded, world));
  CHECK(files().size() == 1);
  REQUIRE_ERROR(snap.save(world, path), ErrorCode::io, "it is a folder");
  REQUIRE_ERROR(snap.salvage(file, file), ErrorCode::invalid_argument, "never writes over its input");

  // A plugin is reloaded from such a copy.
  const detail::TemporaryCopy copy = must(detail::TemporaryCopy::of(file));
  CHECK(copy.path().parent_path() == path);
  REQUIRE_OK(snap.verify(copy.path()));
}

TEST_CASE_METHOD(DeepFolder, "Slots in a folder with a long path are listed, rotated and loaded") {
  const SaveSlots slots(snap, path, {.autosaves = 2});
  for (int i = 0; i < 3; ++i) must(slots.autosave(World()));
  const std::uint64_t bytes = must(slots.autosave(world)).bytes;
  const std::vector<SlotInfo> all = must(slots.list());
  REQUIRE(all.size() == 2);
  CHECK((all[0].name == "autosave-4" && all[0].bytes == bytes));
  CHECK((std::chrono::abs(fs::file_time_type::clock::now() - all[0].written) < std::chrono::hours(24)));
  REQUIRE_OK(slots.load_latest(loaded));
  CHECK(same_world(loaded, world));
}

}  // namespace
}  // namespace ecsnap::test
