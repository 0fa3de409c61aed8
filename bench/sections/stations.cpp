#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "ours.hpp"
#include "peers/peers.hpp"
#include "registry_access.hpp"
#include "sections/pairings.hpp"
#include "stations/station.hpp"
#include "suite.hpp"
#include "workload/world.hpp"

namespace stations {

using WorldParent = Parent<ecsnap::Entity>;

ECSNAP_FIELDS(Transform, rot, x, y, anchored);
ECSNAP_FIELDS(Prototype, id);
ECSNAP_FIELDS(WorldParent, entity);

}  // namespace stations

namespace bench {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> station_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

void run_station(Suite& suite, const ecsnap::Snapshotter& snap, const fs::path& file) {
  using ecsnap::World;
  using Side = Ours<World, stations::Components<World>>;
  Lazy<stations::Station> station([&](stations::Station& read) { read = stations::read_station(file); });
  Lazy<World> world([&](World& store) { stations::populate(store, station.get()); });
  Lazy<entt::registry> registry([&](entt::registry& store) { stations::populate(store, station.get()); });

  for (const Pairing& pairing : {none_pairing, lz4_pairing, zstd_pairing}) {
    suite.run_row(
        "stations/" + file.stem().string() + "/" + pairing.name,
        [&] { return std::make_unique<Side>(snap, world.get(), pairing.save_options()); },
        [&] { return make_station_peer(pairing.peer, registry.get()); });
  }
}

}  // namespace

void run_stations_section(Suite& suite) {
  const std::vector<fs::path> files = station_files(suite.options.stations);
  const std::vector<std::string>& rows = suite.options.rows;
  const auto names_stations = [](const std::string& row) { return row.starts_with("stations"); };
  if (files.empty() && (rows.empty() || std::any_of(rows.begin(), rows.end(), names_stations))) {
    suite.report.add_skipped("stations", "no maps in " + suite.options.stations.string() + "; see --stations");
  }

  ecsnap::Snapshotter snap;
  snap.components().add<stations::Transform>("com.station.transform.v1");
  snap.components().add<stations::Prototype>("com.station.prototype.v1");
  snap.components().add<stations::WorldParent>("com.station.parent.v1");

  suite.report.begin_section("Space Station 14 maps: Transform, Prototype and parent, in memory; median of " +
                             std::to_string(suite.options.repeats) + ".\n" + pairings_legend);
  for (const fs::path& file : files) run_station(suite, snap, file);
}

}  // namespace bench
