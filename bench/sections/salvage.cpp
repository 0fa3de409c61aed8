// What damage to one chunk costs where parity cannot undo it. It salvages the file twice for each chunk, so it runs
// only when it is named.
#include <algorithm>
#include <string>
#include <vector>

#include "ours.hpp"
#include "suite.hpp"
#include "workload/history.hpp"
#include "workload/world.hpp"

namespace bench {
namespace {

// A byte of the file header, and one of the header and one of the payload of each chunk, as docs/format.md lays them
// out. A checksum covers each of those whole, so any other byte of it costs the same.
std::vector<std::size_t> places_to_damage(std::span<const std::byte> file) {
  std::vector<std::size_t> places{0};
  ecsnap::MemoryBackend in(file);
  for (std::size_t offset = 32; offset < file.size();) {
    in.seek(offset + 8);
    const std::size_t size = in.read_u32();
    places.insert(places.end(), {offset + 8, offset + 32 + size / 2});
    offset += 32 + (size + 15) / 16 * 16;
  }
  return places;
}

}  // namespace

void run_salvage_section(Suite& suite) {
  if (std::ranges::count(suite.options.rows, "salvage") == 0) return;
  ecsnap::World world;
  workload::populate(world, suite.options.entities);
  ecsnap::Snapshotter snap;
  workload::register_components(snap);
  ecsnap::MemoryBackend out;
  require(snap.save(world, out, {.parity = false}));
  std::vector<std::byte> file(out.bytes().begin(), out.bytes().end());

  const std::vector<std::size_t> places = places_to_damage(file);
  // Counted in the files, so that the figure does not rest on what salvage says of itself.
  const auto components_in_out = [&] {
    const auto info = snap.inspect(ecsnap::MemoryBackend(out.bytes()));
    require(info);
    std::uint64_t rows = 0;
    for (const auto& pool : info->worlds.at(0).pools) rows += pool.info.rows;
    return rows;
  };
  const std::uint64_t components = components_in_out();
  std::uint64_t fewest = components;
  for (const std::size_t place : places) {
    file[place] ^= std::byte{0xFF};
    out.clear();
    require(snap.salvage(ecsnap::MemoryBackend(file), out, {.codec = ecsnap::Codec::none}));
    fewest = std::min(fewest, components_in_out());
    file[place] ^= std::byte{0xFF};
  }
  suite.report.begin_section("One damaged byte, in each of " + std::to_string(places.size()) + " places: at worst " +
                             std::to_string(components - fewest) + " of " + std::to_string(components) +
                             " components are lost.");
  suite.report.add_figure("salvage", "lost %",
                          100.0 * static_cast<double>(components - fewest) / static_cast<double>(components), 2);
}

}  // namespace bench
