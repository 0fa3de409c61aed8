// Runs the real program on files in a folder of the test's own.
#pragma once

#include <sys/wait.h>

#include <cstdlib>

#include "support/test.hpp"

namespace ecsnap::test {

/// Whether `./run cross` has given another platform's command, behind its emulator.
inline bool tests_other_platform() { return std::getenv("ECSNAP_TEST_COMMAND") != nullptr; }

/// The shell's words for the command under test.
inline std::string command_words() {
  return tests_other_platform() ? std::getenv("ECSNAP_TEST_COMMAND") : "'" ECSNAP_COMMAND "'";
}

/// The path of a plugin for this program.
inline std::string own_plugin(const std::string& name) { return ECSNAP_PLUGIN_FOLDER "/lib" + name + ".so"; }

/// The shell's word for a plugin of the command under test, with a space before it.
inline std::string plugin_word(const std::string& name) {
  const char* folder = std::getenv("ECSNAP_TEST_PLUGINS");
  return folder == nullptr ? " '" + own_plugin(name) + "'" : " '" + std::string(folder) + "'/lib" + name + ".*";
}

struct Outcome {
  int code = -1;
  std::string out;
  std::string err;
};

/// The folder starts with `small_world()` as "slot.snap".
struct Command {
  Command() {
    snap.migrations().add("double-gold", 20, [](World&) {});
    file = save_bytes(snap, small_world(), {.codec = Codec::lz4, .metadata = {{"level", "Caves"}}});
    write_file(folder / "slot.snap", file);
  }

  /// Runs a shell command in the folder, in which `ecsnap` is the one that was just built.
  Outcome run(const std::string& line) const {
    const std::string script = "ecsnap() { " + command_words() + " \"$@\"; }; cd '" + folder.path().string() +
                               "' && { " + line + "; } </dev/null >out 2>err";
    const int status = std::system(script.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(folder / "out"), read_file(folder / "err")};
  }

  std::string output_of(const std::string& line) const {
    const Outcome outcome = run(line);
    CAPTURE(line);
    CHECK(outcome.err == "");
    CHECK(outcome.code == 0);
    return outcome.out;
  }

  void require_failure(const std::string& line, int code, std::string_view message) const {
    const Outcome outcome = run(line);
    CAPTURE(line);
    CHECK(outcome.code == code);
    CHECK(outcome.out == "");
    CHECK(contains(outcome.err, message));
  }

  Snapshotter snap = game_snapshotter();
  TempFolder folder;
  std::string file;
};

}  // namespace ecsnap::test
