// A plugin's library comes and goes whole, or not at all.
#include "plugins/mods.hpp"
#include "sweep.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;

bool mapped(const fs::path& library) {
  void* const handle = ::dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) ::dlclose(handle);
  return handle != nullptr;
}

struct Modding {
  void start_plain() {
    world = World();
    snap = Snapshotter();
    REQUIRE_FALSE((mapped(first) || mapped(second)));
  }
  void start_raining(const fs::path& library) {
    start_plain();
    REQUIRE_OK(snap.load_plugin(library));
    world.add(world.create(), weather::Wind{4});
  }

  /// What is registered, and what a save would hold.
  [[nodiscard]] std::string state() const {
    std::string all = must(snap.schema_text());
    for (const PluginInfo& plugin : snap.plugins()) all += plugin.id + " " + plugin.version + "\n";
    return all + std::to_string(must(state_id(must(snap.capture(world)))));
  }

  Trial trial(const std::function<void()>& prepare, const std::function<Result<void>()>& run) {
    prepare();
    const std::string before = state();
    REQUIRE_OK(run());
    const std::string after = state();
    REQUIRE(after != before);
    return with_retry({prepare, run, [this, before, after](const Result<void>& outcome, const Fault&) {
                         REQUIRE(state() == (outcome ? after : before));
                       }});
  }

  const fs::path first = ECSNAP_WEATHER_1;
  const fs::path second = ECSNAP_WEATHER_2;
  Snapshotter snap;
  World world;
};

TEST_CASE_METHOD(Modding, "Loading a plugin survives each failure") {
  const Trial loading = trial([&] { start_plain(); }, [&] { return outcome_of(snap.load_plugin(first)); });
  sweep_memory(loading);
  sweep_files(loading, calls::open | calls::read | calls::look);
}

TEST_CASE_METHOD(Modding, "Unloading a plugin survives a failure of each allocation") {
  sweep_memory(trial(
      [&] {
        start_raining(first);
        world = World();
      },
      [&] { return snap.unload_plugin("com.mod.weather"); }));
  sweep_memory(
      trial([&] { start_raining(first); }, [&] { return outcome_of(snap.unload_plugin("com.mod.weather", world)); }));
}

TEST_CASE_METHOD(Modding, "Reloading a plugin survives a failure of each allocation") {
  const Trial reloading =
      trial([&] { start_raining(first); }, [&] { return outcome_of(snap.reload_plugin(second, world)); });
  // From then on, since the earlier build has to come back without memory.
  CHECK(sweep(failing_with(reloading, ErrorCode::out_of_memory), {calls::allocate, ENOMEM, true}).errors != 0);
}

// The loader has the earlier file of that name, so the new one is opened through a copy.
TEST_CASE_METHOD(Modding, "Reloading a replaced library survives a failure of each file call, and leaves no copy") {
  const TempFolder folder;
  const fs::path path = folder / "mod";
  const auto place = [&](const fs::path& library) {
    fs::remove(path);
    fs::create_symlink(library, path);
  };
  const Trial reloading = trial(
      [&] {
        REQUIRE(folder.listing().find(".tmp") == std::string::npos);
        place(first);
        start_raining(path);
        place(second);
      },
      [&] { return outcome_of(snap.reload_plugin(path, world)); });
  for (const bool lasting : {false, true})
    CHECK(sweep(failing_with(reloading, ErrorCode::io), {calls::on_files, EIO, lasting}).errors != 0);
}

}  // namespace
}  // namespace ecsnap::test
