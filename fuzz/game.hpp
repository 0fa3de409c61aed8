// A game with a component of every sort, in two releases.
#pragma once

#include <ecsnap/ecsnap.hpp>
#include <string>
#include <vector>

namespace ecsnap::fuzz {

/// Small, so that no input is slow.
inline constexpr Limits small_limits{.decoded_bytes = 1 << 20,
                                     .memory_bytes = 2 << 20,
                                     .entities = 5000,
                                     .pools = 64,
                                     .elements = 50'000,
                                     .string_bytes = 4096,
                                     .depth = 24};

struct Place {
  float x = 0;
  float y = 0;
  bool operator==(const Place&) const = default;
};
ECSNAP_FIELDS(Place, x, y);

struct Asleep {};

/// Each has the default limits, so that it can save whatever a load under `small_limits` made.
[[nodiscard]] Snapshotter first_release();
/// The same ids, with fields that were renamed, retyped, added and removed, and with migrations.
[[nodiscard]] Snapshotter second_release();
/// The first release's migration alone, so that every pool is kept by its schema.
[[nodiscard]] Snapshotter without_types();

/// Small worlds of the first release. Together they have every type and every feature.
[[nodiscard]] std::vector<World> sample_worlds();
/// Worlds of many rows, so that every filter is chosen.
[[nodiscard]] std::vector<World> long_worlds();

}  // namespace ecsnap::fuzz
