#ifndef _WIN32
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <csignal>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

/// Saves by path or through a mapping, which make the same promises.
struct Files {
  Result<SaveResult> save(bool mapped, const fs::path& to) const {
    if (!mapped) return snap.save(world, to);
    auto backend = MmapBackend::create(to);
    if (!backend) return failure(backend.error());
    return snap.save(world, *backend);
  }
  bool holds_the_save(const fs::path& file) const { return read_file(file) == save_bytes(snap, world); }

  Snapshotter snap = game_snapshotter();
  World world = small_world();
  TempFolder folder;
  fs::path path = folder / "slot";
};

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
/// Makes the system refuse to grow any file past a size, as a full disk does.
class SmallDisk {
 public:
  explicit SmallDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit small{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &small);
  }
  ~SmallDisk() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};
#endif

}  // namespace

TEST_CASE_METHOD(Files, "A save makes missing folders and leaves nothing else behind") {
  const bool mapped = GENERATE(false, true);
  const fs::path deep = folder / "a" / "b \xC3\xA9" / std::string(255, 'n');
  CHECK(must(save(mapped, deep)).bytes == save_bytes(snap, world).size());
  CHECK(holds_the_save(deep));
  write_file(path, std::string(100'000, 'x'));
  REQUIRE_OK(save(mapped, path));
  CHECK(holds_the_save(path));
  CHECK(folder.listing() == "a slot");
}

TEST_CASE_METHOD(Files, "A save replaces the file, so that one who has it open keeps the old bytes") {
  write_file(path, "earlier");
  MmapBackend reader = must(MmapBackend::open(path));
  const Result<SaveResult> saved = save(GENERATE(false, true), path);
#ifdef _WIN32
  if (!saved) {  // Only a recent NTFS replaces a file that is open.
    REQUIRE_ERROR(saved, ErrorCode::io, "cannot replace it");
    CHECK((read_file(path) == "earlier" && folder.listing() == "slot"));
    return;
  }
#endif
  REQUIRE_OK(saved);
  CHECK(holds_the_save(path));
  std::array<std::byte, 7> bytes{};
  reader.read_bytes(bytes);
  CHECK(as_string(bytes) == "earlier");
}

#ifndef _WIN32
TEST_CASE_METHOD(Files, "A save keeps the permissions of the file that it replaces") {
  const bool mapped = GENERATE(false, true);
  write_file(folder / "ordinary", "");
  REQUIRE_OK(save(mapped, path));
  CHECK(fs::status(path).permissions() == fs::status(folder / "ordinary").permissions());
  for (const auto mode : {fs::perms{0600}, fs::perms{0666}, fs::perms{0440}}) {
    fs::permissions(path, mode);
    REQUIRE_OK(save(mapped, path));
    CHECK(fs::status(path).permissions() == mode);
  }
}

TEST_CASE_METHOD(Files, "A save follows symbolic links and leaves them links") {
  const bool mapped = GENERATE(false, true);
  fs::create_symlink("cloud/real", folder / "hop");
  fs::create_symlink(folder / "hop", path);
  // The first time, the link leads nowhere yet.
  for (int time = 0; time < 2; ++time) {
    world.create();
    REQUIRE_OK(save(mapped, path));
    CHECK(fs::is_symlink(path));
    CHECK(fs::is_symlink(folder / "hop"));
    CHECK(holds_the_save(folder / "cloud/real"));
  }
  fs::create_symlink("loop", folder / "loop");
  REQUIRE_ERROR(save(mapped, folder / "loop"), ErrorCode::io, "loop", "too many symbolic links");
}

#ifndef __EMSCRIPTEN__  // It has no pipes.
TEST_CASE_METHOD(Files, "A save refuses a path that cannot be a file, and harms nothing") {
  const bool mapped = GENERATE(false, true);
  write_file(path, "earlier");
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  REQUIRE_ERROR(save(mapped, folder.path()), ErrorCode::io, folder.path().string(), "a folder");
  REQUIRE_ERROR(save(mapped, folder / "pipe"), ErrorCode::io, "pipe", "not a regular file");
  REQUIRE_ERROR(save(mapped, path / "inner"), ErrorCode::io, "slot/inner", "cannot make the folder");
  REQUIRE_ERROR(save(mapped, folder / std::string(300, 'n')), ErrorCode::io, "too long");
  REQUIRE_ERROR(save(mapped, ""), ErrorCode::invalid_argument, "names no file");
  for (const char* name : {"new/", "new/.", "new/.."}) {
    REQUIRE_ERROR(save(mapped, folder / name), ErrorCode::invalid_argument, "names no file");
  }
  CHECK(read_file(path) == "earlier");
  CHECK(fs::is_fifo(folder / "pipe"));
  CHECK(folder.listing() == "pipe slot");
}
#endif
#endif

TEST_CASE_METHOD(Files, "A path with a zero byte does not reach the file that its first part names") {
  write_file(path, "earlier");
  const fs::path longer = path.string() + '\0' + ".snap";
  REQUIRE_ERROR(save(GENERATE(false, true), longer), ErrorCode::invalid_argument, "slot\\x00.snap", "zero byte");
  REQUIRE_ERROR(snap.load(world, longer), ErrorCode::invalid_argument, "zero byte");
  CHECK(read_file(path) == "earlier");
}

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
TEST_CASE_METHOD(Files, "A full disk leaves the earlier file whole") {
  const bool mapped = GENERATE(false, true);
  const rlim_t room = GENERATE(rlim_t{0}, rlim_t{100'000}, rlim_t{300'100});
  write_file(path, "earlier");
  world.add(world.create(), Label{Random(1).text(300'000)});
  const auto saved = [&] {
    const SmallDisk disk(room);
    return save(mapped, path);
  }();
  REQUIRE_ERROR(saved, ErrorCode::io, path.string(), "too large");
  CHECK(read_file(path) == "earlier");
  CHECK(folder.listing() == "slot");
}

// Nothing is denied to root, so the program gives that up for good.
struct NotRoot {
  NotRoot() {
    constexpr uid_t nobody = 65'534;
    if (::geteuid() == 0 && (::setgid(nobody) != 0 || ::setuid(nobody) != 0)) skip_program("it cannot stop being root");
  }
};
struct OwnFiles : NotRoot, Files {};

TEST_CASE_METHOD(OwnFiles, "Missing permissions give an error", "[.denied]") {
  REQUIRE_OK(save(false, path));
  fs::permissions(folder.path(), fs::perms{0500});
  const auto saved = save(GENERATE(false, true), path);
  fs::permissions(folder.path(), fs::perms{0700});
  REQUIRE_ERROR(saved, ErrorCode::io, path.string(), "Permission denied");
  CHECK(holds_the_save(path));
  fs::permissions(path, fs::perms::none);
  REQUIRE_ERROR(snap.load(world, path), ErrorCode::io, path.string(), "Permission denied");
}
#endif

TEST_CASE_METHOD(Files, "A mapping replaces its file at each flush, and at no other time") {
  write_file(path, "earlier");
  {
    MmapBackend dropped = must(MmapBackend::create(path));
    dropped.write_string("never flushed");
  }
  CHECK(read_file(path) == "earlier");
  CHECK(folder.listing() == "slot");

  const std::string large = Random(1).text(200'000);
  {
    MmapBackend out = must(MmapBackend::create(path));
    for (std::size_t at = 0; at < large.size(); at += 1000) out.write_bytes(as_bytes(large).subspan(at, 1000));
    CHECK(read_file(path) == "earlier");
    REQUIRE_OK(out.flush());
    CHECK((read_file(path) == large));

    out.rewind();
    out.write_bytes(as_bytes("new"));
    CHECK((read_file(path) == large));
    REQUIRE_OK(out.flush());
    out.write_bytes(as_bytes("never flushed"));
  }
  CHECK((read_file(path) == "new" + large.substr(3)));
  CHECK(folder.listing() == "slot");

  REQUIRE_OK(must(MmapBackend::create(path)).flush());
  CHECK(read_file(path).empty());
}

TEST_CASE_METHOD(Files, "A mapping keeps to its file when the working folder changes") {
  const fs::path before = fs::current_path();
  fs::create_directory(folder / "elsewhere");
  fs::current_path(folder.path());
  MmapBackend out = must(MmapBackend::create("slot"));
  fs::current_path(folder / "elsewhere");
  for (const char* text : {"one", "two"}) {
    out.write_bytes(as_bytes(text));
    CHECK(out.flush().has_value());
  }
  fs::current_path(before);
  CHECK(read_file(path) == "onetwo");
}

TEST_CASE_METHOD(Files, "Half a save cannot be flushed over a whole file") {
  write_file(path, "earlier");
  MmapBackend out = must(MmapBackend::create(path));
  snap.limits().string_bytes = 1;
  REQUIRE_ERROR(snap.save(world, out), ErrorCode::limit, "string_bytes");
  REQUIRE_ERROR(out.flush(), ErrorCode::limit, "a save failed");
  CHECK(read_file(path) == "earlier");
}

TEST_CASE_METHOD(Files, "An opened mapping is read-only, and only a file can be opened") {
  write_file(path, "abcd");
  MmapBackend in = must(MmapBackend::open(path));
  CHECK(*in.length() == 4);
  CHECK(in.read_u8() == 'a');
  in.write_u8('X');
  REQUIRE_ERROR(in, ErrorCode::io, "read-only");
  CHECK(read_file(path) == "abcd");

  write_file(folder / "nothing", "");
  REQUIRE_ERROR(snap.load(world, must(MmapBackend::open(folder / "nothing"))), ErrorCode::empty, "empty");
  REQUIRE_ERROR(MmapBackend::open(folder / "missing"), ErrorCode::not_found, (folder / "missing").string());
  REQUIRE_ERROR(MmapBackend::open(folder.path()), ErrorCode::io, "a folder");
}

#ifndef __EMSCRIPTEN__  // It has no threads.
TEST_CASE_METHOD(Files, "While saves race to one path, every load finds a whole one") {
  REQUIRE_OK(save(false, path));
  std::array<int, 2> saved{};
  std::vector<std::thread> savers;
  for (const bool mapped : {false, true}) {
    savers.emplace_back([&, mapped] {
      for (int i = 0; i < 10; ++i) saved[mapped ? 1 : 0] += save(mapped, path) ? 1 : 0;
    });
  }
  int loaded = 0;
  for (int i = 0; i < 30; ++i) {
    World other;
    loaded += snap.load(other, path) && same_world(other, world) ? 1 : 0;
  }
  for (std::thread& saver : savers) saver.join();
  CHECK(saved[0] + saved[1] == 20);
  CHECK(loaded == 30);
  CHECK(folder.listing() == "slot");
}
#endif

}  // namespace ecsnap::test
