#include "targets.hpp"

#include "promises.hpp"

namespace ecsnap::fuzz {

std::span<const Target> all_targets() {
  static constexpr Target targets[] = {
      {"typed", run_typed, typed_seeds},
      {"schema", run_schema_only, stored_seeds},
      {"evolution", run_evolution, typed_seeds},
      {"keyed", run_typed, keyed_seeds},
      {"merge", run_merge, typed_seeds},
      {"region", run_region, region_seeds},
      {"salvage", run_salvage, salvage_seeds},
      {"delta", run_delta, delta_seeds},
      {"journal", run_journal, journal_seeds},
      {"packets", run_packets, packet_seeds},
      {"acknowledgements", run_acknowledgements, acknowledgement_seeds},
#ifdef ECSNAP_FUZZ_ENTT
      {"entt", run_entt, entt_seeds},
#endif
      {"json", run_json, json_seeds},
      {"zenecs", run_zenecs, zenecs_seeds},
      {"brine2d", run_json, brine2d_seeds},
  };
  return targets;
}

const Target& target_named(std::string_view name) {
  for (const Target& target : all_targets())
    if (target.name == name) return target;
  broken("there is no such target", name);
}

}  // namespace ecsnap::fuzz
