// File systems that lack a call, or that answer oddly.
#include <sys/stat.h>

#include "sweep.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

struct Replacing {
  Replacing() { write_file(path, "earlier"); }
  Result<SaveResult> save_under(const Fault& fault) const {
    const Injection injection(fault);
    Result<SaveResult> saved = snap.save(world, path, {.threads = 1});
    struck = injection.struck() != 0;
    return saved;
  }
  bool saved_alone() const {
    return struck && folder.listing() == "slot" && read_file(path) == save_bytes(snap, world);
  }

  Snapshotter snap = game_snapshotter();
  World world = tiny_world(1);
  TempFolder folder;
  fs::path path = folder / "slot";
  mutable bool struck = false;
};

TEST_CASE_METHOD(Replacing, "A file system without chmod still saves, and opens the file to nobody new") {
  const int error = GENERATE(ENOSYS, EACCES, EPERM, ENOTSUP, EINVAL);
  const fs::perms mode = GENERATE(fs::perms{0600}, fs::perms{0644});
  fs::permissions(path, mode);
  const mode_t usual = ::umask(0);
  const Result<SaveResult> saved = save_under({.calls = calls::set_mode, .error = error, .lasting = true});
  ::umask(usual);
  REQUIRE_OK(saved);
  CHECK(saved_alone());
  CHECK(fs::status(path).permissions() == mode);
}

TEST_CASE_METHOD(Replacing, "A file system that cannot sync a folder still saves") {
  const int error = GENERATE(EBADF, ENOTSUP, ENOSYS, EINVAL);
  REQUIRE_OK(save_under({.calls = calls::sync, .error = error, .nth = 1}));
  CHECK(saved_alone());
  path = folder / "new/slot";
  REQUIRE_OK(save_under({.calls = calls::sync, .error = error, .nth = 0}));
  CHECK(struck);
}

TEST_CASE_METHOD(Replacing, "A save gives up where no temporary file can be had, and leaves none behind") {
  Fault fault;
  SECTION("every name is taken") { fault = {.calls = calls::open, .error = EEXIST, .lasting = true}; }
  // The first five looks are at the target and at its folder.
  SECTION("no new file can be seen") { fault = {.calls = calls::look, .error = ENOENT, .lasting = true, .nth = 5}; }
  REQUIRE_ERROR(save_under(fault), ErrorCode::io, "cannot create a file beside it: 100 names");
  CHECK((folder.listing() == "slot" && read_file(path) == "earlier"));
}

}  // namespace
}  // namespace ecsnap::test
