#include <iostream>

#include "commands.hpp"
#include "lookup.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {

Result<void> hash(Input file, const OptionalText& world) {
  ECSNAP_TRY_VALUE(snapshot, file.snapshot());
  if (world) {
    std::vector<std::string_view> names;
    for (const WorldInfo& one : snapshot.manifest().worlds) names.emplace_back(one.name);
    ECSNAP_TRY(file.named(find_world(names, world)));
  }
  ECSNAP_TRY_VALUE(value, file.named(snapshotter_with(file.limits()).hash(snapshot, {.world = world})));
  std::cout << hash_text(value) << '\n';
  return {};
}

}  // namespace ecsnap::cli
