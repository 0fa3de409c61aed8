#include "ours.hpp"
#include "peak_memory.hpp"
#include "sections/pairings.hpp"
#include "suite.hpp"
#include "workload/history.hpp"
#include "workload/world.hpp"

namespace bench {
namespace {

constexpr double most_growth = 1.5;

struct PerEntity {
  double save_ns = 0;
  double load_ns = 0;
  std::optional<double> peak_bytes;
};

PerEntity measure(const ecsnap::World& world, const Pairing& pairing, std::size_t rounds) {
  ecsnap::Snapshotter snap;
  workload::register_components(snap);
  Ours<ecsnap::World, workload::Components<ecsnap::World>> side(snap, world, pairing.save_options());
  const double millions = static_cast<double>(world.size()) / 1e6;
  PerEntity figures;
  if (const auto peak = peak_extra_megabytes([&] {
        side.save();
        side.load();
      }))
    figures.peak_bytes = *peak / millions;
  const Figures times = compare(&side, nullptr, rounds).ours.value_or(Figures{});
  figures.save_ns = times.save_ms / millions;
  figures.load_ns = times.load_ms / millions;
  return figures;
}

}  // namespace

void run_scaling_section(Suite& suite) {
  if (!suite.options.ours) return;
  const std::size_t few = std::max<std::size_t>(suite.options.entities / 10, 1);
  const std::size_t many = suite.options.entities * 10;
  Lazy<ecsnap::World> small([&](ecsnap::World& store) { workload::populate(store, few); });
  Lazy<ecsnap::World> large([&](ecsnap::World& store) { workload::populate(store, many); });
  suite.report.begin_section("Time, and peak memory of a save and a load, for each of " + std::to_string(many) +
                             " entities. Peer: ecsnap on " + std::to_string(few) + ".");
  for (const Pairing& pairing : {raw_pairing, zstd_pairing}) {
    const std::string name = std::string("scaling/") + pairing.name;
    if (!suite.options.selects(name)) continue;
    const PerEntity before = measure(small.get(), pairing, suite.options.repeats * 5);
    const PerEntity after = measure(large.get(), pairing, suite.options.repeats / 2 + suite.options.repeats % 2);
    suite.report.add_ratio(name, "save ns", after.save_ns, before.save_ns, most_growth);
    suite.report.add_ratio("", "load ns", after.load_ns, before.load_ns, most_growth);
    suite.report.add_ratio("", "peak B", after.peak_bytes, before.peak_bytes, most_growth);
  }
}

}  // namespace bench
