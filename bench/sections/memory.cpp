#include <filesystem>
#include <fstream>
#include <string>

#include "ours.hpp"
#include "peak_memory.hpp"
#include "suite.hpp"
#include "temporary_file.hpp"
#include "workload/history.hpp"
#include "workload/world.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr double target_megabytes = 32;

}  // namespace

void run_memory_section(Suite& suite) {
  if (!suite.options.ours) return;
  using ecsnap::World;
  Lazy<World> source([&](World& store) { workload::populate(store, suite.options.entities); });
  ecsnap::Snapshotter snap;
  workload::register_components(snap);

  const auto row = [&](const std::string& name, const std::function<void(const World&, const fs::path&)>& save) {
    if (!suite.options.selects(name)) return;
    const World& world = source.get();
    const TemporaryFile file;
    if (const auto extra = peak_extra_megabytes([&] { save(world, file.path); })) {
      suite.report.add_figure(name, "peak MB", *extra, target_megabytes);
    } else {
      suite.report.add_skipped(name, "resident memory is measured only on Linux with glibc");
    }
  };

  suite.report.begin_section("Resident memory beyond the world, saving " + std::to_string(suite.options.entities) +
                             " entities with the default options.");
  row("memory/path", [&](const World& world, const fs::path& path) { require(snap.save(world, path)); });
  row("memory/stream", [&](const World& world, const fs::path& path) {
    std::ofstream stream(path, std::ios::binary);
    ecsnap::StreamBackend out{stream};
    require(snap.save(world, out));
  });
}

}  // namespace bench
