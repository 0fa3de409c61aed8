#include "ecsnap/backends/files.hpp"

#include "ecsnap/snapshots/atomic_write.hpp"
#include "support/test.hpp"

namespace ecsnap::test {

TEST_CASE("write_atomically replaces a file whole or not at all") {
  const TempFolder folder;
  const auto writing = [](std::string_view text, bool succeeds) {
    return [=](ISnapshotBackend& out) -> Result<void> {
      out.write_bytes(as_bytes(text));
      if (!succeeds) return failure(ErrorCode::formatter, "no ink");
      return {};
    };
  };
  REQUIRE_OK(write_atomically(folder / "page", writing("first", true)));
  REQUIRE_ERROR(write_atomically(folder / "page", writing("second", false)), ErrorCode::formatter, "page: no ink");
  CHECK(read_file(folder / "page") == "first");
  CHECK(folder.listing() == "page");
}

TEST_CASE("A tool can tell what a path leads to, and whether its save has been written") {
  const TempFolder folder;
  REQUIRE_OK(Snapshotter().save(World(), folder / "slot"));
  CHECK(kind_of_path(folder / "slot") == PathKind::file);
  CHECK(kind_of_path(folder.path()) == PathKind::folder);
  CHECK(kind_of_path(folder / "absent") == PathKind::none);
  CHECK(is_same_file(folder / "slot", folder / "." / "slot"));
  CHECK_FALSE(is_same_file(folder / "absent", folder / "absent"));
  CHECK(target_of_path(folder / "." / "absent") == target_of_path(folder.path()) / "absent");

  const RewriteGuard guard(folder / "slot");
  REQUIRE_OK(guard.check_unchanged());
  REQUIRE_OK(Snapshotter().save(World(), folder / "slot", {.metadata = {{"level", "Caves"}}}));
  REQUIRE_ERROR(guard.check_unchanged(), ErrorCode::io, "another program wrote it");
}

}  // namespace ecsnap::test
