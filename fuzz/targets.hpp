#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ecsnap::fuzz {

struct Target {
  std::string_view name;
  /// Gives whether the input was accepted, and aborts if a promise is broken.
  bool (*run)(std::string_view input);
  /// Inputs to start from.
  std::vector<std::string> (*seeds)();
};

[[nodiscard]] std::span<const Target> all_targets();
/// Ends the program if there is none.
[[nodiscard]] const Target& target_named(std::string_view name);

bool run_typed(std::string_view input);
bool run_schema_only(std::string_view input);
bool run_evolution(std::string_view input);
bool run_merge(std::string_view input);
bool run_region(std::string_view input);
bool run_salvage(std::string_view input);
bool run_delta(std::string_view input);
bool run_journal(std::string_view input);
bool run_packets(std::string_view input);
bool run_acknowledgements(std::string_view input);
bool run_entt(std::string_view input);
bool run_json(std::string_view input);
bool run_zenecs(std::string_view input);

std::vector<std::string> typed_seeds();
std::vector<std::string> stored_seeds();
std::vector<std::string> keyed_seeds();
std::vector<std::string> region_seeds();
std::vector<std::string> salvage_seeds();
std::vector<std::string> delta_seeds();
std::vector<std::string> journal_seeds();
std::vector<std::string> packet_seeds();
std::vector<std::string> acknowledgement_seeds();
std::vector<std::string> entt_seeds();
std::vector<std::string> json_seeds();
std::vector<std::string> brine2d_seeds();
std::vector<std::string> zenecs_seeds();

}  // namespace ecsnap::fuzz
