// Who can read and write a file before and after a save, as the system itself says. It needs root, to act as others.
#include <grp.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "ecsnap/core/detail/bytes.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

constexpr gid_t team = 61'000;

/// Each has a group of the same number too.
struct User {
  uid_t id;
  gid_t other_group;
};
constexpr User owner{61'001, team};
constexpr User lone_owner{61'002, 61'002};
constexpr User mate{61'003, team};
constexpr User second_mate{61'004, team};
constexpr User guest{61'005, 61'005};
constexpr User friend_of_mate{61'006, mate.id};
constexpr User friend_of_lone_owner{61'007, lone_owner.id};

struct ListEntry {
  std::uint16_t tag;
  std::uint16_t rights;
  std::uint32_t id = UINT32_MAX;
};
enum : std::uint16_t { for_owner = 1, for_user = 2, for_group = 4, for_mask = 16, for_others = 32 };

bool set_list(const fs::path& path, const char* attribute, std::initializer_list<ListEntry> entries) {
  detail::Bytes bytes;
  detail::put(bytes, std::uint32_t{2});
  for (const ListEntry& entry : entries) {
    detail::put(bytes, entry.tag);
    detail::put(bytes, entry.rights);
    detail::put(bytes, entry.id);
  }
  return ::setxattr(path.c_str(), attribute, bytes.data(), bytes.size(), 0) == 0;
}

/// Runs `body` in a child process, and gives what it returns.
int as_user(User user, const std::function<int()>& body) {
  const pid_t child = ::fork();
  if (child == 0) {
    const bool changed = ::setgroups(1, &user.other_group) == 0 && ::setgid(user.id) == 0 && ::setuid(user.id) == 0;
    ::_exit(changed ? body() : 100);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/// Ends the program where it cannot act as others or set access lists.
void skip_unless_possible() {
  {
    const TempFolder probe;
    fs::permissions(probe.path(), fs::perms::all);
    if (as_user(guest, [&] { return ::access(probe.path().c_str(), W_OK); }) == 0 &&
        set_list(probe.path(), "system.posix_acl_access",
                 {{for_owner, 7}, {for_user, 7, guest.id}, {for_group, 7}, {for_mask, 7}, {for_others, 7}})) {
      return;
    }
  }
  skip_program("it needs root, and a temporary folder with access lists");
}

struct WherePossible {
  WherePossible() { skip_unless_possible(); }
};

struct Shared : WherePossible {
  Shared() { fs::permissions(folder.path(), fs::perms::all); }

  void start_with(User user, gid_t group, mode_t mode) const {
    write_file(path, "earlier");
    REQUIRE((::chown(path.c_str(), user.id, group) == 0 && ::chmod(path.c_str(), mode) == 0));
  }
  /// A digit for each user, as in a mode.
  std::string rights() const {
    const auto own_rights = [&] {
      return (::access(path.c_str(), R_OK) == 0 ? 4 : 0) + (::access(path.c_str(), W_OK) == 0 ? 2 : 0);
    };
    std::string all;
    for (const User user : {owner, lone_owner, mate, second_mate, guest, friend_of_mate, friend_of_lone_owner})
      all += std::to_string(as_user(user, own_rights));
    return all;
  }
  void save_as(User user) const {
    REQUIRE(as_user(user, [&] { return snap.save(world, path, {.threads = 1}) ? 0 : 1; }) == 0);
    REQUIRE((read_file(path) == save_bytes(snap, world, {.threads = 1})));
  }

  Snapshotter snap = game_snapshotter();
  World world = small_world();
  TempFolder folder;
  fs::path path = folder / "slot";
};

TEST_CASE_METHOD(Shared, "Saves by members of the file's group lock nobody out and let nobody in") {
  const User first = GENERATE(owner, lone_owner);
  const mode_t mode = GENERATE(0660U, 0664U, 0666U);
  start_with(first, team, mode);
  const std::string before = rights();
  for (const User user : {mate, second_mate, first, mate}) {
    save_as(user);
    CHECK(rights() == before);
  }
  struct stat status {};
  REQUIRE(::stat(path.c_str(), &status) == 0);
  CHECK((status.st_mode & 0777) == mode);
}

TEST_CASE_METHOD(Shared, "A save by an owner who is not in the file's group leaves each group its rights") {
  start_with(lone_owner, team, GENERATE(0640U, 0660U));
  const std::string before = rights();
  for (int time = 0; time < 2; ++time) {
    save_as(lone_owner);
    CHECK(rights() == before);
  }
}

TEST_CASE_METHOD(Shared, "An access list is kept, and its mask does not become the rights of the group") {
  start_with(owner, team, 0600);
  REQUIRE(set_list(path, "system.posix_acl_access",
                   {{for_owner, 6}, {for_user, 6, guest.id}, {for_group, 0}, {for_mask, 6}, {for_others, 0}}));
  for (const User user : {owner, guest, owner}) {
    save_as(user);
    CHECK(rights() == "6000600");
  }
}

TEST_CASE_METHOD(Shared, "An entry for the former owner does not lift the mask from the others") {
  start_with(owner, team, 0600);
  REQUIRE(set_list(path, "system.posix_acl_access",
                   {{for_owner, 6}, {for_user, 6, guest.id}, {for_group, 6}, {for_mask, 4}, {for_others, 0}}));
  CHECK(rights() == "6044400");
  save_as(mate);
  CHECK(rights() == "6064400");  // The file is now the mate's own.
}

TEST_CASE_METHOD(Shared, "A file that had no access list does not inherit its folder's") {
  start_with(owner, team, 0640);
  REQUIRE(set_list(folder.path(), "system.posix_acl_default",
                   {{for_owner, 7}, {for_user, 7, guest.id}, {for_group, 7}, {for_mask, 7}, {for_others, 0}}));
  save_as(owner);
  CHECK(rights() == "6044000");
}

TEST_CASE_METHOD(Shared, "A folder that can be written and not read takes saves, and new folders") {
  fs::permissions(folder.path(), fs::perms{0733});
  for (const char* name : {"slot", "slot", "new/slot"}) {
    path = folder / name;
    save_as(guest);
  }
}

}  // namespace
}  // namespace ecsnap::test
