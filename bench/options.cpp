#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>

namespace bench {

bool Options::selects(std::string_view row) const {
  const auto delimited = [](std::string_view name) { return std::string(1, '/').append(name).append(1, '/'); };
  const std::string name = delimited(row);
  return rows.empty() || std::any_of(rows.begin(), rows.end(), [&](const std::string& wanted) {
           return name.find(delimited(wanted)) != std::string::npos;
         });
}

Options parse_options(int argc, char** argv, Options options) {
  std::string stations = options.stations.lexically_normal().string();
  std::string numbers = options.numbers.lexically_normal().string();
  std::string side = "both";

  CLI::App app("Times ecsnap beside other ways to save a world.");
  app.option_defaults()->always_capture_default();
  app.add_option("rows", options.rows,
                 "Rows to run, by whole parts of their names: world, world/lz4, entt, keyed, zstd; "
                 "salvage and crafted run only if they are named")
      ->default_str("all");
  app.add_option("--entities", options.entities, "Entities in the workload")->check(CLI::Range(1, 1'000'000'000));
  app.add_option("--repeats", options.repeats, "Timed rounds for each row")->check(CLI::Range(1, 1'000'000));
  app.add_option("--side", side, "Run one side alone, to profile it")->check(CLI::IsMember({"both", "ours", "peer"}));
  app.add_option("--stations", stations, "Folder of station maps");
  app.add_option("--numbers", numbers, "Folder of columns of doubles");
  app.add_option("--chart", options.chart, "Also draw the ratios, in this SVG file");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error) == 0 ? 0 : 2);
  }

  options.stations = stations;
  options.numbers = numbers;
  options.ours = side != "peer";
  options.peers = side != "ours";
  return options;
}

}  // namespace bench
