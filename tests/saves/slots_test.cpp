#include "support/test.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

struct Slotted {
  static World at(float x) {
    World world;
    world.add(world.create(), Position{x, 0, 0});
    return world;
  }
  float loaded_x() const { return world.get<Position>({0, 0})->x; }
  std::string names() const {
    std::string all;
    for (const SlotInfo& slot : must(slots.list())) all += slot.name + (slot.error ? "! " : " ");
    return all;
  }
  void flip(std::string_view file, std::size_t from_end) const {
    std::string bytes = read_file(folder / file);
    bytes[bytes.size() - from_end] ^= 1;
    write_file(folder / file, bytes);
  }

  TempFolder folder;
  Snapshotter snap = game_snapshotter();
  SaveSlots slots{snap, folder.path()};
  World world = at(-1);
};

TEST_CASE_METHOD(Slotted, "Slots are listed with metadata and thumbnail, by a program that could not load them") {
  const SaveSlots fresh(snap, folder / "new/saves");
  CHECK(must(fresh.list()).empty());
  REQUIRE_ERROR(fresh.load_latest(world), ErrorCode::not_found, "holds no save");
  CHECK(folder.listing().empty());
  must(fresh.save(at(1), "Castle", {.metadata = {{"level", "3"}}, .attachments = {{"thumbnail", as_bytes("png")}}}));
  must(fresh.autosave(at(2)));

  Snapshotter menu;
  const std::vector<SlotInfo> all = must(SaveSlots(menu, folder / "new/saves").list());
  REQUIRE(all.size() == 2);
  CHECK((all[0].name == "autosave-2" && all[0].autosave && all[0].thumbnail.empty() && !all[0].error));
  CHECK((all[1].name == "Castle" && !all[1].autosave && as_string(all[1].thumbnail) == "png"));
  CHECK((all[1].metadata == Metadata{{"level", "3"}}));
  CHECK((all[1].bytes == fs::file_size(all[1].path) && all[1].written == fs::last_write_time(all[1].path)));

  must(snap.load(world, must(fresh.find("Castle"))));
  CHECK(loaded_x() == 1);
  REQUIRE_OK(fresh.remove("autosave-2"));
  REQUIRE_ERROR(fresh.remove("autosave-2"), ErrorCode::not_found, "no slot 'autosave-2'");
  Model model;
  CHECK((must(fresh.load_latest(model)).metadata == Metadata{{"level", "3"}}));
  CHECK(model.at("").size() == 1);
}

TEST_CASE_METHOD(Slotted, "Every call gives the game's own metadata, and a copy of a slot keeps its place") {
  const Metadata own{{"level", "3"}};
  must(slots.autosave(at(1)));
  must(slots.save(at(2), "Castle", {.metadata = own}));
  const fs::path path = must(slots.find("Castle"));
  const Snapshot snapshot = must(snap.read(path));
  for (const Metadata& given :
       {must(slots.list())[0].metadata, must(slots.load_latest(world)).metadata, must(snap.load(world, path)).metadata,
        must(snap.restore(world, snapshot)).metadata, must(snap.merge(world, path)).metadata,
        must(snap.read_manifest(path)).metadata, must(snap.read_manifest(snapshot)).metadata,
        must(snap.inspect(path)).manifest.metadata, must(snap.verify(path)).manifest.metadata}) {
    CHECK(given == own);
  }
  must(slots.autosave(at(3)));
  must(snap.save(snapshot, path, {.codec = Codec::none}));
  CHECK(names() == "autosave-3 Castle autosave-1 ");
}

TEST_CASE_METHOD(Slotted, "Autosaves rotate, named saves stay, and order does not depend on the clock") {
  must(slots.save(at(0), "manual"));
  for (int i = 1; i <= 10; ++i) must(slots.autosave(at(static_cast<float>(i))));
  CHECK(folder.listing() == "autosave-10.snap autosave-11.snap autosave-9.snap manual.snap");
  must(slots.save(at(20), "manual"));
  const auto now = fs::last_write_time(folder / "manual.snap");
  fs::last_write_time(folder / "manual.snap", now - std::chrono::hours(100));
  CHECK(names() == "manual autosave-11 autosave-10 autosave-9 ");
  CHECK(must(slots.load_latest(world)).skipped.empty());
  CHECK(loaded_x() == 20);

  // A save that was put there by other means has only its time.
  must(snap.save(at(30), folder / "gift.snap"));
  fs::last_write_time(folder / "gift.snap", now + std::chrono::hours(1));
  CHECK(must(slots.load_latest(world)).name == "gift");
  must(slots.autosave(at(40)));
  fs::last_write_time(folder / "gift.snap", now - std::chrono::hours(1));
  CHECK(must(slots.load_latest(world)).name == "autosave-13");
  REQUIRE_ERROR(SaveSlots(snap, folder.path(), {.autosaves = 0}).autosave(world), ErrorCode::invalid_argument,
                "autosaves");
}

TEST_CASE_METHOD(Slotted, "The latest load falls back past damaged saves, and says so") {
  must(slots.save(at(1), "manual", {.parity = false}));
  for (const float x : {2.F, 3.F, 4.F}) must(slots.autosave(at(x), {.parity = false}));
  write_file(folder / "autosave-4.snap", "");
  flip("autosave-3.snap", 1);
  write_file(folder / ".ecsnap-1.tmp", save_bytes(snap, at(99)));
  write_file(folder / "notes.tmp", "the player's");
  fs::create_directory(folder / "folder.snap");
  CHECK(names() == "autosave-4! autosave-3 autosave-2 manual ");

  const LatestResult latest = must(slots.load_latest(world));
  CHECK((latest.name == "autosave-2" && loaded_x() == 2));
  REQUIRE(latest.skipped.size() == 2);
  REQUIRE_ERROR(latest.skipped[0].error.value_or(Error({}, "")), ErrorCode::empty, "autosave-4.snap");
  REQUIRE_ERROR(latest.skipped[1].error.value_or(Error({}, "")), ErrorCode::corrupt, "autosave-3.snap");
  CHECK(folder.listing() == "autosave-2.snap autosave-3.snap autosave-4.snap folder.snap manual.snap notes.tmp");

  must(slots.autosave(at(5), {.parity = false}));
  CHECK(names() == "autosave-5 autosave-4! autosave-3 autosave-2 manual ");
  for (const char* file : {"autosave-5.snap", "autosave-2.snap", "manual.snap"}) flip(file, 2);
  REQUIRE_ERROR(slots.load_latest(world), ErrorCode::corrupt, "every save is damaged, 5 in all", "autosave-5.snap");
  CHECK(loaded_x() == 2);
}

TEST_CASE_METHOD(Slotted, "A save that is whole but cannot be loaded is not passed over") {
  must(slots.autosave(at(1)));
  Snapshotter next = game_snapshotter();
  next.migrations().add("later", 1, [](World&) {});
  must(SaveSlots(next, folder.path()).autosave(at(2)));
  REQUIRE_ERROR(slots.load_latest(world), ErrorCode::newer, "autosave-2.snap");
  CHECK(loaded_x() == -1);
}

TEST_CASE_METHOD(Slotted, "Any name that a player types is a slot of its own, inside the folder") {
  const std::string names[] = {"../up", "a/b",          "a\\b", "con",  ".hidden",   "..",
                               "50%",   "%41",          "A",    "dot.", "x:y",       "x.snap",
                               "-rf",   "\xE5\x9F\x8E", "\xFF", " pad", {"a\0b", 3}, std::string(80, '?')};
  float x = 0;
  for (const std::string& name : names) must(slots.save(at(++x), name));
  const std::vector<SlotInfo> all = must(slots.list());
  REQUIRE(all.size() == std::size(names));
  for (const SlotInfo& slot : all) {
    CHECK(slot.name == names[static_cast<std::size_t>(x) - 1]);
    CHECK(slot.path.filename().string().find_first_of("\\:?") == std::string::npos);
    must(snap.load(world, must(slots.find(slot.name))));
    CHECK(loaded_x() == x--);
  }
  CHECK(fs::exists(folder / "%63on.snap"));
  REQUIRE_ERROR(slots.save(world, "a"), ErrorCode::conflict, "'a'", "case", "'A'");
  REQUIRE_ERROR(slots.save(world, ""), ErrorCode::invalid_argument, "from 1 to 80");
  REQUIRE_ERROR(slots.save(world, std::string(81, 'x')), ErrorCode::invalid_argument, "81 bytes");
  REQUIRE_ERROR(slots.save(world, "Autosave-7"), ErrorCode::invalid_argument, "autosave");
}

TEST_CASE_METHOD(Slotted, "Cleaning up leaves a save that is still being written") {
  MmapBackend unfinished = must(MmapBackend::create(folder / "other.snap"));
  must(slots.autosave(at(1)));
  must(snap.save(at(2), unfinished));
  CHECK(folder.listing() == "autosave-1.snap other.snap");
}

TEST_CASE_METHOD(Slotted, "A folder that is a file gives an error") {
  write_file(folder / "file", "x");
  const SaveSlots wrong(snap, folder / "file");
  REQUIRE_ERROR(wrong.list(), ErrorCode::io, "not a folder");
  REQUIRE_ERROR(wrong.autosave(world), ErrorCode::io, "not a folder");
  REQUIRE_ERROR(wrong.load_latest(world), ErrorCode::io, "not a folder");
}

TEST_CASE_METHOD(Slotted, "Autosaves that are cut off do not push out the last whole one") {
  for (const float x : {1.F, 2.F, 3.F}) must(slots.autosave(at(x)));
  for (const char* file : {"autosave-2.snap", "autosave-3.snap"})
    fs::resize_file(folder / file, fs::file_size(folder / file) - 9);
  for (const float x : {4.F, 5.F}) must(slots.autosave(at(x)));
  CHECK(fs::exists(folder / "autosave-1.snap"));
  must(slots.autosave(at(6)));
  CHECK(names() == "autosave-6 autosave-5 autosave-4 ");
}

TEST_CASE_METHOD(Slotted, "No kind of save costs a file of which its worlds hold only a part") {
  const SaveSlots few(snap, folder.path(), {.autosaves = 1});
  must(few.autosave(at(1)));
  must(few.save(at(2), "other"));
  const LoadOptions part{.subset = Subset().without_resources()};
  World second;
  must(snap.load(world, folder / "autosave-1.snap", part));
  must(snap.load(second, folder / "other.snap", part));
  REQUIRE_ERROR(few.save({{"a", world}, {"b", second}}, "other"), ErrorCode::invalid_argument, "only a part");
  REQUIRE_ERROR(must(snap.save_in_background({{"a", world}, {"b", second}}, folder / "other.snap")).wait(),
                ErrorCode::invalid_argument, "only a part");
  for (int i = 0; i < 2; ++i) must(few.autosave(world));
  CHECK(names() == "autosave-4 other autosave-1 ");
  must(few.autosave(world, {.overwrite_partial_source = true}));
  CHECK(names() == "autosave-5 other ");
}

TEST_CASE_METHOD(Slotted, "A hook's failure is not taken for damage") {
  for (const float x : {1.F, 2.F}) must(slots.autosave(at(x)));
  int calls = 0;
  snap.hooks().before_commit([&](const HookCall&) -> Result<void> {
    ++calls;
    return failure(ErrorCode::io, "no texture");
  });
  REQUIRE_ERROR(slots.load_latest(world), ErrorCode::io, "autosave-2.snap", "no texture");
  CHECK(calls == 1);
}

#ifndef _WIN32
TEST_CASE_METHOD(Slotted, "A slot that cannot be read for a while does not come back as the newest") {
  for (int i = 0; i < 4; ++i) must(slots.save(at(1), "quick"));
  const std::string bytes = read_file(folder / "quick.snap");
  fs::remove(folder / "quick.snap");
  fs::create_symlink("quick.snap", folder / "quick.snap");  // Opening it fails, even for root.
  must(slots.autosave(at(2)));
  fs::remove(folder / "quick.snap");
  write_file(folder / "quick.snap", bytes);
  must(slots.load_latest(world));
  CHECK(loaded_x() == 2);
}
#endif

}  // namespace
}  // namespace ecsnap::test
