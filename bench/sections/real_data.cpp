// Sizes, on maps and numbers that were not made for ecsnap.
#include <algorithm>
#include <ecsnap/interchange.hpp>
#include <fstream>
#include <sstream>

#include "ours.hpp"
#include "peers/compressor.hpp"
#include "suite.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

struct Measure {
  double value;
};
ECSNAP_FIELDS(Measure, value);

// Reports the rows of this name as skipped if there is none.
std::vector<fs::path> data_files(Suite& suite, const std::string& name, std::string_view extension) {
  const fs::path folder = name == "stations" ? suite.options.stations : suite.options.numbers;
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent))
    if (entry.path().extension() == extension) files.push_back(entry.path());
  std::ranges::sort(files);
  const std::vector<std::string>& rows = suite.options.rows;
  const auto names_these = [&](const std::string& row) { return row.starts_with(name); };
  if (files.empty() && (rows.empty() || std::ranges::any_of(rows, names_these)))
    suite.report.add_skipped(name, "no data in " + folder.string() + "; see --" + name);
  return files;
}

std::string contents_of(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

double kilobytes(std::size_t bytes) { return static_cast<double>(bytes) / 1e3; }

// The size counts only if the file holds the same state.
template <class State>
double saved_kilobytes(const ecsnap::Snapshotter& snap, const State& state) {
  ecsnap::MemoryBackend out;
  require(snap.save(state, out));
  const auto hash = snap.hash(ecsnap::MemoryBackend(out.bytes()));
  require(hash);
  if (*hash != snap.hash(state).value()) throw std::runtime_error("ecsnap saved a wrong world");
  return kilobytes(out.bytes().size());
}

void run_stations(Suite& suite) {
  const std::vector<fs::path> files = data_files(suite, "stations", ".json");
  suite.report.begin_section("Whole Space Station 14 maps. Peers: their JSON under zstd 3, and under xz -6.");
  for (const fs::path& file : files) {
    const std::string row = "stations/" + file.stem().string();
    if (!suite.options.selects(row + "/zstd") && !suite.options.selects(row + "/xz")) continue;
    const std::string text = contents_of(file);
    const auto snapshot = ecsnap::interchange::from_json(text);
    require(snapshot);
    const double ours = saved_kilobytes(ecsnap::Snapshotter(), *snapshot);
    const double target = text.size() < 1'000'000 ? 0.75 : 0.5;
    suite.report.add_ratio(row + "/zstd", "size KB", ours, kilobytes(make_zstd_compressor(3)->compress(text)), target);
    suite.report.add_ratio(row + "/xz", "size KB", ours, kilobytes(xz_size(text)));
  }
}

void run_numbers(Suite& suite) {
  const std::vector<fs::path> files = data_files(suite, "numbers", ".f64");
  ecsnap::Snapshotter snap;
  snap.components().add<Measure>("com.game.measure.v1");
  suite.report.begin_section("Decimal numbers, as one double for each entity. Peer: the bare column under zstd 3.");
  for (const fs::path& file : files) {
    const std::string row = "numbers/" + file.stem().string();
    if (!suite.options.selects(row)) continue;
    const std::string column = contents_of(file);
    ecsnap::MemoryBackend in(std::as_bytes(std::span(column)));
    ecsnap::World world;
    for (std::size_t i = 0; i < column.size() / sizeof(double); ++i) world.add(world.create(), Measure{in.read_f64()});
    suite.report.add_ratio(row, "size KB", saved_kilobytes(snap, world),
                           kilobytes(make_zstd_compressor(3)->compress(column)), 0.7);
  }
}

}  // namespace

void run_real_data_section(Suite& suite) {
  run_stations(suite);
  run_numbers(suite);
}

}  // namespace bench
