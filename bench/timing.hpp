#pragma once

#include <cstddef>
#include <optional>

#include "contender.hpp"

namespace bench {

struct Figures {
  double save_ms = 0;
  double load_ms = 0;
  double megabytes = 0;
};

// A side that did not run is empty.
struct Comparison {
  std::optional<Figures> ours;
  std::optional<Figures> peer;
};

// Medians of `repeats` rounds, after one that warms the buffers. The sides take turns, so that a change in the
// machine's load falls on both. Either may be null. Throws if any loaded world differs from its source.
Comparison compare(Contender* ours, Contender* peer, std::size_t repeats);

}  // namespace bench
