#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct Options {
  std::size_t entities = 0;
  std::size_t repeats = 7;
  std::filesystem::path stations;
  std::filesystem::path numbers;
  std::string chart;
  std::vector<std::string> rows;
  bool ours = true;
  bool peers = true;

  // A row's name is a path such as "stations/arena/zstd"; any run of whole parts of it selects the row.
  bool selects(std::string_view row) const;
};

// Applies the command line to `options`. Exits after printing the help or a usage error.
Options parse_options(int argc, char** argv, Options options);

}  // namespace bench
