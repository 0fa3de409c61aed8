#include <cstdio>
#include <exception>

#include "suite.hpp"
#include "workload/history.hpp"

// A missed target is printed but is no failure: times depend on the machine and on what else it is doing.
int main(int argc, char** argv) try {
  bench::Options defaults;
  defaults.entities = workload::default_entities;
  defaults.stations = ECSNAP_DATA_DIR "/stations";
  defaults.numbers = ECSNAP_DATA_DIR "/numbers";
  bench::Suite suite{bench::parse_options(argc, argv, defaults)};

  // Memory goes first, while the process has no threads and no buffers left over from earlier saves.
  bench::run_memory_section(suite);
  bench::run_crafted_section(suite);
  bench::run_world_section(suite);
  bench::run_variants_section(suite);
  bench::run_entt_section(suite);
#ifdef ECSNAP_BENCH_FLECS
  bench::run_flecs_section(suite);
#else
  if (suite.options.selects("flecs")) suite.report.add_skipped("flecs", "CMake found no flecs; set flecs_DIR");
#endif
  bench::run_history_section(suite);
  bench::run_delta_section(suite);
  bench::run_parts_section(suite);
  bench::run_background_section(suite);
  bench::run_scaling_section(suite);
  bench::run_small_section(suite);
  bench::run_real_data_section(suite);
#ifdef ECSNAP_BENCH_PHYSICS
  bench::run_physics_section(suite);
#else
  if (suite.options.selects("physics")) suite.report.add_skipped("physics", "it needs Box2D, Bullet and c-blosc2");
#endif
  bench::run_views_section(suite);
  bench::run_json_section(suite);
  bench::run_growth_section(suite);
  bench::run_merge_section(suite);
  bench::run_build_time_section(suite);
  bench::run_salvage_section(suite);

  if (suite.report.empty()) {
    std::fprintf(stderr, "bench: no row is selected; see --help\n");
    return 2;
  }
  suite.report.print_summary();
  if (!suite.options.chart.empty()) bench::write_chart(suite.options.chart, suite.report.ratios());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 1;
}
