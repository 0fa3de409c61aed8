#ifdef _WIN32
#include <ecsnap/core/detail/windows.hpp>
#else
#include <dlfcn.h>
#endif

#include <cstdlib>
#include <fstream>

#include "mods.hpp"
#include "support/test.hpp"

ECSNAP_IMPORT_PLUGIN(weather_linked);

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;
using weather::Rain;

fs::path library(const std::string& name) {
  return fs::path(ECSNAP_PLUGIN_FOLDER) / ("lib" + name + ECSNAP_PLUGIN_SUFFIX);
}

// Empty where the system has no such file.
std::string memory_map() {
  std::ostringstream text;
  text << std::ifstream("/proc/self/maps").rdbuf();
  return text.str();
}

#ifdef _WIN32
bool mapped(const std::string& name) { return ::GetModuleHandleW(library(name).filename().c_str()) != nullptr; }

struct Fault {
  explicit Fault(const char* name) { ::_putenv_s("TRADE_FAULT", name); }
  ~Fault() { ::_putenv_s("TRADE_FAULT", ""); }
};
#else
bool mapped(const std::string& name) {
  void* handle = ::dlopen(library(name).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) ::dlclose(handle);
  return handle != nullptr || contains(memory_map(), library(name).filename().string());
}

struct Fault {
  explicit Fault(const char* name) { ::setenv("TRADE_FAULT", name, 1); }  // NOLINT(concurrency-mt-unsafe)
  ~Fault() { ::unsetenv("TRADE_FAULT"); }                                 // NOLINT(concurrency-mt-unsafe)
};
#endif

struct Mods {
  Mods() { plain = save_bytes(snap, world); }

  void start_raining(const fs::path& path = library("weather_1")) {
    REQUIRE_OK(snap.load_plugin(path));
    REQUIRE_OK(load_bytes(snap, world, plain));
  }

  /// A field of the first entity, read from a save, so that no C++ type is needed.
  Value saved(std::string_view id, std::string_view field) const {
    World copy;
    REQUIRE_OK(load_bytes(Snapshotter(), copy, save_bytes(snap, world)));
    Value found;
    REQUIRE_OK(copy.each_unknown(id, [&](Entity entity, const Value& row) {
      if (entity == first) found = row[field];
    }));
    return found;
  }

  void require_first_rain() const {
    REQUIRE(world.count<Rain>() == 2);
    CHECK(world.get<Rain>(second)->drops == 3);
    CHECK(world.get<Rain>(second)->source == second);
    CHECK(world.get<weather::Wind>(first)->speed == 4);
    CHECK(world.get<weather::Forecast>(first)->sky->colour == "grey");
    CHECK(world.get<weather::Forecast>(first)->sky == world.get<weather::Forecast>(second)->sky);
  }

  Snapshotter snap;
  World world;
  Entity first = world.create();
  Entity second = world.create();
  std::string plain;
};

}  // namespace

TEST_CASE_METHOD(Mods, "A plugin that is new to a save runs its migrations, once") {
  SECTION("as a library") {
    CHECK(must(snap.load_plugin(library("weather_1"))) == PluginInfo{"com.mod.weather", "1.0"});
  }
  SECTION("linked in") { CHECK(must(snap.load_plugin(ecsnap_plugin_weather_linked)).id == "com.mod.weather"); }
  CHECK(must(load_bytes(snap, world, plain)).migrations ==
        std::vector<MigrationInfo>{{"com.mod.weather", "weather.start", 1}});
  require_first_rain();
  CHECK(must(load_bytes(snap, world, save_bytes(snap, world))).migrations.empty());
  require_first_rain();
  REQUIRE_OK(snap.unload_plugin("com.mod.weather", world));
  CHECK(snap.plugins().empty());
}

TEST_CASE_METHOD(Mods, "A migration that was built for another size of the game's type fails the load") {
  snap.components().add<bank::Purse>("game.purse");
  const Entity rich = world.create();
  world.add(rich, bank::Purse{20});
  const std::string saved = save_bytes(snap, world);
  REQUIRE_OK(snap.load_plugin(library("stale")));
  REQUIRE_ERROR(load_bytes(snap, world, saved), ErrorCode::migration, "'stale.empty'", "bank::Purse",
                "rebuild the plugin");
  REQUIRE_OK(snap.unload_plugin("com.mod.stale"));
  REQUIRE_OK(load_bytes(snap, world, saved));
  CHECK(world.get<bank::Purse>(rich)->coins == 20);
}

TEST_CASE_METHOD(Mods, "Two plugins of two compilers work in either order") {
  const bool trade_first = GENERATE(false, true);
  REQUIRE_OK(snap.load_plugin(library(trade_first ? "trade" : "weather_1")));
  REQUIRE_OK(snap.load_plugin(library(trade_first ? "weather_1" : "trade")));
  REQUIRE_OK(load_bytes(snap, world, plain));
  REQUIRE_OK(load_bytes(snap, world, save_bytes(snap, world)));
  const Entity market{2, 0};
  CHECK(world.count<Rain>() == 3);
  REQUIRE(world.has<trade::Stall>(market));
  CHECK(world.get<trade::Stall>(market)->goods == std::vector<std::string>{"salt", "silk"});
  CHECK(world.get<trade::Route>(market)->to == market);
  CHECK(snap.components().id_of<trade::Stall>() == "com.mod.stall.v1");
  snap = Snapshotter();
  world.clear();
  CHECK(!mapped("trade"));
  CHECK(!mapped("weather_1"));
}

#if !ECSNAP_EMULATED
TEST_CASE("A save of the other compiler's process loads with reversed registration") {
  const TempFolder folder;
  const std::string line = "'" ECSNAP_PLUGIN_FOLDER "/other_writer' >'" + (folder / "slot").string() + "'";
  REQUIRE(std::system(line.c_str()) == 0);
  Snapshotter snap;
  snap.components().add<trade::Route>("route").add<trade::Stall>("stall");
  World world;
  REQUIRE_OK(snap.load(world, folder / "slot"));
  CHECK(world.get<trade::Stall>({0, 0})->amount == 12);
  CHECK(world.get<trade::Route>({1, 0})->days == 2.5);
  CHECK(save_bytes(snap, world) == read_file(folder / "slot"));
}
#endif

TEST_CASE_METHOD(Mods, "A library stays mapped until its last user is gone") {
  start_raining();
  const Snapshot snapshot = must(snap.capture(world));
  SECTION("the world is last") {
    REQUIRE_OK(snap.unload_plugin("com.mod.weather"));
    CHECK(snap.migrations().list().empty());
    REQUIRE_ERROR(snap.capture(world), ErrorCode::no_formatter, "weather::Rain");
    snap = Snapshotter();
    require_first_rain();
    CHECK(mapped("weather_1"));
    world.destroy(first);
    world.clear();
  }
  SECTION("a load drops the last pool") {
    REQUIRE_OK(snap.restore(world, snapshot));
    REQUIRE_OK(snap.unload_plugin("com.mod.weather"));
    REQUIRE_OK(snap.restore(world, snapshot));
  }
  SECTION("another Snapshotter is last") {
    Snapshotter other;
    REQUIRE_OK(other.load_plugin(library("weather_1")));
    REQUIRE_OK(snap.unload_plugin("com.mod.weather", world));
    CHECK(mapped("weather_1"));
  }
  SECTION("it is unloaded and loaded again under a live world") {
    REQUIRE_OK(snap.unload_plugin("com.mod.weather"));
    REQUIRE_OK(snap.load_plugin(library("weather_1")));
    CHECK(must(snap.hash(world)) == must(snap.hash(snapshot)));
    REQUIRE_OK(snap.unload_plugin("com.mod.weather", world));
  }
  CHECK(!mapped("weather_1"));

  // The snapshot needs none of that code, and does not bring it back.
  CHECK(must(snap.restore(world, snapshot)).missing_plugins == std::vector<PluginInfo>{{"com.mod.weather", "1.0"}});
  CHECK(!mapped("weather_1"));
  REQUIRE_OK(snap.load_plugin(library("weather_1")));
  REQUIRE_OK(snap.restore(world, must(snap.capture(world))));
  require_first_rain();
}

TEST_CASE_METHOD(Mods, "A mod's data waits for it, and has its new migrations when it returns") {
  start_raining();
  const LoadResult unloaded = must(snap.unload_plugin("com.mod.weather", world));
  CHECK(unloaded.unknown_pools ==
        std::vector<std::string>{"com.mod.forecast.v1", "com.mod.rain.v1", "com.mod.wind.v1"});
  CHECK(!mapped("weather_1"));
  const std::string file = save_bytes(snap, world);
  REQUIRE_ERROR(load_bytes(snap, world, file, {.unknown = UnknownPools::fail}), ErrorCode::unknown_component,
                "com.mod.weather");

  SECTION("after a save") { REQUIRE_OK(load_bytes(snap, world, file)); }
  SECTION("after a merge into a new world") {
    world.clear();
    REQUIRE_OK(snap.merge(world, MemoryBackend{as_bytes(file)}));
  }
  const std::string again = save_bytes(snap, world);
  REQUIRE_OK(snap.load_plugin(library("weather_2")));
  CHECK(must(load_bytes(snap, world, again)).migrations ==
        std::vector<MigrationInfo>{{"com.mod.weather", "weather.double", 2}});
  CHECK(saved("com.mod.rain.v1", "drops") == 6);

  const std::string newer = save_bytes(snap, world);
  Snapshotter bare;
  REQUIRE_OK(load_bytes(bare, world, file));
  REQUIRE_ERROR(bare.merge(world, MemoryBackend{as_bytes(newer)}), ErrorCode::incompatible, "different versions");
  REQUIRE_OK(bare.load_plugin(library("weather_1")));
  REQUIRE_ERROR(load_bytes(bare, world, newer, {.allow_newer_migrations = true}), ErrorCode::newer, "weather.double");
}

TEST_CASE_METHOD(Mods, "Skipping a mod's data forgets the mod") {
  start_raining();
  REQUIRE_OK(snap.unload_plugin("com.mod.weather", world, {.unknown = UnknownPools::skip}));
  CHECK(save_bytes(snap, world) == plain);
}

TEST_CASE_METHOD(Mods, "Hot reload carries live data into a rebuilt plugin") {
  const TempFolder folder;
  const fs::path path = folder / "mod.so";
#ifdef _WIN32
  const TempFolder aside;  // A library that is loaded can be moved, but not removed.
  int moved = 0;
#endif
  const auto build = [&](const std::string& name) {
#ifdef _WIN32
    if (moved++ != 0) fs::rename(path, aside / std::to_string(moved));
#endif
    fs::remove(path);
    fs::copy_file(library(name), path);
  };
  build("weather_1");
  start_raining(path);
  World other;
  REQUIRE_OK(load_bytes(snap, other, plain));
  build("weather_2");

  world.get<Rain>(first)->drops = 600;
  REQUIRE_ERROR(snap.reload_plugin(path, world), ErrorCode::migration, "weather.double", "a flood");
  CHECK(snap.plugins().at(0).version == "1.0");
  CHECK(saved("com.mod.rain.v1", "drops") == 600);

  world.get<Rain>(first)->drops = 21;
  CHECK(must(snap.reload_plugin(path, world)).migrations.size() == 1);
  CHECK(snap.plugins().at(0).version == "2.0");
  CHECK(saved("com.mod.rain.v1", "drops") == 42);
  CHECK(saved("com.mod.rain.v1", "acid") == 7);
  CHECK(world.get<weather::Wind>(first)->speed == 40);
  CHECK(world.get<weather::Forecast>(first)->sky == world.get<weather::Forecast>(second)->sky);
#ifndef _WIN32
  CHECK(folder.listing() == "mod.so");
#endif

  // A world that was left behind has the old layout under the same name.
  REQUIRE_ERROR(snap.capture(other), ErrorCode::plugin, "earlier build");
  other.clear();
  CHECK(must(snap.reload_plugin(path, world)).migrations.empty());
  CHECK(saved("com.mod.rain.v1", "drops") == 42);

  build("weather_1");
  REQUIRE_ERROR(snap.reload_plugin(path, world), ErrorCode::newer, "weather.double");
  REQUIRE_ERROR(snap.reload_plugin(library("trade"), world), ErrorCode::not_found, "com.mod.trade");
  REQUIRE_ERROR(snap.unload_plugin("com.mod.weather", world, {.in_place = true}), ErrorCode::invalid_argument,
                "in_place");
  REQUIRE_OK(snap.unload_plugin("com.mod.weather", world));
  CHECK(!contains(memory_map(), folder.path().string()));
}

TEST_CASE_METHOD(Mods, "A world keeps its slot through a plugin's reload and unload") {
  start_raining();
  const TempFolder own;
  const TempFolder other;
  const SaveSlots slots(snap, own.path(), {.autosaves = 1});
  const SaveSlots others(snap, other.path(), {.autosaves = 1});
  for (int i = 0; i < 2; ++i) REQUIRE_OK(slots.autosave(world));
  REQUIRE_OK(others.autosave(world));
  fs::copy_file(other / "autosave-1.snap", own / "autosave-1.snap");
  REQUIRE_OK(snap.load(world, must(slots.load_latest(world)).other_histories.at(0).path));
  REQUIRE_OK(snap.reload_plugin(library("weather_1"), world));
  REQUIRE_OK(snap.unload_plugin("com.mod.weather", world));
  REQUIRE_OK(slots.autosave(world));
  CHECK((!slots.find("autosave-1") && slots.find("autosave-2") && slots.find("autosave-3")));
}

TEST_CASE_METHOD(Mods, "What is no plugin of this build is refused") {
  const TempFolder folder;
  write_file(folder / "notes.so", "not a library");
  write_file(folder / "half.so", read_file(library("trade")).substr(0, 5000));
  REQUIRE_ERROR(snap.load_plugin(folder / "absent.so"), ErrorCode::not_found, "absent.so");
  REQUIRE_ERROR(snap.load_plugin("libc.so.6"), ErrorCode::not_found, "libc.so.6");
  REQUIRE_ERROR(snap.load_plugin(folder / "notes.so"), ErrorCode::plugin, "notes.so", "cannot be loaded as a library");
#ifdef _WIN32
  REQUIRE_ERROR(snap.load_plugin(folder / "half.so"), ErrorCode::plugin, "half.so", "cannot be loaded as a library");
#else
  REQUIRE_ERROR(snap.load_plugin(folder / "half.so"), ErrorCode::plugin, "half.so", "cut off");
#endif
  REQUIRE_ERROR(snap.load_plugin(library("impostor_version")), ErrorCode::plugin, "version 99", "has 1");
  REQUIRE_ERROR(snap.load_plugin(library("impostor_fingerprint")), ErrorCode::plugin, "ecsnap 0.1", ECSNAP_VERSION);
  REQUIRE_ERROR(snap.load_plugin(library("impostor_no_symbol")), ErrorCode::plugin, "lacks the symbol ecsnap_plugin");
#ifndef _WIN32
  REQUIRE_ERROR(snap.load_plugin(library("impostor_unresolved")), ErrorCode::plugin, "defined_nowhere");
#endif
  REQUIRE_ERROR(snap.unload_plugin("com.mod.old"), ErrorCode::not_found, "com.mod.old");
  CHECK(!mapped("impostor_version"));
  CHECK(snap.plugins().empty());
}

TEST_CASE_METHOD(Mods, "A plugin registers all or nothing") {
  start_raining();
  const std::string before = must(snap.schema_text());
  const auto load_with = [&](const char* name) {
    const Fault fault(name);
    return snap.load_plugin(library("trade"));
  };
  REQUIRE_ERROR(load_with("throw"), ErrorCode::plugin, "libtrade", "no money");
  REQUIRE_ERROR(load_with("fail"), ErrorCode::plugin, "com.mod.trade", "no licence");
  REQUIRE_ERROR(load_with("own ids"), ErrorCode::plugin, "com.mod.stall.v1");
  REQUIRE_ERROR(load_with("component id"), ErrorCode::conflict, "com.mod.rain.v1", "com.mod.weather", "com.mod.trade");
  REQUIRE_ERROR(load_with("migration id"), ErrorCode::conflict, "weather.start", "com.mod.weather", "com.mod.trade");
  REQUIRE_ERROR(load_with("null"), ErrorCode::conflict, "null migration");
  REQUIRE_ERROR(snap.load_plugin(library("weather_2")), ErrorCode::conflict, "loaded already");
  CHECK(must(snap.schema_text()) == before);
  CHECK(!mapped("trade"));
  CHECK(!mapped("weather_2"));

  REQUIRE_OK(load_with("migration"));
  const auto loaded = load_bytes(snap, world, plain);
  REQUIRE_OK(snap.unload_plugin("com.mod.trade"));
  CHECK(!mapped("trade"));
  REQUIRE_ERROR(loaded, ErrorCode::migration, "trade.open", "no customers");
  require_first_rain();
}

TEST_CASE("The guard sees a migration that has changed owner") {
  Snapshotter game;
  game.migrations().add("weather.start", 1, [](World&) {});
  Snapshotter modded;
  REQUIRE_OK(modded.load_plugin(ecsnap_plugin_weather_linked));
  const auto changes = must(modded.breaking_changes(must(game.schema_text())));
  REQUIRE(changes.size() == 1);
  CHECK(contains(changes[0], "moved from the game to plugin 'com.mod.weather'"));
}

}  // namespace ecsnap::test
