#include <iostream>

#include "commands.hpp"
#include "lookup.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {

Result<void> hash(Input file, const OptionalText& world) {
  ECSNAP_TRY_VALUE(snapshot, file.snapshot());
  if (world) ECSNAP_TRY(file.named(find_world(snapshot.manifest(), world)));
  ECSNAP_TRY_VALUE(value, file.named(while_showing("hashing", [&] {
    return snapshotter_with(file.limits()).hash(snapshot, {.world = world});
  })));
  std::cout << hash_text(value) << '\n';
  return {};
}

}  // namespace ecsnap::cli
