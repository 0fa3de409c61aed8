#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "cli/command.hpp"

namespace ecsnap::test {
namespace {

struct Terminal : Command {
  Terminal() = default;
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { close(master); }

  /// What a short command shows when a terminal of the test's own is its output.
  std::string screen_after(const std::string& line) const {
    REQUIRE((master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0));
    run("export TERM=xterm NO_COLOR=; { " + line + "; } >" + ptsname(master) + " 2>&1");
    std::string screen;
    std::array<char, 4096> some{};
    for (pollfd ready{master, POLLIN, 0}; poll(&ready, 1, 1000) > 0;) {
      const ssize_t size = read(master, some.data(), some.size());
      if (size <= 0) break;
      screen.append(some.data(), static_cast<std::size_t>(size));
    }
    return screen;
  }

  int master = posix_openpt(O_RDWR | O_NOCTTY);
};

}  // namespace

TEST_CASE_METHOD(Terminal, "A terminal gets colour unless it is turned off, and never binary", "[posix]") {
  output_of("ecsnap set slot.snap 0 game.position x 2 -o other");
  CHECK(contains(screen_after("ecsnap diff slot.snap other"), "x: \x1B[31m1\x1B[0m -> \x1B[32m2\x1B[0m"));
  CHECK(contains(screen_after("ecsnap verify missing"), "\x1B[31mecsnap:\x1B[0m missing"));
  for (const std::string setting : {"NO_COLOR=1", "TERM=dumb"})
    CHECK(screen_after(setting + "; ecsnap diff slot.snap other") == "~ entity 0 game.position x: 1 -> 2\r\n");
  CHECK(contains(screen_after("ecsnap convert slot.snap -"), "not written to a terminal"));
}

TEST_CASE_METHOD(Terminal, "Progress shows only on a terminal, after a while, and is wiped", "[posix]") {
  // The padding is more than a pipe holds, so the pause starts once the command is reading.
  write_file(folder / "start", "{" + std::string(200'000, ' '));
  const std::string slow = R"({ cat start; sleep 1; echo '"entities": []}'; } | ecsnap verify -)";
  const std::string screen = screen_after(slow);
  CHECK(contains(screen, "reading "));
  CHECK(contains(screen, "\r\x1B[Kstandard input: ok"));
  CHECK(output_of(slow) == "standard input: ok (0 entities, 0 values, JSON)\n");
}

TEST_CASE_METHOD(Terminal, "Progress shows in work that does not say how much is done", "[posix]") {
  World crowd;
  for (int i = 0; i < 3000; ++i) crowd.add(crowd.create(), Label{std::string(50, 'x')});
  REQUIRE_OK(snap.save(crowd, folder / "crowd.snap"));
  // The output is more than a pipe holds, so the command waits for the reader, which starts once there is output.
  const std::string slowly = " | { head -c 1; sleep 1; cat; } >out";
  const std::string screen = screen_after("ecsnap diff slot.snap crowd.snap" + slowly);
  CHECK(contains(screen, "comparing 0 s"));
  CHECK(screen.ends_with("\r\x1B[K"));
  CHECK(contains(screen_after("ecsnap report crowd.snap -o -" + slowly), "writing 0 s"));
}

}  // namespace ecsnap::test
