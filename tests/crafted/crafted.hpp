// Small files with right checksums that ask for much time or memory. The tests check how each ends, and the benchmark
// measures what it takes.
#pragma once

#include <ecsnap/ecsnap.hpp>
#include <functional>
#include <string>
#include <vector>

namespace ecsnap::crafted {

struct Recipe {
  std::string name;
  std::size_t most;  ///< A size at which the file meets the tight limits, or passes them.
  std::function<std::string(std::size_t size)> make;
  bool foreign = false;  ///< It is for `interchange::load`.
};

/// Those that strain the values of one pool, the tables and layouts of a file, and the other formats.
std::vector<Recipe> value_recipes();
std::vector<Recipe> table_recipes();
std::vector<Recipe> foreign_recipes();
std::vector<Recipe> all_recipes();

/// Registers the types that the files are aimed at.
void register_targets(Snapshotter& snap);

}  // namespace ecsnap::crafted
